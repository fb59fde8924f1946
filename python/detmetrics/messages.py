"""Warnings and errors go to stderr, and an output never takes the place of an input."""

import sys
from collections.abc import Iterable
from pathlib import Path

from detmetrics import _core

_VISIBLE = {code: f"\\x{code:02x}" for code in (*range(10), *range(11, 32), 127)}


def complain(kind: str, message: str) -> None:
    indented = message.translate(_VISIBLE).replace("\n", "\n" + " " * (len(kind) + 2))
    print(f"{kind}: {indented}", file=sys.stderr)


def check_destinations(outputs: Iterable[str | None], inputs: Iterable[str | None]) -> None:
    """Refuses, before any work is done, outputs that cannot be written or would destroy a file."""
    names = [name for name in outputs if name is not None]
    if names.count("-") > 1:
        raise _core.Error("only one output can go to stdout")
    taken = {Path(name).resolve(): "an input" for name in inputs if name}
    for name in names:
        if name == "-":
            continue
        path = Path(name).resolve()
        if path in taken:
            raise _core.Error(f"cannot write {name}: it is also {taken[path]}")
        if path.is_dir():
            raise _core.Error(f"cannot write {name}: it is a folder")
        if not Path(name).parent.is_dir():
            raise _core.Error(f"cannot write {name}: the folder {Path(name).parent} does not exist")
        taken[path] = "another output"
