"""Turns the masks, polygons and keypoints of one image into the shapes that C++ compares."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from detmetrics._core.shapes import Mask, Outlined

KEYS = {"mask": "masks", "polygon": "polygons", "keypoints": "keypoints"}
"""The key that holds each kind of shape."""


def native(code: Mapping[str, Any]) -> Mask:
    """From `counts` that are compressed or plain."""
    height, width = map(int, code["size"])
    if isinstance(code["counts"], str | bytes):
        return Mask(height, width, code["counts"])
    return Mask.from_lengths(height, width, code["counts"])


def _mask(given: Any, to_array: Callable[[Any], NDArray[Any]]) -> Outlined:
    if isinstance(given, Mapping):
        return Outlined.mask(native(given))
    # Mask R-CNN gives probabilities, with an axis of one channel.
    pixels = to_array(given > 0.5 if hasattr(given, "shape") else np.greater(given, 0.5))
    pixels = pixels[0] if pixels.ndim == 3 and len(pixels) == 1 else pixels
    return Outlined.mask(Mask.from_pixels(pixels.view(np.uint8)))


def _polygon(given: Any, to_array: Callable[[Any], NDArray[Any]]) -> Outlined:
    rings = [given["outline"], *given.get("holes", ())] if isinstance(given, Mapping) else [given]
    outline, *holes = (to_array(ring).ravel().tolist() for ring in rings)
    return Outlined.polygon(outline, holes)


def outlined(
    objects: Mapping[str, Any],
    shape: str,
    *,
    is_truth: bool,
    sigmas: Sequence[float],
    box_format: str,
    to_array: Callable[[Any], NDArray[Any]],
) -> list[Outlined]:
    if KEYS[shape] not in objects:
        if len(objects.get("boxes", [None])) == 0:
            return []
        raise ValueError(f"expected the key '{KEYS[shape]}', but the keys are {list(objects)}")
    given = objects[KEYS[shape]]
    if shape != "keypoints":
        return [(_mask if shape == "mask" else _polygon)(each, to_array) for each in given]
    boxes = to_array(objects["boxes"]).tolist() if "boxes" in objects else [None] * len(given)
    areas = to_array(objects["area"]).tolist() if "area" in objects else [-1] * len(given)
    return [
        Outlined.keypoints(points.ravel().tolist(), sigmas, is_truth, box, box_format, area)
        for points, box, area in zip(to_array(given), boxes, areas, strict=True)
    ]
