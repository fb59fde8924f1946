from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

from detmetrics._core import InputOptions, _Path

class Input:
    def __init__(self, name: str, shape: Sequence[int], integer: bool = False) -> None: ...

class Device:
    kind: Final[str]
    number: Final[int]
    tf32: Final[bool]
    def __init__(self, text: str, tf32: bool) -> None: ...
    def providers(self, sha256: str) -> list[tuple[str, dict[str, str]]]: ...
    def prepare(self, sha256: str) -> None: ...

class OnnxGraph:
    weight_files: Final[list[str]]
    metadata: Final[dict[str, str]]
    def __init__(self, path: _Path) -> None: ...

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
    def run_on(self, device: Device, by_onnx_runtime: bool) -> None: ...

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
    every: float | None
    pixel_range: Sequence[float] | None
    map: dict[str, str]

class Scoring:
    def __init__(
        self,
        map: Mapping[str, str],
        class_agnostic: bool,
        skips_not_run: bool,
        allows_unlabelled: bool,
    ) -> None: ...

class Files:
    folder: Final[Path]
    videos: Final[int]
    def __init__(self, folder: _Path, names: Sequence[bytes]) -> None: ...
    def names_between(self, first: int, end: int) -> list[bytes]: ...
    def __len__(self) -> int: ...

class Detector:
    bands: Final[list[int] | None]
    warnings: Final[list[str]]
    def __init__(self, backend: Backend, settings: Settings, config: ModelConfig) -> None: ...

class Task:
    noun: Final[str]
    batch: Final[int]
    fingerprint: Final[str]
    def __init__(
        self,
        detector: Detector,
        read: Callable[[Path], object],
        read_video: Callable[[Path, int], Iterator[tuple[int, NDArray[np.uint8]]]],
        output: _Path,
        threads: int,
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
    scoring: Scoring,
) -> list[str]: ...
def find_pictures(inputs: Sequence[_Path]) -> Files: ...
def detect_files(task: Task, files: Files, first: int, frames_done: int) -> list[str]: ...
def run(
    task: Task,
    files: Files,
    remote: Callable[[int, int], list[str]] | None,
    output: _Path,
    restart: bool,
    progress: Callable[[int], object],
    note: Callable[[str], object],
) -> Summary: ...
