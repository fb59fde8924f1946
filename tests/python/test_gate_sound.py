"""Intervals and rules on the figures of a timeline, and on one long recording."""

import numpy as np
import pytest
from scipy import stats

import detmetrics as dm

FIGURES = ["ier", "der", "jer"]


@pytest.fixture
def scored(write):
    def table(name, songs):
        rows = [",".join(map(str, song)) for song in songs]
        return write(name, "\n".join(["file,start,end,label", *rows]))

    return lambda truths, songs, **options: dm.evaluate(
        table("truth.csv", truths), table("songs.csv", songs), **options
    )


def songs_in(recordings, each):
    """Songs of three seconds, by two species in turn."""
    return [
        (f"rec{recording}.wav", 10 * i, 10 * i + 3, ["wren", "robin"][i % 2])
        for recording in range(recordings)
        for i in range(each)
    ]


def heard(songs, recall, seed=0):
    lucks = np.random.default_rng(seed).random(len(songs))
    return [song for song, luck in zip(songs, lucks, strict=True) if luck < recall]


def rules(*metrics, **keys):
    return {"rule": [{"metric": metric, **keys} for metric in metrics]}


def test_intervals_are_those_of_the_recordings_own_rates(scored):
    truths = songs_in(15, 12)
    songs = heard(truths, 0.7)
    result = scored(truths, songs)
    rates = 1 - np.unique([song[0] for song in songs], return_counts=True)[1] / 12
    expected = tuple(stats.ttest_1samp(rates, 0).confidence_interval())
    intervals = result.intervals(resamples=5000)
    for figure in FIGURES:
        assert intervals.overall[figure] == pytest.approx(expected, abs=0.01), figure
    assert intervals.classes["wren"]["ier"][0] < result.timeline.classes["wren"].ier
    assert intervals.classes["wren"]["der"] is None
    assert "IER" in str(intervals)

    for check in dm.compare(scored(truths, truths), result, rules=rules(*FIGURES)).checks:
        assert check["verdict"] == "fail"
        assert check["candidate"] == pytest.approx(getattr(result.timeline, check["metric"]))
        # JER is a mean of only 30 voices, which sets a floor to its variance.
        slack = 0.06 if check["metric"] == "jer" else 1e-3
        assert check["interval"] == pytest.approx(expected, abs=slack)


@pytest.mark.parametrize(("recordings", "each"), [(15, 12), (1, 300)])
def test_renamed_labels_are_worse_only_by_name(scored, recordings, each):
    truths = songs_in(recordings, each)
    songs = heard(truths, 0.9)
    renamed = [(*song[:3], {"wren": "robin", "robin": "wren"}[song[3]]) for song in songs]
    checks = dm.compare(
        scored(truths, songs), scored(truths, renamed), rules=rules(*FIGURES)
    ).checks
    assert [check["verdict"] for check in checks] == ["fail", "pass", "pass"]


@pytest.mark.parametrize("rule", [None, rules("ier"), rules("der"), rules("event_f1")])
def test_one_long_recording_is_resampled_in_blocks_of_time(scored, rule):
    truths = songs_in(1, 500)
    baseline = scored(truths, heard(truths, 0.95), collar=0.5)
    for recall, fails in [(0.01, True), (0.75, True), (0.95, False)]:
        candidate = scored(truths, heard(truths, recall, seed=1), collar=0.5)
        comparison = dm.compare(baseline, candidate, rules=rule)
        assert (comparison.verdict == "fail") == fails
        assert "blocks of 1 recording" in str(comparison)
    low, high = baseline.intervals().overall["ier"]
    assert 0 < low < baseline.timeline.ier < high < 0.1
