"""Reading labels and detections of sound, and the options that go with them."""

import json

import polars as pl
import pytest

import detmetrics as dm
from samples import FORMS, RAVEN, SOUNDSCAPE, lines


def counts(path, **options):
    result = dm.evaluate(path, path, **options)
    return {name: metrics.truths for name, metrics in result.classes.items()}


def sounds(result, side="truth"):
    table = result.matches()
    columns = (table[n].tolist() for n in ("image", f"{side}_class", f"{side}_x", f"{side}_width"))
    return sorted(row for row in zip(*columns, strict=True) if row[1] is not None)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("cedar_creek/CC1_20171010_125500.txt", {"object": 4}),
        ("maad_audacity/spinetail.txt", {"CRER": 4, "SP": 14}),
        ("opensoundscape_raven/EmptyExample.Table.1.selections.txt", {}),
        ("opensoundscape_raven/raven_with_Annotation_col.txt", {"CSWA": 1}),
        (
            "opensoundscape_raven/MSD-0003_20180427_2minstart00.Table.1.selections.txt",
            {"WOTH": 4, "EATO": 4, "LOWA": 1, "unlabelled": 1},
        ),
    ],
)
def test_real_files(data, name, expected):
    assert counts(data / "audio" / name) == expected


def test_real_files_by_their_totals(data):
    forest = data / "audio/maad_audacity/cold_forest_daylight_label.txt"
    assert sum(counts(forest, shape="time-frequency").values()) == 160
    assert sum(counts(data / "audio/birdnet_csv/test_example_1.csv").values()) == 73


def test_a_folder_of_raven_tables(data):
    folder = data / "audio/powdermill"
    expected = json.loads((folder / "expected_parse.json").read_text())
    result = dm.evaluate(folder, folder)
    assert list(result.classes) == expected["species"]
    assert (result.overall.images, result.overall.tp, result.overall.empty_images) == (36, 6125, 1)
    found = sounds(result)
    for name, file in expected["files"].items():
        lengths = [length for recording, _, _, length in found if recording == name]
        assert (len(lengths), sum(lengths)) == pytest.approx(
            (file["rows"], file["seconds"]), abs=1e-5
        )


def test_a_real_uem(data, write):
    truth = write("truth.rttm", "SPEAKER FILE1 1 10 20 <NA> <NA> a <NA> <NA>\n")
    found = dm.evaluate(truth, truth, uem=data / "audio/dscore/test_load.uem").to_dict()
    assert found["overall"]["images"] == 2
    assert found["timeline"]["hours"] * 3600 == pytest.approx(15 + 5.4 + 8.74)
    assert found["timeline"]["identification"]["total"] == pytest.approx(10)


@pytest.mark.parametrize("name", FORMS)
def test_each_form_gives_the_same_sound(write, name):
    truth = write("truth.csv", lines(SOUNDSCAPE, "a.flac,3,6,100.5,900.5,Owl", "b.flac,,,,,"))
    file = write(f"detections/{name}", FORMS[name])
    for detections in (file, file.parent)[: 1 if name == "old.ann" else 2]:
        result = dm.evaluate(truth, detections, iou=1)
        assert sounds(result, "detection") == [("a", "Owl", 3, 3)]
        assert (result.overall.tp, result.overall.empty_images_clean) == (1, 1)


@pytest.fixture
def owls(write):
    truth = lines(
        SOUNDSCAPE,
        "north_20240501_050000.wav,1.3,2.3,1000,2000,owl",
        "north_20240501_050000.wav,10,10.25,5000,6000,wren",
        "south_20240501_210000.wav,0,5,1000,2000,owl",
        "south_20240501_210000.wav,20,25,100,9000,????",
    )
    detections = lines(
        f"{SOUNDSCAPE},Confidence",
        "north_20240501_050000.flac,1.3,2.3,7000,8000,owl,0.9",
        "south_20240501_210000.flac,0,4,1000,2000,owl,0.8",
        "south_20240501_210000.flac,21,22,1000,2000,owl,0.7",
    )
    return write("truth.csv", truth), write("detections.csv", detections)


def test_the_shape_decides_whether_frequency_counts(owls):
    boxes, spans = (dm.evaluate(*owls, shape=shape).overall for shape in (None, "time"))
    assert (boxes.tp, boxes.fp, boxes.ignored) == (1, 1, 1)
    assert (spans.tp, spans.fp, spans.ignored) == (2, 0, 1)
    assert boxes.location_rmse is None


def test_strata(owls, write):
    sites = write("sites.csv", "file,site\nnorth_20240501_050000,n\nsouth_20240501_210000,s\n")
    options = {"shape": "time", "conditions": sites, "band_edges": [3000, 10000]}
    result = dm.evaluate(*owls, by="duration,band,hour,site", **options)
    found = {
        by: {name: (level.overall.tp, level.overall.fn) for name, level in levels.items()}
        for by, levels in result.strata.items()
    }
    assert list(found["duration"].values()) == [(0, 1), (0, 0), (1, 0), (0, 0), (1, 0)]
    assert found["band"] == {"<3000Hz": (2, 0), "3000-10000Hz": (0, 1), ">=10000Hz": (0, 0)}
    assert found["hour"] == {"5": (1, 1), "21": (1, 0)}
    timelines = result.to_dict()["timeline"]["strata"]
    assert list(timelines) == ["hour", "site"]
    assert [site["ier"] for site in timelines["site"].values()] == pytest.approx(
        [0.25 / 1.25, 1 / 5]
    )


