"""The torchmetrics metric, alone and in two gloo processes, and the drop-in under real clients."""

import json
import pickle
import subprocess
import sys

import numpy as np
import pytest
import supervision
import torch
from PIL import Image
from torch.utils.data import DistributedSampler

import detmetrics as dm
from detmetrics.torchmetrics import DetectionMetrics
from outlines import keypoint_scene, mask_scene
from scenes import as_batches, random_scene

SETTINGS = {"classes": {1: "corvid", 2: "pigeon", 3: "gull"}, "box_format": "xywh", "by": "size"}


def batches():
    """An odd number of images, so that a sampler for two processes repeats one."""
    return as_batches(*random_scene(0, images=13, crowds=True))


def alone():
    evaluator = dm.Evaluator(**SETTINGS)
    evaluator.update(*batches())
    return evaluator.compute()


def test_the_metric_follows_torchmetrics_life_cycle():
    predictions, targets = batches()
    metric = DetectionMetrics(**SETTINGS)
    assert metric(predictions[:4], targets[:4])["images"] == 4
    metric = pickle.loads(pickle.dumps(metric.clone()))
    metric.update(predictions[4:], targets[4:])
    defined = {name: value.item() for name, value in metric.compute().items() if not value.isnan()}
    assert defined == alone().to_flat()
    metric.reset()
    metric.update(predictions[:1], targets[:1])
    assert metric.result().overall.images == 1


@pytest.mark.parametrize("settings", [SETTINGS, {"box_format": "xywh", "protocol": "coco"}])
def test_every_epoch_has_the_same_keys(settings):
    predictions, targets = batches()
    nothing = [{"boxes": np.empty((0, 4)), "labels": [], "scores": []} for _ in targets]
    stray = [
        each | {"labels": np.full(len(each["labels"]), 3 if "by" in settings else 9)}
        for each in predictions
    ]
    keys = []
    for found in (nothing, predictions, stray):
        metric = DetectionMetrics(**settings)
        metric.update(found, targets)
        keys.append(list(metric.compute()))
    assert keys[0] == keys[1] == keys[2]
    metric.reset()
    metric.update(predictions[:1], targets[:1])
    assert list(metric.compute()) == keys[0]


def validate(rank, folder):
    torch.distributed.init_process_group("gloo", f"file://{folder}/store", rank=rank, world_size=2)
    predictions, targets = batches()
    metric = DetectionMetrics(**SETTINGS)
    for i in DistributedSampler(targets):
        metric.update([predictions[i]], [targets[i]])
    answers = [metric.result().to_json(), metric.compute()["ap"].item()]
    metric.reset()
    if rank == 0:
        metric.update(predictions, targets)
    (folder / f"{rank}.json").write_text(json.dumps([*answers, metric.result().to_json()]))
    torch.distributed.destroy_process_group()


