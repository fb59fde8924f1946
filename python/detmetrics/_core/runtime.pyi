from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Final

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
    map: dict[str, str]

class PictureFiles:
    folder: Final[Path]
    def __init__(self, inputs: Sequence[_Path]) -> None: ...
    def __len__(self) -> int: ...

class Detector:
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

def check_against(
    truth: _Path,
    inputs: InputOptions,
    detector: Detector,
    files: PictureFiles,
    class_agnostic: bool,
    filtered: bool,
) -> list[str]: ...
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
