"""Running a model on pictures. These modules load models and decode files; the rest is C++."""

from detmetrics.runtime.pipeline import Run, run

__all__ = ["Run", "run"]
