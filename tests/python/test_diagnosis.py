"""Each part of a diagnosis, on scenes whose answer can be worked out by hand."""

import numpy as np
import pytest

import detmetrics as dm
from scenes import FAR, A, B, dataset, found, grid, random_scene, truth

CLASSES = ("corvid", "pigeon")


@pytest.mark.parametrize(
    ("kind", "detection", "lost"),
    [
        ("duplicate", found(B, 0.8), 0),
        ("background", found(FAR, 1), 51 / 101 / 2),
        ("both", found((5, 0, 10, 10), 1, label=2), 0),
        ("class", found(A, 0.8, label=2), 50 / 101),
        ("location", found((5, 0, 10, 10), 0.8), 50 / 101),
    ],
)
def test_each_kind_of_error(score, kind, detection, lost):
    labels = dataset([truth(A), truth(B)], 1, CLASSES)
    errors = score(labels, [found(B, 0.9), detection]).diagnose().errors
    missed = {} if kind in ("class", "location") else {"missed": 1}
    assert {name: n for name, n in errors["counts"].items() if n} == {kind: 1} | missed
    assert errors["lost_ap"][kind] == pytest.approx(lost)


def test_by_distance_near_means_twice_the_radius(score):
    detections = [found((8, 0, 10, 10), None), found((61, 50, 10, 10), None)]
    errors = score(dataset([truth(A), truth(B)]), detections, distance=5).diagnose().errors
    assert [errors["counts"][kind] for kind in ("location", "background", "missed")] == [1, 1, 1]
    assert errors["lost_ap"]["location"] is None


@pytest.mark.parametrize(
    "options", [{}, {"iou": 0.3, "protocol": "voc12"}, {"distance": 15}, {"inside": True}]
)
def test_the_breakdown_starts_from_the_results_ap_and_strata_add_up(score, options):
    labels, detections = random_scene(4, images=40, crowds=True)
    result = score(labels, detections, by="lighting,size", **options)
    diagnosis = result.diagnose()
    assert diagnosis.errors["ap"] == result.overall.ap_at_threshold
    for levels in diagnosis.strata.values():
        for kind, count in diagnosis.errors["counts"].items():
            assert sum(level["counts"][kind] for level in levels.values()) == count
    dusk = score(labels, detections, where="lighting=dusk", **options).diagnose()
    assert diagnosis.strata["lighting"]["dusk"] == dusk.errors


def test_calibration(score):
    boxes = grid(20)
    labels = dataset([truth(box) for box in boxes[:6] + boxes[10:12]])
    detections = [found(box, 0.95 if i < 10 else 0.2) for i, box in enumerate(boxes)]
    calibration = score(labels, detections).diagnose().calibration
    assert [each["precision"] for each in calibration["bins"] if each["detections"]] == [0.2, 0.6]
    assert calibration["ece"] == pytest.approx(0.35 / 2)
    assert score(labels, [found(A, 95)]).diagnose().calibration is None


def test_the_size_at_which_ap_halves(score):
    """Recall climbs from 0 at 10 px to 1 at 40 px, evenly in the logarithm of the side."""
    rng = np.random.default_rng(0)
    octaves = rng.uniform(0, 3, 3000)
    truths = [truth((0, 0, side, side), i + 1) for i, side in enumerate(10 * 2**octaves)]
    seen = rng.random(3000) < octaves / 2
    detections = [found(t["bbox"], image=t["image_id"]) for t in np.array(truths)[seen]]
    cliff = score(dataset(truths, 3000), detections).diagnose().size_cliff
    assert cliff["half_size"] == pytest.approx(20, abs=1)
    assert sum(each["truths"] for each in cliff["bins"]) == 3000
    assert all(each["low"] <= each["side"] < (each["high"] or 81) for each in cliff["bins"])
    perfect = [found(t["bbox"], image=t["image_id"]) for t in truths]
    assert score(dataset(truths, 3000), perfect).diagnose().size_cliff["half_size"] is None


def test_the_worst_and_the_suspects(score):
    labels = dataset([truth(A), truth(A, 2), truth(B, 2), truth(FAR, 2)], 3)
    detections = [
        found(A, 0.8),
        found(A, 0.79),
        found(B, 0.2, 2),
        found(A, 0.9, 3),
        found(B, 0.5, 3),
    ]
    worst = score(labels, detections, score=0.4).diagnose(top=3).worst
    assert [each["image"] for each in worst["images"]] == ["frame2.jpg", "frame3.jpg", "frame1.jpg"]
    assert [each["cause"] for each in worst["misses"]] == ["missed", "score", "missed"]
    assert [each["cause"] for each in worst["false_alarms"]] == [
        "background",
        "duplicate",
        "background",
    ]
    assert [(each["image"], each["score"]) for each in worst["suspects"]] == [("frame3.jpg", 0.9)]


@pytest.fixture
def season(write):
    """The frames hold 3, 0, 2 and 0 birds, and the model counts 3, 2, 1 and 0."""
    days = ["2024-02-28", "2024-02-28", "2024-03-01", "2024-03-01"]
    frames = [{"date": day, "hour": hour} for day, hour in zip(days, (6, 6, 6, 8), strict=True)]
    truths = [truth(box, i + 1) for i, n in enumerate((3, 0, 2, 0)) for box in grid(n)]
    detections = [found(box, image=i + 1) for i, n in enumerate((3, 2, 1, 0)) for box in grid(n)]
    return write("truth.json", dataset(truths, frames)), write("found.json", detections)


def test_no_frames_is_not_no_birds(season):
    counts = dm.evaluate(*season).diagnose().counts

    def rows(condition):
        return [
            (level, *(row[key] for key in ("frames", "truths", "detections")))
            for level, row in counts[condition].items()
        ]

    assert rows("date") == [
        ("2024-02-28", 2, 3, 5),
        ("2024-02-29", 0, None, None),
        ("2024-03-01", 2, 2, 1),
    ]
    assert [(int(hour), *rest) for hour, *rest in rows("hour")] == [
        (6, 3, 5, 6),
        (7, 0, None, None),
        (8, 1, 0, 0),
    ]


def test_the_field_alarm_on_the_command_line(cli, season):
    assert cli("diagnose", *season, "--alarm", 1, "--json", "-").json["alarms"] == [
        {
            "over": 1,
            "tp": 1,
            "fp": 1,
            "fn": 1,
            "precision": 0.5,
            "recall": 0.5,
            "false_alarms_per_day": 0.5,
        }
    ]
    assert "Counts by date" in cli("diagnose", *season).out
    assert "Did you mean 'date'" in cli("diagnose", *season, "--count-by", "dat").err
    assert cli("diagnose", *season, "--alarm=-1").code == 2


def test_nothing_on_either_side(score):
    assert score(dataset([truth(A)]), []).diagnose().errors["lost_ap"]["missed"] == 1
    assert "background" in str(score(dataset([]), [found(A)]).diagnose())
