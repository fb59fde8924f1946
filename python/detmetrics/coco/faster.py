"""The part of `faster_coco_eval` that Ultralytics, RF-DETR and torchmetrics use."""

import copy
import logging
import sys
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from detmetrics import _core
from detmetrics.coco import cocoeval, dataset
from detmetrics.coco.dataset import Record, selected_records
from detmetrics.options import StrPath

_log = logging.getLogger("faster_coco_eval")


class COCO(dataset.COCO):
    def __init__(
        self,
        annotation_file: StrPath | Record | None = None,
        use_deepcopy: bool = False,
        print_function: Callable[[str], object] = _log.debug,
    ) -> None:
        self.print_function = print_function
        if isinstance(annotation_file, dict):
            self.dataset = copy.deepcopy(annotation_file) if use_deepcopy else dict(annotation_file)
            self.createIndex()
        else:
            super().__init__(annotation_file)

    @property
    def img_ann_map(self) -> dict[Any, list[Record]]:
        return self.imgToAnns

    @property
    def cat_img_map(self) -> dict[Any, list[Any]]:
        return self.catToImgs


class COCOeval_faster(cocoeval.COCOeval):  # noqa: N801
    def __init__(
        self,
        cocoGt: dataset.COCO | None = None,
        cocoDt: dataset.COCO | None = None,
        iouType: str = "segm",
        *,
        print_function: Callable[[str], object] = _log.info,
        kpt_oks_sigmas: Sequence[float] | None = None,
        lvis_style: bool = False,
    ) -> None:
        super().__init__(cocoGt, cocoDt, iouType)
        self.print_function = print_function
        self.lvis_style = lvis_style and iouType != "keypoints"
        self.stats_as_dict: dict[str, float] = {}
        if kpt_oks_sigmas is not None:
            self.params.kpt_oks_sigmas = np.array(kpt_oks_sigmas)
        if cocoGt is not None and iouType == "keypoints":
            self.params.catIds = sorted(cocoGt.catToImgs)

    def _sides(self) -> tuple[dataset.COCO, dataset.COCO]:
        """LVIS scores a class only where it was looked for, and forgives its false alarms where not
        all of it was labelled, as COCO forgives those that are outside the range of area."""
        truth, detections = super()._sides()
        if not self.lvis_style:
            return truth, detections
        present = {(r["image_id"], r["category_id"]) for r in selected_records(truth, self.params)}
        kept = []
        for record in selected_records(detections, self.params):
            image, label = truth.imgs[record["image_id"]], record["category_id"]
            if (image["id"], label) in present or label in image.get("neg_category_ids", ()):
                partly = label in image.get("not_exhaustive_category_ids", ())
                kept.append(record | {"area": sys.float_info.max} if partly else record)
        return truth, COCO(detections.dataset | {"annotations": kept})

    def _print(self, line: str) -> None:
        self.print_function(line)

    def _rows(self) -> tuple[dict[str, tuple[Any, ...]], int]:
        """The arguments of each figure by its name, and how many of them `stats` holds."""
        caps, sizes = self.params.maxDets, self.params.areaRngLbl[1:]

        def of(kind: str, parts: dict[str, tuple[Any, ...]]) -> dict[str, tuple[Any, ...]]:
            return {f"A{kind[0].upper()}_{n}": (kind, caps[-1], *part) for n, part in parts.items()}

        strict: dict[str, tuple[Any, ...]] = {"50": ("all", 0.5), "75": ("all", 0.75)}
        by_size: dict[str, tuple[Any, ...]] = {size: (size,) for size in sizes}
        rows = of("precision", {"all": (), **strict, **by_size})
        if self.params.iouType == "keypoints":
            return rows | of("recall", {"all": (), **strict, **by_size}), 2 * len(rows)
        usual = self.lvis_style or list(caps) == [1, 10, 100]
        names = ["all", "second", "third", *caps[3:]] if usual else caps
        rows |= {f"AR_{name}": ("recall", cap) for name, cap in zip(names, caps, strict=False)}
        rows |= of("recall", by_size)
        return rows | of("recall", strict), len(rows)

    def summarize(self) -> None:
        if not self.eval:
            raise _core.Error("call accumulate() first")
        rows, usual = self._rows()
        self.stats_as_dict = {name: self._figure(*row) for name, row in rows.items()}
        if self.lvis_style and self.cocoGt is not None:
            groups = [each["frequency"] for each in self.cocoGt.loadCats(self.params.catIds)]
            for group in "rcf":
                table = self.eval["precision"][:, :, [each == group for each in groups], 0, -1]
                self.stats_as_dict[f"AP{group}"] = _core.coco.mean(table.ravel())
                self._print(
                    f" Average Precision  (AP{group}) = {self.stats_as_dict[f'AP{group}']:0.3f}"
                )
        self.all_stats = np.array(list(self.stats_as_dict.values()))
        self.stats = self.all_stats[:usual]

    def run(self) -> None:
        self.evaluate()
        self.accumulate()
        self.summarize()


class COCOeval(COCOeval_faster):
    def _print(self, line: str) -> None:
        print(line)
