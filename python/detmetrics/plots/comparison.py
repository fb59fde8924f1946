"""Plots of a comparison."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from detmetrics import _core
from detmetrics.gate import Comparison
from detmetrics.plots import style
from detmetrics.plots.result import draw_curves

_MARKS = {
    "fail": (style.VERMILION, "X"),
    "inconclusive": (style.GREY, "D"),
    "pass": (style.BLUE, "o"),
}
_SHARES = {
    "precision",
    "recall",
    "f1",
    "best_f1",
    "ap",
    "ap50",
    "ap75",
    "ar",
    "ap_at_threshold",
    "empty_alarm_rate",
    "specificity",
    "roc_auc",
    "ier",
    "der",
    "jer",
    "named_jer",
    "segment_f1",
    "event_f1",
}


def worst_first(checks: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """By verdict. Failures go by the size of their change, and waived checks come last."""

    def rank(check: dict[str, Any]) -> tuple[bool, int, float]:
        size = abs(check["difference"] or 0) if check["verdict"] == "fail" else 0
        return check["waived"], list(_MARKS).index(check["verdict"]), -size

    return sorted(checks, key=rank)


def share_checks(comparison: Comparison) -> list[dict[str, Any]]:
    """Those whose figure runs from 0 to 1, so that they fit one axis."""
    return [c for c in comparison.checks if c["metric"] in _SHARES and c["difference"] is not None]


def differences(comparison: Comparison, *, most: int = 24, ax: Axes | None = None) -> Axes:
    """Candidate minus baseline with its 95% interval, for the `most` worst checks of a share."""
    checks = worst_first(share_checks(comparison))[:most]
    ax = style.prepared(ax, rows=len(checks), grid="x")
    ax.axvline(0, color=style.INK, lw=1)
    marks: dict[str, Line2D] = {}
    for row, check in enumerate(checks):
        colour, marker = _MARKS[check["verdict"]]
        if check["interval"]:
            ax.plot(style.numbers(check["interval"]) * 100, [row, row], color=colour, lw=2)
        marks[check["verdict"]] = ax.plot(
            check["difference"] * 100, row, marker, color=colour, mec="white", ms=9
        )[0]
    parts = ["model"] * (len(comparison.results) > 2) + ["metric", "class", "stratum"]
    style.name_rows(
        ax, [", ".join(check[part] for part in parts if check[part]) for check in checks], 36
    )
    if marks:
        style.legend(ax, list(marks.values()), list(marks))
    ax.set_xlabel("Change from the baseline (points)")
    return ax


def model_curves(
    comparison: Comparison, class_name: str | None = None, *, ax: Axes | None = None
) -> Axes:
    """Each model's precision against recall, for one class or for all together."""
    ax = style.prepared(ax)
    draw_curves(ax, [(name, result, class_name) for name, result in comparison.results.items()])
    return ax


def timed_models(comparison: Comparison) -> list[dict[str, Any]]:
    return [model for model in comparison.to_dict()["models"] if "total_p50" in model["latency_ms"]]


def latency(comparison: Comparison, metric: str | None = None, *, ax: Axes | None = None) -> Axes:
    """A figure, by default AP or else F1, against the median time per image. Lines reach to p95."""
    models = timed_models(comparison)
    if not models:
        raise _core.Error("no model's detections record their latency. Those of detmetrics run do")
    metric = metric or ("ap" if all(m["overall"]["ap"] is not None for m in models) else "f1")
    if metric not in models[0]["overall"]:
        raise _core.unknown("metric", metric, list(models[0]["overall"]))
    ax = style.prepared(ax)
    artists: list[Line2D] = []
    for i, model in enumerate(models):
        times = model["latency_ms"]
        reach = [times["total_p50"], times.get("total_p95", times["total_p50"])]
        height = style.numbers([model["overall"][metric]] * 2)
        artists += ax.plot(
            reach,
            height,
            color=style.SERIES[i % len(style.SERIES)],
            marker="osD^v"[i % 5],
            markevery=[0],
            ms=8,
        )
    style.legend(ax, artists, [model["name"] for model in models])
    ax.margins(0.15)
    ax.set(
        xlabel="Milliseconds per image",
        ylabel=metric.upper() if len(metric) < 5 else metric,
        xlim=(0, None),
    )
    return ax
