"""Thresholds from judged detections, and score rules with a confidence."""

import csv
import json
import math

import numpy as np
import pytest
from scipy import stats
from sklearn.linear_model import LogisticRegression

import detmetrics as dm


def table(header, rows):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows)]) + "\n"


def generated(count, seed=0):
    rng = np.random.default_rng(seed)
    score = rng.uniform(0.1, 0.99, count).round(3)
    return score, rng.random(count) < 1 / (1 + np.exp(-2 - 1.5 * np.log(score / (1 - score))))


@pytest.fixture
def judge(write):
    """judge(scores, verdicts, **goals) gives the figures of one class."""
    return lambda scores, verdicts, **goals: dm.thresholds(
        write("judged.csv", table("score,correct", zip(scores, verdicts, strict=True))), **goals
    ).classes["object"]


def test_real_judgements_give_the_figures_of_statsmodels_and_mapie(data):
    folder = data / "presence" / "birdnet_verified"
    expected = json.loads((folder / "expected.json").read_text())
    goals = {"precision": 0.9, "confidence": 0.9}
    found = dm.thresholds(folder / "verified.csv", **goals).classes
    pooled = dm.thresholds(folder / "verified.csv", columns={"label": "none"}, **goals)
    found["all"] = pooled.classes["object"]
    assert len(found) == 7
    for name, own in found.items():
        fit = expected[name]["regression_on_logit_score"]
        assert (own["judged"], own["right"]) == (expected[name]["n"], expected[name]["correct"])
        figures = [own["intercept"], own["slope"], own["score_at_probability"]]
        assert figures == pytest.approx(list(fit.values()), rel=1e-7)
        # MAPIE passes a threshold of 0, though nothing under 0.1 was judged. For the flycatcher its
        # floating point counts one error too many, and for the warbler it passes none although its
        # own p-value at 0.2 is 0.00024. For both, Holm's procedure on SciPy's tails gives 0.2.
        best = expected[name]["mapie_precision_0.9_confidence_0.9"]["best"]
        best = 0.2 if name in ("Pacific-slope Flycatcher", "Wilson's Warbler") else best
        assert own["certified_score"] == (None if best is None else max(best, 0.1))
    assert (
        found["Swainson's Thrush"]["remark"]
        == "rests on only 3 wrong, lies under every judged score"
    )


@pytest.mark.parametrize("logits", [False, True])
def test_the_fit_is_scikit_learns(judge, logits):
    score, right = generated(300)
    logit = np.log(score / (1 - score))
    model = LogisticRegression(C=np.inf, tol=1e-12).fit(logit[:, None], right)
    at = (math.log(4) - model.intercept_[0]) / model.coef_[0, 0]
    own = judge(logit if logits else score, right, probability=0.8)
    assert own["score_at_probability"] == pytest.approx(at if logits else 1 / (1 + math.exp(-at)))


@pytest.mark.parametrize(
    ("verdicts", "remark"),
    [
        ("111111111111", "all are right"),
        ("000000000000", "all are wrong"),
        ("000000111111", "a perfect split, wrong up to 0.35 and right from 0.4"),
        ("111111000000", "a perfect split"),
        ("111101010000", "not right more often"),
        ("0101", "too few"),
    ],
)
def test_where_no_curve_fits_it_says_why(judge, verdicts, remark):
    own = judge([(2 + i) / 20 for i in range(len(verdicts))], verdicts)
    assert own["score_at_probability"] is None
    assert remark in own["remark"]


def test_it_says_how_many_more_to_judge(judge):
    needed = math.ceil(math.log(0.05 / 100) / math.log(0.9))
    few = judge([0.5] * 30, [1] * 30, precision=0.9)
    assert (few["certified_score"], few["more_to_judge"]) == (None, needed - 30)
    assert judge([0.5] * (needed - 1), [1] * (needed - 1), precision=0.9)["certified_score"] is None
    assert judge([0.5] * needed, [1] * needed, precision=0.9)["certified_score"] == 0.5
    assert judge([0.5] * 30, [1, 0] * 15, precision=0.9)["more_to_judge"] is None


