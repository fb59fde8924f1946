"""Scoring detections that are in files."""

from typing import Any, TypeAlias, Unpack

from detmetrics import _core
from detmetrics.options import FileOptions, StrPath, native_options
from detmetrics.result import Result
from detmetrics.tables import DataFrame, as_table

Source: TypeAlias = StrPath | DataFrame


def evaluate(
    truth: Source,
    detections: Source,
    *,
    validation: tuple[Source, Source] | None = None,
    client: Any = None,
    **options: Unpack[FileOptions],
) -> Result:
    """Scores a file or folder of detections against one of truth, in any mix of formats.

    Either may be a pandas or Polars data frame, with the columns of a CSV file.

    Args:
        validation: The truth and detections of a validation set. The threshold is chosen there, by
            the rule in `score` or else for the best F1, and applied here.
        client: A Dask client, or its scheduler's address. Its workers share the reading of folders
            with a label file for each image, and must see them at the same paths.
        options: See `FileOptions` and `ScoringOptions`.

    Raises:
        Error: The input or an option is bad.
    """
    if isinstance(truth, list | dict) or isinstance(detections, list | dict):
        raise TypeError("expected paths or data frames. For arrays, use Evaluator")
    if validation is not None:
        options["score"] = _validated_score(validation, options)
    scoring, inputs = native_options(options)
    truth, inputs.truth.csv = as_table(truth, "truth")
    detections, inputs.detections.csv = as_table(detections, "detections")
    if client is not None:
        from detmetrics.cluster import connect, parsed_shards

        with connect(client) as cluster:
            inputs.truth.shards = parsed_shards(cluster, truth, True, options)
            inputs.detections.shards = parsed_shards(cluster, detections, False, options)
    return Result(_core.io.evaluate(truth, detections, scoring, inputs))


def _validated_score(validation: tuple[Source, Source], options: FileOptions) -> float:
    """Strata, filters and pictures describe the test set, so they are left behind."""
    shared = options | FileOptions(by=None, where=None, conditions=None, images=None, uem=None)
    if shared.get("score") is None:
        shared["score"] = "best"
    score = evaluate(*validation, **shared).score
    if score is None:
        raise _core.Error("the validation set has no detections to choose a threshold from")
    return score
