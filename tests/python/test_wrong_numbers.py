"""Inputs for which other evaluators give wrong numbers."""

import math

import numpy as np
import pytest

import detmetrics as dm
from scenes import FAR, A, B, dataset, found, grid, truth

approx = pytest.approx


def test_a_flock_is_not_capped(score):
    scene = (
        dataset(map(truth, grid(300))),
        [found(box, 1 - i / 1000) for i, box in enumerate(grid(300))],
    )
    assert score(*scene).overall.ap == 1
    assert score(*scene).warnings == []
    capped = score(*scene, protocol="coco")
    assert capped.overall.ap == approx(0.3366, abs=5e-5)
    assert "dropped 200 detections" in capped.warnings[0]


@pytest.mark.parametrize("protocol", ["default", "coco"])
@pytest.mark.parametrize("ids", [(0, 1), (7, 7)])
def test_annotation_ids_do_not_matter(score, ids, protocol):
    truths = dataset([truth(A, id=ids[0]), truth(B, id=ids[1])])
    assert score(truths, [found(A), found(B, 0.8)], protocol=protocol).overall.ap == approx(
        1, abs=1e-12
    )


def test_shifted_class_ids_are_refused(score):
    truths = dataset([truth(A, label=1), truth(B, label=2)], classes=("corvid", "pigeon"))
    detections = [found(A, label=0), found(B, label=1)]
    with pytest.raises(dm.Error, match="shifted by one, pass --map 0=corvid --map 1=pigeon"):
        score(truths, detections)
    assert score(truths, detections, map={0: "corvid", 1: "pigeon"}).overall.ap == 1


def test_a_detection_on_an_empty_frame_counts(score):
    overall = score(dataset([truth()], 2), [found(A, 0.8), found(A, 0.9, image=2)]).overall
    assert (overall.tp, overall.fp, overall.ap) == (1, 1, 0.5)


def test_an_image_without_detections_counts(score):
    overall = score(dataset([truth(), truth(image=2)], 2), [found()]).overall
    assert (overall.recall, overall.ap) == (0.5, approx(51 / 101))


def test_a_class_without_truths_has_no_ap_but_costs_precision(score):
    result = score(dataset([truth()], classes=("gull", "crow")), [found(), found(B, label=2)])
    assert result.classes["crow"].ap is None
    assert (result.overall.precision, result.overall.ap) == (0.5, 1)


@pytest.mark.parametrize("boxes", [(A, B), (B, A)])
def test_tied_scores_form_one_step(score, boxes):
    assert score(dataset([truth()]), [found(box, 1) for box in boxes]).overall.ap == 0.5


def test_false_alarms_under_the_last_hit(score):
    overall = score(dataset([truth()]), [found()] + [found(B, 0.8)] * 50).overall
    assert (overall.ap, overall.precision, overall.best_score) == (1, 1 / 51, 0.9)


def test_recall_is_not_extrapolated(score):
    truths = dataset(map(truth, grid(10)))
    assert score(truths, [found()]).overall.ap == approx(11 / 101)
    detections = [found(box if i % 3 else FAR, 1 - i / 20) for i, box in enumerate(grid(10))]
    aps = [score(truths, detections[:kept]).overall.ap for kept in range(11)]
    assert aps == sorted(aps)
    assert aps[-1] > aps[0]


def test_corners_passed_as_sizes_are_refused_unless_stated(score):
    corners = [(100 + 50 * i, 100, 120 + 50 * i, 120) for i in range(5)]
    scene = dataset(truth((x, y, 20, 20)) for x, y, *_ in corners), list(map(found, corners))
    with pytest.raises(dm.Error, match=r"fits 5 of 5 truths\): pass --box-format xyxy"):
        score(*scene)
    assert score(*scene, box_format="xyxy").overall.tp == 5
    result = score(*scene, box_format="xywh")
    assert result.overall.tp == 0
    assert "detections were read as corners" in result.warnings[0]


