"""`pycocotools.cocoeval`. Matching and accumulation are one call to C++, made by `accumulate`."""

import copy
import datetime
from collections import defaultdict
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from detmetrics import _core
from detmetrics.coco.dataset import COCO, Record, as_json

_SHAPES = {"bbox": "box", "segm": "mask", "keypoints": "keypoints"}
_AREAS = {"all": (0, 1e5), "small": (0, 32), "medium": (32, 96), "large": (96, 1e5)}


class Params:
    def __init__(self, iouType: str = "segm") -> None:
        if iouType not in _SHAPES:
            raise _core.unknown("iouType", iouType, list(_SHAPES))
        keypoints = iouType == "keypoints"
        self.iouType = iouType
        self.imgIds: Any = []
        self.catIds: Any = []
        self.iouThrs: Any = np.linspace(0.5, 0.95, 10)
        self.recThrs: Any = np.linspace(0, 1, 101)
        self.maxDets: Any = [20] if keypoints else [1, 10, 100]
        self.areaRngLbl = [name for name in _AREAS if not (keypoints and name == "small")]
        self.areaRng: Any = [[side**2 for side in _AREAS[name]] for name in self.areaRngLbl]
        self.kpt_oks_sigmas: Any = np.array(_core.coco.SIGMAS)
        self.useCats = 1
        self.useSegm: int | None = None


def _selection(params: Params) -> _core.coco.Selection:
    images, classes = ([str(each) for each in ids] for ids in (params.imgIds, params.catIds))
    shape = _SHAPES[params.iouType]
    return _core.coco.Selection(images, classes, not params.useCats, shape, params.kpt_oks_sigmas)


def _distinct(ids: Any) -> list[Any]:
    """As np.unique, which would spend 13 ms importing numpy.ma."""
    return sorted(set(np.ravel(ids).tolist()))


def _classes(params: Params) -> list[Any]:
    return list(params.catIds) if params.useCats else [-1]


class COCOeval:
    def __init__(
        self, cocoGt: COCO | None = None, cocoDt: COCO | None = None, iouType: str = "segm"
    ) -> None:
        self.cocoGt, self.cocoDt = cocoGt, cocoDt
        self.params = Params(iouType)
        self.eval: dict[str, Any] = {}
        self.stats: Any = []
        self._paramsEval: Params | None = None
        if cocoGt is not None:
            self.params.imgIds, self.params.catIds = cocoGt._ids()

    def evaluate(self) -> None:
        params = self.params
        if params.useSegm is not None:
            params.iouType = "segm" if params.useSegm == 1 else "bbox"
        params.imgIds = _distinct(params.imgIds)
        if params.useCats:
            params.catIds = _distinct(params.catIds)
        params.maxDets = sorted(params.maxDets)
        self._paramsEval = copy.copy(params)
        self.eval = {}
        for cached in ("ious", "evalImgs"):
            vars(self).pop(cached, None)

    def _evaluated(self) -> tuple[COCO, COCO, Params]:
        if self.cocoGt is None or self.cocoDt is None or self._paramsEval is None:
            raise _core.Error("give a truth and detections, and call evaluate() first")
        return self.cocoGt, self.cocoDt, self._paramsEval

    def _sides(self) -> tuple[tuple[str, bytes], tuple[str, bytes], NDArray[np.float64] | None]:
        truth, detections, params = self._evaluated()
        shape = _SHAPES[params.iouType]
        labels = truth._text(shape, is_truth=True)
        if "evalImgs" not in vars(self):
            if shape == "box" and (rows := detections._rows()) is not None:
                return labels, ("the detections", b""), rows
            return labels, detections._text(shape, is_truth=False), None
        first = self.params.areaRng[0]
        cells = (cell for cell in self.evalImgs if cell is not None and cell["aRng"] == first)
        records = (record for cell in cells for record in cell["detections"])
        return labels, as_json("the detections", [], records, shape), None

    @cached_property
    def evalImgs(self) -> list[Record | None]:
        """A cell for each class, range of area and image, which holds its detections and not their
        matches. Cells can be gathered from many batches and put back, as torchvision's training
        scripts do."""
        _, detections, params = self._evaluated()
        found = defaultdict(list)
        for image in params.imgIds:
            for record in detections.imgToAnns.get(image, []):
                found[image, record["category_id"] if params.useCats else -1].append(record)
        return [
            {"image_id": image, "category_id": label, "aRng": areas, "detections": records}
            if (records := found.get((image, label)))
            else None
            for label in _classes(params)
            for areas in params.areaRng
            for image in params.imgIds
        ]

    @cached_property
    def ious(self) -> dict[tuple[Any, Any], Any]:
        params = self._evaluated()[2]
        matrices = _core.coco.similarities(*self._sides(), _selection(params), params.maxDets[-1])
        return {
            (image, label): matrices.get((i, k), [])
            for i, image in enumerate(params.imgIds)
            for k, label in enumerate(_classes(params))
        }

    def accumulate(self, p: Params | None = None) -> None:
        params = p or self.params
        axes = params.iouThrs, params.recThrs, _classes(params), params.areaRng, params.maxDets
        shape = [len(axis) for axis in axes]
        precision, scores, recall = _core.coco.tables(
            *self._sides(), _selection(params), axes[0], axes[1], axes[3], axes[4]
        )
        self.eval = {
            "params": params,
            "counts": shape,
            "date": f"{datetime.datetime.now():%Y-%m-%d %H:%M:%S}",
            "precision": precision.reshape(shape),
            "recall": recall.reshape(shape[0], *shape[2:]),
            "scores": scores.reshape(shape),
        }

    def _figure(self, kind: str, cap: int, area: str = "all", iou: float | None = None) -> float:
        params = self.params
        table = self.eval[kind]
        if iou is not None:
            table = table[np.equal(params.iouThrs, iou)]
        table = table[..., [name == area for name in params.areaRngLbl], :]
        figure = _core.coco.mean(table[..., np.equal(params.maxDets, cap)].ravel())
        span = (
            f"{params.iouThrs[0]:0.2f}:{params.iouThrs[-1]:0.2f}" if iou is None else f"{iou:.2f}"
        )
        print(
            f" Average {kind.title():<10} (A{kind[0].upper()}) @[ IoU={span:<9} | area={area:>6} "
            f"| maxDets={cap:>3} ] = {figure:0.3f}"
        )
        return figure

    def summarize(self) -> None:
        if not self.eval:
            raise _core.Error("call accumulate() first")
        rows: list[tuple[Any, ...]]
        if self.params.iouType == "keypoints":
            parts = [(), ("all", 0.5), ("all", 0.75), ("medium",), ("large",)]
            rows = [(kind, 20, *part) for kind in ("precision", "recall") for part in parts]
        else:
            caps, sizes = self.params.maxDets, list(_AREAS)[1:]
            rows = [
                ("precision", 100),  # As in pycocotools, whatever maxDets holds.
                *(("precision", caps[2], "all", iou) for iou in (0.5, 0.75)),
                *(("precision", caps[2], size) for size in sizes),
                *(("recall", cap) for cap in caps[:3]),
                *(("recall", caps[2], size) for size in sizes),
            ]
        self.stats = np.array([self._figure(*row) for row in rows])

    def __str__(self) -> str:
        self.summarize()
        return ""
