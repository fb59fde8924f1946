"""Whether a new model is worse than the baseline, and where. docs/gate.md has the method."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Unpack

from detmetrics import _core
from detmetrics._core import gate as _gate
from detmetrics.files import source
from detmetrics.gate.comparison import Comparison
from detmetrics.gate.rules import read_rules
from detmetrics.intervals import RESAMPLES, resampling
from detmetrics.options import FileOptions, StrPath, native_options
from detmetrics.outputs import warn
from detmetrics.result import Result

__all__ = ["Comparison", "compare"]


def compare(
    *inputs: StrPath | Result,
    names: Sequence[str] | None = None,
    rules: StrPath | Mapping[str, Any] | None = None,
    scores: Mapping[str, float] | None = None,
    resamples: int = RESAMPLES,
    seed: int = 0,
    strict: bool = False,
    search: bool = True,
    **options: Unpack[FileOptions],
) -> Comparison:
    """Compares each candidate with the baseline.

    Args:
        inputs: The paths of the truth, the baseline and the candidates. The baseline may be a saved
            one. Or else results, on one truth: the baseline's, then the candidates'.
        names: What to call the models, the baseline first. By default, their files' names.
        rules: A gate.toml, or its content as a dict.
        scores: Each model's own frozen threshold, by its name or as "baseline" or "candidate".
        strict: Let an inconclusive comparison block, as a failed one does.
        search: Also look for the classes, sizes and conditions that got worst.
        options: How to read and score paths. See `FileOptions` and `ScoringOptions`. The images of
            each `group_by` are resampled together, and results take that too.

    Raises:
        Error: The input, a rule or an option is bad.
    """
    plan = resampling(options.get("group_by"), resamples, seed)
    settings = _gate.Settings(read_rules(rules, scores or {}), plan, strict, search)
    results = [each._native for each in inputs if isinstance(each, Result)]
    paths = [source(each, "a model") for each in inputs if not isinstance(each, Result)]
    if (len(results) or len(paths) - 1) < 2 or (results and paths):
        raise TypeError("give the paths of a truth and two models or more, or two results or more")
    if results and (idle := [name for name in options if name != "group_by"]):
        raise _core.Error(f"results are already scored, so they take no {', '.join(idle)}")
    if results:
        native = _gate.compare(results, settings, names or [])
    else:
        scoring, reading = native_options(options)
        native = _gate.compare_files(paths[0], paths[1:], settings, scoring, reading, names or [])
    warn(native.warnings)
    return Comparison(native)
