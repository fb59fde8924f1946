"""Tells you how good your object detector really is.

import detmetrics as dm

result = dm.evaluate("truth.json", "detections.json", iou=0.35, by=["size"])
print(result)
"""

import importlib
from typing import TYPE_CHECKING

from detmetrics._core import Breakdown, Confusion, Curve, Error, Hausdorff, Metrics, __version__
from detmetrics._core.sound import Timeline
from detmetrics.diagnosis import Diagnosis
from detmetrics.evaluator import Evaluator
from detmetrics.files import evaluate
from detmetrics.intervals import Intervals
from detmetrics.options import FileOptions, ScoringOptions
from detmetrics.outputs import InputWarning
from detmetrics.result import Result

if TYPE_CHECKING:
    from detmetrics.decisions import Checklist, Thresholds, Totals, estimate, sample, thresholds
    from detmetrics.gate import Comparison, compare
    from detmetrics.labels import Audit, check, convert
    from detmetrics.runtime import Run, run

__all__ = [
    "Audit",
    "Breakdown",
    "Checklist",
    "Comparison",
    "Confusion",
    "Curve",
    "Diagnosis",
    "Error",
    "Evaluator",
    "FileOptions",
    "Hausdorff",
    "InputWarning",
    "Intervals",
    "Metrics",
    "Result",
    "Run",
    "ScoringOptions",
    "Thresholds",
    "Timeline",
    "Totals",
    "__version__",
    "check",
    "compare",
    "convert",
    "estimate",
    "evaluate",
    "run",
    "sample",
    "thresholds",
]

# Loaded on first use, so that scoring a small set does not wait for them.
_LAZY = {
    "decisions": ("Checklist", "Thresholds", "Totals", "estimate", "sample", "thresholds"),
    "gate": ("Comparison", "compare"),
    "labels": ("Audit", "check", "convert"),
    "runtime": ("Run", "run"),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name in ("plots", "sound"):
            return importlib.import_module(f"detmetrics.{name}")
        for module, names in _LAZY.items():
            if name in names:
                return getattr(importlib.import_module(f"detmetrics.{module}"), name)
        raise AttributeError(f"module 'detmetrics' has no attribute {name!r}")
