"""Turns torchvision-style dicts of arrays or tensors into the columns that C++ reads."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from detmetrics import _core
from detmetrics._core.shapes import Outlined
from detmetrics.outlines import outlined

_PREDICTION_COLUMNS = ("scores",)
_TARGET_COLUMNS = ("area", "iscrowd", "ignore", "difficult")


def _array(values: Any) -> NDArray[Any]:
    if type(values) is np.ndarray:
        return values
    if hasattr(values, "detach"):  # A tensor, on any device. NumPy has no bfloat16.
        values = values.detach().cpu()
        values = (values.double() if values.is_floating_point() else values).numpy()
    return np.asarray(values)


def _numbers(values: Any) -> NDArray[np.float64]:
    return np.ascontiguousarray(values, np.float64)


def _text(value: Any) -> str:
    """None and NaN are missing values."""
    if hasattr(value, "item"):
        value = value.item()
    return "" if value is None or value != value else str(value)


def _column(name: str, values: Any, rows: int) -> NDArray[Any]:
    column = _array(values)
    if column.size != rows:
        raise ValueError(f"'{name}' has {column.size} values for {rows} objects")
    return column if column.ndim == 1 else column.reshape(rows)


def _shapes(objects: Mapping[str, Any]) -> NDArray[np.float64]:
    name, width = ("points", 2) if "boxes" not in objects else ("boxes", 4)
    if name not in objects:
        raise ValueError(f"expected the key 'boxes' or 'points', but the keys are {list(objects)}")
    shapes = _numbers(_array(objects[name]))
    if shapes.shape[1:] == (width,):
        return shapes
    if shapes.size > 0:
        raise ValueError(f"'{name}' must have the shape (N, {width}), not {shapes.shape}")
    return shapes.reshape(-1, width)


def _as_dict(objects: Any) -> Mapping[str, Any]:
    if isinstance(objects, Mapping):
        return objects
    if not hasattr(objects, "xyxy"):
        raise TypeError(f"expected a dict, not a {type(objects).__name__}")
    # supervision.Detections
    columns = {"labels": objects.class_id, "scores": objects.confidence, "masks": objects.mask}
    given = {name: values for name, values in columns.items() if values is not None}
    return {**objects.metadata, "boxes": objects.xyxy, **given}


def image_id(target: Any) -> str | None:
    return _text(_as_dict(target).get("image_id")) or None


@dataclass
class Reader:
    only_label: int | None
    """With just one class, it stands in for missing labels."""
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
            side = "predictions"
            try:
                prediction = self._dict(given[0])
                detections = self._side(prediction, is_truth=False)
                side = "targets"
                target = self._dict(given[1])
                if "scores" in target and "scores" not in prediction:
                    raise ValueError(
                        "it has scores and the prediction has none. Predictions come first"
                    )
                frames.append(_frame(target, self._side(target, is_truth=True), detections))
            except (TypeError, ValueError) as error:
                raise _core.Error(f"{side}[{number}]: {error}") from None
        return frames

    def _dict(self, objects: Any) -> Mapping[str, Any]:
        if type(objects) is dict:
            return objects
        if self.box_format != "xyxy" and hasattr(objects, "xyxy"):
            raise ValueError(f"its boxes are xyxy, but box_format is {self.box_format}")
        return _as_dict(objects)

    def _side(self, objects: Mapping[str, Any], *, is_truth: bool) -> _core.Arrays:
        shapes: NDArray[np.float64] | list[Outlined]
        if self.shape == "box":
            shapes = _shapes(objects)
        else:
            shapes = outlined(
                objects,
                self.shape,
                is_truth=is_truth,
                sigmas=self.sigmas,
                box_format=self.box_format,
                to_array=_array,
            )
        rows = len(shapes)
        for key in ("score", "label"):
            if key in objects and f"{key}s" not in objects:
                raise _core.unknown("key", key, [f"{key}s"])
        if "labels" in objects:
            labels = _column("labels", objects["labels"], rows)
        elif self.only_label is not None or rows == 0:
            labels = np.full(rows, self.only_label or 0)
        else:
            raise ValueError("'labels' is missing")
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
        {name: _text(value) for name, value in target.get("conditions", {}).items()},
        truths,
        detections,
    )
