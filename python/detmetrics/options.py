"""The keyword options, which mirror those of the command line, and their way into C++."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal, TypeAlias

from detmetrics import _core
from detmetrics.sound_options import SoundOptions
from detmetrics.tables import DataFrame, as_table

StrPath: TypeAlias = str | os.PathLike[str]


class ScoringOptions(SoundOptions, total=False):
    """How to score. None means the default."""

    iou: float | None
    """Match boxes at this IoU or more. The default is 0.5."""
    distance: float | None
    """Match centres within this many pixels."""
    inside: bool
    """Match a point, or a detection's centre, that lies in the other's box."""
    nwd: float | None
    """Put the normalised Wasserstein distance, at this scale in pixels, in the place of IoU."""
    matching: Literal["greedy", "optimal"] | None
    score: float | str | None
    """A threshold for the counts, or a rule: "best", "best=2", "precision=0.9", "recall=0.9",
    "alarms=0.1" or "count"."""
    protocol: Literal["default", "coco", "voc07", "voc12", "ultralytics"]
    by: str | Sequence[str] | None
    """Strata: "size", "crowding", a condition, an attribute, or a cross such as "lighting:size"."""
    size_edges: str | Sequence[float | str] | None
    """Sides in pixels, [16, 32, 96], or shares of the image, ["0.1%", "2%"]."""
    where: str | Sequence[str] | Mapping[str, object] | None
    """Keep only some images: "lighting=dusk,dawn", "site!=north", or {"lighting": "dusk"}."""
    map: Mapping[Any, str] | None
    """Rename or merge classes, or name class ids: {"crow": "corvid", 0: "corvid"}."""
    ignore_classes: str | Sequence[str] | None
    """Classes whose truths mark regions in which every detection is ignored."""
    min_count: int | None
    """Leave out classes with fewer truths."""
    class_agnostic: bool
    threads: int | None


class FileOptions(ScoringOptions, total=False):
    """How to read files, as well as how to score them."""

    truth_format: str | None
    detections_format: str | None
    shape: str | None
    """One of "box", "point", "polygon", "mask", "keypoints", "time" and "time-frequency"."""
    sigmas: str | Sequence[float] | None
    """How much labels of each keypoint scatter. The default is COCO's 17, for a person."""
    classes: StrPath | None
    """A file of class names, for formats that have only numbers."""
    images: StrPath | None
    """The folder of pictures, which gives image sizes and empty frames."""
    conditions: StrPath | DataFrame | None
    """A table with a row per image or per plot: CSV, .xlsx, or a pandas or Polars data frame."""
    columns: Mapping[str, str] | None
    """The headers of a CSV file, where they are not the usual ones: {"image": "Photo"}."""
    date_order: Literal["dmy", "mdy"] | None
    """How to read a date such as 03/04/2024."""
    uem: StrPath | None
    """The scored time of each recording: a UEM file, or a table of names and durations."""
    duration: float | None
    """The seconds that every recording lasts."""


def _texts(value: object) -> list[str]:
    if isinstance(value, Iterable) and not isinstance(value, str):
        return [str(item) for item in value]
    return [str(value)]


def _comma_separated(value: object) -> list[str]:
    return [part.strip() for text in _texts(value) for part in text.split(",")]


def _numbers(value: object) -> list[float]:
    return [float(text) for text in _comma_separated(value)]


def _filters(value: object) -> list[str]:
    if isinstance(value, Mapping):
        return [f"{name}={','.join(_texts(levels))}" for name, levels in value.items()]
    return _texts(value)


_CONVERSIONS: dict[str, Callable[[Any], object]] = {
    "by": _comma_separated,
    "size_edges": _comma_separated,
    "duration_edges": _numbers,
    "band_edges": _numbers,
    "where": _filters,
    "ignore_classes": _texts,
    "map": lambda names: {str(old): str(new) for old, new in dict(names).items()},
    "score": str,
    "columns": dict,
    "sigmas": _numbers,
}


def native_options(
    keywords: Mapping[str, object], allowed: Iterable[str] = FileOptions.__optional_keys__
) -> tuple[_core.Options, _core.io.InputOptions]:
    """Checks the keywords and sorts them into the two option structs."""
    scoring, inputs = _core.Options(), _core.io.InputOptions()
    for name, value in keywords.items():
        if name not in allowed:
            raise _core.unknown("option", name, sorted(allowed))
        if value is None:
            continue
        if name == "conditions":
            inputs.conditions, inputs.conditions_csv = as_table(value, name)
            continue
        target: object = scoring if name in ScoringOptions.__optional_keys__ else inputs
        if name in SoundOptions.__optional_keys__:
            target = scoring.sound
        try:
            setattr(target, name, _CONVERSIONS[name](value) if name in _CONVERSIONS else value)
        except _core.Error:
            raise
        except (TypeError, ValueError):
            raise _core.Error(f"{value!r} is not a valid value for the option {name}") from None
    scoring.validate()
    return scoring, inputs
