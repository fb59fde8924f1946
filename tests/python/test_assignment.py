"""Optimal matching and point distances, against SciPy."""

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

import detmetrics as dm
from scenes import iou


def best_assignment(cost, eligible):
    """The most pairs, and then their least total cost."""
    rows, columns = linear_sum_assignment(np.where(eligible, cost, 1e5))
    paired = eligible[rows, columns]
    return paired.sum(), cost[rows, columns][paired].sum()


def evaluate(predictions, targets, **options):
    evaluator = dm.Evaluator(["sheep"], box_format="xywh", **options)
    evaluator.update([predictions], [targets])
    return evaluator.compute()


@pytest.mark.parametrize("seed", range(30))
def test_points_by_distance(seed):
    rng = np.random.default_rng(seed)
    truths, points = (
        rng.uniform(0, 60, (rng.integers(20, 200), 2)).round(seed % 3) for _ in range(2)
    )
    scores = rng.random(len(points)).round(1)
    distances = cdist(points, truths)
    scene = {"points": points, "scores": scores}, {"points": truths}

    curve = evaluate(*scene, distance=5).curve()
    for cut, tp in zip(curve.score, curve.tp, strict=True):
        kept = distances[scores >= cut]
        pairs, cost = best_assignment(kept**2, kept <= 5)
        overall = evaluate(*scene, distance=5, score=cut).overall
        assert overall.tp == tp == pairs
        assert (overall.location_rmse or 0) ** 2 * pairs == pytest.approx(cost, rel=1e-9)

    expected = distances.min(0).mean() + distances.min(1).mean()
    assert evaluate(*scene, distance=5).hausdorff.overall == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(10))
def test_boxes_by_iou(seed):
    rng = np.random.default_rng(seed)
    truths, boxes = (
        rng.uniform([0, 0, 15, 15], [50, 50, 30, 30], (count, 4)) for count in (50, 45)
    )
    overlaps = np.array([[iou(box, truth) for truth in truths] for box in boxes])
    pairs, cost = best_assignment(-overlaps, overlaps >= 0.35)
    matches = evaluate({"boxes": boxes}, {"boxes": truths}, iou=0.35, matching="optimal").matches()
    hits = matches["iou"][matches["outcome"] == "tp"]
    assert (len(hits), hits.sum()) == (pairs, pytest.approx(-cost))


@pytest.mark.parametrize("seed", range(10))
def test_points_inside_boxes_either_way_round(seed):
    rng = np.random.default_rng(seed)
    boxes = rng.integers([0, 0, 4, 4], [60, 60, 20, 20], (60, 4))
    points = rng.integers(0, 80, (70, 2))
    inside = (
        (points[:, None] >= boxes[:, :2]) & (points[:, None] <= boxes[:, :2] + boxes[:, 2:])
    ).all(2)
    pairs, cost = best_assignment(cdist(points, boxes[:, :2] + boxes[:, 2:] / 2) ** 2, inside)
    sides = {"points": points}, {"boxes": boxes}
    for scene in (sides, sides[::-1]):
        overall = evaluate(*scene, inside=True).overall
        assert (overall.tp, overall.location_rmse**2 * pairs) == (pairs, pytest.approx(cost))


def test_greedy_can_lose_a_pair_that_optimal_keeps():
    scene = {"points": [[1, 0], [-3, 0]], "scores": [0.9, 0.8]}, {"points": [[0, 0], [4, 0]]}
    assert evaluate(*scene, distance=3, matching="greedy").overall.tp == 1
    assert evaluate(*scene, distance=3).overall.tp == 2


def test_points_need_a_distance():
    with pytest.raises(dm.Error, match="detections are points, which have no IoU"):
        evaluate({"points": [[1, 1]]}, {"boxes": [[0, 0, 5, 5]]})
