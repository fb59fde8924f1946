"""One model's intervals against SciPy, and what is resampled."""

import json

import numpy as np
import pytest
from scipy import stats

import detmetrics as dm
from scenes import FAR, A, dataset, found, grid, random_scene, truth


def test_small_counts_get_exact_bounds(score):
    labels = dataset([truth(A, image) for image in range(1, 19)], 78)
    intervals = score(labels, [found(A, image=image) for image in range(1, 17)]).intervals().overall
    assert intervals["recall"] == pytest.approx(stats.binomtest(16, 18).proportion_ci())
    assert intervals["empty_alarm_rate"] == pytest.approx([0, 0.0487], abs=1e-4)
    assert intervals["precision"] == pytest.approx([0.05 ** (1 / 16), 1])


def test_birds_that_go_missing_together_widen_the_interval(score):
    truths = [truth((20 * i, 0, 10, 10), image) for image in range(1, 21) for i in range(10)]

    def width(detections):
        return np.ptp(
            score(dataset(truths, 20), [found(t["bbox"], image=t["image_id"]) for t in detections])
            .intervals()
            .overall["recall"]
        )

    assert width(truths[::2]) < 0.16 < 0.4 < width(truths[:100])


def test_every_figure_of_every_stratum_lies_in_its_interval(score):
    result = score(*random_scene(3, images=60), by="size,lighting:pose")
    intervals = result.intervals(resamples=100)
    checked = 0
    for by, levels in result.strata.items():
        for level, stratum in levels.items():
            bounds = intervals.strata[by][level]
            pairs = [
                (figures, bounds["classes"][name]) for name, figures in stratum.classes.items()
            ]
            for figures, own in [(stratum.overall, bounds["overall"]), *pairs]:
                for name, value in figures.to_dict().items():
                    if own.get(name):
                        assert own[name][0] - 1e-9 <= value <= own[name][1] + 1e-9
                        checked += 1
    assert checked > 500


def test_the_command_line_adds_them(cli, write):
    files = (
        write("t.json", dataset([truth(A)], 5)),
        write("d.json", [found(A), found(FAR, image=2)]),
    )
    assert "95% intervals" in cli("evaluate", *files, "--intervals").out
    document = cli("evaluate", *files, "--intervals", "--json", "-").json
    assert document["intervals"]["overall"]["recall"] == pytest.approx([0.05, 1])
    assert cli("evaluate", *files, "--group-by", "site").code == 2
    assert cli("evaluate", *files, "--seed=-1").code == 2


@pytest.mark.parametrize(
    ("fields", "options", "resampled"),
    [
        (lambda i: {"plot": i // 10}, {}, "120 images"),
        (lambda i: {"Site": i // 10}, {}, "12 groups by Site"),
        (lambda i: {"site": i // 10}, {"group_by": "image"}, "120 images"),
        (lambda i: {"location_id": i // 20, "video": i // 4}, {}, "6 groups by location_id"),
        (lambda i: {"site": i // 60, "video": i // 4}, {}, "30 groups by video"),
        (lambda i: {"site": i // 60}, {}, "120 images"),
        (lambda i: {"site": i // 60}, {"group_by": "site"}, "2 groups by site"),
        (lambda i: {"burst": i // 10} if i < 100 else {}, {}, "30 groups by burst"),
        (lambda i: {"video_name": "a"}, {}, "6 blocks of 1 group by video_name"),
    ],
)
def test_what_is_resampled(score, fields, options, resampled):
    labels = dataset([truth(A, i + 1) for i in range(120)], [fields(i) for i in range(120)])
    result = score(labels, [found(A, image=i + 1) for i in range(90)])
    intervals = result.intervals(resamples=20, **options)
    assert json.loads(intervals.to_json())["intervals"]["resampled"] == resampled
    assert resampled in str(intervals)
    assert resampled in dm.compare(result, result, resamples=20, **options).to_markdown()


def test_a_site_has_an_interval_of_its_own_unless_sites_were_asked_for(score):
    labels = dataset([truth(A, i + 1) for i in range(80)], [{"site": i // 20} for i in range(80)])
    result = score(labels, [found(A, image=i + 1) for i in range(0, 80, 2)], by="site")
    exact = stats.binomtest(10, 20).proportion_ci()
    assert result.intervals().strata["site"]["2"]["overall"]["recall"] == pytest.approx(exact)
    assert result.intervals(group_by="site").strata["site"]["2"]["overall"]["recall"] is None


def test_one_image_is_resampled_in_blocks(score):
    boxes = grid(800)

    def width(seen):
        result = score(dataset([truth(box) for box in boxes], 31), [found(box) for box in seen])
        intervals = result.intervals(resamples=200).overall
        assert intervals["empty_alarm_rate"] == pytest.approx([0, 1 - 0.05 ** (1 / 30)])
        return np.ptp(intervals["recall"])

    assert width(boxes[::2]) < 0.1 < 0.3 < width(boxes[:400])
