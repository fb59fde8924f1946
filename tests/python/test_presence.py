"""Whether each class is in each unit, against scikit-learn on the dense table."""

import json
import pickle

import numpy as np
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score

import detmetrics as dm
from scenes import dataset, found, random_scene, truth

NAMES = ["corvid", "pigeon", "gull"]
SOUNDS = "filename\tonset\toffset\tevent_label"


def assert_equals_scikit_learn(result, present, scores, names, threshold=None):
    assert result.overall.images == len(present)
    counted = scores > 0 if threshold is None else scores >= threshold
    aps, areas = [], []
    for name, yes, score, said in zip(names, present.T, scores.T, counted.T, strict=True):
        own = result.classes[name]
        counts = [(yes & said), (~yes & said), (yes & ~said), (~yes & ~said)]
        assert [own.tp, own.fp, own.fn, own.tn] == [each.sum() for each in counts]
        aps += [average_precision_score(yes, score)] if yes.any() else []
        assert own.ap == (pytest.approx(aps[-1], abs=1e-12) if yes.any() else None)
        both = yes.any() and not yes.all()
        areas += [roc_auc_score(yes, score)] if both else []
        assert own.roc_auc == (pytest.approx(areas[-1], abs=1e-12) if both else None)
    assert result.overall.ap == pytest.approx(np.mean(aps), abs=1e-12)
    assert result.overall.roc_auc == (pytest.approx(np.mean(areas), abs=1e-12) if areas else None)
    assert result.overall.tn == (~present & ~counted).sum()
    if not present.all():
        assert result.overall.specificity == pytest.approx(result.overall.tn / (~present).sum())


