"""The packages of the `run` extra, which the base install lacks."""

import importlib
from typing import Any

from detmetrics._core import Error


def require(module: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise Error(f"{error}. To run models: pip install 'detmetrics[run]'") from None
