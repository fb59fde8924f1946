"""Running a model on recordings, and the spectrograms that it looks at."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from detmetrics import _core
from detmetrics._core import Error, listener, runtime
from detmetrics.media.extra import require
from detmetrics.media.recordings import read_blocks
from detmetrics.options import FileOptions, StrPath, native_options
from detmetrics.result import Result
from detmetrics.runtime import steps
from detmetrics.runtime.models import ModelSpec

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_PLAIN = {"rate": int, "clip": float, "fft": int, "hop": int, "mels": int}
_PLAIN |= dict.fromkeys(["low", "high", "range"], float)
_CLIP_NMS_IOU = 0.7


@dataclass(frozen=True)
class Clip:
    start: float
    values: NDArray[np.float32]
    """A row for each band, lowest first, and a column for each frame. Colours span 0 to 100."""
    picture: NDArray[np.uint8]
    """What the model sees: RGB, with high frequencies on top."""


@dataclass(frozen=True)
class SoundRun:
    """What a run did. The detections are in the file at `output`."""

    output: Path
    recordings: int
    seconds: float
    detections: int
    resumed: int
    """The recordings that an interrupted run had already finished."""
    failures: dict[str, str]
    """The reason, by recording."""
    result: Result | None
    """The scores, if there was a truth."""

    @property
    def summary(self) -> str:
        return (
            f"Recordings: {self.recordings} ({self.seconds:,.0f} s, {len(self.failures)} failed). "
            f"Detections saved: {self.detections}.\n"
        )

    def __str__(self) -> str:
        return self.summary if self.result is None else f"{self.summary}\n{self.result}"


def _front_end(
    name: str, overlap: float | None, spectrogram: Mapping[str, Any] | None
) -> tuple[listener.FrontEnd, list[list[int]]]:
    front_end, settings = listener.FrontEnd(name), dict(spectrogram or {})
    if name != "plain" and settings:
        raise Error(f"the front end {name} is fixed. Only plain takes spectrogram settings")
    missing = [key for key in ("rate", "clip", "fft", "hop") if key not in settings]
    if name == "plain" and missing:
        raise Error(
            f"the plain front end needs its {', '.join(missing)}, as the model was trained: "
            "--spectrogram rate=8000,clip=2,fft=256,hop=64"
        )
    colours = str(settings.pop("colours", "gray" if name == "plain" else "inferno"))
    for key, value in settings.items():
        if key not in _PLAIN:
            raise _core.unknown("spectrogram setting", key, [*_PLAIN, "colours"])
        try:
            setattr(front_end, key, _PLAIN[key](value))
        except (TypeError, ValueError):
            raise Error(f"{value!r} is not a valid value for the spectrogram's {key}") from None
    for key, value in {"mels": 0, "low": 0, "high": front_end.rate / 2}.items():
        if name == "plain" and key not in settings:
            setattr(front_end, key, value)
    if overlap is not None:
        front_end.overlap = overlap
    maps = require("matplotlib").colormaps
    if colours not in maps:
        raise _core.unknown("colour map", colours, list(maps))
    shares = maps[colours].resampled(256)(range(256))[:, :3]
    return front_end, (shares * 255).round().astype(int).tolist()


def clips(
    recording: StrPath,
    front_end: str,
    *,
    overlap: float | None = None,
    spectrogram: Mapping[str, Any] | None = None,
    threads: int = 0,
) -> Iterator[Clip]:
    """The clips of a recording, just as `run` shows them to a model. See there for the options."""
    settings, palette = _front_end(front_end, overlap, spectrogram)
    stream = listener.Spectrogram(settings, threads)

    def ready() -> Iterator[Clip]:
        for clip in iter(stream.next, None):
            yield Clip(clip.start, clip.values, stream.picture(clip, palette))

    try:
        for block in read_blocks(recording, settings.rate):
            stream.push(block)
            yield from ready()
    except Error as error:
        raise Error(f"{recording}: {error}") from None
    stream.finish()
    yield from ready()


@dataclass(frozen=True)
class _SoundModel:
    """Plain values, which can travel to a cluster's workers."""

    spec: ModelSpec
    front_end: str | None
    spectrogram: Mapping[str, Any] | None
    overlap: float | None
    threshold: float | None
    song_gap: float | None

    def open(self) -> listener.Listener:
        spec, given = self.spec, self.spec.settings
        for package in ("soundfile", "soxr"):  # Their absence is no fault of a recording.
            require(package)
        if self.front_end is not None:
            front_end = _front_end(self.front_end, self.overlap, self.spectrogram)
            iou = _CLIP_NMS_IOU if given["nms_iou"] is None else given["nms_iou"]
            detector = replace(spec, settings={**given, "tile": 0, "nms_iou": iou}).detector()
            return listener.Listener(detector, *front_end, spec.threads)
        backend, idle = spec.backend(), [self.spectrogram, given["nms_iou"]]
        if listener.is_classifier(backend):
            opened = listener.Listener(
                backend, spec.native_settings(), spec.config(), self.overlap or 0
            )
        else:
            least = self.threshold if given["min_score"] is None else given["min_score"]
            opened = listener.Listener(backend, least, self.song_gap)
            idle += [given["only"] or None, given["batch"], self.overlap, spec.model_config]
        if any(value is not None for value in idle):
            raise Error("this model holds its own front end, so it takes no options for one")
        return opened

    def task(self) -> runtime.Task:
        return self.open().task(read_blocks)


