"""The options of every command that scores detections, from their table in C++."""

import argparse
from collections.abc import Callable, Container
from typing import Any, cast

from detmetrics.options import OPTIONS, FileOptions


def _pair_reader(flag: str, like: str) -> Callable[[str], tuple[str, str]]:
    def read(entry: str) -> tuple[str, str]:
        key, _, value = (part.strip() for part in entry.partition("="))
        if not key or not value:
            raise argparse.ArgumentTypeError(f"cannot read {flag} {entry}. Write it as {like}")
        return key, value

    return read


def add_scoring_options(parser: argparse.ArgumentParser, names: Container[str] = OPTIONS) -> None:
    groups: dict[str, Any] = {}
    for name, row in OPTIONS.items():
        if name not in names:
            continue
        flag, kind = row["flag"], row["kind"]
        how: dict[str, Any] = {"metavar": "|".join(row["choices"]) or row["value"]}
        if kind == "flag":
            how = {"action": "store_const", "const": not flag.startswith("--no-")}
        elif kind.endswith("by name"):
            how |= {"action": "append", "type": _pair_reader(flag, row["value"])}
        elif kind == "texts":
            how |= {"action": "append"}
        if row["group"] not in groups:
            groups[row["group"]] = parser.add_argument_group(row["group"])
        groups[row["group"]].add_argument(
            flag, dest=name, help=row["help"].replace("%", "%%"), **how
        )


def scoring_options(arguments: argparse.Namespace) -> FileOptions:
    """The keywords of `detmetrics.evaluate` that the command line gives."""
    given = vars(arguments).items()
    return cast(
        FileOptions, {key: each for key, each in given if key in OPTIONS and each is not None}
    )
