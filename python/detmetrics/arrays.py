"""Turns torchvision-style dicts of arrays or tensors into the columns that C++ reads."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from detmetrics import _core
from detmetrics._core.shapes import Outlined
from detmetrics.frameworks import as_dict, to_array
from detmetrics.outlines import outlined

_PREDICTION_COLUMNS = ("scores",)
_TARGET_COLUMNS = ("area", "iscrowd", "ignore", "difficult")
_SHAPE_KEYS = {
    "box": (("boxes", 4), ("points", 2)),
    "point": (("points", 2), ("boxes", 4)),
    "time": (("spans", 2), ("boxes", 4)),
    "time-frequency": (("boxes", 4),),
}
_PRESENCE_KEYS = {"labels", "scores", "image_id", "conditions", "width", "height", "ignore"}
_LIKE_LABELS = re.compile("class|cls|label|categor|species|tax|name", re.IGNORECASE)
_NOT_LABELS = re.compile(
    "(^|_)ids?$|track|^(boxes|points|spans|masks|polygons|keypoints|scores|area|iscrowd|ignore|"
    "difficult|attributes|conditions|width|height|duration|box_.*|.*size|.*shape|.*path|(file|im).*)$"
)


def _numbers(values: Any) -> NDArray[np.float64]:
    return np.ascontiguousarray(values, np.float64)


def _text(value: Any) -> str:
    """None and NaN are missing values."""
    if hasattr(value, "item"):
        value = value.item()
    return "" if value is None or value != value else str(value)


def _column(name: str, values: Any, rows: int) -> NDArray[Any]:
    column = to_array(values)
    if column.size != rows:
        raise ValueError(f"'{name}' has {column.size} values for {rows} objects")
    return column if column.ndim == 1 else column.reshape(rows)


def _shapes(objects: Mapping[str, Any], shape: str) -> NDArray[np.float64]:
    for name, width in _SHAPE_KEYS[shape]:  # noqa: B007
        if name in objects:
            break
    else:
        if "labels" in objects and objects.keys() <= _PRESENCE_KEYS:
            return np.empty((len(objects["labels"]), 0))
        keys = " or ".join(repr(name) for name, _ in _SHAPE_KEYS[shape])
        raise ValueError(f"expected the key {keys}, but the keys are {list(objects)}")
    shapes = _numbers(to_array(objects[name]))
    if shape == "time" and shapes.shape[1:] == (2,):
        return shapes
    if shapes.shape[1:] == (width,):
        return shapes
    if shapes.size > 0:
        raise ValueError(f"'{name}' must have the shape (N, {width}), not {shapes.shape}")
    return shapes.reshape(-1, width)


def _refuse_stray_labels(objects: Mapping[str, Any], rows: int, *, one_class: bool) -> None:
    """Without `labels`, all objects are of one class, unless the classes are under another key."""
    for key, values in objects.items():
        if isinstance(values, str | Mapping) or not hasattr(values, "__len__"):
            continue
        named = _LIKE_LABELS.search(str(key))
        if not named and (one_class or _NOT_LABELS.search(str(key))):
            continue
        column = to_array(values)
        if column.shape == (rows,) and (named or column.dtype.kind in "iuUSO"):
            raise ValueError(f"'labels' is missing, but {key!r} could be the classes. Rename it")


def as_matrices(
    predictions: Any, targets: Any, numbers: list[int]
) -> tuple[NDArray[np.float64], NDArray[np.float64], list[int]] | None:
    """A classifier's scores and truths, and the label of each column. None for anything else."""
    rows = isinstance(predictions, list) and predictions and isinstance(predictions[0], list)
    if not rows and getattr(predictions, "ndim", 0) != 2:
        return None
    try:
        scores, truths = _numbers(to_array(predictions)), _numbers(to_array(targets))
    except (TypeError, ValueError):
        raise _core.Error(
            "a matrix of scores needs a matrix or a row of numbers as targets"
        ) from None
    numbers = numbers or list(range(scores.shape[-1]))
    if truths.ndim == 1:
        if not np.isin(truths, numbers).all():
            raise _core.Error(f"the label {np.setdiff1d(truths, numbers)[0]:g} is not a class")
        truths = _numbers(truths[:, None] == np.array(numbers))
    if not scores.shape == truths.shape == (len(scores), len(numbers)):
        raise _core.Error(
            f"expected a row for each image and {len(numbers)} columns, "
            f"but the scores are {scores.shape} and the targets {truths.shape}"
        )
    return scores, truths, numbers


