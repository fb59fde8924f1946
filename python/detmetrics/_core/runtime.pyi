from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

from detmetrics._core import InputOptions, _Path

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

class Files:
    folder: Final[Path]
    def __init__(self, folder: _Path, names: Sequence[bytes]) -> None: ...
    def names_between(self, first: int, end: int) -> list[bytes]: ...
    def __len__(self) -> int: ...

class Detector:
    warnings: Final[list[str]]
    def __init__(self, backend: Backend, settings: Settings, config: ModelConfig) -> None: ...

class Task:
    noun: Final[str]
    batch: Final[int]
    fingerprint: Final[str]
    def __init__(
        self, detector: Detector, read: Callable[[Path], NDArray[np.uint8]], threads: int
    ) -> None: ...

class Summary:
    pictures: Final[int]
    failed: Final[int]
    tiled: Final[int]
    resumed: Final[int]
    detections: Final[int]
    seconds: Final[float]
    failures: Final[dict[str, str]]
    latency_ms: Final[dict[str, float]]
    warnings: Final[list[str]]
    def to_text(self) -> str: ...

def class_list(path: _Path) -> list[str]: ...
def check_against(
    truth: _Path,
    inputs: InputOptions,
    detector: Detector,
    files: Files,
    class_agnostic: bool,
    filtered: bool,
) -> list[str]: ...
def find_pictures(inputs: Sequence[_Path]) -> Files: ...
def detect_files(task: Task, files: Files) -> list[str]: ...
def run(
    task: Task,
    files: Files,
    remote: Callable[[int], list[str]] | None,
    output: _Path,
    restart: bool,
    progress: Callable[[int], object],
    note: Callable[[str], object],
) -> Summary: ...
