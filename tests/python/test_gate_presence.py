"""Intervals and rules on presence, against scikit-learn on resampled tables."""

import numpy as np
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score

import detmetrics as dm
from scenes import A, dataset, found, truth

UNITS = 300
PRESENT = np.random.default_rng(0).random((UNITS, 2)) < [0.3, 0.15]
FIGURES = {
    "ap": average_precision_score,
    "roc_auc": roc_auc_score,
    "specificity": lambda present, scores: np.mean(scores[~present] < 0.5),
}


def classifier(seed, skill, least):
    """Scores in tenths, so that many tie. Those under `least` are not reported."""
    noise = np.random.default_rng(seed).normal(0, 1, PRESENT.shape)
    scores = np.round(1 / (1 + np.exp(1.5 - skill * PRESENT - noise)), 1)
    return np.where(scores < least, 0, scores)


@pytest.fixture
def scored(score):
    labels = dataset(
        [truth(A, i + 1, c + 1) for i, c in np.argwhere(PRESENT).tolist()], UNITS, "ab"
    )
    return lambda scores: score(
        labels,
        [found(A, scores[i, c], i + 1, c + 1) for i, c in np.argwhere(scores).tolist()],
        presence="image",
        score=0.5,
    )


@pytest.mark.parametrize("least", [0, 0.5])
@pytest.mark.parametrize("figure", FIGURES)
def test_intervals_are_as_wide_as_a_bootstrap_of_the_table(scored, figure, least):
    before, after = classifier(1, 2, least), classifier(2, 1.5, least)
    draws = np.random.default_rng(3).integers(UNITS, size=(200, UNITS))
    old, new = (
        np.array([FIGURES[figure](PRESENT[rows, 0], scores[rows, 0]) for rows in draws])
        for scores in (before, after)
    )
    interval = scored(before).intervals(resamples=400).classes["a"][figure]
    assert np.ptp(interval) == pytest.approx(3.92 * old.std(), rel=0.2)

    rules = {"rule": [{"metric": figure, "class": "a"}]}
    check = dm.compare(scored(before), scored(after), rules=rules, search=False).checks[0]
    assert np.ptp(check["interval"]) == pytest.approx(3.92 * (new - old).std(), rel=0.2)
    assert np.mean(check["interval"]) == pytest.approx(check["difference"])


def test_a_class_that_vanishes_blocks(scored):
    scores = classifier(1, 3, 0.3)
    comparison = dm.compare(scored(scores), scored(scores * [1, 0]))
    assert {check["class"] for check in comparison.checks if check["verdict"] == "fail"} == {
        None,
        "b",
    }
    rules = {"rule": [{"metric": "tn", "margin": 5}]}
    assert dm.compare(scored(scores), scored(scores**0.3), rules=rules).verdict == "fail"
