"""What other libraries give for one image, as the dict that `Evaluator.update` documents."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray


def to_array(values: Any) -> NDArray[Any]:
    if type(values) is np.ndarray:
        return values
    if hasattr(values, "detach"):  # A tensor, on any device. NumPy has no bfloat16.
        values = values.detach().cpu()
        values = (values.double() if values.is_floating_point() else values).numpy()
    return np.asarray(values)


def _supervision(found: Any) -> dict[str, Any]:
    columns = {"labels": found.class_id, "scores": found.confidence, "masks": found.mask}
    given = {name: values for name, values in columns.items() if values is not None}
    return {**found.metadata, "boxes": found.xyxy, "box_format": "xyxy", **given}


def _ultralytics(results: Any, classes: Mapping[int, str]) -> dict[str, Any]:
    found = results.boxes if results.obb is None else results.obb
    if found is None:
        raise ValueError("these Results hold no boxes")
    objects = {"boxes": found.xyxy, "box_format": "xyxy", "labels": found.cls, "scores": found.conf}
    numbers = {name: number for number, name in classes.items()}
    if any(numbers.get(name, number) != number for number, name in results.names.items()):
        # The model numbers the classes in its own way, so its names count.
        objects["labels"] = [results.names[int(label)] for label in to_array(found.cls)]
    if results.obb is not None:
        objects["polygons"] = found.xyxyxyxy
    for name in ("masks", "keypoints"):
        part = getattr(results, name)
        if part is not None or len(found) == 0:
            objects[name] = [] if len(found) == 0 else part.data
    return objects


def _hugging_face(target: Mapping[str, Any]) -> dict[str, Any]:
    """Its image processors give centres and sizes in shares, and areas of the resized picture."""
    objects = {**target, "labels": target["class_labels"]}
    if "orig_size" in target and to_array(target["boxes"]).max(initial=0) <= 1:
        height, width = map(float, to_array(target["orig_size"]))
        objects |= {"width": width, "height": height, "area": None}
        objects |= {"box_format": "cxcywh", "box_scale": (width, height)}
    return objects


def _rows(array: Any) -> dict[str, Any]:
    rows = to_array(array)
    if rows.size > 0 and (rows.ndim != 2 or rows.shape[1] != 6):
        raise ValueError(f"an array must be N x 6, with box, score and class, not {rows.shape}")
    rows = rows.reshape(-1, 6)
    return {"boxes": rows[:, :4], "scores": rows[:, 4], "labels": rows[:, 5]}


def as_dict(objects: Any, classes: Mapping[int, str], *, is_truth: bool) -> Mapping[str, Any]:
    if type(objects) is not dict and not isinstance(objects, Mapping):
        if hasattr(objects, "xyxy") and hasattr(objects, "class_id"):
            return _supervision(objects)
        if hasattr(objects, "orig_shape") and hasattr(objects, "obb"):
            return _ultralytics(objects, classes)
        if hasattr(objects, "shape") and not is_truth:
            return _rows(objects)
        raise TypeError(f"expected a dict, not a {type(objects).__name__}")
    if "class_labels" in objects and "labels" not in objects:
        return _hugging_face(objects)
    boxes: Any = objects.get("boxes")
    if hasattr(boxes, "canvas_size"):  # torchvision's BoundingBoxes
        height, width = boxes.canvas_size
        stated = {"box_format": boxes.format.name.lower(), "width": width, "height": height}
        return {**stated, **objects}
    return objects
