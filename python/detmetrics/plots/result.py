"""Plots of a result."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from detmetrics._core import Error
from detmetrics.plots import style
from detmetrics.result import Result


def commonest(result: Result, most: int) -> list[str]:
    """The classes that occur, or the `most` of them with the most truths, in the result's order."""
    classes = {name: each for name, each in result.classes.items() if each.truths + each.detections}
    kept = set(sorted(classes, key=lambda name: -classes[name].truths)[:most])
    return [name for name in classes if name in kept]


def confusion(result: Result, *, most: int = 10, ax: Axes | None = None) -> Axes:
    """The confusion matrix, shaded by row. Classes past the `most` commonest become "(other)"."""
    ax = style.prepared(ax, grid="")
    labels, names = result.confusion.labels, commonest(result, most)
    place = {name: i for i, name in enumerate(names)}
    if len(commonest(result, most + 1)) > most:
        names.append("(other)")
    places = [place.get(name, len(names) - 1) for name in labels[:-1]] + [len(names)]
    cells = np.zeros((len(names) + 1,) * 2, int)
    for (truth, predicted), count in result.confusion.cells.items():
        cells[places[truth], places[predicted]] += count
    shades = cells / np.maximum(cells.sum(1, keepdims=True), 1)
    shades[-1] = np.nan
    texts = [[_short(n) if n or len(names) < 6 else "" for n in row] for row in cells]
    texts[-1][-1] = ""
    style.shaded_grid(ax, shades, texts, [*names, "(nothing)"], [*names, "(missed)"])
    ax.set(xlabel="The model said", ylabel="It really was")
    return ax


def _short(count: int) -> str:
    return f"{count:,}" if count < 10_000 else f"{count / 1000:,.0f}k"


def draw_curves(ax: Axes, lines: Sequence[tuple[str, Result, str | None]]) -> None:
    """Each line is a name, a result and a class. A dot marks the operating point."""
    artists: list[Line2D] = []
    for i, (_, result, name) in enumerate(lines):
        curve, colour = result.curve(name), style.SERIES[i % len(style.SERIES)]
        shown = style.thinned(curve)
        artists += ax.plot(
            curve.recall[shown], curve.precision[shown], color=colour, ls=style.DASHES[i % 4]
        )
        figures = result.overall if name is None else result.classes[name]
        ax.plot(
            *style.numbers([figures.recall, figures.precision]),
            "o",
            color=colour,
            mec="white",
            ms=8,
            clip_on=False,
        )
    style.legend(ax, artists, [name for name, _, _ in lines])
    style.percent(ax, "xy")
    ax.set(xlabel="Recall: share found", ylabel="Precision: share right")


def pr_curves(
    result: Result, classes: Sequence[str] | None = None, *, ax: Axes | None = None
) -> Axes:
    """Precision against recall, pooled and for `classes`: by default the five commonest."""
    ax = style.prepared(ax)
    if classes is None:
        classes = [name for name in commonest(result, 5) if result.classes[name].truths]
    lines: list[tuple[str, Result, str | None]] = [(name, result, name) for name in classes]
    if len(commonest(result, 2)) != 1 or not lines:
        lines.insert(0, ("all classes", result, None))
    draw_curves(ax, lines)
    return ax


def thresholds(result: Result, class_name: str | None = None, *, ax: Axes | None = None) -> Axes:
    """Recall, precision and F1 against the score threshold."""
    ax = style.prepared(ax)
    curve = result.curve(class_name)
    shown = style.thinned(curve)
    lines = {"recall": curve.recall, "precision": curve.precision, "F1": curve.f_beta}
    marker = "o" if len(shown) < 12 else ""
    artists = [
        ax.plot(curve.score[shown], values[shown], color=colour, ls=dash, marker=marker)[0]
        for values, colour, dash in zip(lines.values(), style.SERIES, style.DASHES, strict=False)
    ]
    best = (result.overall if class_name is None else result.classes[class_name]).best_score
    name, score = ("best F1", best) if result.score is None else ("in use", result.score)
    names = list(lines)
    if score is not None:
        artists.append(ax.axvline(score, color=style.INK, lw=1, ls=":"))
        names.append(name)
    style.legend(ax, artists, names)
    style.percent(ax, "y")
    ax.set_xlabel("Score threshold")
    return ax


def centres(result: Result, *, most: int = 400, ax: Axes | None = None) -> Axes:
    """Where in the frame the true and the predicted centres lie, for a sample of `most`."""
    ax = style.prepared(ax)
    table = result.matches()
    rows = np.flatnonzero(table["outcome"] != "ignored")
    rows = np.random.default_rng(0).permutation(rows)[:most]
    outcome = table["outcome"][rows]
    marks: list[tuple[str, str, dict[str, Any]]] = [
        ("truth", "fp", {"marker": "o", "color": style.BLUE, "mfc": "none", "ms": 6}),
        ("detection", "fn", {"marker": "+", "color": style.VERMILION, "ms": 5}),
    ]
    artists: list[Line2D] = []
    for side, without, mark in marks:
        x, y, width, height = (
            table[f"{side}_{name}"][rows[outcome != without]]
            for name in ("x", "y", "width", "height")
        )
        artists += ax.plot(x + width / 2, y + height / 2, ls="", mew=0.9, **mark)
    style.legend(ax, artists, ["true", "predicted"])
    ax.set(xlabel="x (px)", ylabel="y (px)")
    ax.set_aspect("equal", "datalim")
    ax.invert_yaxis()
    return ax


def timeline(
    result: Result, recording: str, *, most: int = 12, seconds: float = 120, ax: Axes | None = None
) -> Axes:
    """The true and the predicted sounds of a recording, for `seconds` from the first of them."""
    table = result.matches()
    here = table["image"] == recording
    if not here.any():
        raise Error(f"there is no sound in a recording called {recording}")
    sides = {
        "truth": here & np.isin(table["outcome"], ["tp", "fn"]),
        "detection": here & (table["outcome"] != "fn"),
    }
    start = min(table[f"{side}_x"][rows].min(initial=np.inf) for side, rows in sides.items())
    sides = {side: rows & (table[f"{side}_x"] < start + seconds) for side, rows in sides.items()}
    heard = Counter(name for side, rows in sides.items() for name in table[f"{side}_class"][rows])
    names = [name for name, _ in heard.most_common(most)]
    ax = style.prepared(ax, rows=len(names) + 1, grid="x")
    artists = []
    for (side, rows), colour, top in zip(sides.items(), style.SERIES, (-0.36, 0.02), strict=False):
        for row, name in enumerate(names):
            own = rows & (table[f"{side}_class"] == name)
            spans = list(zip(table[f"{side}_x"][own], table[f"{side}_width"][own], strict=True))
            bars = ax.broken_barh(spans, (row + top, 0.34), facecolor=colour)
        artists.append(bars)
    style.legend(ax, artists, ["true", "predicted"])
    style.name_rows(ax, names)
    ax.set(xlabel="Seconds", xlim=(start, min(ax.get_xlim()[1], start + seconds)))
    return ax
