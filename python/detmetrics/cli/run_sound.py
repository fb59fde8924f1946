"""The part of `detmetrics run` that is for recordings."""

import argparse

from detmetrics import _core, sound
from detmetrics.cli.evaluate import result_destinations, show_result
from detmetrics.cli.output import check_destinations
from detmetrics.cli.scoring import scoring_options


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


def run(arguments: argparse.Namespace) -> int:
    reports = result_destinations(arguments)
    if arguments.truth is None and any(reports):
        raise _core.Error("a report of scores needs --truth. The detections go to --output")
    for option in ("tile", "scheduler"):
        if getattr(arguments, option) is not None:
            raise _core.Error(f"--{option} is for pictures, not recordings")
    read = [arguments.model, arguments.truth, arguments.model_config, *arguments.inputs]
    check_destinations(
        [arguments.output, arguments.songs, *reports],
        [*read, arguments.conditions, arguments.classes, arguments.uem],
    )
    done = sound.run(
        arguments.model,
        arguments.inputs,
        arguments.output,
        front_end=arguments.front_end,
        spectrogram=_spectrogram(arguments.spectrogram),
        truth=arguments.truth,
        songs=arguments.songs,
        device=arguments.device,
        overlap=arguments.overlap,
        min_score=arguments.min_score,
        nms_iou=arguments.nms_iou,
        only=arguments.only,
        batch=arguments.batch,
        model_config=arguments.model_config,
        **scoring_options(arguments),
    )
    if "-" not in reports:
        print(done.summary, end="" if done.result is None else "\n")
    if done.result is not None:
        show_result(done.result, arguments)
    return 0
