"""Plots of a diagnosis."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FixedLocator, MaxNLocator, NullLocator, ScalarFormatter

from detmetrics import _core
from detmetrics.diagnosis import Diagnosis
from detmetrics.plots import style

CAUSES = {
    "missed": "not detected",
    "background": "no label there",
    "class": "wrong class",
    "location": "misplaced",
    "both": "wrong class and place",
    "duplicate": "counted twice",
    "score": "scored too low",
}
"""Each kind of error in plain words."""


def errors(diagnosis: Diagnosis, *, ax: Axes | None = None) -> Axes:
    """The points of AP that each kind of error costs; or its count, if there is no AP."""
    ax = style.prepared(ax, grid="x")
    counted = diagnosis.errors["ap"] is None
    values = diagnosis.errors["counts" if counted else "lost_ap"]
    kinds = sorted(values, key=lambda kind: -values[kind])
    bars = ax.barh(
        range(len(kinds)),
        [values[kind] * (1 if counted else 100) for kind in kinds],
        0.6,
        color=style.BLUE,
    )
    ax.bar_label(bars, fmt="{:,.0f}" if counted else "{:.1f}", padding=3, fontsize=9)
    style.name_rows(ax, [CAUSES[kind] for kind in kinds])
    ax.margins(x=0.12)
    ax.set(xlabel="Errors" if counted else "Points of AP lost", xlim=(0, None))
    return ax


def size_cliff(diagnosis: Diagnosis, *, ax: Axes | None = None) -> Axes:
    """Recall and AP against the size of the object."""
    if diagnosis.size_cliff is None:
        raise _core.Error("there are too few truths with a size in pixels to plot against it")
    ax = style.prepared(ax)
    bins, half = diagnosis.size_cliff["bins"], diagnosis.size_cliff["half_size"]
    sides = [max(each["side"], 1) for each in bins]
    artists = ax.plot(
        sides, [each["recall"] for each in bins], "o-", color=style.BLUE, clip_on=False
    )
    names = ["recall"]
    if bins[0]["ap"] is not None:
        artists += ax.plot(
            sides, [each["ap"] for each in bins], "s--", color=style.ORANGE, ms=5, clip_on=False
        )
        names.append("AP")
    if half is not None:
        artists.append(ax.axvline(half, color=style.INK, lw=1, ls=":"))
        names.append(f"halves at {half:.0f} px")
    ax.set(xscale="log", xlabel="Size: side of a square of the same area (px)")
    ax.xaxis.set_major_locator(FixedLocator([each["low"] for each in bins[1:]], nbins=9))
    ax.xaxis.set_major_formatter(ScalarFormatter())
    ax.xaxis.set_minor_locator(NullLocator())
    style.percent(ax, "y")
    style.legend(ax, artists, names)
    return ax


def calibration(diagnosis: Diagnosis, *, ax: Axes | None = None) -> Axes:
    """A reliability diagram: how often the detections of each score are right."""
    if diagnosis.calibration is None:
        raise _core.Error("calibration needs detections with scores from 0 to 1")
    ax = style.prepared(ax)
    bins = [each for each in diagnosis.calibration["bins"] if each["detections"]]
    artists = ax.plot(
        [each["score"] for each in bins],
        [each["precision"] for each in bins],
        "o-",
        color=style.BLUE,
        clip_on=False,
    )
    artists += ax.plot([0, 1], [0, 1], color=style.GREY, ls="--", lw=1)
    style.legend(ax, artists, ["this model", "an honest score"])
    style.percent(ax, "y")
    ax.set(xlabel="Score", ylabel="Share right", xlim=(0, 1))
    return ax


def counts(diagnosis: Diagnosis, by: str, *, ax: Axes | None = None) -> Axes:
    """True and predicted counts at each level of a condition, with the frames behind them."""
    if by not in diagnosis.counts:
        raise _core.unknown("condition of this diagnosis", by, list(diagnosis.counts))
    ax = style.prepared(ax, grid="y")
    levels = diagnosis.counts[by]
    at = np.arange(len(levels))
    truths, detections, frames = (
        style.numbers([row[key] for row in levels.values()])
        for key in ("truths", "detections", "frames")
    )
    if len(levels) <= 40:
        artists = [
            ax.bar(at - 0.2, truths, 0.4, color=style.BLUE)[0],
            ax.bar(at + 0.2, detections, 0.4, color=style.ORANGE)[0],
        ]
    else:
        lines = ax.plot(at, truths, ".-", color=style.BLUE, ms=3) + ax.plot(
            at, detections, ".--", color=style.ORANGE, ms=3
        )
        artists = [*lines]
    behind = ax.twinx()
    steps = behind.stairs(
        frames, np.append(at, len(at)) - 0.5, color=style.GREY, lw=1, baseline=None
    )
    behind.set(ylim=(0, frames.max() * 1.05), ylabel="Frames")
    behind.spines[["top", "left", "bottom"]].set_visible(False)
    behind.spines["right"].set_color(style.GREY)
    behind.tick_params(colors=style.GREY, labelsize=9)
    behind.yaxis.label.set_color(style.GREY)
    for each in (ax, behind):
        each.yaxis.set_major_locator(MaxNLocator(6, integer=True))
    gaps = np.repeat(frames == 0, 2)
    edges = np.stack([at - 0.5, at + 0.5], 1).ravel()
    unseen = ax.fill_between(
        edges,
        0,
        1,
        where=gaps.tolist(),
        transform=ax.get_xaxis_transform(),
        facecolor=style.PALE,
        alpha=0.6,
    )
    names = ["true", "predicted", "frames", "no frames"][: 4 if gaps.any() else 3]
    style.legend(ax, [*artists, steps, unseen][: len(names)], names)

    slanted = max(map(len, levels)) > 2 and len(levels) * max(map(len, levels)) > 40
    step = len(levels) // (13 if slanted else 19) + 1
    ax.set_xticks(at[::step], [style.label(name, 14) for name in list(levels)[::step]])
    for tick in ax.get_xticklabels() if slanted else []:
        tick.set(rotation=40, ha="right", rotation_mode="anchor")
    ax.set(
        xlabel=style.label(by.capitalize()),
        ylabel="Count",
        xlim=(-0.5, len(at) - 0.5),
        ylim=(0, None),
    )
    return ax
