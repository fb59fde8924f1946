"""The protocols, against pycocotools and against the VOC rules written out plainly."""

import json

import numpy as np
import pytest
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

import detmetrics as dm
from scenes import A, B, dataset, found, iou, random_scene, truth


def pycocotools(truth_file, detections_file, **parameters):
    truths = COCO(str(truth_file))
    evaluation = COCOeval(truths, truths.loadRes(str(detections_file)), "bbox")
    vars(evaluation.params).update(parameters)
    evaluation.evaluate()
    evaluation.accumulate()
    evaluation.summarize()
    return evaluation


def exactly(figures):
    return pytest.approx([None if figure == -1 else figure for figure in figures], abs=1e-12)


def test_coco_on_its_own_demo(data):
    folder = data / "images" / "coco-val2014-100"
    files = (
        folder / "instances_val2014_100.json",
        folder / "instances_val2014_fakebbox100_results.json",
    )
    expected = json.loads((folder / "pycocotools_stats.json").read_text())["bbox"]
    assert dm.evaluate(*files, protocol="coco").coco == exactly(expected)


@pytest.mark.parametrize("name", ["coco-val2017-mini", "sheep-voc", "sparrows-cc0"])
def test_coco_on_real_models(data, name):
    folder = data / "images" / name
    models = json.loads((folder / "pycocotools_stats.json").read_text())
    assert len(models) >= 2
    for model, expected in models.items():
        result = dm.evaluate(folder / "gt_coco.json", folder / f"det_{model}.json", protocol="coco")
        assert result.coco == exactly(expected)


@pytest.mark.parametrize("seed", range(24))
def test_coco_with_ties_crowds_and_caps(write, seed):
    crowded = {"images": 2, "most": 330} if seed % 12 == 11 else {}
    scene = random_scene(seed, ties=seed % 3 > 0, crowds=True, **crowded)
    files = write("truth.json", scene[0]), write("detections.json", scene[1])
    result = dm.evaluate(*files, protocol="coco")
    assert result.coco == exactly(pycocotools(*files).stats)
    assert any("dropped" in warning for warning in result.warnings) == bool(crowded)


@pytest.mark.parametrize("seed", range(8))
def test_default_equals_pycocotools_where_no_trap_is_sprung(write, seed):
    scene = random_scene(seed, crowds=True)
    files = write("truth.json", scene[0]), write("detections.json", scene[1])
    result = dm.evaluate(*files, by="size", iou=0.35)
    stats = pycocotools(*files).stats
    overall, sizes = result.overall, [size.overall for size in result.strata["size"].values()]
    assert [overall.ap, overall.ap50, overall.ap75, *(size.ap for size in sizes)] == exactly(
        stats[:6]
    )
    assert [overall.ar, *(size.ar for size in sizes)] == exactly(stats[8:])

    loose = pycocotools(*files, iouThrs=np.array([0.35]))
    assert [overall.ap_at_threshold] == exactly(loose.stats[:1])
    images = [image for image in loose.evalImgs if image and image["aRng"] == [0, 1e10]]
    ignored = np.concatenate([image["dtIgnore"][0] for image in images]).astype(bool)
    matched = np.concatenate([image["dtMatches"][0] for image in images]) > 0
    expected = sum(matched & ~ignored), sum(~matched & ~ignored), sum(ignored)
    assert (overall.tp, overall.fp, overall.ignored) == expected


@pytest.mark.parametrize(
    "options", [{}, {"matching": "optimal"}, {"distance": 12}, {"inside": True}]
)
@pytest.mark.parametrize("seed", range(4))
def test_default_ignores_record_order_and_ids(score, seed, options):
    truths, detections = random_scene(seed, ties=True, crowds=True)
    options = options | {"by": "pose,size,lighting"}
    before = score(truths, detections, **options).to_dict()
    for record in truths["images"]:
        record["id"] = 2**60 - record["id"]
    for record in truths["annotations"] + detections:
        record["image_id"] = 2**60 - record["image_id"]
    for records in (truths["images"], truths["annotations"], truths["categories"], detections):
        records.reverse()
    assert score(truths, detections, **options).to_dict() == before


def voc_ap(truths, detections, eleven_points):
    flags, taken = [], set()
    for detection in sorted(detections, key=lambda d: -d["score"]):
        own = [t for t in truths if t["image_id"] == detection["image_id"]]
        best = max(own, key=lambda t: iou(t["bbox"], detection["bbox"], 1), default=None)
        close = best is not None and iou(best["bbox"], detection["bbox"], 1) >= 0.5
        flags.append(close and best["id"] not in taken)
        taken |= {best["id"]} if close else set()
    recall = np.cumsum(flags) / len(truths)
    precision = np.cumsum(flags) / np.arange(1, len(flags) + 1)
    if eleven_points:
        return np.mean([precision[recall >= point].max(initial=0) for point in np.arange(11) * 0.1])
    return sum(precision[i:].max() / len(truths) for i in np.flatnonzero(flags))


@pytest.mark.parametrize("protocol", ["voc07", "voc12"])
@pytest.mark.parametrize("seed", range(8))
def test_voc(score, protocol, seed):
    truths, detections = random_scene(seed, ties=seed % 2, most=14)
    result = score(truths, detections, protocol=protocol)
    for label, metrics in enumerate(result.classes.values(), 1):
        own = (
            [r for r in side if r["category_id"] == label]
            for side in (truths["annotations"], detections)
        )
        assert [metrics.ap, metrics.ap50] == exactly([voc_ap(*own, protocol == "voc07")] * 2)


def test_difficult_truths_count_except_under_voc():
    image = {"boxes": [A, B, B], "scores": [0.7, 0.9, 0.8]}
    counts = {}
    for protocol in ("default", "voc12"):
        evaluator = dm.Evaluator(box_format="xywh", protocol=protocol)
        evaluator.update([image], [{"boxes": [A, B], "difficult": [0, 1]}])
        overall = evaluator.compute().overall
        counts[protocol] = overall.tp, overall.fp, overall.ignored
    assert counts == {"default": (2, 1, 0), "voc12": (1, 0, 2)}


@pytest.mark.parametrize(
    ("protocol", "truths", "detections", "warning"),
    [
        ("coco", [truth()], [found(B), found(A)], "broke 1 tie"),
        ("coco", [truth((0, 0, 32, 32))], [], "in two of its size ranges"),
        ("coco", [truth(ignore=1)], [], "1 truth marked 'ignore'"),
        (
            "voc12",
            [truth(A), truth((1, 0, 10, 10))],
            [found(A), found(A, 0.5)],
            "better-fitting truth was taken",
        ),
        ("voc07", [truth((0, 0, 5, 5))], [found((2, 0, 5, 5))], "adding a pixel"),
        ("ultralytics", [truth(iscrowd=1)], [found()], "left out 1 crowd region"),
    ],
)
def test_a_trap_is_named_only_when_sprung(score, protocol, truths, detections, warning):
    (sprung,) = score(dataset(truths), detections, protocol=protocol).warnings
    assert warning in sprung
    assert score(dataset([truth()]), [found()], protocol=protocol).warnings == []