def test_false_alarms_per_hour_need_the_time_that_was_listened_to(owls, write, cli):
    def rate(*options):
        found = cli("evaluate", *owls, "--json", "-", *options).json
        return found["timeline"]["false_alarms_per_hour"]

    assert rate() is None
    assert rate("--duration", 900) == 2
    durations = "filename\tduration\nnorth_20240501_050000.wav\t60\nsouth_20240501_210000\t60\n"
    assert rate("--uem", write("durations.tsv", durations + "silent.wav\t60\n")) == pytest.approx(
        20
    )
    assert "Identification error rate (IER): 0.200" in cli("evaluate", *owls).out


def test_ier_shows_the_swap_that_der_forgives(write):
    truth = write("truth.txt", "0.0\t2.0\towl\n2.0\t3.0\twren\n")
    swapped = write("swapped.txt", "0.0\t2.0\twren\n2.0\t3.0\towl\n")
    found = dm.evaluate(truth, swapped).to_dict()["timeline"]
    assert [found[name] for name in ("ier", "named_jer", "der", "jer")] == [1, 1, 0, 0]


def test_a_weak_piece_bridges_songs_only_while_it_counts(write):
    truth = write("truth.txt", "0.0\t1.0\towl\n2.0\t3.0\towl\n")
    pieces = write("pieces.txt", "0\t1\towl\t0.9\n1\t2\towl\t0.3\n2\t3\towl\t0.8\n")
    assert dm.evaluate(truth, pieces, song_gap=0).overall.detections == 1
    best = dm.evaluate(truth, pieces, song_gap=0, score="best")
    assert (best.score, best.overall.f1) == (0.31, 1)


def test_a_model_that_heard_nothing(owls, write, tmp_path):
    (tmp_path / "none").mkdir()
    for nothing in (
        write("nothing.json", []),
        write("n.csv", lines(SOUNDSCAPE)),
        tmp_path / "none",
    ):
        assert dm.evaluate(owls[0], nothing, shape="time").to_dict()["timeline"]["ier"] == 1


@pytest.mark.parametrize(
    ("name", "text", "options", "message"),
    [
        ("a.txt", "1.0\t2.0\towl\n5.0\t4.0\towl\n", [], "a.txt, line 2: the end (4 s) is before"),
        ("a.txt", "1.0\t2.0\towl\nowl\n", [], "line 2: expected a start and an end"),
        ("a.txt", "1.0\t2.0\towl\n", ["--shape", "time-frequency"], "Use --shape time"),
        ("a.txt", "1.0\t2.0\towl\n", ["--shape", "box"], "it holds sounds"),
        ("a.txt", "1.0\t2.0\towl\n", ["--distance", "3"], "sounds are matched by IoU"),
        ("a.txt", "1.0\t2.0\towl\n", ["--by", "size"], "Use duration or band"),
        ("a.txt", "1.0\t2.0\towl\n", ["--collar", "nan"], "the collar must be 0 or more"),
        ("a.txt", "1.0\t2.0\towl\n", ["--convention", "dscor"], "Did you mean 'dscore'"),
        ("a.txt", "1.0\t2.0\towl\n", ["--band-edges", "5,1"], "edges must be rising"),
        ("a.txt", lines(RAVEN, "1\tS\t1\tsoon\t1\t2\towl"), [], "line 2: 'End Time (s)' holds"),
        ("a.txt", lines(RAVEN, "1\tS\t1\t2\t9\t2\towl"), [], "high frequency (2 Hz) is under"),
        (
            "a.txt",
            lines("Begin Time (s)\tEnd Time (s)\tBegin File", "1\t2\ta.wav", "61\t62\tb.wav"),
            [],
            "needs the column 'File Offset (s)'",
        ),
        ("a.rttm", "SPEAKER a 1 3\n", [], "line 1: expected at least 8 fields"),
        ("a.json", '{"audio_file": "a", "detections": [{}]}', [], "detection 1: 'time_start'"),
        ("a.json", '{"audio_file": 3, "detections": []}', [], "cannot read what it says"),
        ("a.json", '{"format": "detmetrics.sound", "version": 9, "detections": []}', [], "newer"),
    ],
)
def test_bad_input(write, cli, name, text, options, message):
    path = write(name, text)
    done = cli("evaluate", path, path, *options)
    assert done.code == 2
    assert message in done.err


def test_one_recording_in_two_files_is_not_counted_twice(owls, write):
    for name in ("a.BirdNET.results.txt", "a.BirdNET.selection.table.txt"):
        folder = write(f"out/{name}", FORMS[name].replace("D:\\", "")).parent
    with pytest.raises(dm.Error, match="the recording a is also in"):
        dm.evaluate(owls[0], folder)


def test_sounds_in_a_data_frame_or_in_parquet(owls, tmp_path, write):
    frame = pl.read_csv(owls[1])
    frame.write_parquet(tmp_path / "heard[1].parquet")
    for table in (frame, tmp_path / "heard[1].parquet"):
        assert sounds(dm.evaluate(owls[0], table), "detection") == sounds(
            dm.evaluate(*owls), "detection"
        )
    with pytest.raises(dm.Error, match="not a readable Parquet"):
        dm.evaluate(owls[0], write("cut.parquet", "PAR1"))


def test_a_table_of_times_among_labels_of_pictures_is_not_taken_for_them(write):
    for name in "ab":
        folder = write(f"labels/{name}.txt", "0 0.5 0.5 0.1 0.1\n").parent
    write("labels/shifts.csv", "camera,start,end\nnorth,4,22\n")
    assert "timeline" not in dm.evaluate(folder, folder).to_dict()