def test_two_gloo_processes_give_the_result_of_one(tmp_path, monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    torch.multiprocessing.spawn(validate, (tmp_path,), nprocs=2)
    expected = alone()
    for rank in range(2):
        answers = json.loads((tmp_path / f"{rank}.json").read_text())
        assert answers == [expected.to_json(), expected.overall.ap, expected.to_json()]


def test_supervision_detections_go_in():
    def detections(boxes, **more):
        return supervision.Detections(np.array(boxes, float), class_id=np.array([0, 1]), **more)

    target = detections([[0, 0, 10, 10], [50, 50, 60, 60]])
    found = detections([[1, 0, 10, 10], [80, 80, 90, 90]], confidence=np.array([0.9, 0.3]))
    evaluator = dm.Evaluator(["corvid", "pigeon"])
    evaluator.update([found, supervision.Detections.empty()], [target, target])
    result = evaluator.compute()
    assert [(each.tp, each.fp, each.fn) for each in result.classes.values()] == [
        (1, 0, 1),
        (0, 1, 2),
    ]
    otherwise = dm.Evaluator(["corvid", "pigeon"], box_format="xywh")
    otherwise.update([found, supervision.Detections.empty()], [target, target])
    assert otherwise.compute().overall == result.overall


CLIENTS = """
import json, sys
if sys.argv[1] == "ours":
    import detmetrics.coco
    detmetrics.coco.install()
import torch
from pycocotools import mask
from torchmetrics.detection import MeanAveragePrecision
from torchvision.datasets import CocoDetection, wrap_dataset_for_transforms_v2

plain = CocoDetection(".", "truth.json")
dataset = wrap_dataset_for_transforms_v2(plain, target_keys=["boxes", "masks", "labels"])
metric = MeanAveragePrecision(iou_type=("bbox", "segm"), class_metrics=True, extended_summary=True)
torch.manual_seed(0)
for i in range(len(dataset)):
    if plain[i][1]:
        target = dataset[i][1]
        count = len(target["labels"])
        moved = {"boxes": target["boxes"] + 5 * torch.rand(count, 1), "scores": torch.rand(count)}
        target["masks"] = target["masks"].bool()
        metric.update([target | moved | {"masks": target["masks"].roll(2, 2)}], [target])
figures = {k: v.tolist() for k, v in metric.compute().items() if torch.is_tensor(v)}
print(json.dumps([type(plain.coco).__module__, plain[1][1], figures]))
"""


def test_torchvision_and_torchmetrics_run_unchanged_on_the_drop_in(write, tmp_path):
    labels = mask_scene(0)[0]
    write("truth.json", labels)
    for image in labels["images"]:
        Image.new("RGB", (image["width"], image["height"])).save(tmp_path / image["file_name"])
    ours, theirs = (
        json.loads(subprocess.check_output(command, cwd=tmp_path).splitlines()[-1])
        for command in ([sys.executable, "-c", CLIENTS, side] for side in ("ours", "theirs"))
    )
    assert (ours[0], theirs[0]) == ("detmetrics.coco.dataset", "pycocotools.coco")
    assert 0.1 < theirs[2]["segm_map"] < 0.99
    assert ours[1:] == theirs[1:]


FASTER_CLIENTS = """
import json, sys, types
if sys.argv[1] == "ours":
    import detmetrics.coco
    detmetrics.coco.install()
import faster_coco_eval
from rfdetr.evaluation.coco_eval import CocoEvaluator
from ultralytics.models.yolo.detect import val

val.check_requirements = lambda *_: True
figures = []
for kind, lvis in [("bbox", False), ("segm", False), ("keypoints", False), ("bbox", True)]:
    name = "poses" if kind == "keypoints" else "masks"
    results = json.load(open(f"{name}-found.json"))
    validator = types.SimpleNamespace(
        args=types.SimpleNamespace(save_json=True), jdict=results, gdict=True, training=False,
        is_coco=not lvis, is_lvis=lvis,
    )
    paths = f"{name}-found.json", f"{name}.json"
    figures.append(val.DetectionValidator.coco_evaluate(validator, {}, *paths, kind))
    evaluator = CocoEvaluator(faster_coco_eval.COCO(paths[1]), [kind], max_dets=300)
    evaluator.img_ids, evaluator.coco_results[kind] = evaluator.coco_gt.getImgIds(), results
    evaluator.synchronize_between_processes()
    evaluator.accumulate()
    figures.append(dict(enumerate(evaluator.coco_eval[kind].stats.tolist())))
print(json.dumps([faster_coco_eval.COCO.__module__, figures]))
"""


def test_ultralytics_and_rf_detr_run_unchanged_on_the_drop_in(write, tmp_path):
    for name, (labels, detections) in {"masks": mask_scene(0), "poses": keypoint_scene(0)}.items():
        for category in labels["categories"]:
            category["frequency"] = "rcf"[category["id"] % 3]
        for image in labels["images"]:
            image["neg_category_ids"] = [1] * (image["id"] % 2)
            image["not_exhaustive_category_ids"] = [2] * (image["id"] % 3 == 0)
        write(f"{name}.json", labels)
        write(f"{name}-found.json", detections)
    ours, theirs = (
        json.loads(subprocess.check_output(command, cwd=tmp_path).splitlines()[-1])
        for command in ([sys.executable, "-c", FASTER_CLIENTS, side] for side in ("ours", "theirs"))
    )
    assert (ours[0], theirs[0]) == ("detmetrics.coco.faster", "faster_coco_eval.core.coco")
    for own, other in zip(ours[1], theirs[1], strict=True):
        assert len(other) >= 5
        assert own == pytest.approx(other, abs=1e-12)
