"""What an evaluation gives."""

from __future__ import annotations

import importlib
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

from detmetrics import _core
from detmetrics._core import gate
from detmetrics.answer import Answer
from detmetrics.diagnosis import Diagnosis
from detmetrics.extras import report_part
from detmetrics.intervals import RESAMPLES, Intervals, resampling
from detmetrics.options import StrPath

if TYPE_CHECKING:
    from numpy.typing import NDArray


class Result(Answer[_core.Result]):
    """The figures of one model on one set. `print(result)` shows them as tables."""

    @property
    def overall(self) -> _core.Metrics:
        """Counts pooled over the classes, and APs averaged over those that have truths."""
        return self._native.overall

    @cached_property
    def classes(self) -> dict[str, _core.Metrics]:
        return self._native.classes

    @cached_property
    def strata(self) -> dict[str, dict[str, _core.Breakdown]]:
        """By entry of `by`, then by level: `strata["size"]["small"].overall.recall`."""
        return self._native.strata

    @property
    def confusion(self) -> _core.Confusion:
        return self._native.confusion

    @property
    def score(self) -> float | None:
        """The threshold that the counts use, or None if they use every detection."""
        return self._native.score

    @property
    def class_scores(self) -> dict[str, float]:
        """The thresholds of the classes that have their own, to pass as `class_score`."""
        return self._native.class_scores

    @property
    def coco(self) -> list[float | None] | None:
        """Under the coco protocol, pycocotools' 12 figures, with None where it has -1."""
        return self._native.coco

    @property
    def ultralytics(self) -> _core.UltralyticsFigures | None:
        """Under the ultralytics protocol, the P and R that it prints."""
        return self._native.ultralytics

    @property
    def timeline(self) -> _core.sound.Timeline | None:
        """For sound, the identification and diarization error rates and their kin."""
        return self._native.timeline

    @property
    def warnings(self) -> list[str]:
        return self._native.warnings

    @cached_property
    def hausdorff(self) -> _core.Hausdorff:
        """The average Hausdorff distance between true and detected centres."""
        return self._native.hausdorff()

    def curve(self, class_name: str | None = None, *, beta: float = 1) -> _core.Curve:
        """Precision, recall and F-beta at every score, of one class or of all together."""
        return self._native.curve(class_name, beta)

    def choose_score(self, rule: str = "best", class_name: str | None = None) -> float | None:
        """The threshold that meets a rule here, to pass as `score` on another set."""
        return self._native.choose_score(rule, class_name)

    def matches(self) -> dict[str, NDArray[Any]]:
        """Every hit, miss, false alarm and ignored detection, as columns for a data frame."""
        return self._native.matches()

    def intervals(
        self, *, group_by: str | None = None, resamples: int = RESAMPLES, seed: int = 0
    ) -> Intervals:
        """A 95% interval for every figure.

        The images of each `group_by` are resampled together. By default that is the site, location,
        video or sequence, if the data name one. With "image", each is resampled alone.
        """
        return Intervals(self._native, resampling(group_by, resamples, seed))

    def diagnose(
        self, *, count_by: str | Sequence[str] = (), alarm: int | Sequence[int] = (), top: int = 10
    ) -> Diagnosis:
        """Why the model fails.

        Args:
            count_by: Conditions to count by. By default date, hour and plot, where they are known.
            alarm: Score an alarm that fires on more than this many detections in a frame.
            top: The length of each list of the worst.
        """
        return Diagnosis(self._native, count_by, alarm, top)

    def to_baseline(self) -> str:
        """The text of a file that `compare` takes in place of this model's detections."""
        return gate.to_baseline(self._native)

    def _rows(self) -> Iterator[tuple[str | None, str | None, str | None, _core.Metrics]]:
        """Axis, stratum, class and figures. What is pooled is None."""
        parts: list[tuple[str | None, str | None, _core.Breakdown]] = [(None, None, self._native)]
        parts += [(by, *level) for by, levels in self.strata.items() for level in levels.items()]
        for by, stratum, part in parts:
            for name, metrics in [(None, part.overall), *part.classes.items()]:
                yield by, stratum, name, metrics

    def to_frame(self, library: Literal["pandas", "polars"] = "pandas") -> Any:
        """A data frame with a row for each stratum and class. Pooled rows have no class."""
        rows = [
            {"by": by, "stratum": stratum, "class": name, **metrics.to_dict()}
            for by, stratum, name, metrics in self._rows()
        ]
        if library == "polars":
            return importlib.import_module("polars").DataFrame(rows, infer_schema_length=None)
        frame = importlib.import_module(library).DataFrame(rows)
        undefined = [name for name in list(frame)[3:] if frame[name].isna().all()]
        return frame.astype(dict.fromkeys(undefined, float))

    def to_flat(self) -> dict[str, float]:
        """For experiment trackers: "f1", "class/corvid/f1", "size/small/f1" and so on.

        Under the coco protocol, its figures are "coco/ap", "coco/ap_small" and so on. Undefined
        figures are left out.
        """
        return {name: value for name, value in self._native.to_flat().items() if value is not None}

    def to_html(
        self,
        *,
        title: str = "Detector report",
        images: StrPath | None = None,
        intervals: Intervals | None = None,
    ) -> str:
        """One page that works offline. It needs the `report` extra.

        Args:
            images: The folder of pictures, for crops of the worst misses and false alarms.
            intervals: From `self.intervals`, to show in place of the default ones.
        """
        return str(report_part("page").result_page(self, title, images, intervals))

    def _repr_html_(self) -> str:
        return str(report_part("notebook").result_table(self))

    def to_csv(self) -> str:
        """The rows of `to_frame` as CSV text."""
        return self._native.to_csv()

    def matches_csv(self) -> str:
        return self._native.matches_csv()

    def curves_csv(self, *, beta: float = 1) -> str:
        return self._native.curves_csv(beta)

    def __getstate__(self) -> bytes:
        return self._native.pack()

    def __setstate__(self, packed: bytes) -> None:
        self._native = _core.Result.unpack(packed)

    def __repr__(self) -> str:
        overall = self.overall
        return f"<detmetrics.Result of {overall.images} images: f1={overall.f1}, ap={overall.ap}>"
