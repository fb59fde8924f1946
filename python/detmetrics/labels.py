"""Auditing label files, and writing them in another format."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Unpack

from detmetrics import _core
from detmetrics._core.labels import Conversion
from detmetrics.answer import Answer
from detmetrics.options import OPTIONS, FileOptions, StrPath, input_paths, native_options
from detmetrics.outputs import check_destinations, warn

CONVERT_OPTIONS = {name for name, row in OPTIONS.items() if row["group"] == "reading"}


class Audit(Answer[_core.labels.Audit]):
    """What is wrong with a set of labels, and what they are like. `print(audit)` shows it."""

    @cached_property
    def findings(self) -> dict[str, dict[str, Any]]:
        """The faults that occur, by kind. Each has a `count`, a `meaning` and `examples`."""
        return dict(self.to_dict()["findings"])

    @property
    def warnings(self) -> list[str]:
        return list(self.to_dict()["warnings"])


def check(
    truth: StrPath,
    detections: StrPath | None = None,
    *,
    split: StrPath | None = None,
    rare: int = 10,
    anchor_scales: Sequence[float] = (),
    anchor_ratios: Sequence[float] = (0.5, 1, 2),
    anchor_side: float | None = None,
    **options: Unpack[FileOptions],
) -> Audit:
    """Audits labels, and detections too if they are given.

    Args:
        split: The labels of another split, which should share no image with these, nor a
            value of `group_by`.
        rare: A class with fewer labels is reported.
        anchor_scales: With `anchor_ratios` (height over width), a model's anchors. They fit a
            label at the IoU in `iou`.
        anchor_side: The model sees pictures with their longer side at this many pixels.
        options: As for `evaluate`.
    """
    anchors = (anchor_scales, anchor_ratios, anchor_side)
    scoring, inputs = native_options(options)
    audit = Audit(
        _core.labels.check(
            truth, detections, split, scoring, inputs, *anchors, rare, scoring.group_by
        )
    )
    warn(audit.warnings)
    return audit


def convert(
    source: StrPath,
    output: StrPath,
    *,
    to: Literal["coco", "voc", "yolo", "csv"] | None = None,
    **options: Unpack[FileOptions],
) -> Conversion:
    """Writes labels or detections in another format: a file, or for VOC and YOLO a new folder.

    Args:
        to: The format. By default .json means COCO and .csv means CSV.
        options: The options of `evaluate` that say how to read.
    """
    scoring, inputs = native_options(options, CONVERT_OPTIONS)
    if Path(output).is_file():
        check_destinations([output], [source, *input_paths(options)], [options.get("images")])
    done = _core.labels.convert(source, output, to or "", inputs, scoring.threads)
    warn(done.losses)
    return done
