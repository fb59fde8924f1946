"""Scoring detections that are in files."""

from typing import Unpack

from detmetrics import _core
from detmetrics.options import FileOptions, StrPath, native_options
from detmetrics.result import Result


def evaluate(
    truth: StrPath,
    detections: StrPath,
    *,
    validation: tuple[StrPath, StrPath] | None = None,
    **options: Unpack[FileOptions],
) -> Result:
    """Scores a file or folder of detections against one of truth, in any mix of formats.

    Args:
        validation: The truth and detections of a validation set. The threshold is chosen there, by
            the rule in `score` or else for the best F1, and applied here.
        options: See `FileOptions` and `ScoringOptions`.

    Raises:
        Error: The input or an option is bad.
    """
    for path in (truth, detections):
        if not isinstance(path, str) and not hasattr(path, "__fspath__"):
            raise TypeError(
                f"expected a path, not a {type(path).__name__}. For arrays, use Evaluator"
            )
    if validation is not None:
        options["score"] = _validated_score(validation, options)
    return Result(_core.io.evaluate(truth, detections, *native_options(options)))


def _validated_score(validation: tuple[StrPath, StrPath], options: FileOptions) -> float:
    """Strata, filters and pictures describe the test set, so they are left behind."""
    shared = options | FileOptions(by=None, where=None, conditions=None, images=None, uem=None)
    if shared.get("score") is None:
        shared["score"] = "best"
    score = evaluate(*validation, **shared).score
    if score is None:
        raise _core.Error(f"{validation[1]}: there are no detections to choose a threshold from")
    return score
