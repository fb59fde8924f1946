"""The packages of the extras, which the base install lacks."""

import importlib
from typing import Any

from detmetrics._core import Error

_EXTRAS = {
    "av": ("video", "read video"),
    "rasterio": ("geo", "read large, georeferenced or 16-bit colour pictures"),
    "ai_edge_litert": ("litert", "run .tflite models"),
}


class UsageError(Error):
    """The user has to settle it, so it ends a run where an Error would fail one input."""


def require(module: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        extra, purpose = _EXTRAS.get(module.partition(".")[0], ("run", "run models"))
        raise UsageError(f"{error}. To {purpose}: pip install 'detmetrics[{extra}]'") from None
