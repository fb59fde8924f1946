"""Zoomed crops of misses and false alarms. A 16 px bird cannot be seen in the whole frame."""

import base64
import io
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from detmetrics import _core
from detmetrics._core.diagnosis import in_pixels
from detmetrics.media.depth import Colours
from detmetrics.media.pictures import mosaics_allowed, read_picture
from detmetrics.media.rasters import Raster
from detmetrics.options import StrPath
from detmetrics.plots.style import ORANGE
from detmetrics.result import Result

_SIDE = 240
_LEAST_VIEW = 64
"""In the picture's own pixels."""
_COLOURS = {"truth": "#56B4E9", "detection": ORANGE}
_PICTURES = {".jpg", ".jpeg", ".png", ".tif", ".tiff", ".bmp", ".webp"}


class Cropper:
    """Crops the pictures under one folder. A label file cannot name one outside it."""

    def __init__(self, folder: StrPath) -> None:
        self._folder = Path(folder)
        if not self._folder.is_dir():
            raise _core.Error(f"{folder} is not a folder of pictures")
        self.problems: dict[str, str] = {}
        """Why there is no crop, by image."""

    def crops(self, result: Result, objects: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
        """Those of `objects`, each with an `image` and a `box`, that could be given a `source`."""
        table = result.matches()
        sources = {}
        for image in dict.fromkeys(each["image"] for each in objects):
            try:
                with mosaics_allowed():
                    pixels = read_picture(self._find(image), Colours(preview=True))
            except _core.Error as error:
                self.problems[image] = str(error)
                continue
            picture = pixels if isinstance(pixels, Raster) else Image.fromarray(pixels)
            size = picture.width, picture.height
            scale = np.ones(4) if in_pixels(result._native) else np.array(size * 2)
            boxes = {side: each * scale for side, each in _boxes_on(table, image).items()}
            for i, each in enumerate(objects):
                if each["image"] == image:
                    sources[i] = _crop(
                        picture,
                        np.array(each["box"]) * scale,
                        "detection" if each["false_alarm"] else "truth",
                        boxes,
                    )
        return [{**objects[i], "source": sources[i]} for i in sorted(sources)]

    @cached_property
    def _by_stem(self) -> dict[str, list[Path]]:
        paths = defaultdict(list)
        for path in self._folder.rglob("*"):
            if path.suffix.lower() in _PICTURES:
                paths[path.stem].append(path)
        return paths

    def _find(self, image: str) -> Path:
        """The picture at that path, or else the one of that stem whose folders fit it best."""
        name = PurePosixPath(image.replace("\\", "/"))
        if not name.is_absolute() and ".." not in name.parts and (self._folder / name).is_file():
            return self._folder / name
        paths = self._by_stem.get(name.stem if name.suffix.lower() in _PICTURES else name.name, [])
        for depth in range(1, len(name.parts)):
            if len(paths) > 1:
                paths = [
                    p for p in paths if p.parts[-depth - 1 : -1] == name.parts[-depth - 1 : -1]
                ]
        if len(paths) != 1:
            raise _core.Error("no one picture has its name")
        return paths[0]


def _boxes_on(table: Mapping[str, NDArray[Any]], image: str) -> dict[str, NDArray[np.float64]]:
    rows = np.flatnonzero(table["image"] == image)
    return {
        side: np.stack([table[f"{side}_{name}"][rows] for name in ("x", "y", "width", "height")], 1)
        for side in _COLOURS
    }


def _patch(picture: Image.Image | Raster, left: int, top: int, side: int) -> Image.Image:
    """A square that is black where it hangs over the edge. That of a mosaic may come shrunk."""
    if not isinstance(picture, Raster):
        return picture.crop((left, top, left + side, top + side))
    x, y = max(left, 0), max(top, 0)
    size = min(left + side, picture.width) - x, min(top + side, picture.height) - y
    scale = min(1, 4 * _SIDE / side)
    part = picture.read((x, y, *size), [max(1, round(each * scale)) for each in size])
    patch = Image.new("RGB", (round(side * scale),) * 2)
    patch.paste(Image.fromarray(part), (round((x - left) * scale), round((y - top) * scale)))
    return patch


def _crop(
    picture: Image.Image | Raster,
    box: NDArray[np.float64],
    side: str,
    others: Mapping[str, NDArray[np.float64]],
) -> str:
    """`box` in bold, among the `others` that are near it."""
    size = np.array([picture.width, picture.height])
    view = min(max(_LEAST_VIEW, 2.5 * box[2:].max()), size.max())
    corner = np.clip(
        box[:2] + (box[2:] - view) / 2,
        np.minimum(size - view, 0) / 2,
        np.maximum(size - view, (size - view) / 2),
    )
    left, top = np.floor(corner).astype(int).tolist()
    view = int(view)
    crop = _patch(picture, left, top, view).resize((_SIDE, _SIDE), Image.Resampling.BICUBIC)
    draw = ImageDraw.Draw(crop)
    thin = [
        (name, each, 1) for name, boxes in others.items() for each in boxes[~np.isnan(boxes[:, 0])]
    ]
    for name, each, width in [*thin, (side, box, 3)]:
        corners = (np.array([each[:2], each[:2] + each[2:]]) - [left, top]) * _SIDE / view
        gap = 2 + width if each[2:].any() else 8  # The line must not hide what it marks.
        edges = np.clip(np.add(corners, [[-gap], [gap]]), -10, _SIDE + 10).ravel().tolist()
        (draw.rectangle if each[2:].any() else draw.ellipse)(
            edges, outline=_COLOURS[name], width=width
        )
    encoded = io.BytesIO()
    crop.save(encoded, "JPEG", quality=85, subsampling=0)
    return f"data:image/jpeg;base64,{base64.b64encode(encoded.getvalue()).decode()}"
