"""detmetrics.coco against pycocotools itself."""

import copy
import json
import pickle

import numpy as np
import pytest
from pycocotools import mask as peer_mask
from pycocotools.coco import COCO as PEER_COCO
from pycocotools.cocoeval import COCOeval as PeerCOCOeval

import detmetrics as dm
from detmetrics.coco import COCO, COCOeval, mask
from outlines import HEIGHT, WIDTH, blob, keypoint_scene, mask_scene, plain
from scenes import random_scene

SCENES = {
    "bbox": lambda seed: random_scene(seed, ties=seed % 2 == 1, crowds=True),
    "segm": mask_scene,
    "keypoints": keypoint_scene,
}
BOTH = ((COCO, COCOeval), (PEER_COCO, PeerCOCOeval))


def evaluated(truth, detections, kind, edit=lambda labels: None, **params):
    """Ours and theirs."""
    both = []
    for dataset, evaluator in BOTH:
        labels = dataset(str(truth))
        edit(labels)
        results = labels.loadRes(copy.deepcopy(detections))
        each = evaluator(labels, results, kind)
        vars(each.params).update(copy.deepcopy(params))
        each.evaluate()
        each.accumulate()
        both.append(each)
    return both


def assert_bit_equal(ours, theirs):
    assert (theirs.eval["precision"] > 0).any()
    for name in ("precision", "recall", "scores"):
        np.testing.assert_array_equal(ours.eval[name], theirs.eval[name], err_msg=name)


@pytest.mark.parametrize("in_memory", [False, True])
@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("kind", SCENES)
def test_arrays_are_bit_equal_and_the_summary_reads_the_same(write, capsys, kind, seed, in_memory):
    labels, detections = SCENES[kind](seed)
    results = json.loads(json.dumps(detections)) if in_memory else str(write("d.json", detections))
    ours, theirs = evaluated(write("t.json", labels), results, kind)
    assert_bit_equal(ours, theirs)
    capsys.readouterr()
    printed = [(each.summarize(), capsys.readouterr().out)[1] for each in (ours, theirs)]
    assert printed[0] == printed[1]
    assert ours.stats == pytest.approx(theirs.stats, abs=1e-12, rel=0)


@pytest.mark.parametrize("kind", ["bbox", "segm"])
def test_real_files(data, kind):
    folder = data / "images" / "coco-val2014-100"
    results = str(folder / f"instances_val2014_fake{kind}100_results.json")
    assert_bit_equal(*evaluated(folder / "instances_val2014_100.json", results, kind))


@pytest.mark.parametrize(
    "params",
    [
        {"imgIds": [9, 2, 3, 5, 7, 7]},
        {"catIds": [3, 1]},
        {"catIds": [1, 2, 3, 44]},
        {"useCats": 0},
        {"iouThrs": np.array([0.35])},
        {"iouThrs": np.linspace(0.02, 1, 50)},
        {"recThrs": np.linspace(0, 1, 11)},
        {"maxDets": [300, 2, 5]},
        {"areaRng": [[0, 1e10], [256, 1024]], "areaRngLbl": ["all", "tiny"]},
    ],
    ids=lambda params: next(iter(params)),
)
@pytest.mark.parametrize("seed", range(2))
def test_edits_to_params_take_effect(write, params, seed):
    labels, detections = SCENES["bbox"](seed)
    ours, theirs = evaluated(write("t.json", labels), detections, "bbox", **params)
    assert_bit_equal(ours, theirs)
    assert ours.ious.keys() == theirs.ious.keys()
    for key, matrix in theirs.ious.items():
        np.testing.assert_array_equal(ours.ious[key], matrix)


def test_results_as_an_array_or_with_text_ids(write):
    labels, detections = SCENES["bbox"](1)
    rows = np.array([[d["image_id"], *d["bbox"], d["score"], d["category_id"]] for d in detections])
    assert_bit_equal(*evaluated(write("t.json", labels), rows, "bbox"))
    for key, records in [
        ("id", labels["images"]),
        ("image_id", labels["annotations"] + detections),
    ]:
        for record in records:
            record[key] = f"0{record[key]}"
    assert_bit_equal(*evaluated(write("t.json", labels), detections, "bbox"))


