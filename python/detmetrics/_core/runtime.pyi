from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Final, overload

import numpy as np
from numpy.typing import NDArray

from detmetrics._core import _Path
from detmetrics._core.io import InputOptions

class Input:
    def __init__(self, name: str, shape: Sequence[int], integer: bool = False) -> None: ...

class Backend:
    def __init__(
        self,
        forward: Callable[[list[NDArray[np.float32]]], Mapping[str, NDArray[Any]]],
        name: str,
        sha256: str,
        device: str,
        inputs: Sequence[Input],
        metadata: Mapping[str, str],
    ) -> None: ...
    def stand_in_for(self, device: str) -> None: ...

class ModelConfig:
    classes: list[str] | None
    fallback_classes: list[str]
    def fill_from(self, json: str | bytes) -> None: ...

class Settings:
    min_score: float
    nms_iou: float | None
    tile: int | None
    overlap: float
    batch: int | None
    only: list[str]
    masks: bool
    map: dict[str, str]

class PictureFiles:
    folder: Final[Path]
    @overload
    def __init__(self, inputs: Sequence[_Path]) -> None: ...
    @overload
    def __init__(self, folder: _Path, names: Sequence[bytes]) -> None: ...
    def names_between(self, first: int, end: int) -> list[bytes]: ...
    def __len__(self) -> int: ...

class Frame: ...

class Detector:
    batch: Final[int]
    fingerprint: Final[str]
    warnings: Final[list[str]]
    def __init__(self, backend: Backend, settings: Settings, config: ModelConfig) -> None: ...

class Summary:
    pictures: Final[int]
    failed: Final[int]
    tiled: Final[int]
    resumed: Final[int]
    detections: Final[int]
    latency_ms: Final[dict[str, float]]
    warnings: Final[list[str]]
    def to_text(self) -> str: ...

def class_list(path: _Path) -> list[str]: ...
def check_against(
    truth: _Path,
    inputs: InputOptions,
    detector: Detector,
    files: PictureFiles,
    class_agnostic: bool,
    filtered: bool,
) -> list[str]: ...
def detect_files(
    detector: Detector,
    files: PictureFiles,
    read: Callable[[Path], NDArray[np.uint8]],
    threads: int,
) -> list[Frame]: ...
def record(
    detector: Detector,
    files: PictureFiles,
    frames: Callable[[int], list[Frame]],
    output: _Path,
    restart: bool,
    threads: int,
    progress: Callable[[int], object],
    note: Callable[[str], object],
) -> Summary: ...
def run(
    detector: Detector,
    files: PictureFiles,
    read: Callable[[Path], NDArray[np.uint8]],
    output: _Path,
    restart: bool,
    threads: int,
    progress: Callable[[int], object],
    note: Callable[[str], object],
) -> Summary: ...
