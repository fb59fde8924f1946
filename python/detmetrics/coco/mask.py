"""The functions of `pycocotools.mask`. Each takes one run-length mask, or a list of them."""

import functools
import operator
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from detmetrics._core import Error
from detmetrics._core.shapes import Box, Mask, box_overlaps, mask_overlaps
from detmetrics.outlines import native

Code: TypeAlias = Mapping[str, Any]


def _code(mask: Mask) -> dict[str, Any]:
    return {"size": mask.size, "counts": mask.counts}


def encode(bimask: NDArray[Any]) -> Any:
    """From an array of height x width, or height x width x N, in any memory order."""
    if bimask.ndim == 3:
        return [encode(bimask[:, :, i]) for i in range(bimask.shape[2])]
    return _code(Mask.from_pixels(bimask))


def decode(rleObjs: Code | Sequence[Code]) -> NDArray[np.uint8]:
    if isinstance(rleObjs, Mapping):
        return native(rleObjs).pixels()
    return np.asfortranarray(np.stack([decode(code) for code in rleObjs], axis=2))


def area(rleObjs: Code | Sequence[Code]) -> Any:
    if isinstance(rleObjs, Mapping):
        return area([rleObjs])[0]
    return np.array([native(code).area for code in rleObjs], dtype=np.uint32)


def toBbox(rleObjs: Code | Sequence[Code]) -> NDArray[np.float64]:
    if isinstance(rleObjs, Mapping):
        return np.array(native(rleObjs).box)
    return np.array([native(code).box for code in rleObjs]).reshape(-1, 4)


def merge(rleObjs: Sequence[Code], intersect: bool = False) -> dict[str, Any]:
    if len(rleObjs) == 0:
        raise Error("there are no masks to merge")
    combine = operator.and_ if intersect else operator.or_
    return _code(functools.reduce(combine, map(native, rleObjs)))


def iou(dt: Any, gt: Any, pyiscrowd: Sequence[int]) -> Any:
    """A row for each detection and a column for each truth. Both are masks, or both are boxes."""
    if len(dt) == 0 or len(gt) == 0:
        return []
    crowds = [bool(flag) for flag in pyiscrowd]
    if isinstance(dt[0], Mapping):
        return mask_overlaps(list(map(native, dt)), list(map(native, gt)), crowds)
    return box_overlaps([Box(*box) for box in dt], [Box(*box) for box in gt], crowds)


def frPyObjects(pyobj: Any, h: int, w: int) -> Any:
    """From a polygon, a box or a plain run-length mask, or a list of one of those."""
    if isinstance(pyobj, Mapping):
        return _code(native(pyobj))
    if len(pyobj) == 0 or not np.isscalar(pyobj[0]):
        return [frPyObjects(each, h, w) for each in pyobj]
    if len(pyobj) == 4:
        return _code(Mask.from_box(h, w, Box(*pyobj)))
    return _code(Mask.from_polygons(h, w, [pyobj]))


def segmToRle(segm: Any, w: int, h: int) -> Any:
    """One code from any `segmentation`. This one is faster-coco-eval's."""
    if isinstance(segm, Mapping) and not isinstance(segm["counts"], list):
        return segm
    code = frPyObjects(segm, h, w)
    return merge(code) if isinstance(code, list) else code
