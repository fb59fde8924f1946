"""What earlier releases stored still opens, whole. tests/stored/store.py wrote it."""

import json
import pickle
from pathlib import Path

import pytest

import detmetrics as dm
from scenes import random_scene

FOLDER = Path(__file__).parents[1] / "stored" / "0.1.0"
INDEX = json.loads((FOLDER / "index.json").read_text())
CASES = [name for name in INDEX if name != "evaluator"]


def assert_holds(now, then):
    """Later releases may add keys."""
    if not isinstance(then, dict):
        assert now == then
        return
    for key, value in then.items():
        assert_holds(now[key], value)


def figures(document):
    return {key: value for key, value in document.items() if key not in ("notes", "warnings")}


@pytest.mark.parametrize("name", CASES)
def test_a_pickled_result_opens_and_pickles_again(name):
    result = pickle.loads((FOLDER / f"{name}.pickle").read_bytes())
    assert_holds(result.to_dict(), INDEX[name]["result"])
    assert pickle.loads(pickle.dumps(result)).to_json() == result.to_json()


def test_a_pickled_evaluator_opens():
    evaluator = pickle.loads((FOLDER / "evaluator.pickle").read_bytes())
    assert_holds(evaluator.compute().to_dict(), INDEX["evaluator"]["result"])


@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize("fresh", [False, True])
def test_a_baseline_stands_for_its_detections(name, fresh, write):
    truth, detections = (FOLDER / file for file in INDEX[name]["files"])
    options = INDEX[name]["options"]
    result = dm.evaluate(truth, detections, **options)
    assert_holds(result.to_dict(), figures(INDEX[name]["result"]))
    path = write("b.json", result.to_baseline()) if fresh else FOLDER / f"{name}_baseline.json"
    saved = next(iter(dm.compare(truth, path, detections, **options).results.values()))
    now, then = saved.to_flat(), result.to_flat()
    if name == "songs" and not fresh:  # Version 1 held the songs of one threshold only.
        now, then = ({k: v for k, v in each.items() if "best" not in k} for each in (now, then))
    assert now == pytest.approx(then)
    assert pickle.loads(pickle.dumps(saved)).to_json() == saved.to_json()


def test_an_old_baseline_refuses_another_criterion():
    truth, detections = (FOLDER / file for file in INDEX["box"]["files"])
    for other in ({"iou": 0.35}, {"distance": 5}):
        with pytest.raises(dm.Error, match=r"iou is 0\.5 for the baseline"):
            dm.compare(truth, FOLDER / "box_baseline.json", detections, **other)


def test_a_cut_or_newer_pickle_is_refused(score):
    packed = score(*random_scene(0), min_count=2).__getstate__()
    result = dm.Result.__new__(dm.Result)
    for changed, message in [
        (packed[:-20], "cut short"),
        (packed.replace(b"result\x02", b"result\x09"), "not 9. Upgrade"),
        (packed.replace(b"min_count", b"max_count"), "later release saved 'max_count'"),
    ]:
        with pytest.raises(dm.Error, match=message):
            result.__setstate__(changed)
