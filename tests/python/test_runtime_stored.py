"""The files of runs that release 0.1.0 stored, of generated pictures and recordings."""

import json
import shutil
from pathlib import Path

import pytest

import detmetrics as dm
from painted import end_to_end

STORED = Path(__file__).parents[1] / "stored/run"


def test_its_output_on_pictures_is_scored(write):
    rows = "".join(f"{n}.png,bird,{4 * n},5,{4 * n + 9},12\n" for n in range(6))
    truth = write("truth.csv", "image,label,xmin,ymin,xmax,ymax\n" + rows)
    result = dm.evaluate(truth, STORED / "pictures_1.json")
    assert (result.overall.tp, result.overall.fp, result.overall.fn) == (6, 0, 0)
    assert result.to_dict()["latency_ms"]["inference_p50"] == 0.14


def test_its_output_on_recordings_is_scored():
    result = dm.evaluate(STORED / "songs.csv", STORED / "recordings_1.json", iou=0.25)
    assert (result.overall.tp, result.overall.fp, result.overall.fn) == (2, 0, 1)
    assert result.timeline.der == pytest.approx(0.2546505)


def test_its_journal_resumes_with_its_model_file(tmp_path):
    shutil.copy(STORED / "journal_1.json.partial", tmp_path / "found.json.partial")
    how = {"model_config": STORED / "model_1.json", "model_id": "painted"}
    done = dm.run(end_to_end(places=5), STORED / "frames", tmp_path / "found.json", **how)
    assert done.resumed == 3
    now, then = (json.loads(path.read_text()) for path in (done.output, STORED / "pictures_1.json"))
    for part in ("categories", "images", "annotations"):
        assert now[part] == then[part]
