"""Evaluators and results on their way to and from other libraries and processes."""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from pycocotools import mask as peer_mask

import detmetrics as dm
from outlines import keypoint_scene, mask_scene
from scenes import as_batches, random_scene

BIRDS = Path(__file__).parents[2] / "examples" / "birds"
STORED = Path(__file__).parents[1] / "stored"
CLASSES = {1: "corvid", 2: "pigeon", 3: "gull"}


def through_pickle(value):
    return pickle.loads(pickle.dumps(value))


def test_an_evaluator_pickles_and_goes_on():
    predictions, targets = as_batches(*random_scene(0, crowds=True))
    whole, half = (dm.Evaluator(CLASSES, box_format="xywh", iou=0.35, by="size") for _ in "ab")
    whole.update(predictions, targets)
    half.update(predictions[:5], targets[:5])
    half = through_pickle(half)
    half.update(predictions[5:], targets[5:])
    assert half.compute().to_json() == whole.compute().to_json()


@pytest.mark.parametrize(
    ("scene", "options"),
    [
        (random_scene, {"by": "lighting:size,pose", "score": "best", "where": "lighting=day,dusk"}),
        (random_scene, {"map": {"gull": "corvid"}, "ignore_classes": "pigeon", "protocol": "coco"}),
        (random_scene, {"class_agnostic": True, "distance": 9, "min_count": 3}),
        (random_scene, {"nwd": 20}),
        (mask_scene, {"shape": "mask"}),
        (keypoint_scene, {"shape": "keypoints"}),
        (random_scene, {"shape": "polygon"}),
    ],
)
def test_a_result_pickles_whole(score, scene, options):
    result = score(*scene(1), **options)
    copy = through_pickle(result)
    assert (copy.to_json(), str(copy)) == (result.to_json(), str(result))
    assert copy.matches_csv() == result.matches_csv()


def test_a_result_of_merged_songs_pickles_whole(write):
    header = "filename\tonset\toffset\tevent_label"
    truth = write("t.tsv", f"{header}\na.wav\t1\t5\twren\n")
    heard = write("d.tsv", f"{header}\tscore\na.wav\t1\t3\twren\t0.9\na.wav\t3.1\t5\twren\t0.4\n")
    result = dm.evaluate(truth, heard, song_gap=0.5, score="best")
    assert (result.overall.tp, result.overall.detections) == (1, 1)
    assert through_pickle(result).to_json() == result.to_json()


def test_what_version_1_stored_still_opens():
    fresh = dm.evaluate(BIRDS / "truth.json", BIRDS / "detections.json", iou=0.35, by="size")
    result = pickle.loads((STORED / "result_1.pickle").read_bytes())
    assert result.to_flat() == fresh.to_flat()
    evaluator = pickle.loads((STORED / "evaluator_1.pickle").read_bytes())
    assert evaluator.compute().strata["lighting"]["dusk"].classes["corvid"].tp == 1
    comparison = dm.compare(
        BIRDS / "truth.json", STORED / "baseline_1.json", BIRDS / "detections.json", iou=0.35
    )
    assert comparison.verdict == "pass"


@pytest.mark.parametrize("library", [pd, pl])
def test_frames_go_in_and_come_out(library):
    def frame(labels, x, **more):
        corners = {"xmin": x, "ymin": [0.1] * len(x), "xmax": [left + 10 for left in x]}
        images = {"image": ["007.jpg"] * len(x), "ymax": [10.1] * len(x)}
        return library.DataFrame({"label": labels, **corners, **images, **more})

    truth = frame(["corvid", 'a "rare", gull'], [0, 50])
    result = dm.evaluate(truth, frame(["corvid"] * 2, [1, 90], score=[0.9, 0.2]), by="size")
    assert (result.overall.tp, result.overall.fp, result.overall.fn) == (1, 1, 1)
    tidy = result.to_frame(library.__name__)
    assert isinstance(tidy, library.DataFrame)
    assert list(tidy["recall"][:3]) == [0.5, *(each.recall for each in result.classes.values())]
    with pytest.raises(dm.Error, match="the data frame of detections, line 2"):
        dm.evaluate(truth, frame(["corvid"], [1], score=["high"]))


def test_a_flat_dict_holds_every_defined_figure(score):
    result = score(*random_scene(0), by="size")
    flat = result.to_flat()
    assert flat["ap"] == result.overall.ap
    assert flat["class/gull/tp"] == result.classes["gull"].tp
    assert flat["size/large/class/gull/fn"] == result.strata["size"]["large"].classes["gull"].fn
    assert None not in flat.values()


def shaped(records, image, **columns):
    own = [record for record in records if record["image_id"] == image["id"]]
    columns["labels"] = lambda record: record["category_id"]
    return {name: [take(record) for record in own] for name, take in columns.items()}


def assert_as_files(score, scene, shape, found, labelled):
    labels, detections = scene
    evaluator = dm.Evaluator({1: "corvid", 2: "pigeon"}, shape=shape, box_format="xywh")
    facts = {name: lambda record, key=name: record[key] for name in ("iscrowd", "area")}
    for image in labels["images"]:
        evaluator.update(
            [shaped(detections, image, scores=lambda record: record["score"], **found)],
            [shaped(labels["annotations"], image, **labelled, **facts)],
        )
    expected = score(labels, detections, shape=shape).overall
    assert expected.tp > 5
    assert through_pickle(evaluator).compute().overall.to_dict() == expected.to_dict()


def test_masks_from_arrays_and_codes(score):
    def code(record):
        code = peer_mask.frPyObjects(record["segmentation"], 180, 240)
        return peer_mask.merge(code) if isinstance(code, list) else code

    def probabilities(record):
        return 0.2 + 0.6 * peer_mask.decode(record["segmentation"])[None]

    assert_as_files(score, mask_scene(0), "mask", {"masks": probabilities}, {"masks": code})


def test_keypoints_from_arrays(score):
    columns = {
        "keypoints": lambda record: np.reshape(record["keypoints"], (17, 3)),
        "boxes": lambda record: record["bbox"],
    }
    assert_as_files(score, keypoint_scene(1), "keypoints", columns, columns)


def test_polygons_with_holes_from_arrays():
    square, hole = [(0, 0), (10, 0), (10, 10), (0, 10)], [(1, 1), (6, 1), (6, 6), (1, 6)]
    evaluator = dm.Evaluator(["nest"], shape="polygon")
    evaluator.update(
        [{"polygons": [square]}], [{"polygons": [{"outline": square, "holes": [hole]}]}]
    )
    assert through_pickle(evaluator).compute().matches()["iou"].tolist() == [0.75]
