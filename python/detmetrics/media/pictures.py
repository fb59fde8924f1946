"""Picture files become upright 8-bit RGB."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from detmetrics._core import Error
from detmetrics.media import depth
from detmetrics.media.extra import UsageError, require
from detmetrics.media.rasters import Raster

MOST_PIXELS = 1_000_000_000
MOSAIC_PIXELS = 64_000_000
"""A TIFF of more is read a window at a time."""
_ORIENTATION, _BITS, _SAMPLES, _MAX_VALUE, _EXTRA_SAMPLES = 274, 258, 277, 281, 338
_FORMATS = ["JPEG", "PNG", "TIFF", "BMP", "WEBP", "GIF", "JPEG2000", "PPM", "AVIF"]


@contextmanager
def mosaics_allowed() -> Iterator[None]:
    """Pillow refuses pictures of over 179 MP. Within this block, our own limit holds instead."""
    pillow = require("PIL.Image")
    limit, pillow.MAX_IMAGE_PIXELS = pillow.MAX_IMAGE_PIXELS, None
    try:
        yield
    finally:
        pillow.MAX_IMAGE_PIXELS = limit


def _beyond_pillow(image: Any) -> bool:
    """Pillow keeps the top 8 bits of deeper colours, and drops the bands that it has no use for."""
    if image.format == "TIFF":
        tags = image.tag_v2
        deep = max(tags.get(_BITS, [1])) > 8 and tags.get(_SAMPLES, 1) > 1
        return deep or 0 in tags.get(_EXTRA_SAMPLES, ())
    return image.format == "PNG" and image.mode[0] != "I" and ";16" in image.tile[0].args


def _is_mosaic(image: Any) -> bool:
    plain = image.format == "TIFF" and image.mode not in ("1", "P", "CMYK", "LAB")
    large = image.width * image.height > MOSAIC_PIXELS
    return plain and large and image.getexif().get(_ORIENTATION, 1) == 1


def _upright(pixels: NDArray[np.uint8], orientation: int) -> NDArray[np.uint8]:
    from PIL import Image, ImageOps

    image = Image.fromarray(pixels)
    image.getexif()[_ORIENTATION] = orientation
    return np.asarray(ImageOps.exif_transpose(image))


def _decode(path: Path, image: Any, how: depth.Colours) -> NDArray[np.uint8] | Raster:
    from PIL import ImageOps

    if _is_mosaic(image):
        return Raster(path, how)
    if image.width * image.height > MOST_PIXELS:
        raise Error(f"{image.width}x{image.height} is over {MOST_PIXELS:,} pixels")
    if how.bands or _beyond_pillow(image):
        raster = Raster(path, how)
        size = raster.width, raster.height
        return _upright(raster.read((0, 0, *size), size), image.getexif().get(_ORIENTATION, 1))
    if image.format == "AVIF":  # Its own boxes say how it is turned.
        image.info.pop("xmp", None)
    tags = dict(getattr(image, "tag_v2", {}))
    ImageOps.exif_transpose(image, in_place=True)
    if image.mode[0] in "IF":  # Pillow's own conversion would clip it to white.
        values = np.asarray(image)
        if image.format in ("PPM", "JPEG2000") and image.mode != "F":
            how = depth.Colours(how.limits or (0, 65535))  # Pillow scales by the depth they state.
        bits = tags.get(_BITS, [16])[0]
        white = min([2**bits - 1, *tags.get(_MAX_VALUE, [])]) if tags else None
        return np.dstack([depth.to_8_bits(values, how.limits_for(path, values, white))] * 3)
    return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))


def read_picture(path: Path, how: depth.Colours) -> NDArray[np.uint8] | Raster:
    """Raises Error, with the reason alone, if the file cannot be read."""
    from PIL import Image, UnidentifiedImageError

    try:
        if not path.is_file():
            raise Error("not a file")
        if path.suffix.lower() == ".dng":  # Pillow would take its thumbnail for the picture.
            raise Error("a raw photograph must be developed first")
        with Image.open(path, formats=_FORMATS) as image:
            return _decode(path, image, how)
    except UnidentifiedImageError:
        with path.open("rb") as file:
            if file.read(4) in (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"):
                return Raster(path, how)
        raise Error(f"not a picture in any of {', '.join(_FORMATS)}") from None
    except (MemoryError, UsageError):
        raise
    except Exception as error:  # A damaged file makes Pillow raise errors of many kinds.
        raise Error(getattr(error, "strerror", None) or str(error)) from None
