"""The ultralytics protocol, against that package's own validator and metrics."""

import json
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from ultralytics.engine.validator import BaseValidator
from ultralytics.utils.metrics import ap_per_class, box_iou

from scenes import random_scene


def ultralytics_figures(truths, detections):
    def columns(records, image):
        own = [record for record in records if record["image_id"] == image["id"]]
        corners = [[x, y, x + w, y + h] for x, y, w, h in (record["bbox"] for record in own)]
        labels = torch.tensor([record["category_id"] for record in own])
        return torch.tensor(corners, dtype=torch.float32).reshape(-1, 4), labels, own

    validator = SimpleNamespace(iouv=torch.linspace(0.5, 0.95, 10))
    counted = [truth for truth in truths["annotations"] if not truth["iscrowd"]]
    ranked = sorted(detections, key=lambda detection: -detection["score"])
    batches = []
    for image in truths["images"]:
        true_boxes, true_labels, _ = columns(counted, image)
        boxes, labels, own = columns(ranked, image)
        correct = BaseValidator.match_predictions(
            validator, labels, true_labels, box_iou(true_boxes, boxes)
        )
        batches.append(
            (correct.numpy(), [d["score"] for d in own], labels.numpy(), true_labels.numpy())
        )
    _, _, precision, recall, _, ap, *_ = ap_per_class(
        *map(np.concatenate, zip(*batches, strict=True))
    )
    return precision.mean(), recall.mean(), ap[:, 0].mean(), ap[:, 5].mean(), ap.mean()


def check(score, truths, detections):
    for number, detection in enumerate(detections):  # It sorts tied scores in no fixed order.
        detection["score"] -= number * 1e-10
    result = score(truths, detections, protocol="ultralytics")
    printed, overall = result.ultralytics, result.overall
    ours = printed.precision, printed.recall, overall.ap50, overall.ap75, overall.ap
    assert ours == pytest.approx(ultralytics_figures(truths, detections), abs=1e-12)


@pytest.mark.parametrize("seed", range(20))
def test_generated_scenes(score, seed):
    check(score, *random_scene(seed, images=20, ties=seed % 2, crowds=True))


@pytest.mark.parametrize("name", ["coco-val2017-mini", "sheep-voc"])
def test_a_real_model(score, data, name):
    files = (data / "images" / name / file for file in ("gt_coco.json", "det_yolo26n-int8.json"))
    check(score, *(json.loads(file.read_text()) for file in files))
