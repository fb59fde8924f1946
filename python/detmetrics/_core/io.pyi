from pathlib import Path

from detmetrics._core import Options, Result, _Path

FORMATS: tuple[str, ...]

SHAPES: tuple[str, ...]

class InputOptions:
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
