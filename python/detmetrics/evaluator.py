"""Scoring detections that are in memory, a batch at a time."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, Unpack

from detmetrics import _core
from detmetrics.options import ScoringOptions, native_options
from detmetrics.result import Result


class Evaluator:
    """Gathers images with `update` and scores them with `compute`.

    Args:
        classes: The names of labels 0, 1, ..., or a mapping such as {1: "corvid", 2: "pigeon"}.
            Without it, each label names its own class.
        box_format: Two corners, a corner and a size, or the centre and a size, in pixels.
        options: See `ScoringOptions`.
    """

    def __init__(
        self,
        classes: Sequence[str] | Mapping[int, str] | None = None,
        *,
        box_format: Literal["xyxy", "xywh", "cxcywh"] = "xyxy",
        **options: Unpack[ScoringOptions],
    ) -> None:
        if isinstance(classes, str):
            raise _core.Error(f"classes must be a list of names, such as [{classes!r}]")
        if not isinstance(classes, Mapping):
            classes = {} if classes is None else dict(enumerate(classes))
        self._classes = dict(classes)
        self._box_format = box_format
        self._options, _ = native_options(options, ScoringOptions.__optional_keys__)
        self.reset()

    def reset(self) -> None:
        """Forgets every image."""
        names = [str(name) for name in self._classes.values()]
        self._collection = _core.Collection(names, list(self._classes), self._box_format)

    def update(
        self, predictions: Sequence[Mapping[str, Any]], targets: Sequence[Mapping[str, Any]]
    ) -> None:
        """Adds a batch: one dict of arrays, tensors or lists per image on each side.

        Both have `boxes` (N x 4) or `points` (N x 2), and `labels` unless there is one class.
        Predictions may have `scores`. Targets may have `iscrowd`, `ignore`, `difficult`, `area` and
        a dict of `attributes`, with a value per object; and `image_id`, `width`, `height` and a
        dict of `conditions`. If it raises `Error`, nothing was added.
        """
        from detmetrics.arrays import frames  # It imports NumPy, which scoring files does not need.

        only_label = next(iter(self._classes), 0) if len(self._classes) <= 1 else None
        self._collection.update(frames(predictions, targets, only_label))

    def merge(self, other: "Evaluator") -> None:
        """Adds the images of another evaluator. One that both have, by `image_id`, counts once."""
        self._collection.merge(other._collection)

    def compute(self) -> Result:
        """Scores all images so far. More can be added afterwards."""
        return Result(self._collection.compute(self._options))