def test_edits_to_the_records_take_effect(write):
    def shift(labels):
        for record in labels.dataset["annotations"][::2]:
            record["bbox"][0] += 9

    labels, detections = SCENES["bbox"](0)
    assert_bit_equal(*evaluated(write("t.json", labels), detections, "bbox", shift))


def test_cells_can_be_gathered_from_batches_as_torchvision_does(write):
    labels, detections = SCENES["bbox"](0)
    theirs = evaluated(write("t.json", labels), detections, "bbox")[1]
    ours, cells = COCOeval(COCO(write("t.json", labels)), iouType="bbox"), []
    for images in ([1, 2, 3, 4, 5], list(range(6, 13))):
        ours.cocoDt = ours.cocoGt.loadRes([d for d in detections if d["image_id"] in images])
        ours.params.imgIds = images
        ours.evaluate()
        cells.append(np.asarray(ours.evalImgs).reshape(-1, 4, len(images)))
    ours.evalImgs = list(np.concatenate(pickle.loads(pickle.dumps(cells)), 2).flatten())
    ours.params.imgIds = list(range(1, 13))
    ours._paramsEval = copy.deepcopy(ours.params)
    ours.accumulate()
    assert_bit_equal(ours, theirs)


def test_queries_give_the_same_records(write):
    labels, detections = mask_scene(0)
    path = str(write("t.json", labels))
    ours, theirs = COCO(path), PEER_COCO(path)
    for name, arguments in [
        ("getAnnIds", {}),
        ("getAnnIds", {"imgIds": 3, "catIds": [1]}),
        ("getAnnIds", {"areaRng": [100, 2000], "iscrowd": False}),
        ("getCatIds", {"catNms": ["pigeon"]}),
        ("getImgIds", {"catIds": [1, 2]}),
        ("loadAnns", {"ids": [4, 2]}),
        ("loadImgs", {"ids": 2}),
        ("loadCats", {"ids": [2]}),
    ]:
        assert getattr(ours, name)(**arguments) == getattr(theirs, name)(**arguments), name
    for record in labels["annotations"]:
        np.testing.assert_array_equal(ours.annToMask(record), theirs.annToMask(record))
    loaded = [each.loadRes(copy.deepcopy(detections)).anns[1] for each in (ours, theirs)]
    np.testing.assert_equal(*loaded)


def test_the_mask_module():
    rng = np.random.default_rng(0)
    rings = [blob(rng, rng.uniform(60, 140, 2), 70).ravel().tolist() for _ in range(6)]
    codes = peer_mask.frPyObjects(rings, HEIGHT, WIDTH)
    boxes, crowds = peer_mask.toBbox(codes), [0, 1, 0]
    for name, arguments in [
        ("frPyObjects", (rings, HEIGHT, WIDTH)),
        ("frPyObjects", (boxes, HEIGHT, WIDTH)),
        ("frPyObjects", (plain(codes[0]), HEIGHT, WIDTH)),
        ("decode", (codes,)),
        ("decode", (codes[0],)),
        ("encode", (peer_mask.decode(codes),)),
        ("encode", (peer_mask.decode(codes[0]),)),
        ("area", (codes,)),
        ("toBbox", (codes,)),
        ("merge", (codes,)),
        ("merge", (codes[:2], True)),
        ("iou", (codes, codes[:3], crowds)),
        ("iou", (boxes, boxes[:3], crowds)),
    ]:
        ours, theirs = (getattr(module, name)(*arguments) for module in (mask, peer_mask))
        np.testing.assert_equal(ours, theirs, err_msg=name)


def test_results_on_an_unknown_image_are_refused(write):
    labels, detections = SCENES["bbox"](0)
    detections[0]["image_id"] = 404
    for results in (detections, str(write("d.json", detections))):
        with pytest.raises(dm.Error, match="404"):
            evaluated(write("t.json", labels), results, "bbox")