def test_every_way_to_write_a_verdict_gives_the_same(write, judge):
    score, right = generated(200)
    clean = judge(score, right.astype(int), precision=0.8)
    for header, words in {
        "Verify": "ny",
        "valid": ("FALSE", "True"),
        "OK?": ("0.0", "1.0"),
    }.items():
        rows = [
            f"{s};{words[r]}".replace(".", ",", 1)
            for s, r in zip(score, right.tolist(), strict=True)
        ]
        path = write("other.csv", "\r\n".join([f"\ufeffConfidence;{header}", "0,5;", *rows]))
        columns = {"correct": header} if header == "OK?" else None
        assert dm.thresholds(path, precision=0.8, columns=columns).classes["object"] == clean


def test_review_folders(write, judge, tmp_path):
    score, right = generated(60)
    for i, (s, r) in enumerate(zip(score, right, strict=True)):
        write(f"segments/Wren/{'Positive' if r else 'Negative'}/{s:.3f}_{i}_a_b_3.0s_6.0s.wav", "")
    write("segments/Wren/0.500_99_a_b_3.0s_6.0s.wav", "")
    for folder in ("segments", "segments/Wren"):
        found = dm.thresholds(tmp_path / folder)
        assert found.classes == {"Wren": judge(score, right)}
        assert "left out 1 not judged" in str(found)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("score,correct\n0.5,1\n0.6,maybe\n", "line 3: 'maybe' is neither right nor wrong"),
        ("score,fine\n0.5,1\n", "--column correct=HEADER"),
        ("score,correct,valid\n0.5,1,0\n", "--column correct=valid"),
        ("score,correct\n0.5,\n0.6,y\n", "If blank means wrong"),
        ("score,correct\n0.5,\n", "no detection has been judged"),
        ("species,correct\nwren,1\n", "no column holds the score"),
    ],
)
def test_bad_tables(cli, write, text, message):
    run = cli("thresholds", write("judged.csv", text))
    assert run.code == 2
    assert message in run.err


def test_the_output_is_a_file_of_class_scores(cli, write, tmp_path):
    rows = [("wren", 0.5, 1)] * 80 + [("=owl", 0.9, 0)] * 5
    output = tmp_path / "scores.csv"
    judged = write("judged.csv", table("species,score,correct", rows))
    run = cli("thresholds", judged, "--precision", 0.9, "--output", output)
    assert "none of their detections count: =owl" in run.err
    labels = write("labels.csv", "image,label,x,y,score\na,wren,1,1,0.6\na,=owl,9,9,0.9\n")
    truth = write("truth.csv", "image,label,x,y\na,wren,1,1\na,=owl,9,9\n")
    result = dm.evaluate(truth, labels, distance=1, class_scores=output)
    assert result.class_scores == {"wren": 0.5, "=owl": math.inf}


def test_a_drawn_list_is_weighted_as_it_was_drawn(write):
    """Nine in ten detections are low and wrong, but only one in five of those drawn."""
    scores = [0.1] * 9000 + list(np.linspace(0.6, 0.99, 1000))
    rows = [("a.wav", i, i + 1, "wren", score) for i, score in enumerate(scores)]
    found = write("found.csv", table("file,start,end,species,score", rows))
    drawn = dm.sample(found, 600, seed=1)
    assert (
        drawn.to_csv() == dm.sample(found, 600, seed=1).to_csv() != dm.sample(found, 600).to_csv()
    )
    assert sum(1 / row["chance"] for row in drawn.drawn) == pytest.approx(10_000)
    listed = list(csv.DictReader(drawn.to_csv().splitlines()))
    assert len({row["start"] for row in listed}) == 600

    def certified(verdict, columns):
        rows = [[(row | {"correct": verdict(row)})[c] for c in columns] for row in listed]
        judged = write("judged.csv", table(",".join(columns), rows))
        return dm.thresholds(judged, precision=0.7).scores["wren"]

    def truly(row):
        return int(float(row["score"]) > 0.5)

    assert certified(truly, ["label", "score", "correct"]) == 0.1
    assert certified(truly, list(listed[0])) == 0.11
    highest = max(listed, key=lambda row: float(row["score"]))
    # Nothing is known of a band that nobody judged.
    assert (
        certified(
            lambda row: "" if row["band"] == "1" else int(row is not highest), list(listed[0])
        )
        == 0.6
    )


