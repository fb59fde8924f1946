"""Masks, keypoints, polygons and tiny boxes, against pycocotools, Shapely and the formula."""

import contextlib
import io
import json

import numpy as np
import pytest
import shapely
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

import detmetrics as dm
from outlines import blob, keypoint_scene, mask_scene
from scenes import dataset, found, truth


def assert_as_pycocotools(truth_path, detections_path, shape):
    with contextlib.redirect_stdout(io.StringIO()):
        labels = COCO(str(truth_path))
        kind = "segm" if shape == "mask" else shape
        peer = COCOeval(labels, labels.loadRes(str(detections_path)), kind)
        peer.evaluate()
        peer.accumulate()
        peer.summarize()
    own = dm.evaluate(truth_path, detections_path, shape=shape, protocol="coco").coco
    assert peer.stats[0] > 0.02
    assert [-1 if figure is None else figure for figure in own] == pytest.approx(
        peer.stats, abs=1e-12, rel=0
    )


def test_real_masks_give_pycocotools_figures(data):
    folder = data / "images" / "coco-val2014-100"
    detections = folder / "instances_val2014_fakesegm100_results.json"
    assert_as_pycocotools(folder / "instances_val2014_100.json", detections, "mask")


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(("shape", "scene"), [("mask", mask_scene), ("keypoints", keypoint_scene)])
def test_seeded_sets_give_pycocotools_figures(write, seed, shape, scene):
    labels, detections = scene(seed)
    assert_as_pycocotools(write("t.json", labels), write("d.json", detections), shape)


def test_a_mask_is_as_large_as_its_pixels_not_its_box(score):
    diagonal = {"segmentation": [[0, 0, 4, 0, 100, 96, 96, 100]]}
    labels = dataset([truth((0, 0, 100, 100), **diagonal)], 2)
    result = score(labels, [found((0, 0, 100, 100), image=2, **diagonal)], shape="mask", by="size")
    small = result.strata["size"]["small"].overall
    assert (small.fn, small.fp) == (1, 1)


@pytest.mark.parametrize(
    ("segmentation", "message"),
    [
        ({"size": [1000, 1000], "counts": [5, 5]}, "detection 1: .* do not add up"),
        ({"size": [1000, 1000], "counts": "ab!"}, "detection 1: 'counts' is not a run-length"),
        ({"size": [10, 10], "counts": [0, 100]}, "10x10 pixels cannot be compared"),
        ({"size": [1e9, 1e9], "counts": [1]}, "sides must be from 1 to"),
        ([[1, 2, 3]], "pairs of x and y"),
    ],
)
def test_bad_masks_are_refused(score, segmentation, message):
    with pytest.raises(dm.Error, match=message):
        score(dataset([truth()]), [found(segmentation=segmentation)], shape="mask")


def polygon_ious(score, pairs):
    """The IoU of each pair of outlines, on an image of its own."""
    sides = [
        [truth(image=i, segmentation=[np.ravel(ring).tolist()]) for i, ring in enumerate(rings, 1)]
        for rings in zip(*pairs, strict=True)
    ]
    result = score(dataset(sides[0], len(pairs)), sides[1], shape="polygon", iou=1e-9)
    table = result.matches()
    return np.nan_to_num(table["iou"][table["outcome"] != "fp"]), result


def test_polygon_iou_agrees_with_shapely(score):
    rng = np.random.default_rng(0)
    pairs = []
    for _ in range(150):
        ring = blob(rng, (500, 500), 60)
        beside = np.array([ring[1], ring[0], 2 * ring[0] - [500, 500]])
        nudged = ring + rng.normal(0, 1e-9, ring.shape)
        others = [blob(rng, rng.normal(500, 20, 2), 60), ring, np.roll(ring[::-1], 2, 0), nudged]
        pairs += [(ring, other) for other in (*others, ring[:3], beside)]
    shapes = [[shapely.Polygon(ring) for ring in pair] for pair in pairs]
    expected = [a.intersection(b).area / a.union(b).area for a, b in shapes]
    assert polygon_ious(score, pairs)[0] == pytest.approx(expected, abs=2e-9)


