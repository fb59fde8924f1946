"""What `COCOeval.evaluate` saw, copied into C++, so that later edits change nothing."""

import json
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from detmetrics import _core
from detmetrics.coco.dataset import COCO, Record, listed_ids, selected_records, untouched
from detmetrics.coco.params import SHAPES, Params, classes_of

Similarities: TypeAlias = dict[tuple[Any, Any], Any]
_Read: TypeAlias = tuple[_core.coco.Side, Callable[[], Sequence[Any]]]
"""A side, and a way to the ids of its records, which few callers need."""

_NUMBERED = range(1, 2**32)


def _as_written(ids: Sequence[Any]) -> list[str]:
    """As C++ reads them from JSON, where 7.0 is 7."""
    return [str(int(i) if isinstance(i, float) and i.is_integer() else i) for i in ids]


def _ids_of(records: list[Record]) -> list[Any]:
    return [record["id"] for record in records]


def _ids_in(text: bytes) -> Sequence[Any]:
    if text.lstrip().startswith(b"["):
        return _NUMBERED
    records = json.loads(text)["annotations"]
    return [record.get("id", number) for number, record in enumerate(records, 1)]


def entry(image: Any, label: Any, areas: Any, cap: int, matches: Record) -> Record:
    """One of `evalImgs`."""
    return {"image_id": image, "category_id": label, "aRng": areas, "maxDet": cap, **matches}


class _Reader:
    def __init__(self, params: Params) -> None:
        self._params = params
        self.selection = _core.coco.Selection(
            _as_written(params.imgIds),
            _as_written(params.catIds),
            not params.useCats,
            SHAPES[params.iouType],
            getattr(params, "kpt_oks_sigmas", ()),
        )

    def read(self, labels: COCO, *, is_truth: bool) -> _Read:
        if not untouched(labels) or (labels._file is None and labels._results is None):
            return self._queried(labels, is_truth=is_truth)
        try:
            return self._unloaded(labels, is_truth=is_truth)
        except _core.Error as error:
            # pycocotools passes over the faults of records that it was not asked to score.
            try:
                return self._queried(labels, is_truth=is_truth)
            except (ValueError, LookupError, TypeError, _core.Error):
                raise error from None

    def _unloaded(self, labels: COCO, *, is_truth: bool) -> _Read:
        if is_truth and labels._truth is not None:
            return self._queried(labels, is_truth=True)
        if labels._file is not None:
            side = _core.coco.read_text(labels._file, is_truth, self.selection)
            if labels._truth is not None:
                known = _as_written(listed_ids(labels._truth)[0])
                if strays := set(side.image_ids).difference(known):
                    raise _core.Error(
                        f"{labels._file[0]}: the image {min(strays)} is not in the truth"
                    )
            return side, partial(_ids_in, labels._file[1])
        if isinstance(labels._results, list):
            return self._records(labels._results, is_truth=False)
        rows = np.ascontiguousarray(labels._results, np.float64)
        return _core.coco.read_rows(rows, self.selection), lambda: _NUMBERED

    def _queried(self, labels: COCO, *, is_truth: bool) -> _Read:
        read = self._records(selected_records(labels, self._params), is_truth=is_truth)
        if is_truth and self._params.iouType == "segm":
            images = (labels.imgs.get(image, {}) for image in self._params.imgIds)
            read[0].set_sizes([(i.get("width") or 0, i.get("height") or 0) for i in images])
        return read

    def _records(self, records: list[Record], *, is_truth: bool) -> _Read:
        images, classes = (
            {each: place for place, each in enumerate(ids)}
            for ids in (self._params.imgIds, self._params.catIds)
        )
        side = _core.coco.read_records(records, is_truth, self.selection, images, classes)
        return side, partial(_ids_of, records)


class Snapshot:
    def __init__(self, truth: COCO, detections: COCO, params: Params) -> None:
        self.params = params
        reader = _Reader(params)
        labels, self._truth_ids = reader.read(truth, is_truth=True)
        found, self._detection_ids = reader.read(detections, is_truth=False)
        self.scene = _core.coco.Scene(
            labels, found, reader.selection, params.iouThrs, params.maxDets[-1]
        )

    def similarities(self) -> Similarities:
        images, classes = self.params.imgIds, classes_of(self.params)
        found: Similarities = {(image, label): [] for image in images for label in classes}
        for (i, k), cell in self.scene.cells().items():
            if (matrix := cell.similarities).size > 0:
                found[images[i], classes[k]] = matrix
        return found

    def entries(self) -> list[Record | None]:
        """`evalImgs`."""
        images, classes, ranges = self.params.imgIds, classes_of(self.params), self.params.areaRng
        ids, thresholds = (self._truth_ids(), self._detection_ids()), list(self.params.iouThrs)
        entries: list[Record | None] = [None] * (len(classes) * len(ranges) * len(images))
        for (i, k), cell in self.scene.cells().items():
            for a, areas in enumerate(ranges):
                matches = cell.match(*ids, areas, thresholds)
                entries[(k * len(ranges) + a) * len(images) + i] = entry(
                    images[i], classes[k], areas, self.params.maxDets[-1], matches
                )
        return entries
