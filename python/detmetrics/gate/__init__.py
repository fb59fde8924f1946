"""Whether a new model is worse than the baseline, and where. docs/gate.md has the method."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from pathlib import PurePath
from typing import Any, Unpack

from detmetrics import _core
from detmetrics._core import gate as _gate
from detmetrics.files import evaluate
from detmetrics.gate.comparison import Comparison
from detmetrics.gate.rules import read_rules
from detmetrics.intervals import RESAMPLES, resampling
from detmetrics.options import FileOptions, StrPath, native_options
from detmetrics.result import Result

__all__ = ["Comparison", "compare"]


def compare(
    *inputs: StrPath | Result,
    names: Sequence[str] | None = None,
    rules: StrPath | Mapping[str, Any] | None = None,
    scores: Mapping[str, float] | None = None,
    group_by: str | None = None,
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
        group_by: A condition, such as the site, whose images are resampled together.
        strict: Let an inconclusive comparison block, as a failed one does.
        search: Also look for the classes, sizes and conditions that got worst.
        options: How to read and score paths. See `FileOptions` and `ScoringOptions`.

    Raises:
        Error: The input, a rule or an option is bad.
    """
    gate = read_rules(rules, scores or {})
    plan = resampling(group_by, resamples, seed)
    results = [each for each in inputs if isinstance(each, Result)]
    paths = [each for each in inputs if not isinstance(each, Result)]
    models = len(results) or len(paths) - 1
    if models < 2 or (results and paths):
        raise TypeError("give the paths of a truth and two models or more, or two results or more")
    if results and options:
        raise _core.Error(f"results are already scored, so they take no {', '.join(options)}")
    names = names or _default_names(paths[1:], models)
    if len(names) != models:
        raise _core.Error(f"there are {models} models but {len(names)} names")
    results = results or _evaluate_all(paths[0], paths[1:], gate.scores_of(names), options)
    named = list(zip(names, results, strict=True))
    native = _gate.compare(
        [(name, each._native) for name, each in named], gate, plan, strict, search
    )
    return Comparison(native, dict(named))


def _default_names(paths: Sequence[StrPath], count: int) -> list[str]:
    """The shortest kind of name that tells the models apart."""
    files = [PurePath(os.fsencode(path).decode(errors="replace")) for path in paths]
    for names in ([file.stem for file in files], [str(file) for file in files]):
        if len(set(names) - {""}) == count:
            return names
    numbered = [f"candidate {number}" for number in range(1, count)]
    return ["baseline", *(numbered if count > 2 else ["candidate"])]


def _evaluate_all(
    truth: StrPath, models: Sequence[StrPath], scores: Sequence[float | None], options: FileOptions
) -> list[Result]:
    def scored(path: StrPath, score: float | None) -> Result:
        if _gate.is_baseline(path):
            raise _core.Error(f"{path} is a saved baseline, so it must come before the candidates")
        own = options if score is None else options | FileOptions(score=score)
        return evaluate(truth, path, **own)

    candidates = [scored(*model) for model in zip(models[1:], scores[1:], strict=True)]
    if not _gate.is_baseline(models[0]):
        return [scored(models[0], scores[0]), *candidates]
    scoring, _ = native_options(options)
    saved = _gate.read_baseline(models[0], candidates[0]._native, scoring, scores[0])
    return [Result(saved), *candidates]
