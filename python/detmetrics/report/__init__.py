"""Reports to look at: one HTML page that works offline, and a table for Jupyter."""

from importlib.util import find_spec

from detmetrics._core import Error


def require_extra() -> None:
    for package in ("jinja2", "matplotlib"):
        if find_spec(package) is None:
            raise Error(f"an HTML report needs {package}: pip install 'detmetrics[report]'")
