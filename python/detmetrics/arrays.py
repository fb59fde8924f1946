"""Turns torchvision-style dicts of arrays or tensors into the columns that C++ reads."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from detmetrics import _core

_PREDICTION_COLUMNS = ("scores",)
_TARGET_COLUMNS = ("area", "iscrowd", "ignore", "difficult")


def frames(
    predictions: Sequence[Mapping[str, Any]],
    targets: Sequence[Mapping[str, Any]],
    only_label: int | None,
) -> list[_core.Frame]:
    """One frame per image. With just one class, `only_label` stands in for missing labels."""
    if isinstance(predictions, Mapping) or isinstance(targets, Mapping):
        raise _core.Error("predictions and targets must be lists, with one dict per image")
    if len(predictions) != len(targets):
        raise _core.Error(
            f"there are predictions for {len(predictions)} images but targets for {len(targets)}"
        )
    result = []
    for number, (prediction, target) in enumerate(zip(predictions, targets, strict=True)):
        side = "predictions"
        try:
            detections = _side(prediction, _PREDICTION_COLUMNS, only_label)
            side = "targets"
            if "scores" in target and "scores" not in prediction:
                raise ValueError(
                    "it has scores and the prediction has none. Predictions come first"
                )
            truths = _side(target, _TARGET_COLUMNS, only_label)
            result.append(_frame(target, truths, detections))
        except (TypeError, ValueError) as error:
            raise _core.Error(f"{side}[{number}]: {error}") from None
    return result


def _array(values: Any) -> NDArray[Any]:
    if hasattr(values, "detach"):  # A tensor, on any device. NumPy has no bfloat16.
        values = values.detach().cpu()
        values = (values.double() if values.is_floating_point() else values).numpy()
    return np.asarray(values)


def _numbers(values: Any) -> NDArray[np.float64]:
    return np.ascontiguousarray(_array(values), dtype=np.float64)


def _text(value: Any) -> str:
    """None and NaN are missing values."""
    if hasattr(value, "item"):
        value = value.item()
    return "" if value is None or value != value else str(value)


def _column(name: str, values: Any, rows: int) -> NDArray[Any]:
    column = _array(values)
    if column.size != rows:
        raise ValueError(f"'{name}' has {column.size} values for {rows} objects")
    return column.reshape(rows)


def _shapes(objects: Mapping[str, Any]) -> NDArray[np.float64]:
    name, width = ("points", 2) if "boxes" not in objects else ("boxes", 4)
    if name not in objects:
        raise ValueError(f"expected the key 'boxes' or 'points', but the keys are {list(objects)}")
    shapes = _numbers(objects[name])
    if shapes.size > 0 and shapes.shape[1:] != (width,):
        raise ValueError(f"'{name}' must have the shape (N, {width}), not {shapes.shape}")
    return shapes.reshape(-1, width)


def _side(
    objects: Mapping[str, Any], columns: tuple[str, ...], only_label: int | None
) -> _core.Arrays:
    if not isinstance(objects, Mapping):
        raise TypeError(f"expected a dict, not a {type(objects).__name__}")
    shapes = _shapes(objects)
    rows = len(shapes)
    for key in objects.keys() & {"score", "label"}:
        if f"{key}s" not in objects:
            raise _core.unknown("key", key, [f"{key}s"])
    if "labels" in objects:
        labels = _column("labels", objects["labels"], rows)
    elif only_label is not None or rows == 0:
        labels = np.full(rows, only_label or 0)
    else:
        raise ValueError("'labels' is missing")
    return _core.Arrays(
        shapes,
        _numbers(labels) if labels.dtype.kind in "biuf" else list(map(_text, labels.tolist())),
        {
            name: _numbers(_column(name, objects[name], rows))
            for name in columns
            if objects.get(name) is not None
        },
        {
            name: list(map(_text, _column(name, values, rows).tolist()))
            for name, values in objects.get("attributes", {}).items()
        },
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
