"""Timelines on seeded recordings against pyannote.metrics itself."""

import itertools
import random

import pytest
from pyannote.core import Annotation, Segment, Timeline
from pyannote.metrics.diarization import DiarizationErrorRate, JaccardErrorRate
from pyannote.metrics.identification import IdentificationErrorRate

import detmetrics as dm


def annotation(generator, labels):
    """Many turns overlap, those of one label too."""
    turns = Annotation(uri="wood")
    for track in range(25):
        start = generator.uniform(0, 50)
        turns[Segment(start, start + generator.uniform(0.5, 6)), track] = generator.choice(labels)
    return turns


@pytest.mark.parametrize("seed", range(12))
def test_rates_equal_those_of_pyannote(write, seed):
    generator = random.Random(seed)
    sides = annotation(generator, "abcd"), annotation(generator, "bcdef"[: 1 + seed % 5])
    files = [
        write(
            f"{number}.txt",
            "".join(f"{s.start}\t{s.end}\t{name}\n" for s, _, name in side.itertracks(True)),
        )
        for number, side in enumerate(sides)
    ]
    uem = write("wood.uem", "0 1 0 20\n0 1 20.4 53\n")
    scored = Timeline([Segment(0, 20), Segment(20.4, 53)])
    metrics = {"ier": IdentificationErrorRate, "der": DiarizationErrorRate, "jer": JaccardErrorRate}
    for collar, skip, joined in itertools.product([0, 0.5], [False, True], [False, True]):
        options = {"collar": collar, "skip_overlap": skip}
        convention = "default" if joined else "pyannote"
        ours = dm.evaluate(
            *files, uem=uem, join_by="order", convention=convention, **options
        ).to_dict()["timeline"]
        for name, metric in metrics.items():
            turns = [side.support() if joined else side for side in sides]
            theirs = metric(**options)(*turns, uem=scored)
            assert ours[name] == pytest.approx(theirs, abs=1e-9), (name, convention, options)
