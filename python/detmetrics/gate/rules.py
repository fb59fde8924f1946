"""From gate.toml to the C++ structs, which know the keys and check the values."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from numbers import Real
from pathlib import Path
from typing import Any

from detmetrics._core import Error
from detmetrics._core.gate import Gate, Rule
from detmetrics.options import StrPath


def read_rules(rules: StrPath | Mapping[str, Any] | None, scores: Mapping[str, float]) -> Gate:
    """`scores` replace those in the rules."""
    if rules is None or isinstance(rules, Mapping):
        gate = _gate_of(rules or {})
    else:
        with _located(rules):
            gate = _gate_of(_read_toml(Path(rules)))
    for model, score in scores.items():
        gate.set_score(model, _value(model, score))
    gate.validate()
    return gate


@contextmanager
def _located(place: object) -> Iterator[None]:
    try:
        yield
    except Error as error:
        raise Error(f"{place}: {error}") from None


def _read_toml(path: Path) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(path.read_text("utf-8-sig"))
    except OSError as error:
        raise Error(error.strerror) from None
    except UnicodeDecodeError:
        raise Error("this is not UTF-8 text. Save it again as UTF-8") from None
    except ValueError as error:
        raise Error(str(error)) from None


def _value(key: str, value: object) -> bool | float | str:
    if isinstance(value, bool | str):
        return value
    if isinstance(value, Real):
        return float(value)
    raise Error(f"{key} must be a number, true or false, or text in quotes, not {value!r}")


def _gate_of(document: Mapping[str, Any]) -> Gate:
    gate = Gate()
    for key, value in document.items():
        if key == "scores" and isinstance(value, Mapping):
            for model, score in value.items():
                gate.set_score(model, _value(model, score))
        elif key == "rule" and isinstance(value, list):
            for number, table in enumerate(value, 1):
                with _located(f"rule {number}"):
                    gate.add(_rule_of(table))
        else:
            # A misspelt table is refused for its name, which says more than its kind does.
            gate.set(key, "" if isinstance(value, Mapping | list) else _value(key, value))
    gate.validate()
    return gate


def _rule_of(table: object) -> Rule:
    if not isinstance(table, Mapping):
        raise Error("write each rule under [[rule]]")
    rule = Rule()
    for key, value in table.items():
        rule.set(key, _value(key, value))
    return rule
