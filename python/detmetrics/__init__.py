"""Tells you how good your object detector really is.

import detmetrics as dm

result = dm.evaluate("truth.json", "detections.json", iou=0.35, by=["size"])
print(result)
"""

from detmetrics._core import Breakdown, Confusion, Curve, Error, Hausdorff, Metrics, __version__
from detmetrics.evaluator import Evaluator
from detmetrics.files import evaluate
from detmetrics.options import FileOptions, ScoringOptions
from detmetrics.result import Result

__all__ = [
    "Breakdown",
    "Confusion",
    "Curve",
    "Error",
    "Evaluator",
    "FileOptions",
    "Hausdorff",
    "Metrics",
    "Result",
    "ScoringOptions",
    "__version__",
    "evaluate",
]
