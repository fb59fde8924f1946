"""Plots of a result's strata, the weakest first."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes

from detmetrics import _core
from detmetrics.intervals import Intervals
from detmetrics.plots import style
from detmetrics.plots.result import commonest
from detmetrics.result import Result


def weakest_first(figures: Mapping[str, _core.Metrics]) -> list[str]:
    """By recall, which every stratum that has truths defines."""
    recalls = {name: each.recall for name, each in figures.items() if each.recall is not None}
    return sorted(recalls, key=recalls.__getitem__)


def _levels(result: Result, by: str) -> dict[str, _core.Metrics]:
    if by not in result.strata:
        raise _core.unknown("stratum of this result", by, list(result.strata))
    return {level: stratum.overall for level, stratum in result.strata[by].items()}


def strata(
    result: Result,
    by: str,
    intervals: Intervals | None = None,
    *,
    most: int = 12,
    ax: Axes | None = None,
) -> Axes:
    """Recall and precision in the `most` weakest levels of `by`, with any `intervals`."""
    levels = _levels(result, by)
    names = weakest_first(levels)[:most]
    ax = style.prepared(ax, rows=round(len(names) * 1.4), grid="x")
    artists = []
    for figure, colour, shift in (("recall", style.BLUE, -0.19), ("precision", style.ORANGE, 0.19)):
        rows = np.arange(len(names)) + shift
        values = style.numbers([getattr(levels[name], figure) for name in names])
        artists.append(ax.barh(rows, values, 0.34, color=colour))
        for row, name in zip(rows, names, strict=True):
            if intervals and (bounds := intervals.strata[by][name]["overall"][figure]):
                ax.plot(bounds, [row, row], color=style.INK, lw=1.2, marker="|", ms=4)
    style.legend(ax, artists, ["recall", "precision"])
    style.name_rows(ax, [f"{name[:22]} ({levels[name].truths:,})" for name in names], 36)
    style.percent(ax, "x")
    return ax


def heat_map(result: Result, by: str, *, most: int = 10, ax: Axes | None = None) -> Axes:
    """Recall across the two axes of a cross such as "lighting:size", or else by level and class."""
    levels = _levels(result, by)
    order = weakest_first(levels)
    cells: dict[tuple[str, ...], _core.Metrics]
    if by.count(":") == 1 and all(name.count(":") == 1 for name in levels):
        cells = {tuple(name.split(":")): levels[name] for name in order}
        titles = by.split(":")
    else:
        classes = commonest(result, most)
        cells = {
            (level, name): figures
            for level in order[:most]
            for name, figures in result.strata[by][level].classes.items()
            if name in classes and figures.truths
        }
        titles = [by, "class"]
    rows, columns = (list(dict.fromkeys(key[side] for key in cells))[:most] for side in (0, 1))
    ax = style.prepared(ax, rows=round(len(rows) * 1.4), grid="")
    if not cells:
        return ax
    recalls = np.array(
        [
            [cells[row, column].recall if (row, column) in cells else None for column in columns]
            for row in rows
        ],
        float,
    )
    texts = [["" if np.isnan(value) else f"{value:.0%}" for value in row] for row in recalls]
    style.shaded_grid(ax, recalls, texts, rows, columns)
    ax.set(ylabel=style.label(titles[0]), xlabel=style.label(titles[1]))
    return ax