def run(
    model: StrPath | Callable[..., Any],
    inputs: StrPath | Sequence[StrPath],
    output: StrPath,
    *,
    front_end: str | None = None,
    spectrogram: Mapping[str, Any] | None = None,
    truth: StrPath | None = None,
    songs: StrPath | None = None,
    device: str | None = None,
    overlap: float | None = None,
    min_score: float | None = None,
    nms_iou: float | None = None,
    only: str | int | Sequence[str | int] | None = None,
    batch: int | None = None,
    tf32: bool = False,
    model_classes: StrPath | None = None,
    model_config: StrPath | Mapping[str, Any] | None = None,
    model_id: str = "",
    client: Any = None,
    restart: bool = False,
    quiet: bool = False,
    **options: Unpack[FileOptions],
) -> SoundRun:
    """Runs a model on recordings, saves its detections, and scores them if there is a truth.

    The arguments that are not listed are those of `detmetrics.run`.

    Args:
        front_end: The one that the model was trained on: "pcen", "log-floor" or "plain". Leave it
            out for a model that takes samples: a classifier such as BirdNET, or BirdBox's
            whole-pipeline graph.
        spectrogram: The settings of the plain front end: rate, clip, fft and hop, and if wanted
            mels, low, high, range and colours.
        songs: A CSV file for the merged songs, at the threshold `score`.
        overlap: The share of a clip that the next one repeats. The default is 0.5, and 0 for
            a classifier's windows.
        nms_iou: The default is 0.7.

    Raises:
        Error: The model, the input or an option is bad, or the device is missing.
    """
    sources = steps.listed(inputs)
    files = listener.find_recordings(sources)
    recordings = [files.folder / os.fsdecode(name) for name in files.names_between(0, len(files))]
    steps.protect([output, songs], [model, truth, model_config, model_classes], recordings, options)
    scoring, reading = native_options(options)
    threshold = _fixed_threshold(options.get("score"))
    if truth is None and threshold is None and options.get("score") is not None:
        raise Error(f"the score rule {options['score']} needs a truth. Give a number")
    spec = ModelSpec(
        model=model,
        device=device,
        tf32=tf32,
        threads=scoring.threads,
        model_id=model_id,
        model_config=model_config,
        classes=steps.class_names(model_classes, options),
        classes_stated=True,
        settings={
            "min_score": min_score,
            "nms_iou": nms_iou,
            "batch": batch,
            "only": [str(name) for name in steps.listed(only)],
            "map": scoring.map,
        },
        stand_in=client is not None,
    )
    plan = _SoundModel(spec, front_end, spectrogram, overlap, threshold, options.get("song_gap"))
    opened = plan.open()
    if opened.events == "songs":
        options["song_gap"] = None  # It has merged already.
    if opened.events == "windows" and songs is not None:
        raise Error("a classifier scores windows, so it has no songs to write")
    advice = (
        []
        if truth is None
        else opened.check_against(truth, reading, files, steps.scoring_of(scoring, options))
    )

    tasks = opened.task(read_blocks), replace(plan, spec=spec.for_workers()).task
    done, *_ = steps.execute(*tasks, files, output, advice, client, restart, quiet)
    result = steps.score(truth, output, options)
    if songs is not None:
        least = (threshold if result is None else result.score) or 0
        _core.write_file(songs, listener.songs_csv(output, files, least, options.get("song_gap")))
    counts = done.pictures, done.seconds, done.detections, done.resumed
    return SoundRun(Path(output), *counts, done.failures, result)


def _fixed_threshold(score: float | str | None) -> float | None:
    try:
        return None if score is None else float(score)
    except ValueError:
        return None
