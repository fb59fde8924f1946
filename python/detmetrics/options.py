"""The way of keyword options into C++, whose table knows their names and parses their values."""

import os
from collections.abc import Container, Iterable, Mapping
from numbers import Real
from typing import Any

from detmetrics import _core
from detmetrics.keywords import FileOptions, ScoringOptions, StrPath
from detmetrics.tables import as_table

__all__ = ["OPTIONS", "FileOptions", "ScoringOptions", "StrPath", "input_paths", "native_options"]

OPTIONS = {row["name"]: row for row in _core.OPTIONS}


def _words(value: Any) -> list[bytes]:
    if isinstance(value, str | os.PathLike):
        return [os.fsencode(value)]
    if hasattr(value, "tolist") and not isinstance(value, Real):  # An array or a tensor.
        value = value.tolist()
    items = value if isinstance(value, Iterable) else [value]
    return [os.fsencode(str(item)) for item in items]


def _written(name: str, value: Any) -> list[bytes]:
    if OPTIONS[name]["kind"].endswith("by name"):
        try:
            pairs = value if isinstance(value, list) else dict(value).items()
            return _words([word for key, each in pairs for word in (key, each)])
        except (TypeError, ValueError):
            raise _core.Error(f"{value!r} is not a valid value for the option {name}") from None
    if name == "where" and isinstance(value, Mapping):
        return [os.fsencode(f"{key}=") + b",".join(_words(value[key])) for key in value]
    return _words(value)


def native_options(
    keywords: Mapping[str, object], allowed: Container[str] = OPTIONS
) -> tuple[_core.Options, _core.InputOptions]:
    """Checks the keywords and sorts them into the two option structs."""
    scoring, inputs = _core.Options(), _core.InputOptions()
    for name, value in keywords.items():
        if name == "class_scores" and isinstance(value, Mapping):
            name = "class_score"
        if name not in allowed:
            raise _core.unknown("option", name, sorted(each for each in OPTIONS if each in allowed))
        if value is None:
            continue
        if OPTIONS[name]["kind"] == "table":
            setattr(inputs, name, _core.Source(*as_table(value, name)))
        else:
            (scoring if OPTIONS[name]["scoring"] else inputs).set(name, _written(name, value))
    scoring.validate()
    return scoring, inputs


def input_paths(keywords: Mapping[str, object]) -> list[StrPath]:
    """The files that the options name. Folders of pictures are not among them."""
    return [
        value
        for name, value in keywords.items()
        if name in OPTIONS
        and OPTIONS[name]["value"] in ("FILE", "TABLE")
        and isinstance(value, str | os.PathLike)
    ]
