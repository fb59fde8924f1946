"""What leaves the program: files that must not replace an input, and warnings."""

import os
import re
import sys
import warnings
from collections.abc import Iterable
from pathlib import Path

from detmetrics import _core
from detmetrics.options import StrPath

_REPORT_SUFFIXES = (".json", ".csv", ".html", ".md", ".xml")
_OWN_REPORT = re.compile(
    rb'\{\s*"format": ?"detmetrics\.(result|comparison|diagnosis|audit|sample|thresholds|estimate)"'
)


class InputWarning(UserWarning):
    """Something to check about the input. The figures are right for the input as it is."""


def warn(messages: Iterable[str]) -> None:
    """Warns at the line that called the caller."""
    for message in messages:
        warnings.warn(_printable(message), InputWarning, stacklevel=3)


def _printable(message: str) -> str:
    return "\n".join(_core.printable(os.fsencode(line)) for line in message.split("\n"))


def complain(kind: str, message: str) -> None:
    indented = _printable(message).replace("\n", "\n" + " " * (len(kind) + 2))
    print(f"{kind}: {indented}", file=sys.stderr)


def _reads(source: Path, file: Path, *, media: bool) -> bool:
    """Whether reading `source` may read `file`, which exists."""
    if source.is_file():
        # A YOLO dataset's file names the lists and labels that lie under its folder.
        listed = source.suffix in (".yaml", ".yml") and file.suffix == ".txt"
        return source.samefile(file) or (listed and source.parent in file.parents)
    if source not in file.parents or (media and file.suffix.lower() in _REPORT_SUFFIXES):
        return False
    with file.open("rb") as opened:
        return not _OWN_REPORT.match(opened.read(64))


def check_destinations(
    outputs: Iterable[StrPath | None],
    inputs: Iterable[StrPath | None],
    media: Iterable[StrPath | None] = (),
) -> None:
    """Refuses, before any work is done, outputs that cannot be written or would destroy an input.

    Args:
        media: Pictures and recordings, or their folders, in which a report may be replaced.
    """
    names = [os.fspath(name) for name in outputs if name is not None]
    if names.count("-") > 1:
        raise _core.Error("only one output can go to stdout")
    sources = [(Path(name).resolve(), False) for name in inputs if name]
    sources += [(Path(name).resolve(), True) for name in media if name]
    taken = set()
    for name in (name for name in names if name != "-"):
        path = Path(name).resolve()
        if path in taken:
            raise _core.Error(f"cannot write {name}: it is also another output")
        if path.is_dir():
            raise _core.Error(f"cannot write {name}: it is a folder")
        if not Path(name).parent.is_dir():
            raise _core.Error(f"cannot write {name}: the folder {Path(name).parent} does not exist")
        # A link in an input folder is an input, wherever it leads.
        places = {path, Path(name).parent.resolve() / Path(name).name} if path.is_file() else ()
        if any(_reads(each, file, media=kind) for each, kind in sources for file in places):
            raise _core.Error(f"cannot write {name}: it is also an input")
        taken.add(path)
