"""Each plot of the HTML report as a matplotlib call, for notebooks and papers.

Each takes the Axes to draw on as `ax`, or else makes a figure, and returns the Axes.
They need the `report` extra.
"""

from detmetrics.plots.comparison import differences, latency, model_curves
from detmetrics.plots.decisions import judged, sample, totals
from detmetrics.plots.diagnosis import calibration, counts, errors, size_cliff
from detmetrics.plots.result import centres, confusion, pr_curves, thresholds, timeline
from detmetrics.plots.strata import heat_map, strata

__all__ = [
    "calibration",
    "centres",
    "confusion",
    "counts",
    "differences",
    "errors",
    "heat_map",
    "judged",
    "latency",
    "model_curves",
    "pr_curves",
    "sample",
    "size_cliff",
    "strata",
    "thresholds",
    "timeline",
    "totals",
]
