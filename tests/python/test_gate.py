"""Verdicts, rules and safeguards."""

import numpy as np
import pytest

import detmetrics as dm
from detmetrics.gate import compare
from scenes import FAR, A, dataset, found, random_scene, truth

IMAGES = 200
FIELDS = [
    {"lighting": "dusk" if i % 4 == 0 else "day", "site": i // 20} for i in range(IMAGES + 60)
]
TRUTH = dataset([truth(A, image) for image in range(1, IMAGES + 1)], FIELDS)


def model(finds=lambda i: True, alarms=0, score=0.9):
    """One bird in each of 200 frames, and then 60 empty frames."""
    hits = [found(A, score, i + 1) for i in range(IMAGES) if finds(i)]
    return hits + [found(FAR, score and 0.5, IMAGES + 1 + i) for i in range(alarms)]


@pytest.fixture
def gate(write):
    def run(*models, labels=TRUTH, **options):
        paths = [write(f"model{i}.json", each) for i, each in enumerate(models)]
        return compare(write("truth.json", labels), *paths, **{"resamples": 200} | options)

    return run


def rule(**keys):
    return {"rule": [keys]}


def test_the_three_verdicts(gate):
    assert gate(model(), model()).verdict == "pass"
    assert gate(model(lambda i: i % 3), model()).verdict == "pass"
    assert gate(model(), model(lambda i: i % 3)).verdict == "fail"

    unsure = gate(model(lambda i: i % 10 != 1), model(lambda i: i % 10 != 2), strict=True)
    assert (unsure.verdict, unsure.exit_code) == ("inconclusive", 3)
    assert 0.05 < unsure.checks[0]["smallest_drop"] < 0.1


def test_a_significant_drop_within_the_margin_does_not_fail(gate):
    models = model(), model(lambda i: i % 10)
    assert gate(*models).verdict == "fail"
    assert gate(*models, rules={"margin": 0.2}).verdict == "pass"


def test_a_collapse_at_dusk_that_the_pooled_figure_hides(gate):
    models = model(lambda i: i % 4 != 1), model(lambda i: i % 4 != 0)
    comparison = gate(*models, by="lighting", group_by="site")
    assert [c["stratum"] for c in comparison.checks if c["verdict"] == "fail"] == ["lighting=dusk"]

    unasked = gate(*models)
    assert unasked.checks[0]["difference"] == 0
    assert unasked.verdict != "fail"
    assert unasked.slices[0]["stratum"].startswith("lighting")
    assert "the search found a significant drop" in unasked.warnings[0]


def test_the_interval_is_that_of_paired_differences(gate):
    from scipy import stats

    before, after = np.random.default_rng(0).random((2, IMAGES)) < [[0.8], [0.6]]
    models = model(before.__getitem__), model(after.__getitem__)
    labels = dataset(TRUTH["annotations"], FIELDS[:IMAGES])
    options = {"rules": rule(metric="recall"), "labels": labels}
    by_image = stats.ttest_rel(after * 1.0, before * 1.0)
    check = gate(*models, group_by="image", **options).checks[0]
    assert check["interval"] == pytest.approx(by_image.confidence_interval(), abs=1e-4)

    after[:60] = False
    by_site = stats.ttest_rel(after.reshape(10, -1).mean(1), before.reshape(10, -1).mean(1))
    check = gate(models[0], model(after.__getitem__), group_by="site", **options).checks[0]
    assert check["interval"] == pytest.approx(by_site.confidence_interval(), abs=1e-4)
    assert check["p_value"] == pytest.approx(by_site.pvalue / 2, rel=0.01)


def test_only_checks_that_could_fail_on_their_own_ask_for_more_evidence(gate):
    def p_value(changed, **options):
        """Eight classes of 25 birds. The first loses 8, and some others trade 8 for 8."""
        labels = dataset([truth(A, i + 1, i // 25 + 1) for i in range(200)], 200, "abcdefgh")

        def version(missed):
            return [found(A, 0.9, i + 1, i // 25 + 1) for i in range(200) if not missed(i)]

        before = version(lambda i: 0 < i // 25 <= changed and i % 25 > 16)
        after = version(lambda i: i // 25 <= changed and i % 25 < 8)
        checks = gate(before, after, labels=labels, resamples=20_000, **options).checks
        return checks[0]["p_value"]

    each = {"metric": "recall", "class": "*"}
    alone = p_value(0, rules=rule(**each))
    assert alone == pytest.approx(p_value(0, rules=rule(metric="recall", **{"class": "a"})))
    assert p_value(0, rules={"rule": [each] * 3}) == pytest.approx(2**-8, rel=0.3)
    assert p_value(7, rules=rule(**each)) > 3 * alone


def test_three_birds_prove_nothing(gate):
    labels = dataset([truth(A, image) for image in (1, 2, 3)], 3)
    assert gate(model(lambda i: i < 3), [found(FAR)], labels=labels).verdict == "inconclusive"


@pytest.mark.parametrize("species", [1, 3, 6])
def test_a_trail_camera_with_18_animals(gate, species):
    names = [f"species {i}" for i in range(species)] + ["dog"]
    labels = dataset([truth(A, i + 1, i % species + 1) for i in range(18)], 126, names)

    def version(located, named):
        return [
            found(A, 0.7, i + 1, i % species + 1 if i < named else species + 1)
            for i in range(located)
        ]

    first, second, final = version(13, 0), version(14, 0), version(17, 16)
    assert gate(first, final, labels=labels).verdict == "pass"
    assert gate(final, first, labels=labels).verdict == "fail"
    table = gate(first, second, final, labels=labels, rules=rule(metric="found", margin=1))
    assert [m["overall"]["found"] for m in table.to_dict()["models"]] == [13, 14, 17]
    assert [check["verdict"] for check in table.checks] == ["inconclusive", "pass"]


def test_a_candidate_without_scores_needs_the_baselines_threshold(gate):
    cluttered = model() + [found(FAR, 0.1, i % 200 + 1) for i in range(600)]
    halved = model(lambda i: i % 2, score=None)
    with pytest.raises(dm.Error, match=r"model1 has no scores.* model0 has no score threshold"):
        gate(cluttered, halved)
    assert gate(cluttered, halved, scores={"baseline": 0.5}).verdict == "fail"
    assert gate(cluttered, halved, score=0.5).verdict == "fail"
    assert gate(cluttered, halved, rules=rule(metric="recall")).verdict == "fail"
    with pytest.raises(dm.Error, match="scores to put a threshold on"):
        gate(halved, halved, score=0.5)


def test_a_baseline_that_lists_half_the_images_is_refused(gate):
    half = dataset(model(lambda i: i < 100), FIELDS[:100])
    with pytest.raises(dm.Error, match=r"not.run"):
        gate(half, model(lambda i: i % 5 < 3))


def test_f1_is_checked_without_scores_and_at_a_threshold(gate):
    assert {c["metric"] for c in gate(model(score=None), model()).checks} == {"f1"}
    timid = model(), model(score=0.3)[:100] + model()[100:]
    assert gate(*timid).verdict == "pass"
    assert gate(*timid, score=0.5).verdict == "fail"
    assert gate(*timid, score=0.5, scores={"model1": 0.3}).verdict == "pass"
    assert gate(*timid, rules={"scores": {"baseline": 0.5, "candidate": 0.3}}).verdict == "pass"


@pytest.mark.parametrize(
    ("keys", "verdict"),
    [
        ({"metric": "recall", "min": 0.99}, "pass"),
        ({"metric": "recall", "min": 0.991}, "fail"),
        ({"metric": "recall", "max_drop": 0.01}, "pass"),
        ({"metric": "recall", "max_drop": 0.01, "stratum": "lighting=dusk"}, "fail"),
        ({"metric": "recall", "max_drop": 0, "stratum": "lighting=day", "class": "bird"}, "pass"),
        ({"metric": "empty_alarm_rate", "max": 0.05}, "pass"),
        ({"metric": "fp", "max_drop": 2}, "fail"),
        ({"metric": "recall", "stratum": "size=large", "min": 0}, "fail"),
        ({"metric": "latency_ms.total_p95", "max": 100}, "fail"),
    ],
)
def test_hard_limits(gate, keys, verdict):
    assert gate(model(), model(lambda i: i % 100, alarms=3), rules=rule(**keys)).verdict == verdict


def test_detecting_nothing_is_no_way_to_shed_false_alarms(gate):
    comparison = gate(model(alarms=30), [], rules=rule(metric="empty_alarm_rate"))
    assert [check["verdict"] for check in comparison.checks] == ["fail", "inconclusive"]
    precision = gate(model(), [], rules=rule(metric="precision")).checks[-1]
    assert (precision["verdict"], precision["reason"]) == ("fail", "undefined for the candidate")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            '[[rule]]\nmetric = "recal"',
            "gate.toml: rule 1: unknown metric 'recal'. Did you mean 'recall'",
        ),
        ("[[rule]]\nmax_dorp = 0.1", "rule 1: unknown key 'max_dorp'. Did you mean 'max_drop'"),
        ("[[rules]]\nmin = 0.1", "unknown key 'rules'. Did you mean 'rule'"),
        ("[rule]\nmin = 0.1", r"write each rule under \[\[rule\]\]"),
        ('[[rule]]\nclass = "brid"', "unknown class 'brid'"),
        ('[[rule]]\nstratum = "lighting=dsk"', "Did you mean 'dusk'"),
        ('[[rule]]\nstratum = "light=dusk"', "Did you mean 'lighting'"),
        ('[[rule]]\nmetric = "recall"\nmin = 80', "runs from 0 to 1"),
        ('[[rule]]\nmin = "high"', "min must be a number"),
        ("[[rule]]\nmin = [1]", "min must be a number"),
        ('[[rule]]\nmetric = "ier"', "ier is a figure of sound"),
        ("[scores]\ncandidat = 0.4", "Did you mean 'candidate'"),
        ("margin = ", "gate.toml: Invalid value"),
    ],
)
def test_a_bad_rule_is_an_error(gate, write, text, message):
    with pytest.raises(dm.Error, match=message):
        gate(model(), model(), rules=write("gate.toml", text))


def test_what_changed(gate):
    before = [found(A, image=1), found(FAR, image=1), found(FAR, image=3), found(A, image=4)]
    after = [found(A, image=2), found((501, 500, 10, 10), image=1), found(FAR, 0.3, image=4)]
    comparison = gate(before, after)
    changes = comparison.to_dict()["models"][1]["changes"]
    counts = ("newly_missed", "newly_found", "new_false_alarms", "gone_false_alarms")
    assert [changes[name] for name in counts] == [2, 1, 1, 1]
    assert comparison.changes_csv().splitlines()[1:] == [
        "model1,frame4.jpg,missed,bird,0,0,10,10,",
        "model1,frame4.jpg,false_alarm,bird,500,500,10,10,0.3",
        "model1,frame1.jpg,missed,bird,0,0,10,10,",
    ]


def test_only_the_seed_changes_the_answer(gate):
    labels, before = random_scene(1, images=150, crowds=True)
    after = before[::2]

    def answer(**options):
        return gate(before, after, labels=labels, by="size,lighting", **options).checks

    expected = answer(threads=1)
    assert answer(threads=3) == expected
    assert answer(seed=1) != expected
    for records in (labels["images"], labels["annotations"], before, after):
        records.reverse()
    assert answer() == expected


def test_results_must_share_their_truth_and_settings(score):
    baseline = score(TRUTH, model())
    with pytest.raises(dm.Error, match=r"iou is 0\.5 for the baseline but 0\.35"):
        compare(baseline, score(TRUTH, model(), iou=0.35))
    moved = dataset([truth(FAR), *TRUTH["annotations"][1:]], FIELDS)
    with pytest.raises(dm.Error, match="truth differs from the baseline's on frame1"):
        compare(baseline, score(moved, model()))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"protocol": "coco"},
        {"distance": 20, "where": "lighting=day", "map": {"gull": "pigeon"}},
    ],
)
def test_a_saved_baseline_gives_what_its_detections_would(gate, score, options):
    labels, before = random_scene(2, images=40, crowds=True)
    before = [each | {"score": float(np.float32(each["score"]))} for each in before]
    saved = score(labels, before, score=0.3, **options).to_baseline()
    labels["images"].reverse()
    options = options | {"labels": labels, "by": "size,pose"}
    expected = gate(before, before[::2], scores={"baseline": 0.3}, **options).to_dict()
    assert gate(saved, before[::2], **options).to_dict() == expected


def test_a_saved_baseline_is_refused_if_anything_differs(gate, score):
    saved = score(TRUTH, model()).to_baseline()
    moved = dataset([truth(FAR), *TRUTH["annotations"][1:]], FIELDS)
    for text, options, message in [
        (saved, {"labels": moved}, "the truth differs"),
        (saved, {"iou": 0.4}, "the settings differ"),
        (saved.replace('"version":2', '"version":9'), {}, "has version 9"),
        (saved[:-100], {}, "damaged"),
        (saved.replace('"image":[0,', '"image":[999,'), {}, "damaged"),
    ]:
        with pytest.raises(dm.Error, match=f"model0.json: .*{message}"):
            gate(text, model(), **options)
