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
        shape: Compare `masks`, `polygons` or `keypoints`, in place of boxes or points.
        sigmas: How much labels of each keypoint scatter. The default is COCO's 17, for a person.
        options: See `ScoringOptions`.
    """

    def __init__(
        self,
        classes: Sequence[str] | Mapping[int, str] | None = None,
        *,
        box_format: Literal["xyxy", "xywh", "cxcywh"] = "xyxy",
        shape: Literal["box", "mask", "polygon", "keypoints"] = "box",
        sigmas: Sequence[float] = (),
        **options: Unpack[ScoringOptions],
    ) -> None:
        if isinstance(classes, str):
            raise _core.Error(f"classes must be a list of names, such as [{classes!r}]")
        if not isinstance(classes, Mapping):
            classes = {} if classes is None else dict(enumerate(classes))
        shapes = ["box", "mask", "polygon", "keypoints"]
        if shape not in shapes:
            raise _core.unknown("shape", shape, shapes)
        self._classes = dict(classes)
        self._box_format, self._shape, self._sigmas = box_format, shape, list(map(float, sigmas))
        self._keywords = options
        self._options, _ = native_options(options, ScoringOptions.__optional_keys__)
        self.reset()

    def reset(self) -> None:
        """Forgets every image."""
        names = [str(name) for name in self._classes.values()]
        self._collection = _core.Collection(names, list(self._classes), self._box_format)

    def update(self, predictions: Sequence[Any], targets: Sequence[Any]) -> None:
        """Adds a batch: one dict of arrays, tensors or lists per image on each side.

        Both have `boxes` (N x 4) or `points` (N x 2), and `labels` unless there is one class.
        Predictions may have `scores`. Targets may have `iscrowd`, `ignore`, `difficult`, `area` and
        a dict of `attributes`, with a value per object; and `image_id`, `width`, `height` and a
        dict of `conditions`. A `supervision.Detections` may stand for any dict.

        For other shapes they have `masks` (N x H x W, or COCO run-length dicts), `polygons`
        (corners, or dicts of `outline` and `holes`) or `keypoints` (N x K x 3).

        If it raises `Error`, nothing was added.
        """
        from detmetrics.arrays import Reader  # It imports NumPy, which scoring files does not need.

        only_label = next(iter(self._classes), 0) if len(self._classes) <= 1 else None
        reader = Reader(only_label, self._box_format, self._shape, self._sigmas)
        self._collection.update(reader.frames(predictions, targets))

    def merge(self, other: "Evaluator") -> None:
        """Adds the images of another evaluator. One that both have, by `image_id`, counts once."""
        self._collection.merge(other._collection)

    def compute(self) -> Result:
        """Scores all images so far. More can be added afterwards."""
        return Result(self._collection.compute(self._options))

    def __getstate__(self) -> tuple[dict[str, Any], bytes]:
        shapes = {"box_format": self._box_format, "shape": self._shape, "sigmas": self._sigmas}
        return {"classes": self._classes, **shapes, **self._keywords}, self._collection.pack()

    def __setstate__(self, state: tuple[dict[str, Any], bytes]) -> None:
        Evaluator.__init__(self, **state[0])
        self._collection.merge_packed(state[1])