@pytest.mark.parametrize(
    ("detection", "cause"),
    [
        (found((10, 10, -5, 5)), "negative width"),
        (found((0, math.nan, 5, 5)), "'bbox' holds NaN"),
        (found((0, 0, math.inf, 5)), "'bbox' holds Infinity"),
        (found(score=math.nan), "'score' holds NaN"),
        (found(score=-math.inf), "'score' holds -Infinity"),
    ],
)
def test_impossible_numbers_are_refused(score, detection, cause):
    with pytest.raises(dm.Error, match=rf"detections\.json, detection 2: .*{cause}"):
        score(dataset([truth()]), [found(), detection])


def test_inverted_corners_are_refused():
    with pytest.raises(dm.Error, match=r"predictions\[0\], row 0: xmax \(180\) is left of xmin"):
        dm.Evaluator().update([{"boxes": [[204, 0, 180, 9]]}], [{"boxes": []}])


@pytest.mark.parametrize(("side", "dtype"), [(300, np.float16), (50_000, np.int32)])
def test_areas_do_not_overflow(side, dtype):
    image = {"boxes": np.array([[0, 0, side, side]], dtype)}
    evaluator = dm.Evaluator()
    evaluator.update([image], [image])
    assert evaluator.compute().matches()["iou"].tolist() == [1]


def test_best_f1(score):
    overall = score(
        dataset([truth(A), truth(B)]), [found(A, 0.9), found(FAR, 0.6), found(B, 0.4)]
    ).overall
    assert (overall.best_f1, overall.best_score) == (0.8, 0.4)


def test_only_empty_frames(score):
    overall = score(dataset([], 10), [found(A), found(B), found(image=2)]).overall
    assert (overall.fp, overall.empty_images, overall.empty_images_clean) == (3, 10, 8)
    assert (overall.recall, overall.ap) == (None, None)


def test_a_tiny_bird_is_a_miss_by_iou_and_a_hit_by_distance(score):
    scene = dataset([truth((10, 10, 6, 6))]), [found((12, 12, 6, 6))]
    assert score(*scene).overall.tp == 0
    overall = score(*scene, distance=5).overall
    assert (overall.tp, overall.location_rmse) == (1, approx(2.83, abs=0.005))


@pytest.mark.parametrize(
    ("options", "nearest"),
    [
        ({"distnace": 5}, "distance"),
        ({"protocol": "cocco"}, "coco"),
        ({"matching": "optimum"}, "optimal"),
        ({"score": "precison=0.9"}, "precision"),
        ({"by": ["ligthing"]}, "lighting"),
        ({"where": "ligthing=dusk"}, "lighting"),
        ({"where": "lighting=dsuk"}, "dusk"),
        ({"map": {"brid": "corvid"}}, "bird"),
    ],
)
def test_a_misspelling_names_the_nearest_word(score, options, nearest):
    with pytest.raises(dm.Error, match=f"Did you mean '{nearest}'"):
        score(dataset([truth()], [{"lighting": "dusk"}]), [found()], **options)


def test_no_detections(score):
    overall = score(dataset([truth()]), []).overall
    assert (overall.recall, overall.ap, overall.precision) == (0, 0, None)


def test_detections_without_scores_get_counts_but_no_ap(score):
    scene = dataset([truth()]), [found((1, 0, 10, 10), None), found(A, None)]
    overall = score(*scene).overall
    assert (overall.tp, overall.fp, overall.location_rmse) == (1, 1, 0)
    assert (overall.ap, overall.best_f1) == (None, None)
    with pytest.raises(dm.Error, match="no scores"):
        score(*scene, score=0.5)


def test_a_failed_image_is_not_a_clean_empty_frame(score):
    detections = dataset([found()], [{}, {"failure": "unreadable"}, {"failure": "unreadable"}, {}])
    result = score(dataset([truth(), truth(image=2)], 4), detections)
    assert (result.overall.fn, result.overall.empty_images, result.overall.empty_images_clean) == (
        1,
        2,
        1,
    )
    assert "failed on 2 images" in result.warnings[0]
