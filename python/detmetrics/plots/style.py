"""What the plots share. The colours are Okabe and Ito's, for colour-blind readers."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter
from numpy.typing import NDArray

from detmetrics import _core

BLUE, ORANGE, GREEN, VERMILION = "#0072B2", "#E69F00", "#009E73", "#D55E00"
INK, GREY, PALE = "#1f2933", "#7b8794", "#e4e7eb"
SERIES = [BLUE, ORANGE, GREEN, VERMILION, "#CC79A7", "#56B4E9"]
DASHES = ["-", "--", "-.", ":"]
WIDTH, HEIGHT = 5.4, 3.7
"""In inches."""

_MOST_POINTS = 400


def prepared(ax: Axes | None, *, rows: int | None = None, grid: str = "both") -> Axes:
    """`ax`, or that of a new figure, with a light frame.

    A new figure, or one whose Axes is labelled "resizable", takes the height of its `rows`.
    """
    if ax is None:
        import matplotlib.pyplot as plt

        ax = plt.subplots(figsize=(WIDTH, HEIGHT), layout="constrained")[1]
        fit_rows = True
    else:
        fit_rows = ax.get_label() == "resizable"
    if fit_rows and rows is not None:
        figure: Any = ax.figure
        figure.set_figheight(max(2.2, 1.3 + 0.3 * rows))
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set_color(GREY)
    ax.tick_params(color=GREY, labelsize=9)
    ax.set_axisbelow(True)
    for name, axis in (("x", ax.xaxis), ("y", ax.yaxis)):
        axis.grid(color=PALE)
        axis.grid(grid in (name, "both"))
    return ax


def label(name: str, most: int = 26) -> str:
    """A name as plain text: short, on one line, and never a formula."""
    text = "".join(c if c.isprintable() else " " for c in name)
    return (text if len(text) <= most else text[: most - 1] + "…").replace("$", r"\$")


def legend(ax: Axes, artists: Sequence[Artist | tuple[Artist, ...]], names: Sequence[str]) -> None:
    """Above the plot, where it hides nothing."""
    box = ax.legend(
        artists,
        ["."] * len(names),  # matplotlib would skip a name that starts with an underscore.
        loc="lower left",
        bbox_to_anchor=(0, 1),
        ncols=min(
            len(names), 4 if max(map(len, names)) < 12 else 3 if max(map(len, names)) < 17 else 2
        ),
        frameon=False,
        fontsize=9,
        borderaxespad=0.2,
        columnspacing=1.2,
    )
    for text, name in zip(box.get_texts(), names, strict=True):
        text.set_text(label(name))


def percent(ax: Axes, axes: str) -> None:
    if "x" in axes:
        ax.set_xlim(0, 1.02)
        ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    if "y" in axes:
        ax.set_ylim(0, 1.02)
        ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))


def name_rows(ax: Axes, names: Sequence[str], most: int = 26) -> None:
    """Names rows 0, 1, ... from the top down."""
    ax.set_yticks(range(len(names)), [label(name, most) for name in names])
    ax.set_ylim(max(len(names), 1) - 0.5, -0.5)
    ax.tick_params(axis="y", length=0)


def numbers(values: Sequence[float | None]) -> NDArray[np.float64]:
    """With NaN, which is not drawn, for None."""
    return np.array(values, dtype=np.float64)


def thinned(curve: _core.Curve) -> NDArray[np.intp]:
    """The points of a long curve that are enough to draw it, evenly in score and in recall."""
    if len(curve.score) <= _MOST_POINTS:
        return np.arange(len(curve.score))
    rising = (-curve.score, curve.tp)
    picks = [np.searchsorted(v, np.linspace(v[0], v[-1], _MOST_POINTS // 2)) for v in rising]
    return np.unique(np.concatenate(picks))


def shaded_grid(
    ax: Axes,
    shades: NDArray[np.float64],
    texts: Sequence[Sequence[str]],
    rows: Sequence[str],
    columns: Sequence[str],
) -> None:
    """A table whose cells are shaded from 0 to 1."""
    ax.pcolormesh(
        np.arange(len(columns) + 1) - 0.5,
        np.arange(len(rows) + 1) - 0.5,
        shades,
        cmap=colormaps["Blues"].with_extremes(bad="#f3f1ec"),
        vmin=0,
        vmax=1.1,
        edgecolors="white",
        linewidth=1,
    )
    for (row, column), shade in np.ndenumerate(shades):
        if text := texts[row][column]:
            colour, size = "white" if shade > 0.6 else INK, 10 if len(columns) < 7 else 7
            ax.text(
                column,
                row,
                text,
                ha="center",
                va="center",
                color=colour,
                fontsize=size,
                in_layout=False,
            )
    name_rows(ax, rows, 18)
    ax.set_xticks(range(len(columns)), [label(name, 18) for name in columns])
    if len(columns) * max(map(len, columns)) > 40:
        for tick in ax.get_xticklabels():
            tick.set(rotation=40, ha="right", rotation_mode="anchor")
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