def test_copies_within_a_group_add_nothing(write):
    rows = [(site, 0.5, 1) for site in range(20) for _ in range(10)]
    judged = write("judged.csv", table("site,score,correct", rows))
    assert dm.thresholds(judged, precision=0.9).scores["object"] == 0.5
    assert dm.thresholds(judged, precision=0.9, group_by="site").scores["object"] == math.inf


@pytest.fixture
def certify(write):
    """certify(scores, rule) scores one animal in each image, each of them found."""

    def run(scores, rule, per_site=1, false=(), **options):
        rows = [(i, 5, 5, i // per_site) for i in range(len(scores))]
        found = [(i, 5, 5, s) for i, s in enumerate(scores)] + [
            (i, 50, 50, s) for i, s in enumerate(false)
        ]
        return dm.evaluate(
            write("truth.csv", table("image,x,y,site", rows)),
            write("found.csv", table("image,x,y,score", found)),
            **{"distance": 1, "score": rule, "confidence": 0.95} | options,
        ).score

    return run


def test_recall_rests_on_the_exact_binomial_bound(certify):
    scores = np.linspace(0.2, 0.9, 500)
    misses = max(k for k in range(50) if stats.binom.cdf(k, 500, 0.1) <= 0.05)
    assert certify(scores, "recall=0.9") == scores[misses]
    assert certify(scores[:59], "recall=0.95") == scores[0]
    with pytest.raises(dm.Error, match=r"on 58 groups by site\. That would take about 1\.1 times"):
        certify(scores[:58], "recall=0.95")


def test_the_animals_of_a_site_that_share_their_fate_are_one(certify):
    sites = np.linspace(0.2, 0.9, 100)
    alone = certify(sites, "recall=0.9")
    assert certify(sites.repeat(10), "recall=0.9", per_site=10) == alone
    assert certify(sites.repeat(10), "recall=0.9", per_site=10, group_by="image") > alone


def test_a_few_good_sites_do_not_rule_out_a_blind_one(certify):
    scores = np.random.default_rng(0).random(600)
    with pytest.raises(dm.Error, match="group by image"):
        certify(scores, "recall=0.9", per_site=30)
    assert certify(scores, "recall=0.9", per_site=15) <= np.quantile(scores, 0.02)


def test_precision_is_certified_as_that_of_judgements_is(certify, judge):
    score, right = generated(400)
    hits, false = score[right], score[~right]
    certified = judge(score, right, precision=0.8)["certified_score"]
    assert certified <= certify(hits, "precision=0.8", false=false) <= certified + 0.1
    assert certify(hits, "precision=0.8", false=false, confidence=None) < certified


def test_merged_songs_are_certified_by_recording(write):
    songs = [(f"{i}.wav", 1, 2, "wren") for i in range(100)]
    truth = write("truth.csv", table("file,start,end,species", songs))
    pieces = [(*song, (i + 0.5) / 100) for i, song in enumerate(songs)]
    pieces += [("0.wav", 5, 6, "wren", 0.035), ("0.wav", 8, 9, "wren", 0.045)]
    found = write("found.csv", table("file,start,end,species,score", pieces))
    result = dm.evaluate(truth, found, song_gap=0.5, score="recall=0.9", confidence=0.95)
    assert (result.score, result.overall.tp) == (0.04, 96)


@pytest.mark.parametrize("rule", [None, "best"])
def test_confidence_is_not_a_threshold(certify, rule):
    with pytest.raises(dm.Error, match="give that as the score"):
        certify([0.5], rule)
