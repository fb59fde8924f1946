"""`pycocotools.cocoeval`. `evaluate` and `accumulate` are each one call to C++. The inner steps
run one by one only for a caller that replaces one, and their results are made when first read."""

import copy
import datetime
from collections import defaultdict
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from detmetrics import _core
from detmetrics.coco import dataset, mask
from detmetrics.coco.dataset import COCO, Record, listed_ids, replaced, selected_records
from detmetrics.coco.params import Params, cell_axes, classes_of
from detmetrics.coco.snapshot import Similarities, Snapshot, entry

__all__ = ["COCOeval", "Params", "maskUtils"]

maskUtils = mask  # noqa: N816

_ByCell: TypeAlias = defaultdict[tuple[Any, Any], list[Record]]
_Tables: TypeAlias = tuple[NDArray[np.float64], NDArray[np.float64], NDArray[np.float64]]


def _distinct(ids: Any) -> list[Any]:
    """As np.unique, which would spend 13 ms importing numpy.ma."""
    return sorted(set(np.ravel(ids).tolist()))


def _copied(params: Params) -> Params:
    """As a deep copy, which would visit every id."""
    return copy.deepcopy(params, {id(params.imgIds): list(params.imgIds)})


def _prepared(labels: COCO, params: Params, *, is_truth: bool) -> _ByCell:
    cells: _ByCell = defaultdict(list)
    for record in selected_records(labels, params):
        if params.iouType == "segm":
            record["segmentation"] = labels.annToRLE(record)
        if is_truth:
            blank = params.iouType == "keypoints" and not record.get(
                "num_keypoints", any(seen > 0 for seen in record["keypoints"][2::3])
            )
            record["ignore"] = blank or record.get("iscrowd", False)
        cells[record["image_id"], record["category_id"]].append(record)
    return cells


def _accumulated(entries: list[Record], recalls: Any, caps: list[int]) -> _Tables:
    """Of one class and range of area."""
    return _core.coco.accumulate(
        [len(each["dtScores"]) for each in entries],
        [score for each in entries for score in each["dtScores"]],
        np.hstack([each["dtMatched" if "dtMatched" in each else "dtMatches"] for each in entries])
        != 0,
        np.hstack([each["dtIgnore"] for each in entries]) != 0,
        (np.hstack([each["gtIgnore"] for each in entries]) != 0).tolist(),
        recalls,
        caps,
    )