def image_id(target: Any) -> str | None:
    return _text(as_dict(target, {}, is_truth=True).get("image_id")) or None


@dataclass
class Reader:
    classes: Mapping[int, str]
    box_format: str
    shape: str
    sigmas: Sequence[float]

    def frames(self, predictions: Sequence[Any], targets: Sequence[Any]) -> list[_core.Frame]:
        """One frame per image."""
        if any(
            isinstance(side, Mapping) or hasattr(side, "xyxy") for side in (predictions, targets)
        ):
            raise _core.Error("predictions and targets must be lists, with one dict per image")
        if len(predictions) != len(targets):
            raise _core.Error(
                f"there are predictions for {len(predictions)} images "
                f"but targets for {len(targets)}"
            )
        frames = []
        for number, given in enumerate(zip(predictions, targets, strict=True)):
            if self.shape == "box" and (plain := _core.plain_frame(*given, self.box_format)):
                frames.append(plain)
                continue
            side = "predictions"
            try:
                prediction = as_dict(given[0], self.classes, is_truth=False)
                side = "targets"
                target = as_dict(given[1], self.classes, is_truth=True)
                side = "predictions"
                if (
                    "box_scale" in target
                    and to_array(prediction.get("boxes", 2)).max(initial=0) < 1.5
                ):
                    prediction = {**prediction, "box_scale": target["box_scale"]}
                detections = self._side(prediction, is_truth=False)
                side = "targets"
                if "scores" in target and "scores" not in prediction:
                    raise ValueError(
                        "it has scores and the prediction has none. Predictions come first"
                    )
                frames.append(_frame(target, self._side(target, is_truth=True), detections))
            except (TypeError, ValueError) as error:
                raise _core.Error(f"{side}[{number}]: {error}") from None
        return frames

    def _side(self, objects: Mapping[str, Any], *, is_truth: bool) -> _core.Arrays:
        shapes: NDArray[np.float64] | list[Outlined]
        box_format = objects.get("box_format", self.box_format)
        if self.shape in _SHAPE_KEYS:
            shapes = _shapes(objects, self.shape)
        else:
            shapes = outlined(
                objects,
                self.shape,
                is_truth=is_truth,
                sigmas=self.sigmas,
                box_format=box_format,
                to_array=to_array,
            )
        rows = len(shapes)
        for key in ("score", "label"):
            if key in objects and f"{key}s" not in objects:
                raise _core.unknown("key", key, [f"{key}s"])
        if "labels" in objects:
            labels = _column("labels", objects["labels"], rows)
        else:
            if rows > 0:
                _refuse_stray_labels(objects, rows, one_class=len(self.classes) == 1)
            if rows > 0 and len(self.classes) > 1:
                raise ValueError("'labels' is missing")
            labels = np.full(rows, next(iter(self.classes), 0))
        # Plain loops: this runs for each image, and a comprehension costs a call.
        numbers, attributes = {}, {}
        for name in _TARGET_COLUMNS if is_truth else _PREDICTION_COLUMNS:
            if (values := objects.get(name)) is not None:
                numbers[name] = _numbers(_column(name, values, rows))
        for name, values in objects.get("attributes", {}).items():
            attributes[name] = list(map(_text, _column(name, values, rows).tolist()))
        named = labels.dtype.kind not in "biuf"
        return _core.Arrays(
            shapes,
            box_format,
            objects.get("box_scale", (1, 1)),
            list(map(_text, labels.tolist())) if named else _numbers(labels),
            numbers,
            attributes,
        )


def _frame(
    target: Mapping[str, Any], truths: _core.Arrays, detections: _core.Arrays
) -> _core.Frame:
    return _core.Frame(
        _text(target.get("image_id")) or None,
        (float(target.get("width", 0)), float(target.get("height", 0))),
        target.get("duration"),
        {name: _text(value) for name, value in target.get("conditions", {}).items()},
        truths,
        detections,
    )
