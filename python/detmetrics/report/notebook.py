"""The tables that Jupyter shows. They need no extra."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from html import escape
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from detmetrics.gate import Comparison
    from detmetrics.result import Result

_MOST_ROWS = 40


def _cell(value: object) -> str:
    if isinstance(value, list):
        return " to ".join(map(_cell, value))
    text = "" if value is None else f"{value:.3f}" if isinstance(value, float) else str(value)
    return escape(text)


def _table(
    caption: str, header: Sequence[str], rows: Sequence[Iterable[object]], warnings: Sequence[str]
) -> str:
    if len(rows) > _MOST_ROWS:
        caption += f" The first {_MOST_ROWS} of {len(rows)} rows: to_frame() has all."
    head = "".join(f"<th>{name}</th>" for name in header)
    body = "".join(
        f"<tr>{''.join(f'<td>{_cell(value)}</td>' for value in row)}</tr>"
        for row in rows[:_MOST_ROWS]
    )
    notes = "".join(f"<p>Warning: {escape(warning)}</p>" for warning in warnings)
    # The classes keep MathJax from reading a name with dollars in it as a formula.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><p>{caption}</p>'
        f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>{notes}</div>"
    )


def result_table(result: Result) -> str:
    figures = ["truths", "tp", "fp", "fn", "precision", "recall", "f1", "ap_at_threshold", "ap"]
    parts = [("(all)", result.overall)]
    parts += [
        (f"{by}={level}", stratum.overall)
        for by, levels in result.strata.items()
        for level, stratum in levels.items()
    ]
    parts += result.classes.items()
    rows = [[name, *(getattr(metrics, figure) for figure in figures)] for name, metrics in parts]
    counting = "every detection" if result.score is None else f"scores of {result.score:g} or more"
    return _table(f"Counting {counting}.", ["", *figures], rows, result.warnings)


def comparison_table(comparison: Comparison) -> str:
    keys = [
        "verdict",
        "model",
        "metric",
        "class",
        "stratum",
        "baseline",
        "candidate",
        "interval",
        "reason",
    ]
    checks = [c | {"verdict": "waived"} if c["waived"] else c for c in comparison.checks]
    checks.sort(key=lambda check: check["verdict"])  # Failures come first.
    rows = [[check[key] for key in keys] for check in checks]
    return _table(f"<b>{escape(comparison.summary)}</b>.", keys, rows, comparison.warnings)
