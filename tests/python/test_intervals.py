"""One model's intervals against SciPy, and the gate's error rates on generated surveys."""

from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats

from scenes import FAR, A, dataset, found, random_scene, truth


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


@pytest.fixture
def simulation(monkeypatch):
    """Fewer runs than the table in docs/gate.md has, so the bounds here are looser."""
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    import gate_simulation

    return gate_simulation


def test_equal_models_seldom_fail(simulation):
    assert simulation.verdicts(80, 5)["fail"] <= 4


@pytest.mark.parametrize(
    "fall",
    [
        {"day": 0.6, "dusk": 0.6},
        {"day": 0.85, "dusk": 0.45},
        {"day": 0.85, "dusk": 0.45, "dusk_sites": True},
    ],
)
def test_worse_models_fail(simulation, fall):
    assert simulation.verdicts(20, 12, **fall)["fail"] >= (10 if "dusk_sites" in fall else 17)


def test_intervals_cover_the_long_run_figure(simulation):
    # Three quarters of 83 birds are found at a site, beside 12 false alarms.
    long_run = SimpleNamespace(recall=0.75, f1=2 * 62.25 / (83 + 62.25 + 12))
    counts = simulation.coverage(100, 5, ("recall", "f1"), long_run)
    assert min(counts["recall"], counts["f1"]) >= 90
