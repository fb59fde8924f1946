"""The options of every command that scores detections."""

import argparse
from collections.abc import Callable
from typing import cast

from detmetrics import _core
from detmetrics.cli.scoring_sound import add_sound_options
from detmetrics.options import FileOptions


def add_scoring_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("matching").add_argument
    add("--iou", type=float, metavar="T", help="match boxes at this IoU or more (default 0.5)")
    add("--distance", type=float, metavar="PX", help="match centres within this many pixels")
    add("--inside", action="store_true", help="match a point that lies in a box")
    add(
        "--nwd",
        type=float,
        metavar="PX",
        help="for tiny boxes: normalised Wasserstein distance at this scale, in the place of IoU",
    )
    add("--sigmas", metavar="LIST", help="the scatter of each keypoint (default: COCO's 17)")
    add(
        "--matching",
        metavar="|".join(_core.MATCHINGS),
        help="default: greedy for IoU, otherwise optimal",
    )
    add("--protocol", metavar="NAME", help=f"whose rules to follow: {', '.join(_core.PROTOCOLS)}")
    add(
        "--score",
        metavar="S|RULE",
        help="count only detections that score S or more; AP always uses all. A rule chooses S: "
        "best (F1), best=BETA, precision=0.9, recall=0.9, alarms=PER_IMAGE, or count (least bias)",
    )

    add = parser.add_argument_group("strata").add_argument
    add(
        "--by",
        action="append",
        metavar="AXES",
        help="split by size, crowding, a condition or an attribute: size,lighting,lighting:size",
    )
    add(
        "--size-edges",
        metavar="EDGES",
        help="sides in pixels (default 32,96), or shares of the image (0.1%%,2%%)",
    )
    add("--conditions", metavar="TABLE", help="CSV or .xlsx, with a row per image or per plot")
    add(
        "--where",
        action="append",
        metavar="FILTER",
        help="keep some images: lighting=dusk,dawn or site!=north",
    )

    add = parser.add_argument_group("classes").add_argument
    add("--map", action="append", metavar="FROM=TO", help="rename or merge a class, or name an id")
    add("--class-agnostic", action="store_true", help="treat all classes as one")
    add("--min-count", type=int, metavar="N", help="leave out classes with fewer truths")
    add(
        "--ignore-class",
        action="append",
        dest="ignore_classes",
        metavar="NAME",
        help="its truths mark regions in which every detection is ignored",
    )

    add_sound_options(parser)
    add = add_reading_options(parser)
    formats = f"{', '.join(_core.io.FORMATS)} (default: found from the content)"
    add("--truth-format", metavar="F", help=formats)
    add("--detections-format", metavar="F", help="likewise")


def add_reading_options(parser: argparse.ArgumentParser) -> Callable[..., argparse.Action]:
    """Adds the options that hold for any input. Returns the way to add more to their group."""
    add = parser.add_argument_group("reading").add_argument
    add("--classes", metavar="FILE", help="class names, for formats that have only numbers")
    add("--images", metavar="DIR", help="the pictures, which give image sizes and empty frames")
    add("--shape", metavar="SHAPE", help=f"what to compare: {', '.join(_core.io.SHAPES)}")
    add(
        "--column",
        action="append",
        dest="columns",
        metavar="KIND=HEADER",
        help="name a CSV column: image=Photo, label=Species, xmin=Left, ...",
    )
    add("--date-order", metavar="dmy|mdy", help="how to read a date such as 03/04/2024")
    add("--threads", type=int, metavar="N", help="default: every core. It never changes a result")
    return add


def scoring_options(arguments: argparse.Namespace) -> FileOptions:
    """The keywords of `detmetrics.evaluate` that the command line asks for."""
    options = {
        name: value
        for name, value in vars(arguments).items()
        if name in FileOptions.__optional_keys__
    }
    for name, option, like in (("map", "map", "crow=corvid"), ("columns", "column", "image=Photo")):
        if name in options:
            options[name] = _pairs(options[name] or [], f"--{option}", like)
    return cast(FileOptions, options)


def _pairs(entries: list[str], option: str, like: str) -> dict[str, str]:
    names: dict[str, str] = {}
    for entry in entries:
        old, _, new = (part.strip() for part in entry.partition("="))
        if not old or not new:
            raise _core.Error(f"cannot read {option} {entry}. Write it as FROM=TO, like {like}")
        if names.setdefault(old, new) != new:
            raise _core.Error(f"{option} sends {old} to both {names[old]} and {new}")
    return names
