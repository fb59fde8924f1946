"""Scoring detections that are in files."""

from typing import Any, TypeAlias, Unpack

from detmetrics import _core
from detmetrics.cluster import fetcher
from detmetrics.options import FileOptions, StrPath, native_options
from detmetrics.outputs import warn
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
    scoring, inputs = native_options(options)
    with fetcher(client) as inputs.fetch:
        if validation is not None:
            scoring = _core.io.validated(*_sides(*validation), scoring, inputs)
        result = Result(_core.io.evaluate(*_sides(truth, detections), scoring, inputs))
    warn(result.warnings)
    return result


def _sides(truth: Source, detections: Source) -> tuple[_core.Source, _core.Source]:
    return source(truth, "truth"), source(detections, "detections")


def source(given: Source, role: str) -> _core.Source:
    return _core.Source(*as_table(given, role))
