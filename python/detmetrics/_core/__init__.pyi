import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Final, TypeAlias

import numpy as np
from numpy.typing import NDArray

from detmetrics._core import coco as coco
from detmetrics._core import io as io
from detmetrics._core import labels as labels
from detmetrics._core import listener as listener
from detmetrics._core import sound as sound
from detmetrics._core.shapes import Outlined
from detmetrics._core.sound import Timeline

_Path: TypeAlias = str | os.PathLike[str]
_Floats: TypeAlias = NDArray[np.float64]
_Counts: TypeAlias = NDArray[np.int64]

__version__: str
OPTIONS: list[dict[str, Any]]

class Error(ValueError): ...

def unknown(kind: str, name: str, known: Sequence[str]) -> Error: ...

class Metrics:
    images: Final[int]
    truths: Final[int]
    detections: Final[int]
    tp: Final[int]
    fp: Final[int]
    fn: Final[int]
    ignored: Final[int]
    found: Final[int]
    precision: Final[float | None]
    recall: Final[float | None]
    f1: Final[float | None]
    ap: Final[float | None]
    ap50: Final[float | None]
    ap75: Final[float | None]
    ar: Final[float | None]
    ap_at_threshold: Final[float | None]
    best_f1: Final[float | None]
    best_score: Final[float | None]
    location_rmse: Final[float | None]
    count_mae: Final[float | None]
    count_rmse: Final[float | None]
    count_bias: Final[float | None]
    empty_images: Final[int]
    empty_images_clean: Final[int]
    tn: Final[int | None]
    specificity: Final[float | None]
    roc_auc: Final[float | None]
    too_vague: Final[int]
    def to_dict(self) -> dict[str, float | None]: ...

class Breakdown:
    overall: Final[Metrics]
    classes: Final[dict[str, Metrics]]

class Confusion:
    labels: Final[list[str]]
    cells: Final[dict[tuple[int, int], int]]
    counts: Final[_Counts]

class Curve:
    score: Final[_Floats]
    tp: Final[_Counts]
    fp: Final[_Counts]
    precision: Final[_Floats]
    recall: Final[_Floats]
    f_beta: Final[_Floats]

class Hausdorff:
    overall: Final[float | None]
    images: Final[int]
    classes: Final[dict[str, float | None]]

class Source:
    def __init__(self, path: _Path, csv: str = "") -> None: ...

class Options:
    def set(self, name: str, words: Sequence[bytes]) -> bool: ...
    def __getattr__(self, name: str) -> Any: ...
    def validate(self) -> None: ...
    def require_applicable(self, sound: bool) -> None: ...

class InputOptions:
    conditions: Source
    fetch: Callable[[list[str]], list[bytes]] | None
    def set(self, name: str, words: Sequence[bytes]) -> bool: ...
    def __getattr__(self, name: str) -> Any: ...

class UltralyticsFigures:
    precision: Final[float]
    recall: Final[float]
    score: Final[float]

class Result(Breakdown):
    score: Final[float | None]
    class_scores: Final[dict[str, float]]
    confusion: Final[Confusion]
    strata: Final[dict[str, dict[str, Breakdown]]]
    timeline: Final[Timeline | None]
    coco: Final[list[float | None] | None]
    ultralytics: Final[UltralyticsFigures | None]
    warnings: Final[list[str]]
    def curve(self, class_name: str | None, beta: float) -> Curve: ...
    def choose_score(self, rule: str, class_name: str | None) -> float | None: ...
    def hausdorff(self) -> Hausdorff: ...
    def matches(self) -> dict[str, NDArray[Any]]: ...
    def pack(self) -> bytes: ...
    @staticmethod
    def unpack(packed: bytes) -> Result: ...
    def to_text(self) -> str: ...
    def to_json(self) -> str: ...
    def to_csv(self) -> str: ...
    def to_flat(self) -> dict[str, float | None]: ...
    def matches_csv(self) -> str: ...
    def curves_csv(self, beta: float) -> str: ...

class Arrays:
    def __init__(
        self,
        shapes: _Floats | Sequence[Outlined],
        box_format: str,
        scale: tuple[float, float],
        labels: _Floats | Sequence[str],
        numbers: Mapping[str, _Floats],
        attributes: Mapping[str, Sequence[str]],
    ) -> None: ...

class Frame:
    def __init__(
        self,
        id: str | None,
        size: tuple[float, float],
        duration: float | None,
        conditions: Mapping[str, str],
        truths: Arrays,
        detections: Arrays,
    ) -> None: ...

def plain_frame(prediction: object, target: object, box_format: str) -> Frame | None: ...

class Collection:
    def __init__(self, classes: Sequence[str], numbers: Sequence[int], shape: str) -> None: ...
    def update(self, frames: Sequence[Frame]) -> None: ...
    def update_matrix(self, scores: _Floats, truths: _Floats, numbers: Sequence[int]) -> None: ...
    def pack(self) -> bytes: ...
    def merge_packed(self, packed: bytes, identical: bool = True) -> None: ...
    def merge(self, other: Collection) -> None: ...
    def compute(self, options: Options, format_stated: bool) -> Result: ...

def printable(text: bytes) -> str: ...
def write_file(path: _Path, text: str) -> None: ...
