"""Plots of what was drawn, of thresholds, and of totals."""

import numpy as np
from matplotlib.axes import Axes

from detmetrics import _core
from detmetrics.decisions import Checklist, Thresholds, Totals
from detmetrics.plots import style

_MOST_ROWS = 40


def sample(checklist: Checklist, *, ax: Axes | None = None) -> Axes:
    """The chance that each drawn image or detection had."""
    ax = style.prepared(ax)
    images = checklist.unit == "images"
    places = [each["detected" if images else "score"] for each in checklist.drawn]
    chances = [each["chance"] for each in checklist.drawn]
    ax.plot(places, chances, "o", color=style.BLUE, ms=4, alpha=0.6, clip_on=False)
    ax.set(xlabel="Detections on the image" if images else "Score", ylabel="Chance of being drawn")
    style.percent(ax, "y")
    return ax


def judged(
    thresholds: Thresholds, class_name: str | None = None, *, ax: Axes | None = None
) -> Axes:
    """The share of detections that are right against their score, with the fit and the threshold.

    It shows one class, or else those with the most judgements.
    """
    classes = thresholds.classes
    if class_name is not None and class_name not in classes:
        raise _core.unknown("class", class_name, list(classes))
    most = sorted(classes, key=lambda name: -classes[name]["judged"])[: len(style.SERIES)]
    names = most if class_name is None else [class_name]
    ax = style.prepared(ax)
    artists = []
    for name, colour in zip(names, style.SERIES, strict=False):
        bands = classes[name]["bands"]
        scores = [band["score"] for band in bands]
        shares = [band["right"] / band["judged"] for band in bands]
        artists += ax.plot(scores, shares, "o", color=colour, ms=4, clip_on=False)
        if classes[name]["slope"] is not None:
            along = np.linspace(min(0.01, *scores), max(0.99, *scores), 99)
            fitted = [thresholds.probability(name, score) for score in along]
            ax.plot(along, style.numbers(fitted), color=colour)
        if np.isfinite(thresholds.scores[name]):
            ax.axvline(thresholds.scores[name], color=colour, lw=1, ls=":")
    ax.set(xlabel="Score (dotted: the threshold)", ylabel="Judged right")
    style.percent(ax, "y")
    style.legend(ax, artists, names)
    return ax


def totals(estimate: Totals, by: str | None = None, *, ax: Axes | None = None) -> Axes:
    """Each total with its interval beside the detector's count: by class, or by stratum of `by`."""
    rows = estimate.classes or {"all": estimate.overall}
    if by is not None:
        if by not in estimate.strata:
            raise _core.unknown("stratum", by, list(estimate.strata))
        rows = {level: part["overall"] for level, part in estimate.strata[by].items()}
    largest = set(sorted(rows, key=lambda name: -rows[name]["detected"])[:_MOST_ROWS])
    names = [name for name in rows if name in largest]
    ax = style.prepared(ax, rows=len(names), grid="x")
    places = range(len(names))
    low, high = np.array([rows[name]["interval"] or [np.nan] * 2 for name in names]).T
    interval = ax.hlines(places, low, high, color=style.BLUE, lw=2)
    corrected = style.numbers([rows[name]["total"] for name in names])
    (total,) = ax.plot(corrected, places, "o", color=style.BLUE)
    (detected,) = ax.plot([rows[name]["detected"] for name in names], places, "x", color=style.INK)
    style.name_rows(ax, names)
    ax.set(xlabel="Animals", xlim=(0, None))
    style.legend(ax, [(interval, total), detected], ["total, 95%", "detected"])
    return ax
