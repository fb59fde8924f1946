"""The steps that a run on pictures and a run on recordings share."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import nullcontext
from functools import partial
from typing import Any

from detmetrics._core import Error, Options, runtime
from detmetrics.files import evaluate
from detmetrics.media.extra import require
from detmetrics.media.pictures import mosaics_allowed
from detmetrics.options import FileOptions, StrPath, input_paths
from detmetrics.outputs import check_destinations, complain
from detmetrics.result import Result
from detmetrics.runtime.shards import shards


def listed(values: Any) -> list[Any]:
    """One path, name or number, or several, or None."""
    return [values] if isinstance(values, str | int | os.PathLike) else list(values or [])


def protect(
    outputs: Iterable[StrPath | None],
    read: Iterable[object],
    media: Iterable[StrPath],
    options: FileOptions,
) -> None:
    paths = [each for each in read if isinstance(each, str | os.PathLike)]
    check_destinations(outputs, [*paths, *input_paths(options)], media)


def class_names(model_classes: StrPath | None, options: FileOptions) -> list[str]:
    source = model_classes or options.get("classes")
    return runtime.class_list(source) if source else []


def scoring_of(scoring: Options, options: Mapping[str, object]) -> runtime.Scoring:
    skips = bool(scoring.where or options.get("not_run"))
    return runtime.Scoring(
        scoring.map, scoring.class_agnostic, skips, bool(options.get("unlabelled"))
    )


def execute(
    task: runtime.Task,
    open_task: Callable[[], runtime.Task],
    files: runtime.Files,
    output: StrPath,
    advice: Sequence[str],
    client: Any,
    restart: bool,
    quiet: bool,
) -> tuple[runtime.Summary, list[str], list[str]]:
    """Gives the summary, the notes and the warnings. A cluster's workers call `open_task`."""
    said: dict[str, list[str]] = {"note": [], "warning": []}
    tqdm = require("tqdm").tqdm
    bar = tqdm(total=len(files), unit=f" {task.noun}s", leave=False, disable=quiet or None)

    def say(kind: str, *messages: str) -> None:
        said[kind] += messages
        for message in () if quiet else messages:
            bar.clear()
            complain(kind, message)

    cluster = nullcontext() if client is None else shards(client, open_task, task, files)
    with bar, mosaics_allowed(), cluster as remote:
        say("warning", *advice)
        reports = lambda done: bar.update(done - bar.n), partial(say, "note")
        summary = runtime.run(task, files, remote, output, restart, *reports)
    say("warning", *summary.warnings)
    return summary, said["note"], said["warning"]


def score(truth: StrPath | None, output: StrPath, options: FileOptions) -> Result | None:
    try:
        return None if truth is None else evaluate(truth, output, **options)
    except Error as error:
        saved = f"The detections are saved: score {output} with 'detmetrics evaluate'"
        raise Error(f"{error}\n{saved}") from None
