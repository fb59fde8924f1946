from collections.abc import Sequence
from typing import TypeAlias

from detmetrics._core import _Floats

_Text: TypeAlias = tuple[str, bytes]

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

def ids(truth: _Text) -> tuple[list[str], list[str]]: ...
def tables(
    truth: _Text,
    detections: _Text,
    rows: _Floats | None,
    selection: Selection,
    thresholds: Sequence[float],
    recalls: Sequence[float],
    areas: Sequence[Sequence[float]],
    caps: Sequence[int],
) -> tuple[_Floats, _Floats, _Floats]: ...
def similarities(
    truth: _Text, detections: _Text, rows: _Floats | None, selection: Selection, cap: int
) -> dict[tuple[int, int], _Floats]: ...
def mean(entries: _Floats) -> float: ...
