"""Totals from a survey of which only a part has labels."""

import importlib
from pathlib import Path

import numpy as np
import pytest

import detmetrics as dm


@pytest.fixture
def surveys(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    return importlib.import_module("surveys")


@pytest.fixture
def farm(surveys, tmp_path):
    """A generated survey, whose `estimate(labelled)` takes the true counts of those images."""

    class Farm:
        rng = np.random.default_rng(0)
        truth, detected = surveys.survey("flocks, 60% empty", rng)
        random = rng.choice(400, 40, replace=False)
        found = surveys.save_detected(tmp_path / "found.csv", detected)
        rows = ((f"{i}.jpg", f"s{site}") for i, site in enumerate(surveys.SITE))
        sites = surveys.save(tmp_path / "sites.csv", "image,site", rows)

        def counts(self, labelled):
            return surveys.save_counts(tmp_path / "counts.csv", self.truth, labelled)

        def estimate(self, labelled, **options):
            return dm.estimate(self.counts(labelled), self.found, **options)

    return Farm()


@pytest.mark.parametrize(
    ("kind", "design"),
    [
        ("heavy tail, uneven recall", "40 random"),
        ("sites differ", "40 by sample"),
        ("6% of flocks missed whole", "40 random"),
    ],
)
def test_the_interval_holds_and_is_under_half_that_of_the_labels(surveys, tmp_path, kind, design):
    trial, rng = importlib.import_module("decisions_coverage").total_trial, np.random.default_rng(1)
    held, width, alone = np.mean([trial(kind, design, rng, tmp_path) for _ in range(100)], 0)
    assert held >= 0.93
    assert width < alone / 2


def test_a_detector_that_finds_half_is_doubled(farm, surveys):
    farm.truth = 2 * farm.detected
    overall = farm.estimate(farm.random).overall
    assert overall["detected"] == farm.detected.sum()
    assert overall["total"] == pytest.approx(farm.truth.sum(), rel=0.02)


def test_no_error_in_the_sample_is_no_certainty(farm):
    farm.truth = farm.detected
    overall = farm.estimate(farm.random).overall
    low, high = overall["interval"]
    assert overall["total"] == pytest.approx(farm.detected.sum())
    assert overall["counted"] <= low < 0.95 * overall["total"] < 1.05 * overall["total"] < high


def test_a_census_is_exact(farm):
    assert farm.estimate(range(400)).overall["interval"] == [farm.truth.sum()] * 2


def test_so_many_more_images_about_halve_the_interval(farm):
    def halved():
        order = farm.rng.permutation(400)
        first = farm.estimate(order[:40]).overall
        second = farm.estimate(order[: 40 + first["more_to_halve"]]).overall
        return np.ptp(second["interval"]) / np.ptp(first["interval"])

    assert np.median([halved() for _ in range(15)]) == pytest.approx(0.5, abs=0.1)


def coco(counts, labelled, **more):
    return {
        "images": [{"id": int(i), "file_name": f"{i}.jpg"} for i in labelled],
        "categories": [{"id": 1, "name": "object"}],
        "annotations": [
            {"image_id": int(i), "category_id": 1, "bbox": [20 * k, 0, 9, 9], **more}
            for i in labelled
            for k in range(counts[i])
        ],
    }


def test_boxes_flocks_and_counts_agree(farm, write, cli):
    expected = farm.estimate(farm.random).overall
    found = write("found.json", coco(farm.detected, range(400), score=0.9))
    boxes = write("boxes.json", coco(farm.truth, farm.random))
    assert cli("estimate", boxes, found, "--json", "-").json["overall"] == expected
    # One point marks all but one of a flock, and another the last.
    rows = [f"{i}.jpg,,," for i in farm.random]
    rows += [
        f"{i}.jpg,{cells}"
        for i in farm.random
        if farm.truth[i]
        for cells in (f"1,1,{farm.truth[i] - 1}", "9,9,")
    ]
    points = write("points.csv", "\n".join(["image,x,y,Count", *rows]))
    assert dm.estimate(points, found).classes["object"] == expected


def test_classes_and_thresholds(write):
    rows = [
        f"{i}.jpg,{each}"
        for i in range(50)
        for each in ("cow,1,1,0.9", "pig,9,9,0.9", "pig,20,20,0.2")
    ]
    found = write("found.csv", "\n".join(["image,label,x,y,score", *rows]))
    rows = [f"{i}.jpg,{each}" for i in range(10) for each in ("cow,1,1", "cow,5,5", "pig,9,9")]
    truth = write("truth.csv", "\n".join(["image,label,x,y", *rows]))
    for score in (0.5, "best"):
        totals = dm.estimate(truth, found, score=score, distance=1)
        figures = [
            totals.classes[name][key] for name in ("cow", "pig") for key in ("detected", "total")
        ]
        assert figures == pytest.approx([50, 100, 50, 50])
        assert totals.overall["total"] == pytest.approx(150)


def test_a_stratum_with_no_labels_is_undefined(farm):
    totals = farm.estimate(farm.random[farm.random >= 20], conditions=farm.sites, by="site")
    first = totals.strata["site"]["s0"]["overall"]
    assert (first["detected"], first["total"], first["interval"]) == (
        farm.detected[:20].sum(),
        None,
        None,
    )
    assert totals.overall["total"] > 0
    assert "assume that the labelled images are a random sample" in str(totals)


@pytest.mark.parametrize("chosen", ["most", "occupied", "least"])
def test_chosen_images_are_refused(farm, chosen):
    order = np.argsort(farm.detected, kind="stable")
    labelled = {
        "most": order[-40:],
        "least": order[:40],
        "occupied": np.flatnonzero(farm.truth)[:40],
    }
    with pytest.raises(dm.Error, match="not a random sample"):
        farm.estimate(labelled[chosen])


def test_whole_sites_are_a_sample_of_sites(farm):
    labelled, sites = range(100), {"conditions": farm.sites}
    with pytest.raises(dm.Error, match=r"(?s)only 5 of the 20 by site.*--group-by site"):
        farm.estimate(labelled, **sites)
    by_site = farm.estimate(labelled, by="site", **sites)
    assert by_site.overall["total"] is None
    assert by_site.strata["site"]["s1"]["overall"]["total"] == farm.truth[20:40].sum()
    for some in (labelled, labelled[::2]):
        low, high = farm.estimate(some, group_by="site", **sites).overall["interval"]
        assert low < farm.truth.sum() < high
    assert (
        farm.estimate(farm.random, group_by="site", **sites).overall
        == farm.estimate(farm.random).overall
    )


def test_a_site_with_more_than_its_share_of_labels_counts_no_more(farm, surveys, tmp_path):
    farm.truth = farm.detected + 5 * (np.arange(400) < 40)
    rows = [(f"{i}.jpg", "near" if i < 40 else "far") for i in range(400)]
    sites = surveys.save(tmp_path / "two.csv", "image,site", rows)
    totals = farm.estimate([*range(30), *range(40, 400, 12)], conditions=sites)
    assert totals.overall["total"] == pytest.approx(farm.truth.sum(), rel=0.03)


def test_images_are_drawn_with_the_chances_that_are_recorded(write):
    rows = [f"{i}.jpg,1,1,0.9,{count}" for i, count in enumerate([0, 0, 0, 1, 2, 4, 60, 0])]
    found = write("found.csv", "\n".join(["image,x,y,score,count", *rows]))
    draws = [dm.sample(found, 3, seed=seed).drawn for seed in range(600)]
    assert {len(drawn) for drawn in draws} == {3}
    chances = {row["image"]: row["chance"] for drawn in draws for row in drawn}
    assert (sum(chances.values()), chances["6.jpg"]) == pytest.approx((3, 1))
    for image, chance in chances.items():
        times = sum(row["image"] == image for drawn in draws for row in drawn)
        assert times / 600 == pytest.approx(chance, abs=0.06)


def test_from_a_list_to_a_total(farm, cli, write, tmp_path):
    listed = tmp_path / "list.csv"
    assert cli("sample", farm.found, "--count", 60, "--output", listed).code == 0
    header, *lines = listed.read_text().splitlines()
    drawn = [int(line.partition(".")[0]) for line in lines]
    expected = farm.estimate(drawn, sample=listed)
    assert "weighted as they were drawn" in str(expected)

    filled = [
        line.replace(",,", f",{farm.truth[i]},") for i, line in zip(drawn, lines, strict=True)
    ]
    assert (
        dm.estimate(write("a.csv", "\n".join([header, *filled])), farm.found).overall
        == expected.overall
    )
    half = dm.estimate(write("b.csv", "\n".join([header, *filled[:30], *lines[30:]])), farm.found)
    assert half.overall["labelled"] == 30
    assert half.overall["interval"][0] < farm.truth.sum() < half.overall["interval"][1]

    occupied = [i for i in drawn if farm.truth[i]]
    with pytest.raises(dm.Error, match="--unlabelled empty"):
        farm.estimate(occupied, sample=listed)
    assert farm.estimate(occupied, sample=listed, unlabelled="empty").overall == expected.overall


def test_the_detections_must_list_the_whole_survey(farm, write):
    rows = [f"{i}.jpg,1,1,0.9" for i in np.flatnonzero(farm.detected)]
    with pytest.raises(dm.Error, match="must list the whole survey"):
        dm.estimate(
            farm.counts(farm.random), write("some.csv", "\n".join(["image,x,y,score", *rows]))
        )


def test_plots(farm, write):
    totals = farm.estimate(farm.random[farm.random >= 20], conditions=farm.sites, by="site")
    assert dm.plots.totals(totals).lines[0].get_xdata() == [totals.overall["total"]]
    assert len(dm.plots.totals(totals, "site").get_yticklabels()) == 20
    assert len(dm.plots.sample(dm.sample(farm.found, 40)).lines[0].get_xdata()) == 40
    rows = [f"{i / 40},{int(i % 4 == 0 or i > 25)}" for i in range(1, 40)]
    found = dm.thresholds(write("judged.csv", "\n".join(["score,correct", *rows])))
    assert dm.plots.judged(found).lines[-1].get_xdata()[0] == found.scores["object"]


def test_pictures_of_one_name_in_several_folders(write):
    names = [f"camera{c}/IMG_{i}.jpg" for i in range(10) for c in range(5)]
    found = write("found.csv", "\n".join(["image,x,y,score", *(f"{n},1,1,0.9" for n in names)]))
    counts = write("counts.csv", "\n".join(["image,count", *(f"{n},2" for n in names[::3])]))
    overall = dm.estimate(counts, found).overall
    assert (overall["labelled"], overall["total"]) == (17, pytest.approx(100))


def test_recordings_by_label_files(write, tmp_path):
    for i in range(30):
        write(f"heard/{i}.csv", "start,end,species,confidence\n1,2,wren,0.9\n5,6,wren,0.8\n")
    for i in range(0, 30, 3):
        write(f"labels/{i}.txt", "1\t2\twren\n5\t6\twren\n8\t9\twren\n")
    wren = dm.estimate(tmp_path / "labels", tmp_path / "heard").classes["wren"]
    assert (wren["detected"], wren["total"]) == (60, pytest.approx(90))
