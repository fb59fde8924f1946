"""The part of `detmetrics run` that is for recordings."""

import argparse
from typing import Any

from detmetrics import _core, sound


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group(
        "running on recordings (--overlap is of a clip, default 0.5; --nms-iou is 0.7 by default)"
    ).add_argument
    add(
        "--front-end",
        metavar="|".join(_core.listener.FRONT_ENDS),
        help="the spectrogram that the model was trained on",
    )
    add("--spectrogram", metavar="SETTINGS", help="for plain: rate=8000,clip=2,fft=256,hop=64")
    add("--songs", metavar="FILE", help="a CSV of the merged songs, at --score")


def wanted(arguments: argparse.Namespace) -> bool:
    """Whether the inputs are recordings."""
    stated = arguments.front_end or arguments.spectrogram or arguments.songs
    return bool(stated) or _core.listener.holds_only_recordings(arguments.inputs[0])


def _spectrogram(text: str | None) -> dict[str, str] | None:
    if text is None:
        return None
    pairs = [entry.partition("=") for entry in text.split(",")]
    return {key.strip(): value.strip() for key, _, value in pairs}


def run(arguments: argparse.Namespace, options: dict[str, Any]) -> sound.SoundRun:
    for option in ("tile", "scheduler"):
        if getattr(arguments, option) is not None:
            raise _core.Error(f"--{option} is for pictures, not recordings")
    return sound.run(
        arguments.model,
        arguments.inputs,
        arguments.output,
        front_end=arguments.front_end,
        spectrogram=_spectrogram(arguments.spectrogram),
        songs=arguments.songs,
        **options,
    )