class COCOeval:
    # Defaults, because subclasses often have an `__init__` of their own.
    _snapshot: Snapshot | None = None
    _seen: tuple[COCO, COCO, Params] | None = None

    def __init__(
        self, cocoGt: COCO | None = None, cocoDt: COCO | None = None, iouType: str = "segm"
    ) -> None:
        self.cocoGt, self.cocoDt = cocoGt, cocoDt
        self.params = Params(iouType)
        self.eval: dict[str, Any] = {}
        self.stats: Any = []
        self._paramsEval: Any = {}
        if cocoGt is not None:
            self.params.imgIds, self.params.catIds = (sorted(set(i)) for i in listed_ids(cocoGt))

    @cached_property
    def evalImgs(self) -> Any:
        return self._snapshot.entries() if self._snapshot else defaultdict(list)

    @cached_property
    def ious(self) -> Similarities:
        return self._snapshot.similarities() if self._snapshot else {}

    @cached_property
    def _gts(self) -> _ByCell:
        seen = self._seen
        return _prepared(seen[0], seen[2], is_truth=True) if seen else defaultdict(list)

    @cached_property
    def _dts(self) -> _ByCell:
        seen = self._seen
        return _prepared(seen[1], seen[2], is_truth=False) if seen else defaultdict(list)

    def __getstate__(self) -> dict[str, Any]:
        """A copy or a pickle holds the steps' results in place of the snapshot."""
        made = {"evalImgs": self.evalImgs, "ious": self.ious} if self._snapshot else {}
        return vars(self) | made | {"_snapshot": None}

    def _sides(self) -> tuple[COCO, COCO]:
        if self.cocoGt is None or self.cocoDt is None:
            raise _core.Error("give a truth and detections first")
        return self.cocoGt, self.cocoDt

    def _prepare(self) -> None:
        truth, detections = self._sides()
        self._gts = _prepared(truth, self.params, is_truth=True)
        self._dts = _prepared(detections, self.params, is_truth=False)
        self._snapshot, self.evalImgs, self.eval = None, defaultdict(list), {}

    def evaluate(self) -> None:
        params = self.params
        if params.useSegm is not None:
            params.iouType = "segm" if params.useSegm == 1 else "bbox"
        params.imgIds = _distinct(params.imgIds)
        if params.useCats:
            params.catIds = _distinct(params.catIds)
        params.maxDets = sorted(params.maxDets)
        self._snapshot, self._seen, self.eval = None, None, {}
        for made in ("_gts", "_dts", "ious", "evalImgs"):
            vars(self).pop(made, None)
        if self._needs_steps():
            self._evaluate_by_steps()
        else:
            self._seen = *self._sides(), _copied(params)
            self._snapshot = Snapshot(*self._seen)
        self._paramsEval = _copied(self.params)

    def _needs_steps(self) -> bool:
        return (
            replaced(self, _METHODS, "_prepare", "computeIoU", "computeOks", "evaluateImg")
            or min(self.params.iouThrs, default=1) <= 0  # Shapes that are far apart would match.
            or (
                self.params.iouType == "segm"
                and any(replaced(side, dataset.METHODS, "annToRLE") for side in self._sides())
            )
        )

    def _evaluate_by_steps(self) -> None:
        self._prepare()
        params, classes = self.params, classes_of(self.params)
        compare = self.computeOks if params.iouType == "keypoints" else self.computeIoU
        self.ious = {(i, label): compare(i, label) for i in params.imgIds for label in classes}
        self.evalImgs = [
            self.evaluateImg(image, label, areas, params.maxDets[-1])
            for label in classes
            for areas in params.areaRng
            for image in params.imgIds
        ]

    def _cell(self, image: Any, label: Any, cap: int) -> tuple[list[Record], list[Record]]:
        """Its truths, and its best detections."""
        if self.params.useCats:
            truths, found = self._gts.get((image, label), []), self._dts.get((image, label), [])
        else:
            truths, found = (
                [record for each in self.params.catIds for record in side.get((image, each), [])]
                for side in (self._gts, self._dts)
            )
        return truths, found and sorted(found, key=lambda record: -record["score"])[:cap]

    def computeIoU(self, imgId: Any, catId: Any) -> Any:
        truths, found = self._cell(imgId, catId, self.params.maxDets[-1])
        if not truths or not found:
            return []
        key = "segmentation" if self.params.iouType == "segm" else "bbox"
        crowds = [record.get("iscrowd", 0) for record in truths]
        return mask.iou([each[key] for each in found], [each[key] for each in truths], crowds)

    def computeOks(self, imgId: Any, catId: Any) -> Any:
        truths, found = self._cell(imgId, catId, self.params.maxDets[-1])
        return _core.coco.oks(found, truths, self.params.kpt_oks_sigmas) if truths and found else []

    def evaluateImg(self, imgId: Any, catId: Any, aRng: Any, maxDet: int) -> Record | None:
        truths, found = self._cell(imgId, catId, maxDet)
        if not truths and not found:
            return None
        ious = self.ious[imgId, catId]
        cell = _core.coco.Cell(
            [(each["area"], bool(each["ignore"]), bool(each.get("iscrowd"))) for each in truths],
            [(each["area"], each["score"]) for each in found],
            np.asarray(ious, np.float64) if len(ious) > 0 else np.empty((0, 0)),
        )
        ids = [each["id"] for each in truths], [each["id"] for each in found]
        return entry(imgId, catId, aRng, maxDet, cell.match(*ids, aRng, self.params.iouThrs))

    def accumulate(self, p: Params | None = None) -> None:
        params, snapshot = p or self.params, self._snapshot
        axes = params.iouThrs, params.recThrs, classes_of(params), params.areaRng, params.maxDets
        shape = [len(axis) for axis in axes]
        if (
            snapshot
            and "evalImgs" not in vars(self)
            and cell_axes(params) == cell_axes(snapshot.params) == cell_axes(self._paramsEval)
            and list(params.maxDets) == snapshot.params.maxDets
            and len(params.iouThrs) == len(snapshot.params.iouThrs)
        ):
            tables = snapshot.scene.tables(params.recThrs, params.areaRng, params.maxDets)
        else:
            tables = self._accumulate_entries(params, shape)
        params.catIds = classes_of(params)
        self.eval = {
            "params": params,
            "counts": shape,
            "date": f"{datetime.datetime.now():%Y-%m-%d %H:%M:%S}",
            "precision": tables[0].reshape(shape),
            "recall": tables[2].reshape(shape[0], *shape[2:]),
            "scores": tables[1].reshape(shape),
        }

    def _accumulate_entries(self, params: Params, shape: list[int]) -> _Tables:
        """As in pycocotools, what `params` shares with those evaluated is taken by its place."""
        if not self._paramsEval:
            raise _core.Error("call evaluate() first")
        evaluated = cell_axes(self._paramsEval)
        classes, ranges, images = (
            [place for place, value in enumerate(wanted) if value in known]
            for wanted, known in zip(cell_axes(params), map(set, evaluated), strict=True)
        )
        caps = [cap for cap in params.maxDets if cap in self._paramsEval.maxDets]
        tables = np.full(shape, -1.0), np.full(shape, -1.0), np.full([shape[0], *shape[2:]], -1.0)
        for k, label in enumerate(classes):
            for a, areas in enumerate(ranges):
                first = (label * len(evaluated[1]) + areas) * len(evaluated[2])
                entries = [each for i in images if (each := self.evalImgs[first + i]) is not None]
                if not entries:
                    continue
                parts = _accumulated(entries, params.recThrs, caps)
                for table, part in zip(tables, parts, strict=True):
                    table[..., k, a, : len(caps)] = part.reshape(*table.shape[:-3], len(caps))
        return tables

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
        self._print(
            f" Average {kind.title():<10} (A{kind[0].upper()}) @[ IoU={span:<9} | area={area:>6} "
            f"| maxDets={cap:>3} ] = {figure:0.3f}"
        )
        return figure

    def _print(self, line: str) -> None:
        print(line)

    def summarize(self) -> None:
        if not self.eval:
            raise _core.Error("call accumulate() first")
        rows: list[tuple[Any, ...]]
        if self.params.iouType == "keypoints":
            parts = [(), ("all", 0.5), ("all", 0.75), ("medium",), ("large",)]
            rows = [(kind, 20, *part) for kind in ("precision", "recall") for part in parts]
        else:
            caps, sizes = self.params.maxDets, ("small", "medium", "large")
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


_METHODS = dict(vars(COCOeval))
