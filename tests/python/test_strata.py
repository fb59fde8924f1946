"""Strata, and the sums that must always hold."""

from collections import Counter

import numpy as np
import pytest

import detmetrics as dm
from scenes import FAR, A, B, dataset, found, random_scene, truth

ADDITIVE = ("truths", "detections", "tp", "fp", "fn", "ignored", "found")
CRITERIA = [{}, {"score": 0.5}, {"distance": 15}, {"inside": True}, {"protocol": "voc12"}]


def counts(strata, name):
    return {level: getattr(stratum.overall, name) for level, stratum in strata.items()}


@pytest.mark.parametrize("options", CRITERIA)
@pytest.mark.parametrize("seed", range(4))
def test_strata_and_classes_add_up(score, seed, options):
    scene = random_scene(seed, ties=seed % 2, crowds=True)
    result = score(
        *scene, by="size,crowding,pose,lighting,lighting:size,size:pose:lighting", **options
    )
    assert result.overall.detections == sum(d["score"] >= options.get("score", 0) for d in scene[1])
    assert result.overall.truths == sum(not t["iscrowd"] for t in scene[0]["annotations"])
    for name in ADDITIVE:
        assert sum(getattr(c, name) for c in result.classes.values()) == getattr(
            result.overall, name
        )
        for strata in result.strata.values():
            for label, metrics in result.classes.items():
                assert sum(getattr(s.classes[label], name) for s in strata.values()) == getattr(
                    metrics, name
                )


@pytest.mark.parametrize("options", CRITERIA)
@pytest.mark.parametrize("seed", range(4))
def test_confusion_and_match_table_agree_with_the_counts(score, seed, options):
    truths, detections = random_scene(seed, ties=seed % 2, crowds=True)
    result = score(truths, detections, **options)
    matrix, table = result.confusion.counts, result.matches()
    assert matrix.min() >= 0
    for i, metrics in enumerate(result.classes.values()):
        assert (matrix[i, i], matrix[i, :-1].sum()) == (metrics.tp, metrics.found)
        assert (matrix[i].sum(), matrix[:, i].sum()) == (metrics.truths, metrics.tp + metrics.fp)
    overall = result.overall
    assert Counter(table["outcome"]) == Counter(
        {name: getattr(overall, name) for name in ("tp", "fp", "fn", "ignored")}
    )

    rows = Counter(zip(table["image"], table["outcome"], strict=True))
    images = [image["file_name"] for image in truths["images"]]
    error = np.array([rows[image, "fp"] - rows[image, "fn"] for image in images])
    expected = error.mean(), abs(error).mean(), np.sqrt((error**2).mean())
    assert (overall.count_bias, overall.count_mae, overall.count_rmse) == pytest.approx(expected)
    hits = table["distance"][table["outcome"] == "tp"]
    assert overall.location_rmse == pytest.approx(np.sqrt((hits**2).mean()))


@pytest.mark.parametrize("protocol", ["default", "coco"])
def test_a_stratum_of_images_equals_those_images_alone(score, protocol):
    scene = random_scene(1, images=30, ties=True, crowds=True)
    strata = score(*scene, by="lighting,lighting:size", protocol=protocol).strata
    assert list(strata["lighting"]) == ["day", "dusk", "(missing)"]
    for level, stratum in strata["lighting"].items():
        alone = score(*scene, where={"lighting": level}, by="size", protocol=protocol)
        assert (alone.overall, alone.classes) == (stratum.overall, stratum.classes)
        assert (
            alone.strata["size"]["medium"].classes
            == strata["lighting:size"][f"{level}:medium"].classes
        )
    assert score(*scene, where="lighting!=day,dusk").overall.images == 10


def test_size_bins_are_half_open(score):
    truths = dataset([truth((0, 0, side, side)) for side in (15, 16, 31.9, 32, 96, 200)])
    assert counts(score(truths, [], by="size").strata["size"], "truths") == {
        "small": 3,
        "medium": 1,
        "large": 2,
    }
    own = score(truths, [], by="size", size_edges=[16, 96]).strata["size"]
    assert counts(own, "truths") == {"<16": 1, "16-96": 3, ">=96": 2}
    shares = score(truths, [], by="size", size_edges="0.1%,4%").strata["size"]
    assert counts(shares, "truths") == {"<0.1%": 2, "0.1%-4%": 3, ">=4%": 1}


def test_a_hit_goes_by_the_size_of_its_truth(score):
    detections = [found((0, 0, 34, 34)), found((100, 0, 34, 34))]
    sizes = score(dataset([truth((0, 0, 30, 30))]), detections, by="size").strata["size"]
    assert counts(sizes, "tp") == {"small": 1, "medium": 0, "large": 0}
    assert counts(sizes, "fp") == {"small": 0, "medium": 1, "large": 0}


def test_crowding_counts_the_whole_cluster(score):
    chain = [truth((100 + 9 * i, 0, 10, 10)) for i in range(4)]
    pair = [truth(B), truth((60, 50, 10, 10))]
    detections = [found((95, 8, 10, 10)), found(FAR), found(A)]
    crowding = score(dataset([truth(A), *pair, *chain]), detections, by="crowding").strata[
        "crowding"
    ]
    assert counts(crowding, "truths") == {"1": 1, "2": 2, "3": 0, "4": 4, "5+": 0}
    assert counts(crowding, "fp") == {"1": 1, "2": 0, "3": 0, "4": 1, "5+": 0}


def test_false_alarms_count_against_every_level_of_a_truth_attribute(score):
    truths = dataset(
        [truth(A, attributes={"occluded": True}), truth(B, attributes={"occluded": False})]
    )
    levels = score(truths, [found(FAR, 0.9), found(A, 0.8), found(B, 0.95)], by="occluded").strata[
        "occluded"
    ]
    assert counts(levels, "ap") == {"false": 1, "true": 0.5, "(missing)": None}
    assert counts(levels, "fp") == {"false": 0, "true": 0, "(missing)": 1}
    assert (levels["true"].overall.recall, levels["true"].overall.precision) == (1, None)


@pytest.mark.parametrize("options", [{}, {"distance": 3}, {"inside": True}])
def test_regions_absorb_detections(score, options):
    classes = ("gull", "crow", "glare")
    truths = [truth((0, 0, 100, 100), iscrowd=1), truth(B), truth((400, 400, 200, 200), label=3)]
    detections = [found(A), found((20, 0, 9, 9)), found(B), found(A, label=2), found(FAR, label=2)]
    result = score(dataset(truths, classes=classes), detections, ignore_classes="glare", **options)
    assert {name: (c.truths, c.tp, c.fp, c.ignored) for name, c in result.classes.items()} == {
        "gull": (1, 1, 0, 2),
        "crow": (0, 0, 1, 1),
    }


def test_classes_are_merged_swapped_and_dropped(score):
    truths = dataset([truth(A), truth(B), truth(FAR, label=2)], classes=("crow", "rook"))
    detections = [found(A), found(B, label=2), found(FAR)]
    assert score(truths, detections).overall.tp == 1
    assert (
        score(truths, detections, map={"crow": "corvid", "rook": "corvid"}).classes["corvid"].tp
        == 3
    )
    assert (
        score(truths, detections, map={"crow": "rook", "rook": "crow"}).classes["rook"].truths == 2
    )
    assert score(truths, detections, class_agnostic=True).overall.ap == 1
    common = score(truths, detections, min_count=2)
    assert (list(common.classes), common.overall.truths, common.overall.detections) == (
        ["crow"],
        2,
        2,
    )
    with pytest.raises(dm.Error, match="no class is left"):
        score(truths, detections, min_count=3)
