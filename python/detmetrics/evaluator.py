"""Scoring detections that are in memory, a batch at a time."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, Unpack

from detmetrics import _core
from detmetrics.options import OPTIONS, ScoringOptions, native_options
from detmetrics.outputs import warn
from detmetrics.result import Result

_SCORING = {name for name, row in OPTIONS.items() if row["scoring"]}


class Evaluator:
    """Gathers images with `update` and scores them with `compute`.

    Args:
        classes: The names of labels 0, 1, ..., or a mapping such as {1: "corvid", 2: "pigeon"}.
            Without it, each label names its own class.
        box_format: Two corners, a corner and a size, or the centre and a size, in pixels.
            Left out, it is two corners, and `compute` refuses boxes that fit another far better.
        shape: Compare `masks`, `polygons`, `keypoints` or sounds, in place of boxes or points.
        sigmas: How much labels of each keypoint scatter. The default is COCO's 17, for a person.
        options: See `ScoringOptions`.
    """

    def __init__(
        self,
        classes: Sequence[str] | Mapping[int, str] | None = None,
        *,
        box_format: Literal["xyxy", "xywh", "cxcywh"] | None = None,
        shape: Literal[
            "box", "point", "mask", "polygon", "keypoints", "time", "time-frequency"
        ] = "box",
        sigmas: Sequence[float] = (),
        **options: Unpack[ScoringOptions],
    ) -> None:
        if isinstance(classes, str):
            raise _core.Error(f"classes must be a list of names, such as [{classes!r}]")
        if not isinstance(classes, Mapping):
            classes = {} if classes is None else dict(enumerate(classes))
        if box_format is not None and box_format not in (formats := ["xyxy", "xywh", "cxcywh"]):
            raise _core.unknown("box format", box_format, formats)
        self._classes = dict(classes)
        self._box_format, self._shape, self._sigmas = box_format, shape, list(map(float, sigmas))
        self._keywords = options
        self._options, _ = native_options(options, _SCORING)
        self.reset()
        self._options.require_applicable(shape.startswith("time"))

    def reset(self) -> None:
        """Forgets every image."""
        names = [str(name) for name in self._classes.values()]
        self._collection = _core.Collection(names, list(self._classes), self._shape)

    def update(self, predictions: Any, targets: Any) -> None:
        """Adds a batch: one dict of arrays, tensors or lists per image on each side.

        Both have `boxes` (N x 4) or `points` (N x 2), and `labels` unless there is one class.
        Predictions may have `scores`. Targets may have `iscrowd`, `ignore`, `difficult`, `area` and
        a dict of `attributes`, with a value per object; and `image_id`, `width`, `height` and a
        dict of `conditions`.
        A `supervision.Detections` may stand for any dict, and for a prediction so may Ultralytics'
        `Results` or an N x 6 array of box, score and class.

        For other shapes they have `masks` (N x H x W, or COCO run-length dicts), `polygons`
        (corners, or dicts of `outline` and `holes`) or `keypoints` (N x K x 3). Sounds have
        `spans` (N x 2, in seconds) or `boxes` of seconds by Hz, and a target may have a `duration`.

        For presence they have `labels` and no shapes. Or `predictions` is a matrix of scores, with
        a row for each image and a column for each class, and `targets` is such a matrix of 1 and 0,
        or holds the label of each image.

        If it raises `Error`, nothing was added.
        """
        # This imports NumPy, which scoring files does not need.
        from detmetrics.arrays import Reader, as_matrices

        if matrices := as_matrices(predictions, targets, list(self._classes)):
            self._collection.update_matrix(*matrices)
            return

        reader = Reader(self._classes, self._box_format or "xyxy", self._shape, self._sigmas)
        self._collection.update(reader.frames(predictions, targets))

    def merge(self, other: "Evaluator") -> None:
        """Adds the images of another evaluator. One that both have, by `image_id`, counts once."""
        self._collection.merge(other._collection)

    def compute(self) -> Result:
        """Scores all images so far. More can be added afterwards."""
        stated = self._box_format is not None or self._shape != "box"
        result = Result(self._collection.compute(self._options, stated))
        warn(result.warnings)
        return result

    def __getstate__(self) -> tuple[dict[str, Any], bytes]:
        shapes = {"box_format": self._box_format, "shape": self._shape, "sigmas": self._sigmas}
        return {"classes": self._classes, **shapes, **self._keywords}, self._collection.pack()

    def __setstate__(self, state: tuple[dict[str, Any], bytes]) -> None:
        keywords = state[0]
        if not keywords["shape"].startswith("time"):  # Version 1 let pictures have sound's options.
            idle = {name for name, row in OPTIONS.items() if row["sound"]}
            keywords = {name: value for name, value in keywords.items() if name not in idle}
        Evaluator.__init__(self, **keywords)
        self._collection.merge_packed(state[1])
