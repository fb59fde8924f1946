"""Prints python/detmetrics/keywords.py from the table of options. `make stubs` runs it."""

import textwrap

from detmetrics import _core

TYPES = {
    "flag": "bool",
    "integer": "int",
    "number": "float",
    "numbers": "str | Sequence[float | str]",
    "number or text": "float | str",
    "number by name": "Mapping[Any, float]",
    "path": "StrPath",
    "table": "StrPath | DataFrame",
    "text": "str",
    "texts": "str | Sequence[str]",
    "text by name": "Mapping[Any, str]",
}
HEAD = '''"""The types of the keyword options. `make stubs` writes this from the table in C++."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypeAlias, TypedDict

from detmetrics.tables import DataFrame

StrPath: TypeAlias = str | os.PathLike[str]
'''


def keyword(row):
    kind = TYPES[row["kind"]]
    if row["choices"]:
        kind = "Literal[" + ", ".join(f'"{choice}"' for choice in row["choices"]) + "]"
    if row["name"] == "where":
        kind += " | Mapping[str, object]"
    about = textwrap.fill(f'"""{row["help"]}"""', 96).replace("\n", "\n    ")
    return f"    {row['name']}: {kind} | None\n    {about}\n"


def source():
    text = HEAD
    for scoring, head, about in [
        (True, "ScoringOptions(TypedDict", "How to score. None means the default."),
        (False, "FileOptions(ScoringOptions", "How to read files, as well as how to score them."),
    ]:
        text += f'\n\nclass {head}, total=False):\n    """{about}"""\n\n'
        text += "".join(keyword(row) for row in _core.OPTIONS if row["scoring"] == scoring)
    return text


if __name__ == "__main__":
    print(source(), end="")
