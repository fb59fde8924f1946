"""The parts that need packages of their own, and are loaded only when they are used."""

from importlib import import_module
from importlib.util import find_spec
from types import ModuleType

from detmetrics._core import Error


def report_part(name: str) -> ModuleType:
    """A module of `detmetrics.report`. Raises Error if a page lacks the `report` extra."""
    for package in ("jinja2", "matplotlib") if name == "page" else ():
        if find_spec(package) is None:
            raise Error(f"an HTML report needs {package}: pip install 'detmetrics[report]'")
    return import_module(f"detmetrics.report.{name}")
