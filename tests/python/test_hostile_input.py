"""Damaged and oversized files get a clear error, in little memory. Ctrl-C stops a long call."""

import json
import random
import resource
import struct
import subprocess
import sys
import zlib

import pytest

import detmetrics as dm
from samples import FORMS, SAMPLES
from scenes import dataset, found, truth

FRAGMENTS = [b"-", b"1e400", b"nan", b'"', b"[", b"}", b"\0", b"\xff", b"\n", b",", b"9" * 30]


@pytest.mark.parametrize("name", SAMPLES | FORMS)
def test_a_damaged_file_is_scored_or_refused_by_name(write, name):
    rng = random.Random(name)
    clean = write(name, (SAMPLES | FORMS)[name]).read_bytes()
    messages = []
    for _ in range(150):
        at = rng.randrange(len(clean))
        path = write(
            name, clean[:at] + rng.choice(FRAGMENTS) + clean[at + rng.choice([0, 3, 999]) :]
        )
        try:
            overall = dm.evaluate(path, path).overall
            assert overall.tp + overall.fn == overall.truths
        except dm.Error as error:
            messages.append(str(error))
    assert sum(path.name in message for message in messages) > 0.9 * len(messages) > 0


def capped(*words):
    """The command, in 1 GB of memory and 20 s of processor time."""

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    command = [sys.executable, "-m", "detmetrics", *map(str, words), "--threads", "2"]
    return subprocess.run(command, preexec_fn=cap, capture_output=True, text=True)


WHOLE = json.dumps(dataset([truth()]))
ENTITIES = "".join(f'<!ENTITY e{i + 1} "{f"&e{i};" * 10}">' for i in range(12))
HUGE_MASK = {"size": [10**9, 10**9], "counts": [10**15]}


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("cut.json", WHOLE[:-30], "cut short"),
        ("joined.json", WHOLE * 2, "two files joined"),
        ("deep.json", '{"annotations": [], "info": ' + "[" * 10**6, "nested"),
        ("deep_record.json", '{"annotations": [{"a": ' + "[" * 10**6, "nested"),
        ("deep.xml", "<annotation>" + "<object>" * 10**6, "XML"),
        ("mask.json", dataset([truth(segmentation=HUGE_MASK)]), "sides must be"),
    ],
    ids=lambda value: value if str(value).endswith((".json", ".xml")) else "",
)
def test_past_a_limit_comes_a_refusal(write, name, content, cause):
    path = write(name, content)
    done = capped("evaluate", path, path, "--shape", "mask")
    assert done.returncode == 2
    assert name in done.stderr
    assert cause in done.stderr


def test_xml_entities_are_not_expanded(write):
    box = "<bndbox><xmin>1</xmin><ymin>1</ymin><xmax>9</xmax><ymax>9</ymax></bndbox>"
    body = f"<annotation><object><name>&e12;</name>{box}</object></annotation>"
    path = write("labels/a.xml", f'<!DOCTYPE annotation [<!ENTITY e0 "ha">{ENTITIES}]>{body}')
    done = capped("evaluate", path.parent, path.parent, "--json", "-")
    assert list(json.loads(done.stdout)["classes"]) == ["&e12;"]


def test_a_picture_that_claims_a_huge_size_is_never_decoded(write):
    header = b"IHDR" + struct.pack(">II5B", 2**30, 2**30, 8, 2, 0, 0, 0)
    chunk = struct.pack(">I", 13) + header + struct.pack(">I", zlib.crc32(header))
    pictures = write("pictures/a.png", b"\x89PNG\r\n\x1a\n" + chunk).parent
    labels = write("labels/a.txt", "0 0.5 0.5 0.1 0.1\n").parent
    done = capped("evaluate", labels, labels, "--images", pictures, "--json", "-")
    assert json.loads(done.stdout)["overall"]["tp"] == 1


@pytest.mark.parametrize("matching", ["greedy", "optimal"])
def test_thousands_of_identical_boxes(write, matching):
    files = write("t.json", dataset([truth()] * 2000)), write("d.json", [found()] * 3000)
    done = capped("evaluate", *files, "--matching", matching, "--json", "-")
    overall = json.loads(done.stdout)["overall"]
    assert (overall["tp"], overall["fp"]) == (2000, 1000)


def test_too_many_identical_boxes_are_refused(write):
    files = write("t.json", dataset([truth()] * 20_000)), write("d.json", [found()] * 20_000)
    done = capped("evaluate", *files)
    assert done.returncode == 2
    assert "Look for repeated boxes" in done.stderr


INTERRUPTED = """
import signal, numpy as np, detmetrics as dm
rng, evaluator = np.random.default_rng(0), dm.Evaluator(distance=9)
for _ in range(20):
    points = rng.random((20_000, 2)) * 5000
    target = {"points": points, "labels": rng.integers(50, size=20_000)}
    evaluator.update([target | {"points": points + 1, "scores": rng.random(20_000)}], [target])
result = evaluator.compute()
signal.signal(signal.SIGALRM, signal.default_int_handler)
signal.setitimer(signal.ITIMER_REAL, 0.2)
try:
    result.intervals(resamples=100_000)  # Minutes of work.
except KeyboardInterrupt:
    print(evaluator.compute().overall.truths)
"""


def test_ctrl_c_stops_a_long_call():
    done = subprocess.run([sys.executable, "-c", INTERRUPTED], capture_output=True, timeout=40)
    assert done.stdout == b"400000\n"