def test_self_crossing_outlines_are_repaired_and_counted(score):
    square = [(0, 0), (10, 0), (10, 10), (0, 10)]
    bow_tie = [(0, 0), (10, 10), (10, 0), (0, 10)]
    keyhole = [*square, (0, 0), (2, 2), (2, 8), (8, 8), (8, 2), (2, 2)]
    overshoot = [(0, -1), (0, 10), (10, 10), (10, 0), (-1, 0)]
    ious, result = polygon_ious(score, [(ring, square) for ring in (bow_tie, keyhole, overshoot)])
    assert ious == pytest.approx([0.5, 0.64, 100 / 100.5])
    assert "repaired the self-crossing outline of 3 truths" in str(result)


def test_scribbles_cover_what_their_loops_enclose(score):
    rng = np.random.default_rng(1)
    frame = [(0, 0), (100, 0), (100, 100), (0, 100)]
    scribbles = [rng.uniform(0, 100, (rng.integers(4, 12), 2)) for _ in range(200)]
    areas = 1e4 * polygon_ious(score, [(ring, frame) for ring in scribbles])[0]
    for ring, area in zip(scribbles, areas, strict=True):
        faces = shapely.polygonize([shapely.node(shapely.LinearRing(ring))])
        assert shapely.make_valid(shapely.Polygon(ring)).area * 0.98 <= area <= faces.area + 0.1


def test_rotated_boxes_from_yolo_and_label_studio(write):
    value = {"x": 50, "y": 20, "width": 20, "height": 10, "rotation": 90, "rectanglelabels": ["0"]}
    region = {"from_name": "a", "original_width": 200, "original_height": 100, "value": value}
    tasks = write("t.json", [{"data": {"image": "a.jpg"}, "annotations": [{"result": [region]}]}])
    diamond = write("obb/a.txt", "0 0.475 0.2 0.5 0.4 0.475 0.6 0.45 0.4 0.9\n").parent
    assert dm.evaluate(tasks, diamond).matches()["iou"][0] == pytest.approx(1)
    exact = dm.evaluate(tasks, diamond, shape="polygon", iou=0.4)
    assert exact.matches()["iou"][0] == pytest.approx(0.5)
    assert "polygon IoU >= 0.4" in str(exact)


def test_wasserstein_distance_matches_tiny_boxes_that_do_not_touch(score):
    labels, detections = dataset([truth((10, 10, 4, 4))]), [found((15, 9, 4, 6))]
    assert score(labels, detections, iou=0.01).overall.tp == 0
    similarity = score(labels, detections, nwd=12.8).matches()["iou"][0]
    assert similarity == pytest.approx(np.exp(-np.hypot(5, 1) / 12.8))


def test_other_skeletons_need_their_sigmas(score):
    bird = {"keypoints": [2, 2, 2, 8, 8, 2]}
    labels, detections = dataset([truth(**bird)]), [found(keypoints=[3, 2, 1, 8, 8, 1])]
    with pytest.raises(dm.Error, match="--sigmas"):
        score(labels, detections, shape="keypoints")
    oks = score(labels, detections, shape="keypoints", sigmas=[0.1, 0.2]).matches()["iou"][0]
    assert oks == pytest.approx((np.exp(-1 / (2 * 100 * 0.2**2)) + 1) / 2)


def test_strata_and_the_gate_work_on_masks(write, cli, tmp_path):
    labels, detections = mask_scene(0, images=60)
    paths = write("t.json", labels), write("d.json", detections), write("w.json", detections[::4])
    saved = tmp_path / "baseline.json"
    options = ["--shape", "mask", "--by", "size"]
    assert cli("evaluate", *paths[:2], *options, "--save-baseline", saved).code == 0
    runs = [
        cli("compare", paths[0], old, paths[2], *options, "--json", "-")
        for old in (paths[1], saved)
    ]
    assert [run.code for run in runs] == [1, 1]
    assert json.dumps(runs[0].json["checks"]) == json.dumps(runs[1].json["checks"])
