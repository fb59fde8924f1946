"""One table of options drives every interface."""

import pickle

import numpy as np
import pytest

import detmetrics as dm
from detmetrics.options import OPTIONS
from scenes import dataset, found, random_scene, truth

HEADER = "filename\tonset\toffset\tevent_label"
SOUND = {
    "song_gap": 0.5,
    "merge": False,
    "convention": "dscore",
    "collar": 5,
    "skip_overlap": True,
    "segment": 2,
    "event_collar": 1,
    "event_share": 0.1,
    "onset_only": True,
    "duration_edges": [3],
    "band_edges": "100,200",
}


@pytest.fixture
def songs(write):
    heard = f"{HEADER}\tscore\na.wav\t1\t3\twren\t0.9\na.wav\t3.1\t5\twren\t0.4\n"
    return write("t.tsv", f"{HEADER}\na.wav\t1\t5\twren\n"), write("d.tsv", heard)


def test_every_option_of_sound_is_tried_here():
    assert {*SOUND, "window", "min_overlap"} == {
        name for name, row in OPTIONS.items() if row["sound"]
    }


@pytest.mark.parametrize("name", SOUND)
def test_an_option_of_sound_is_shared_stored_and_refused_for_pictures(name, songs, score):
    given = {name: SOUND[name]}
    plain, changed = dm.evaluate(*songs), dm.evaluate(*songs, **given)
    with pytest.raises(dm.Error, match=f"settings differ: {name} is"):
        dm.compare(plain, changed)
    assert changed.to_dict()["settings"][name] != plain.to_dict()["settings"][name]
    assert pickle.loads(pickle.dumps(changed)).to_json() == changed.to_json()
    with pytest.raises(dm.Error, match=f"{name} is for sound"):
        score(dataset([truth()]), [found()], **given)
    with pytest.raises(dm.Error, match=f"{name} is for sound"):
        dm.Evaluator(**given)


@pytest.mark.parametrize("given", [{"distance": 3}, {"nwd": 9}, {"size_edges": [5]}])
def test_an_option_of_pictures_is_refused_for_sound(given, songs):
    with pytest.raises(dm.Error, match="is for pictures"):
        dm.evaluate(*songs, **given)


def test_the_help_has_every_option(cli):
    with pytest.raises(SystemExit):
        cli("evaluate", "--help")
    text = cli("--no-such-command").out
    assert all(f"{row['flag']} " in text for row in OPTIONS.values())


@pytest.mark.parametrize("spelling", ["Lighting", "LIGHTING", "light_ing"])
def test_a_condition_is_found_in_any_spelling_by_every_option(score, spelling):
    scene = random_scene(0, images=20)
    result, plain = score(*scene, by=spelling), score(*scene, by="lighting")
    assert list(result.strata[spelling]) == list(plain.strata["lighting"])
    assert (
        result.intervals(group_by=spelling).overall == plain.intervals(group_by="lighting").overall
    )
    assert result.diagnose(count_by=spelling).counts[spelling]["dusk"]["frames"] > 0
    kept = score(*scene, where={spelling: "dusk"})
    assert kept.overall == plain.strata["lighting"]["dusk"].overall


def test_the_folder_is_always_a_condition(score):
    images = [{"file_name": name} for name in ("north/a.jpg", "north/b.jpg", "south/a.jpg")]
    result = score(dataset([truth(), truth(image=3)], images), [found()], by="folder")
    recalls = {name: each.overall.recall for name, each in result.strata["folder"].items()}
    assert recalls == {"north": 1, "south": 0}


def test_values_come_in_any_usual_type(score):
    scene = random_scene(0)
    plain = score(*scene, iou=0.25, size_edges="16,32", by="size", min_count=2)
    typed = {"iou": np.array(0.25), "size_edges": np.array([16, 32]), "min_count": np.int64(2)}
    assert score(*scene, by=("size",), **typed).to_json() == plain.to_json()
    for bad in ({"iou": "wide"}, {"min_count": 2.5}, {"inside": "maybe"}, {"map": 7}):
        with pytest.raises(dm.Error, match="not a valid value"):
            score(*scene, **bad)


def test_an_evaluator_scores_sound_as_files_do(songs):
    options = {"song_gap": 0.5, "score": "best", "by": "duration"}
    evaluator = dm.Evaluator(["wren"], shape="time", **options)
    heard = {"spans": [[1, 3], [3.1, 5]], "scores": [0.9, 0.4]}
    evaluator.update([heard], [{"spans": [[1, 5]], "duration": 60, "image_id": "a"}])
    result = pickle.loads(pickle.dumps(evaluator)).compute().to_dict()
    wanted = dm.evaluate(*songs, duration=60, **options).to_dict()
    assert (result["overall"]["tp"], result["timeline"]["hours"]) == (1, 1 / 60)
    assert all(result[key] == wanted[key] for key in ("overall", "strata", "timeline", "settings"))
