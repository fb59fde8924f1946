"""Each study's example runs as a user would run it, and answers the study's questions."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def study(tmp_path):
    def run(name):
        command = [sys.executable, EXAMPLES / name / "evaluate.py", tmp_path / "out"]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        assert "is generated" in done.stdout.splitlines()[0]
        assert "data:image/svg+xml" in (tmp_path / "out/report.html").read_text("utf-8")
        return done.stdout

    return run


def numbers(pattern, text):
    return [float(number) for number in re.findall(pattern, text, re.MULTILINE)]


def test_field_birds(study, tmp_path):
    said = study("field_birds")
    labels = (tmp_path / "out/generated/labels").rglob("*.xml")
    birds = sum(file.read_text().count("<object>") for file in labels)
    for by in ("date", "hour"):
        assert sum(numbers(rf"^{by} .*: (\d+) birds", said)) == birds > 0
    assert "at IoU >= 0.35" in said
    assert "6 groups" in said


def test_drone_sheep(study):
    said = study("drone_sheep")
    assert "Verdict: pass" in said
    # The sizes at which the pretend models were made to find half of the sheep.
    assert numbers(r"^\w+: ([\d.]+) px", said) == pytest.approx([9, 8, 6], abs=1)
    census, deterrent = numbers(r"gives precision [\d.]+, recall ([\d.]+)", said)
    assert census < deterrent


def test_trail_camera(study):
    said = study("trail_camera")
    assert numbers(r"found (\d+) of 18", said) == [13, 14, 17]
    assert numbers(r"of 18, named (\d+)", said) == [0, 0, 16]
    assert numbers(r"left (\d+) of 108", said) == [108, 105, 108]
    assert "Verdict: inconclusive" in said
    assert numbers(r"removes (\d+) blanks", said) == [108, 105, 108]


def test_bird_song(study):
    said = study("bird_song")
    assert "left out 1 class with under 100 truths" in said
    assert "None is." in said
    assert 0.7 < numbers(r"windows: .*ROC-AUC ([\d.]+)", said)[0] < 1
    right, wrong = numbers(r"json: IER ([\d.]+)", said)
    assert right < 0.5 < 1 <= wrong
    assert len(set(numbers(r"json: IER [\d.]+, DER ([\d.]+)", said))) == 1
