from pathlib import Path

from detmetrics._core import Options, Result, _Path

FORMATS: tuple[str, ...]

SHAPES: tuple[str, ...]

class Prepared:
    csv: str
    shards: list[bytes]

class InputOptions:
    truth: Prepared
    detections: Prepared
    truth_format: str
    detections_format: str
    shape: str
    sigmas: list[float]
    classes: Path
    images: Path
    conditions: Path
    conditions_csv: str
    columns: dict[str, str]
    date_order: str
    uem: _Path
    duration: float | None

def evaluate(truth: _Path, detections: _Path, options: Options, inputs: InputOptions) -> Result: ...
def parse_shard(
    folder: _Path, truth: bool, inputs: InputOptions, number: int, count: int
) -> bytes: ...
