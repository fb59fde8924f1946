"""From scores to decisions: what to check, which thresholds to trust, and the true total."""

from collections.abc import Mapping
from typing import Any, Literal, Unpack

from detmetrics import _core
from detmetrics._core import decisions
from detmetrics.answer import Answer
from detmetrics.files import Source, source
from detmetrics.options import FileOptions, StrPath, input_paths, native_options
from detmetrics.outputs import check_destinations, warn

SAMPLE_OPTIONS = {
    *("detections_format", "classes", "images", "uem", "columns", "box_format", "threads"),
    *("score", "class_score", "class_scores", "map", "class_agnostic"),
}
ESTIMATE_OPTIONS = SAMPLE_OPTIONS | {
    *("truth_format", "shape", "join_by", "unlabelled", "conditions", "date_order", "by", "where"),
    *("group_by", "per_class", "iou", "distance", "inside", "song_gap", "merge"),
}


class Checklist(Answer[decisions.Checklist]):
    """What a person should check."""

    def __init__(self, native: decisions.Checklist) -> None:
        super().__init__(native)
        document = self.to_dict()
        self.unit: str = document["settings"]["unit"]
        self.drawn: list[dict[str, Any]] = document["drawn"]
        """Each has its `image`, and the `chance` that it had of being drawn."""
        self.warnings: list[str] = document["warnings"]

    def to_csv(self) -> str:
        """The table to fill in."""
        return self._native.to_csv()


class Thresholds(Answer[decisions.Thresholds]):
    """A threshold for each class. `print` shows them as a table."""

    def __init__(self, native: decisions.Thresholds) -> None:
        super().__init__(native)
        self.classes: dict[str, dict[str, Any]] = self.to_dict()["classes"]
        """Each has `judged`, `right`, `score_at_probability` and `certified_score`."""
        self.scores = native.scores()
        """For `class_scores`: certified if a precision was asked for. Infinite if there is none."""

    def probability(self, class_name: str, score: float) -> float | None:
        """That a detection with this score is right, if a curve fits."""
        return self._native.probability(class_name, score)

    def to_csv(self) -> str:
        """`scores`, as a file for `--class-scores`."""
        return self._native.to_csv()


class Totals(Answer[decisions.Totals]):
    """How many animals a survey holds. `print` shows the tables."""

    def __init__(self, native: decisions.Totals) -> None:
        super().__init__(native)
        document = self.to_dict()
        self.overall: dict[str, Any] = document["overall"]
        """`detected`, the corrected `total`, its 95% `interval`, and `more_to_halve` that."""
        self.classes: dict[str, dict[str, Any]] = document["classes"]
        self.strata: dict[str, dict[str, dict[str, Any]]] = document["strata"]
        """`strata["site"]["north"]["overall"]["total"]`."""
        self.warnings: list[str] = document["warnings"]


def sample(
    detections: Source,
    count: int,
    *,
    unit: Literal["detections", "images"] | None = None,
    seed: int = 0,
    output: StrPath | None = None,
    **options: Unpack[FileOptions],
) -> Checklist:
    """Draws what a person should check.

    Args:
        unit: Detections, for `thresholds`, or images, for `estimate`. By default detections for
            sound, and images otherwise.
        output: Where to write the table to fill in.
        options: Those of `evaluate` that read, rename and threshold detections.
    """
    scoring, inputs = native_options(options, SAMPLE_OPTIONS)
    survey = source(detections, "detections")
    named = [] if hasattr(detections, "columns") else [detections]
    check_destinations([output], [*named, *input_paths(options)], [options.get("images")])
    try:
        drawn = Checklist(decisions.sample(survey, count, unit, seed, scoring, inputs))
    except TypeError:
        raise _core.Error("count and seed take whole numbers from 0 up, and unit a word") from None
    if output is not None:
        _core.write_file(output, drawn.to_csv())
    warn(drawn.warnings)
    return drawn


def thresholds(
    judged: Source,
    *,
    probability: float = 0.9,
    precision: float | None = None,
    confidence: float = 0.95,
    columns: Mapping[str, str] | None = None,
    group_by: str | None = None,
) -> Thresholds:
    """Finds a threshold for each class, from detections that were judged right or wrong.

    Args:
        judged: A table or a data frame, a folder of tables, or BirdNET's review folders.
        probability: That a detection at the fitted threshold is right.
        precision: Also find the lowest threshold at which this holds with `confidence`.
        columns: The headers of `correct`, `score`, `label` or `weight`, if they are unusual.
        group_by: A column, such as a site, for a precision that is to hold in new groups.
    """
    inputs = native_options({"columns": columns})[1]
    table = source(judged, "judgements")
    goals = probability, precision, confidence
    return Thresholds(decisions.thresholds(table, *goals, inputs, group_by or ""))


def estimate(
    truth: Source,
    detections: Source,
    *,
    sample: Source | None = None,
    **options: Unpack[FileOptions],
) -> Totals:
    """Corrects the detector's count of a whole survey by the labels of a part of it.

    Args:
        truth: Labels in any format, or a table of `image` and `count`.
        detections: They must list every image of the survey.
        sample: The list from `sample` that the labelled images came from, unless that is `truth`.
            Without one they must be a random sample: of the images, or of the groups in `group_by`.
        options: Those of `evaluate` that read, select and threshold, and `by`.
    """
    scoring, inputs = native_options(options, ESTIMATE_OPTIONS)
    sides = source(truth, "truth"), source(detections, "detections")
    drawn = None if sample is None else source(sample, "sample")
    totals = Totals(decisions.estimate(*sides, scoring, inputs, drawn))
    warn(totals.warnings)
    return totals
