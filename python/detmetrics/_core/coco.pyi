from collections.abc import Sequence
from typing import Any, TypeAlias

from detmetrics._core import _Floats

_Text: TypeAlias = tuple[str, bytes]
_Records: TypeAlias = list[dict[str, Any]]
_Tables: TypeAlias = tuple[_Floats, _Floats, _Floats]

SIGMAS: tuple[float, ...]

class Selection:
    def __init__(
        self,
        images: Sequence[str],
        classes: Sequence[str],
        one_class: bool,
        shape: str,
        sigmas: Sequence[float],
    ) -> None: ...

class Side:
    @property
    def image_ids(self) -> list[str]: ...
    def set_sizes(self, sizes: Sequence[tuple[float, float]]) -> None: ...

class Cell:
    def __init__(
        self,
        truths: Sequence[tuple[float, bool, bool]],
        detections: Sequence[tuple[float, float]],
        similarities: _Floats,
    ) -> None: ...
    @property
    def similarities(self) -> _Floats: ...
    def match(
        self,
        truth_ids: Sequence[Any],
        detection_ids: Sequence[Any],
        areas: Sequence[float],
        thresholds: Sequence[float],
    ) -> dict[str, Any]: ...

class Scene:
    def __init__(
        self,
        truth: Side,
        detections: Side,
        selection: Selection,
        thresholds: Sequence[float],
        cap: int,
    ) -> None: ...
    def cells(self) -> dict[tuple[int, int], Cell]: ...
    def tables(
        self, recalls: Sequence[float], areas: Sequence[Sequence[float]], caps: Sequence[int]
    ) -> _Tables: ...

def ids(truth: _Text) -> tuple[list[Any], list[Any]]: ...
def read_text(text: _Text, truth: bool, selection: Selection) -> Side: ...
def read_rows(rows: _Floats, selection: Selection) -> Side: ...
def read_records(
    records: _Records,
    truth: bool,
    selection: Selection,
    images: dict[Any, int],
    classes: dict[Any, int],
) -> Side: ...
def complete(results: _Records, images: dict[Any, int]) -> None: ...
def accumulate(
    sizes: Sequence[int],
    scores: Sequence[float],
    matched: Any,
    ignored: Any,
    truths_ignored: Sequence[bool],
    recalls: Sequence[float],
    caps: Sequence[int],
) -> _Tables: ...
def oks(detections: _Records, truths: _Records, sigmas: Sequence[float]) -> _Floats: ...
def mean(entries: _Floats) -> float: ...