def dense(document, detections, unit_of):
    units = {image["id"]: unit_of(image) for image in document["images"]}
    rows = {unit: row for row, unit in enumerate(dict.fromkeys(units.values()))}
    present, scores = np.zeros((len(rows), 3), bool), np.zeros((len(rows), 3))
    for each in document["annotations"]:
        present[rows[units[each["image_id"]]], each["category_id"] - 1] = True
    for each in detections:
        cell = rows[units[each["image_id"]]], each["category_id"] - 1
        scores[cell] = max(scores[cell], each["score"])
    return present, scores


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("unit", ["image", "sequence", "site", "site:lighting"])
def test_boxes_reduce_to_presence_in_any_unit(score, seed, unit):
    document, detections = random_scene(seed, images=60, ties=seed % 2, crowds=True, most=2)
    for number, image in enumerate(document["images"]):
        image |= {"site": number // 4, "seq_id": number // 2 % 2, "lighting": "ab"[number % 3 > 0]}
    keys = {"image": ["id"], "sequence": ["site", "seq_id"]}.get(unit, unit.split(":"))
    tables = dense(document, detections, lambda image: tuple(image[key] for key in keys))
    result = score(document, detections, presence=unit, score=0.5)
    assert_equals_scikit_learn(result, *tables, NAMES, 0.5)
    assert result.to_dict()["settings"]["presence"] == unit
    assert pickle.loads(pickle.dumps(result)).to_json() == result.to_json()


def test_real_boxes_give_the_image_level_figures(data):
    folder = data / "images" / "coco-val2017-mini"
    expected = json.loads((data / "images" / "coco-extras" / "expected.json").read_text())
    for name, figures in expected.items():
        result = dm.evaluate(folder / "gt_coco.json", data / "images" / name, presence="image")
        assert result.overall.ap == pytest.approx(figures["image_level"]["cmap"], abs=1e-12)
        wanted = figures["image_level"]["macro_roc_auc"]
        assert result.overall.roc_auc == pytest.approx(wanted, abs=1e-12)


@pytest.mark.parametrize("logits", [False, True])
def test_an_evaluator_takes_a_matrix_of_scores(logits):
    rng = np.random.default_rng(0)
    present = rng.random((200, 3)) < 0.3
    scores = rng.normal(present, 1) if logits else (0.3 * present + rng.random((200, 3))).round(1)
    evaluator = dm.Evaluator(NAMES, score=0.5)
    evaluator.update(scores[:120], present[:120])
    evaluator.update(scores[120:].tolist(), present[120:].tolist())
    assert_equals_scikit_learn(evaluator.compute(), present, scores, NAMES, 0.5)
    with pytest.raises(dm.Error, match="3 columns"):
        evaluator.update(scores[:, :2], present[:, :2])


def test_an_evaluator_takes_labels_without_boxes():
    evaluator = dm.Evaluator(NAMES)
    said = [{"labels": [0, 1], "scores": [0.9, 0.2]}, {"labels": [2], "scores": [0.4]}]
    evaluator.update(said, [{"labels": [0, 0]}, {"labels": [1]}])
    result = evaluator.compute()
    assert (result.overall.tp, result.overall.fp, result.overall.fn, result.overall.tn) == (
        1,
        2,
        1,
        2,
    )
    assert result.confusion.counts[1, 2] == 1
    with pytest.raises(dm.Error, match="expected the key 'boxes'"):
        evaluator.update([{"labels": [0], "bbox": [[0, 0, 1, 1]]}], [{"labels": [0]}])
    by_label = dm.Evaluator(NAMES, score=0.5)
    by_label.update(np.eye(3), [0, 1, 1])
    assert by_label.compute().overall.tp == 2


def table(rows):
    header = SOUNDS + "\tscore" * (len(rows[0]) == 5)
    return "\n".join([header, *("\t".join(map(str, row)) for row in rows)])


@pytest.mark.parametrize("hop", [3, 2, 1.5])
@pytest.mark.parametrize("seed", range(3))
def test_windows_are_the_detections_own(write, seed, hop):
    rng = np.random.default_rng(seed)
    starts = np.arange(0, 57.01 + hop % 3 / 2, hop)
    calls = [
        (name, start, start + rng.choice([0.1, 0.7, 2, 7]), NAMES[rng.integers(3)])
        for name in "ab"
        for start in rng.uniform(0, 52, 8).round(3)
    ]
    windows = [(name, start) for name in "ab" for start in starts]
    scores = rng.random((len(windows), 3)).round(2) * (rng.random((len(windows), 3)) < 0.4)
    present = np.zeros(scores.shape, bool)
    for row, (name, start) in enumerate(windows):
        for own, begin, end, label in calls:
            shared = min(end, start + 3) - max(begin, start)
            present[row, NAMES.index(label)] |= own == name and shared >= min(
                0.5, (end - begin) / 2
            )
    heard = [
        (name, start, min(start + 3, 60), label, score)
        for (name, start), row in zip(windows, scores, strict=True)
        for label, score in zip(NAMES, row, strict=True)
        if score
    ]
    files = write("t.tsv", table(calls)), write("d.tsv", table(heard))
    result = dm.evaluate(*files, duration=60, by="recording")
    assert_equals_scikit_learn(result, present, scores, NAMES)
    assert (result.timeline, list(result.strata["recording"])) == (None, ["a", "b"])
    assert dm.evaluate(*files, iou=0.5).timeline is not None
    unknown = dm.evaluate(*files)
    assert (unknown.overall.tp, unknown.overall.tn) == (result.overall.tp, None)
    assert "lengths are unknown" in unknown.warnings[0]


def test_no_short_call_is_lost_except_by_birdnets_rule(write):
    files = (
        write("t.tsv", table([("a", 2.9, 2.95, "wren")])),
        write("d.tsv", table([("a", 0, 3, "wren", 1)])),
    )
    assert dm.evaluate(*files, window=3, duration=9).overall.tp == 1
    assert dm.evaluate(*files, protocol="birdnet", duration=9).overall.fp == 1


@pytest.mark.parametrize(("window", "overlap"), [(3.0, 0.5), (5.0, 0.1)])
def test_birdnets_protocol_on_real_labels(data, window, overlap):
    folder = data / "presence" / "powdermill_windows"
    wanted = json.loads((folder / "expected.json").read_text())[
        f"window_{window}_overlap_{overlap}"
    ]
    options = {"protocol": "birdnet", "window": window, "min_overlap": overlap, "duration": 300}
    overall = dm.evaluate(folder / "truth", folder / "predicted", **options).overall
    assert (overall.images, overall.truths) == (wanted["rows"], wanted["positives"])
    assert overall.ap == pytest.approx(wanted["cmap"], abs=1e-12)
    assert overall.roc_auc == pytest.approx(wanted["macro_roc_auc"], abs=1e-12)


def test_a_failed_image_is_never_a_blank(score):
    images = dataset([], 3)["images"]
    images[2]["failure"] = "cannot be read"
    run = dataset([found()], 3) | {"images": images}
    result = score(dataset([truth()], 3), run, presence="image")
    assert (result.overall.tn, result.overall.specificity) == (1, 0.5)
    assert "Blank images removed: 1 of 2 (50.0%). Occupied images lost: 0 of 1" in str(result)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"presence": "image", "iou": 0.5}, "compares no shapes"),
        ({"presence": "image", "protocol": "coco"}, "compares no shapes"),
        ({"presence": "imgae"}, "Did you mean 'image'"),
        ({"presence": "sequence"}, "names no sequences"),
        ({"presence": "window"}, "for sound"),
        ({"presence": "image", "by": "size"}, "condition to split presence by"),
        ({"class_score": {"gul": 0.1}}, "Did you mean 'gull'"),
        ({"class_score": {"corvid": 0.1, "gul": 0.1}}, "Did you mean 'gull'"),
        ({"per_class": True, "score": 0.5}, "needs a rule"),
    ],
)
def test_what_cannot_be_meant_is_refused(score, options, message):
    with pytest.raises(dm.Error, match=message):
        score(*random_scene(0), **options)


