"""`Evaluator.update` on the frameworks' own types."""

import numpy as np
import pytest
import torch
from torchvision import tv_tensors
from torchvision.ops import box_convert

import detmetrics as dm

BOXES = torch.tensor([[10.0, 20, 30, 60], [50, 50, 90, 70]])
FOUND = {"boxes": BOXES, "labels": torch.tensor([0, 1]), "scores": torch.tensor([0.9, 0.8])}
PICTURE = np.zeros((100, 200, 3), np.uint8)


def hits(prediction, target, classes=("crow", "gull")):
    evaluator = dm.Evaluator(classes, iou=0.99)
    evaluator.update([prediction], [target])
    return evaluator.compute().overall.tp


@pytest.mark.parametrize("layout", ["xyxy", "xywh", "cxcywh"])
def test_torchvision_boxes_state_their_format(layout):
    boxes = box_convert(BOXES, "xyxy", layout)
    boxes = tv_tensors.BoundingBoxes(boxes, format=layout.upper(), canvas_size=(100, 200))
    assert hits(FOUND, {"boxes": boxes, "labels": [0, 1]}) == 2


def test_ultralytics_results():
    from ultralytics.engine.results import Results

    rows = torch.column_stack([BOXES, FOUND["scores"], FOUND["labels"]])
    results = Results(PICTURE, "a.jpg", {0: "crow", 1: "gull"}, boxes=rows)
    assert hits(results, {"boxes": BOXES, "labels": [0, 1]}) == 2
    assert hits(results, {"boxes": BOXES, "labels": [1, 0]}, ["gull", "crow"]) == 2
    assert hits(results[:0], {"boxes": BOXES, "labels": [0, 1]}) == 0


def test_hugging_face_labels():
    from transformers import DetrImageProcessor

    objects = [
        {"bbox": box.tolist(), "category_id": label, "area": 800, "iscrowd": 0}
        for label, box in enumerate(box_convert(BOXES, "xyxy", "xywh"))
    ]
    annotations = {"image_id": 7, "annotations": objects}
    encoded = DetrImageProcessor()(images=PICTURE, annotations=annotations, return_tensors="pt")
    assert hits(FOUND, encoded["labels"][0]) == 2
