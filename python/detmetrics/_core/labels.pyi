from collections.abc import Sequence
from typing import Final

from detmetrics._core import InputOptions, Options, _Path

TARGETS: tuple[str, ...]

class Conversion:
    summary: Final[str]
    losses: Final[list[str]]

def convert(
    input: _Path, output: _Path, target: str, inputs: InputOptions, threads: int
) -> Conversion: ...

class Audit:
    def to_text(self) -> str: ...
    def to_json(self) -> str: ...

def check(
    truth: _Path,
    detections: _Path | None,
    split: _Path | None,
    options: Options,
    inputs: InputOptions,
    scales: Sequence[float],
    ratios: Sequence[float],
    side: float | None,
    rare: int,
    group_by: str,
) -> Audit: ...