@pytest.mark.parametrize("options", [{}, {"presence": "image"}])
@pytest.mark.parametrize("rule", ["best", "precision=0.7", "recall=0.3"])
def test_each_class_gets_the_threshold_that_it_would_get_alone(score, options, rule):
    scene = random_scene(2, images=40, most=3)
    result = score(*scene, score=rule, per_class=True, **options)
    for name in NAMES:
        alone = score(*scene, **options).choose_score(rule, name)
        assert result.class_scores[name] == alone
        assert result.classes[name].f1 == score(*scene, score=alone, **options).classes[name].f1
    assert score(*scene, class_score=result.class_scores, **options).overall == result.overall


def test_thresholds_by_class_come_from_a_validation_set_and_stay_in_a_baseline(write):
    one, other = (
        [
            write(f"{side}{seed}.json", each)
            for side, each in zip("td", random_scene(seed), strict=True)
        ]
        for seed in (1, 2)
    )
    chosen = dm.evaluate(*one, per_class=True).class_scores
    result = dm.evaluate(*other, per_class=True, validation=one)
    assert result.class_scores == chosen
    saved = dm.compare(other[0], write("b.json", result.to_baseline()), other[1]).results["b"]
    assert (saved.class_scores, saved.overall.tp) == (chosen, result.overall.tp)


def test_a_class_that_meets_the_goal_nowhere_counts_nothing(score):
    labels = dataset([truth(), truth(label=2, image=2)], 2, ["crow", "gull"])
    result = score(labels, [found(), found(label=2)], score="precision=0.9", per_class=True)
    assert (result.classes["crow"].tp, result.classes["gull"].detections) == (1, 0)
    assert "no score meets the goal" in str(result)


def test_presence_has_intervals_a_gate_a_diagnosis_and_a_report():
    random = np.random.default_rng(3)
    present = random.random((300, 3)) < 0.3
    noise = random.random(present.shape)

    def scored(skill):
        evaluator = dm.Evaluator(NAMES, score=0.5)
        evaluator.update((skill * present + noise) / (1 + skill), present)
        return evaluator.compute()

    good, poor = scored(0.8), scored(0.1)
    low, high = good.intervals().overall["roc_auc"]
    assert poor.overall.roc_auc < low < good.overall.roc_auc < high <= 1
    assert dm.compare(good, poor).verdict == "fail"
    assert dm.compare(good, scored(0.8)).verdict == "pass"
    assert str(poor.diagnose())
    assert "presence by image" in poor.to_html()
