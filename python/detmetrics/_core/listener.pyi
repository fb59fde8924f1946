from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Final, TypeAlias, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from detmetrics._core import InputOptions, _Path
from detmetrics._core.runtime import Backend, Detector, Files, ModelConfig, Scoring, Settings, Task

_Palette: TypeAlias = Sequence[Sequence[int]]

FRONT_ENDS: tuple[str, ...]

class FrontEnd:
    overlap: float
    rate: int
    clip: float
    fft: int
    hop: int
    mels: int
    low: float
    high: float
    range: float
    def __init__(self, name: str) -> None: ...

class Clip:
    start: Final[float]
    values: Final[NDArray[np.float32]]

class Spectrogram:
    def __init__(self, front_end: FrontEnd, threads: int) -> None: ...
    def push(self, samples: ArrayLike) -> None: ...
    def finish(self) -> None: ...
    def next(self) -> Clip | None: ...
    def picture(self, clip: Clip, palette: _Palette) -> NDArray[np.uint8]: ...

def holds_only_recordings(input: _Path) -> bool: ...
def find_recordings(inputs: Sequence[_Path]) -> Files: ...
def songs_csv(output: _Path, files: Files, least: float, song_gap: float | None) -> str: ...
def is_classifier(backend: Backend) -> bool: ...

class Listener:
    events: Final[str]
    @overload
    def __init__(
        self, backend: Backend, settings: Settings, config: ModelConfig, overlap: float
    ) -> None: ...
    @overload
    def __init__(
        self, detector: Detector, front_end: FrontEnd, palette: _Palette, threads: int
    ) -> None: ...
    @overload
    def __init__(
        self, backend: Backend, min_score: float | None, song_gap: float | None
    ) -> None: ...
    def check_against(
        self, truth: _Path, inputs: InputOptions, files: Files, scoring: Scoring
    ) -> list[str]: ...
    def task(self, read: Callable[[Path, int], Iterator[NDArray[np.float32]]]) -> Task: ...
