"""Where results go: reports to files or stdout, warnings and errors to stderr."""

import sys
from collections.abc import Callable, Mapping

from detmetrics import _core
from detmetrics.messages import check_destinations, complain

__all__ = ["check_destinations", "complain", "write_reports"]


def write_reports(
    reports: Mapping[str | None, Callable[[], str]], tables: Callable[[], str]
) -> None:
    """Writes each report that has a destination, and prints the tables unless one goes to "-"."""
    texts = {name: make() for name, make in reports.items() if name is not None}
    for name, text in texts.items():
        if name != "-":
            _core.write_file(name, text)
    sys.stdout.flush()
    if "-" in texts:
        sys.stdout.buffer.write(texts["-"].encode())
    else:
        sys.stdout.buffer.write(tables().encode(sys.stdout.encoding, "backslashreplace"))
