"""Scoring arrays, a batch at a time."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

import detmetrics as dm
from scenes import random_scene

CLASSES = {1: "corvid", 2: "pigeon", 3: "gull"}
BOX = [[0, 0, 10, 10]]


def as_arrays(truths, detections):
    def side(records, image, **columns):
        own = [record for record in records if record["image_id"] == image["id"]]
        columns |= {"boxes": "bbox", "labels": "category_id"}
        return {name: np.array([record[key] for record in own]) for name, key in columns.items()}

    predictions = [side(detections, image, scores="score") for image in truths["images"]]
    targets = [
        side(truths["annotations"], image, area="area", iscrowd="iscrowd", pose="pose")
        | {"image_id": image["id"], "conditions": {"lighting": image["lighting"]}}
        for image in truths["images"]
    ]
    return predictions, [target | {"attributes": {"pose": target["pose"]}} for target in targets]


def figures(result):
    return {
        key: result.to_dict().get(key)
        for key in ("overall", "classes", "confusion", "strata", "coco")
    }


@pytest.mark.parametrize("protocol", ["default", "coco"])
def test_batches_merged_from_threads_equal_the_files(score, protocol):
    scene = random_scene(5, images=40, ties=True, crowds=True)
    options = {"protocol": protocol, "by": ["lighting:size", "pose"]}
    predictions, targets = as_arrays(*scene)
    parts = [dm.Evaluator(CLASSES, box_format="xywh", **options) for _ in range(2)]
    with ThreadPoolExecutor(4) as pool:
        list(
            pool.map(
                lambda i: parts[i % 2].update(predictions[i : i + 6], targets[i : i + 6]),
                range(0, 40, 5),
            )
        )
    parts[0].merge(parts[1])
    assert figures(parts[0].compute()) == figures(score(*scene, **options))


@pytest.mark.parametrize(
    ("box_format", "box"),
    [("xyxy", [10, 20, 40, 60]), ("xywh", [10, 20, 30, 40]), ("cxcywh", [25, 40, 30, 40])],
)
def test_box_formats(box_format, box):
    evaluator = dm.Evaluator(box_format=box_format)
    evaluator.update([{"boxes": []}], [{"boxes": np.asfortranarray([box, box])}])
    table = evaluator.compute().matches()
    assert [table[f"truth_{name}"][1] for name in ("x", "y", "width", "height")] == [10, 20, 30, 40]


def test_without_classes_labels_name_themselves():
    first, second = dm.Evaluator(), dm.Evaluator()
    first.update([{"boxes": BOX, "labels": [10]}], [{"boxes": BOX, "labels": np.array([10.0])}])
    second.update([{"boxes": BOX, "labels": ["gull"]}], [{"boxes": BOX, "labels": [9]}])
    first.merge(second)
    result = first.compute()
    assert list(result.classes) == ["9", "10", "gull"]
    assert (result.overall.images, result.overall.tp, result.overall.found) == (2, 1, 2)
    first.reset()
    assert first.compute().overall.images == 0


@pytest.mark.parametrize(
    ("prediction", "target", "message"),
    [
        ({"boxes": [[0, 0, 1]]}, {}, r"predictions\[1\]: 'boxes' must have the shape \(N, 4\)"),
        ({"scores": [0.5, 0.4]}, {}, r"predictions\[1\]: 'scores' has 2 values for 1 objects"),
        ({"scores": [np.inf]}, {}, r"predictions\[1\], row 0: the score is inf"),
        ({"scores": None}, {}, "has no score but earlier ones have"),
        ({"labels": [2]}, {}, r"2 is not a class\. The classes are 0 \(corvid\), 1 \(pigeon\)"),
        ({"labels": [0.5]}, {}, "not a whole number"),
        ({}, {"labels": ["pidgeon"]}, r"targets\[1\], row 0: .* Did you mean 'pigeon'"),
        ({}, {"boxes": [[0, 0, np.nan, 1]]}, r"targets\[1\], row 0: a coordinate is NaN"),
        ({}, {"boxes": [["a", "b", "c", "d"]]}, r"targets\[1\]: could not convert"),
        (
            {"boxes": [[0, 0, 9, 9]]},
            {"image_id": "first"},
            "first was added before with other objects",
        ),
        ({}, {"image_id": None}, "either every image has an id, or none has"),
    ],
)
def test_a_bad_batch_is_refused_whole(prediction, target, message):
    good = {"boxes": BOX, "labels": [0]}
    scored = good | {"scores": [0.5]}
    evaluator = dm.Evaluator(["corvid", "pigeon"])
    evaluator.update([scored], [good | {"image_id": "first"}])
    with pytest.raises(dm.Error, match=message):
        evaluator.update(
            [scored, scored | prediction],
            [good | {"image_id": "a"}, good | {"image_id": "b"} | target],
        )
    assert evaluator.compute().overall.images == 1


def test_swapped_arguments_and_file_options_are_refused():
    with pytest.raises(dm.Error, match="Predictions come first"):
        dm.Evaluator().update([{"boxes": BOX}], [{"boxes": BOX, "scores": [1]}])
    with pytest.raises(dm.Error, match="unknown option 'images'"):
        dm.Evaluator(images="photos")


def test_a_curve_outlives_its_result_and_is_not_copied():
    evaluator = dm.Evaluator()
    evaluator.update([{"boxes": BOX, "scores": [0.25]}], [{"boxes": BOX}])
    scores = evaluator.compute().curve().score
    assert (scores.tolist(), scores.flags.owndata) == ([0.25], False)


@pytest.mark.parametrize("kind", [np.float64, np.float32, np.int32, ">f8"])
def test_plain_arrays_give_what_lists_do(kind):
    predictions, targets = as_arrays(*random_scene(0, crowds=True))
    results = []
    for convert in (np.asfortranarray, np.ndarray.tolist):
        sides = (
            [
                {
                    key: convert(value.astype(kind)) if key != "image_id" else value
                    for key, value in each.items()
                    if key not in ("pose", "attributes", "conditions")
                }
                | ({"width": 640, "height": 480} if side is targets else {})
                for each in side
            ]
            for side in (predictions, targets)
        )
        evaluator = dm.Evaluator(CLASSES, box_format="xywh", by="size", size_edges="1%,5%")
        evaluator.update(*sides)
        results.append(evaluator.compute())
    assert results[0].overall.tp > 0
    assert results[0].matches_csv() == results[1].matches_csv()
    assert results[0].to_json() == results[1].to_json()


def test_boxes_that_fit_another_format_are_refused_unless_it_was_stated():
    corners = np.array([[10 + 3 * i, 5 + 2 * i, 110 + 9 * i, 120] for i in range(20)], float)
    centres = corners + np.tile(corners[:, 2:] - corners[:, :2], 2) / 2
    batch = [[{"boxes": [box]} for box in side] for side in (centres, corners)]
    unstated, stated = dm.Evaluator(), dm.Evaluator(box_format="xyxy")
    unstated.update(*batch)
    stated.update(*batch)
    with pytest.raises(dm.Error, match=r"far more would .* box_format="):
        unstated.compute()
    with pytest.warns(UserWarning, match="far more would"):
        assert stated.compute().overall.tp == 0


def test_a_colony_whose_free_nests_are_far_off_is_matched_optimally():
    rng = np.random.default_rng(0)
    nests = np.stack(np.meshgrid(range(30), range(30)), -1).reshape(-1, 2) * 10.0
    truths, found = (nests + rng.normal(0, 3, nests.shape) for _ in range(2))
    found[::10] = rng.uniform(0, 150, found[::10].shape)
    evaluator = dm.Evaluator(distance=30)
    evaluator.update([{"points": found, "scores": rng.random(900)}], [{"points": truths}])
    squares = ((found[:, None] - truths) ** 2).sum(2)
    best = squares[linear_sum_assignment(np.where(squares <= 900, squares, 1e7))]
    overall = evaluator.compute().overall
    assert overall.tp == (best <= 900).sum()
    assert overall.location_rmse == pytest.approx(best[best <= 900].mean() ** 0.5)
