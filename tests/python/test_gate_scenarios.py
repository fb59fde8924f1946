"""Broken models block, harmless changes pass, and equal models seldom fail.

These are the scenarios of benchmarks/gate_simulation.py, with fewer runs and so looser bounds.
"""

import importlib
import sys
from pathlib import Path

import numpy as np
import pytest

import detmetrics as dm

sys.path.append(str(Path(__file__).parents[2] / "benchmarks"))
simulation = importlib.import_module("gate_simulation")
Survey, Bursts, Mosaic = simulation.Survey, simulation.Bursts, simulation.Mosaic


@pytest.fixture(scope="module")
def real(data):
    return simulation.RealModels(data / "images/coco-val2017-mini")


@pytest.fixture(scope="module")
def baseline(real):
    return real.score(real.yolo)


def test_every_class_that_vanishes_blocks(real, baseline):
    names = [name for name, own in baseline.classes.items() if own.truths >= 5 and own.ap >= 0.1]
    assert len(names) == 48
    for name in names:
        comparison = dm.compare(baseline, real.without(name), search=False, resamples=100)
        assert comparison.exit_code == 1, name
        assert f"; {name} -" in comparison.summary


def test_swapped_classes_block(real, baseline):
    comparison = dm.compare(baseline, real.swapped("car", "truck"))
    assert comparison.summary == "fail: AP 0.385 to 0.374; truck -0.51, car -0.34"


@pytest.mark.parametrize("by", [[], ["size"]])
def test_dropping_small_detections_names_size(real, by):
    large = real.changed(lambda each: np.prod(each["bbox"][2:]) >= 32**2 and each, by=by)
    comparison = dm.compare(real.score(real.yolo, by=by), large)
    assert comparison.verdict == "fail"
    assert "size=small -0.09" in comparison.summary


def test_harmless_changes_pass_a_strict_gate(real, baseline):
    rescaled = real.changed(lambda each: each | {"score": 0.3 * each["score"]})
    jittered = [real.jittered(np.random.default_rng(seed)) for seed in range(3)]
    for candidate in (rescaled, *jittered):
        comparison = dm.compare(baseline, candidate, strict=True, search=False)
        assert (comparison.verdict, comparison.exit_code) == ("pass", 0)
        assert "<failure" not in comparison.to_junit()


def test_equal_mixtures_of_real_models_seldom_fail(real):
    assert simulation.tally(20, real.mixtures)["fail"] <= 2


@pytest.mark.parametrize(
    ("runs", "kind", "survey"),
    [(60, Survey, {"sites": 5}), (60, Bursts, {"bursts": 12}), (20, Mosaic, {"birds": 1000})],
)
def test_equal_models_seldom_fail(runs, kind, survey):
    assert simulation.verdicts(runs, kind, survey)["fail"] <= 1 + runs / 20


@pytest.mark.parametrize("scenario", simulation.WORSE, ids=lambda scenario: scenario[0])
def test_worse_models_fail(scenario):
    title, *rest = scenario
    assert simulation.verdicts(5, *rest)["fail"] >= (2 if "dusk sites" in title else 4)


@pytest.mark.parametrize("group_by", [None, "site"])
def test_blind_sites_are_named(group_by):
    rng = np.random.default_rng(0)
    survey = Survey.draw(rng)
    comparison = dm.compare(survey.score(rng), survey.score(rng, blind=3), group_by=group_by)
    failed = {check["stratum"] for check in comparison.checks if check["verdict"] == "fail"}
    assert failed >= {"site=0", "site=1", "site=2"}


def test_bursts_under_any_name_are_not_blind_sites():
    def verdict(run):
        rng = np.random.default_rng(run)
        bursts = Bursts.draw(rng, 40, column="trigger")
        return dm.compare(bursts.score(rng), bursts.score(rng), group_by="trigger").verdict

    assert [verdict(run) for run in range(10)].count("fail") <= 1


@pytest.mark.parametrize(
    ("kind", "survey", "f1"),
    [
        # Three quarters of 83 birds are found at a site, beside 12 false alarms.
        (Survey, {"sites": 5}, 2 * 62.25 / (83 + 62.25 + 12)),
        # And of 20 in a burst, beside 2.
        (Bursts, {"bursts": 20}, 2 * 15 / (20 + 15 + 2)),
    ],
)
def test_intervals_cover_the_long_run_figure(kind, survey, f1):
    counts = simulation.coverage(40, kind, survey, {"recall": 0.75, "f1": f1})
    assert min(counts.values()) >= 35
