"""The figures of sound against those of pyannote.metrics, dscore, sed_eval and BirdBox."""

import csv
import json
import math
import statistics

import pytest

import detmetrics as dm


def load(path):
    return json.loads(path.read_text())


@pytest.fixture
def audio(data):
    return data / "audio"


@pytest.fixture
def case(audio, write):
    """case(name) gives a set's truth, its detections, its UEM and its expected figures."""

    def office(suffix):
        for name in ("office_snr0_high_v2", "office_snr0_med_v2"):
            text = (audio / "sed_eval" / f"{name}{suffix}.txt").read_text()
            folder = write(f"office{suffix}/{name}.txt", text).parent
        return folder

    def find(name):
        folder = audio / (name if name in ("dscore", "powdermill_scored") else "sed_eval")
        expected = load(folder / "expected.json")
        expected = expected[name] if folder.name == "sed_eval" else expected
        spans = expected.get("uem", {}).items()
        uem = write("scored.uem", "".join(f"{file} 1 {a} {b}\n" for file, (a, b) in spans))
        files = {
            "dscore": ("ref.rttm", "sys.rttm"),
            "powdermill_scored": ("annotations.csv", "expected_merged_conf0.2_gap0.1.json"),
            "street_fold1": ("street_fold1_reference.txt", "street_fold1_detected.txt"),
            "office_both_files": (office(""), office("_detected")),
            "mini_a": ("mini_reference.txt", "mini_detected_a.txt"),
            "mini_b": ("mini_reference.txt", "mini_detected_b.txt"),
        }[name]
        return folder / files[0], folder / files[1], uem, expected

    return find


def timeline(*files, **options):
    return dm.evaluate(*files, **options).to_dict()["timeline"]


DIARIZED = ["dscore", "powdermill_scored", "street_fold1"]


@pytest.mark.parametrize("name", DIARIZED)
def test_pyannote(case, name):
    *files, uem, expected = case(name)
    for row in expected["pyannote"]:
        found = timeline(
            *files,
            uem=uem,
            convention="default" if row["same_label_unioned_first"] else "pyannote",
            collar=row["collar_total"],
            skip_overlap=row["skip_overlap"],
        )
        for figure in ("ier", "der", "jer"):
            assert found[figure] == pytest.approx(row[figure], abs=1e-9), row
        for ours, theirs in (("identification", "ier_seconds"), ("diarization", "der_seconds")):
            for part, seconds in row[theirs].items():
                key = part.removesuffix(" detection").replace(" ", "_")
                assert found[ours][key] == pytest.approx(seconds, abs=1e-7)
        assert found["identification"]["precision"] == pytest.approx(row["id_precision"], abs=1e-9)
        assert found["identification"]["recall"] == pytest.approx(row["id_recall"], abs=1e-9)
        assert found["jaccard"]["missed"] + found["jaccard"]["false_alarm"] == pytest.approx(
            row["jer"]
        )


@pytest.mark.parametrize("name", DIARIZED)
def test_dscore(case, name):
    *files, uem, expected = case(name)
    for row in expected["dscore"]:
        options = {"collar": row["collar_each_side"], "skip_overlap": row["ignore_overlaps"]}
        found = timeline(*files, uem=uem, convention="dscore", **options)
        assert 100 * found["der"] == pytest.approx(row["der_percent"], abs=0.002), row  # It rounds.
        assert 100 * found["jer"] == pytest.approx(row["jer_percent"], abs=1e-9), row


def test_the_figures_that_only_the_notes_give(case):
    *files, _, _ = case("dscore")
    assert 100 * timeline(*files, convention="dscore")["jer"] == pytest.approx(33.2299, abs=1e-4)
    *files, uem, _ = case("street_fold1")
    assert timeline(*files, uem=uem)["named_jer"] == pytest.approx(0.921496, abs=1e-6)


SED_OPTIONS = {
    "segment_1s": {},
    "event_collar0p2_pct0p5": {},
    "event_collar0p2_pct0p2": {"event_share": 0.2},
    "event_onset_only_collar0p25": {"event_collar": 0.25, "onset_only": True},
}


def mean(values):
    return statistics.fmean(value for value in values if value is not None)


@pytest.mark.parametrize(
    "name", ["powdermill_scored", "street_fold1", "office_both_files", "mini_a", "mini_b"]
)
def test_sed_eval(case, name):
    *files, _, expected = case(name)
    for key, options in SED_OPTIONS.items():
        theirs, found = expected["sed_eval"][key], timeline(*files, **options)
        kind = "segments" if key.startswith("segment") else "events"
        ours, counts = found[kind], theirs["counts"]
        assert [ours[part] for part in ("truths", "detections", "tp", "substitutions")] == [
            counts["Nref"],
            counts["Nsys"],
            counts["Ntp"],
            counts.get("S", counts.get("Nsubs")),
        ], key
        assert ours["f1"] == pytest.approx(theirs["overall"]["f_measure"]["f_measure"])
        assert ours["error_rate"] == pytest.approx(theirs["overall"]["error_rate"]["error_rate"])
        if kind == "segments":
            assert found["segment_accuracy"] == pytest.approx(
                theirs["overall"]["accuracy"]["accuracy"]
            )
        # sed_eval's mean F1 leaves out the classes that are never detected.
        classes = [figures[kind] for figures in found["classes"].values()]
        means = theirs["class_average"]["f_measure"]
        both = [own["f1"] for own in classes if own["truths"] and own["detections"]]
        assert mean(both) == pytest.approx(means["f_measure"])
        assert mean(own["precision"] for own in classes) == pytest.approx(means["precision"])
        assert mean(own["recall"] for own in classes) == pytest.approx(means["recall"])


@pytest.fixture
def pieces(audio):
    folder = audio / "powdermill_scored"
    return folder / "annotations.csv", folder / "synthetic_raw_detections.json"


def detected_boxes(result):
    table = result.matches()
    names = ["image", "detection_class", "score"]
    names += [f"detection_{part}" for part in ("x", "y", "width", "height")]
    rows = zip(*(table[name].tolist() for name in names), strict=True)
    return sorted({row for row in rows if row[1] is not None})


def test_pieces_merge_into_the_songs_of_birdbox(pieces):
    ours = dm.evaluate(*pieces, score=0.2)
    theirs = dm.evaluate(pieces[0], pieces[1].with_name("expected_merged_conf0.2_gap0.1.json"))
    assert ours.overall.detections == 444
    for found, expected in zip(detected_boxes(ours), detected_boxes(theirs), strict=True):
        assert found == pytest.approx(expected, abs=1e-9)
    assert ours.to_dict()["timeline"]["ier"] == pytest.approx(0.452784, abs=1e-6)
    assert dm.evaluate(*pieces, merge=False).overall.detections == 1263


@pytest.mark.parametrize("iou", [0.25, 0.5])
def test_the_sweep_merges_again_at_each_threshold(pieces, iou):
    result = dm.evaluate(*pieces, iou=iou, matching="optimal", score="best")
    best = load(pieces[0].with_name("expected.json"))[f"best_micro_iou{iou}"]
    overall = result.overall
    assert (result.score, overall.best_score) == (best["confidence_threshold"],) * 2
    assert (overall.tp, overall.fp, overall.fn) == (best["tp"], best["fp"], best["fn"])
    assert overall.f1 == overall.best_f1 == pytest.approx(best["f_beta_score"])

    curves = {name: result.curve(name) for name in result.classes}
    curves["Overall_Micro"] = result.curve()
    with pieces[0].with_name(f"expected_f1_sweep_iou{iou}.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["species"] != "Overall_Macro"]
    assert len(rows) == 101 * len(curves)
    for row in rows:
        curve = curves[row["species"]]
        at = curve.score == float(row["confidence_threshold"])
        assert (curve.tp[at].sum(), curve.fp[at].sum()) == (float(row["tp"]), float(row["fp"]))
        if row["f_beta_score"]:
            assert curve.f_beta[at] == pytest.approx([float(row["f_beta_score"])])


@pytest.mark.parametrize(("shape", "key"), [("time-frequency", "iou_2d"), ("time", "iou_1d")])
def test_class_blind_matches_give_the_confusion_of_birdbox(pieces, shape, key):
    expected = load(pieces[0].with_name("expected.json"))["confusion_conf0.2_iou0.25"]
    options = {"score": 0.2, "iou": 0.25, "shape": shape, "matching": "optimal"}

    def sounds(table, side):
        parts = (table[name].tolist() for name in ("image", f"{side}_x", f"{side}_width"))
        return list(zip(*parts, strict=True))

    named = dm.evaluate(*pieces, **options).matches()
    blind = dm.evaluate(*pieces, class_agnostic=True, **options).matches()
    order, places = expected["order"], []
    for side in ("detection", "truth"):
        names = dict(zip(sounds(named, side), named[f"{side}_class"], strict=True))
        found = sounds(blind, side)
        places.append([-1 if math.isnan(s[1]) else order.index(names[s]) for s in found])
    counts = [[0] * len(order) for _ in order]
    for row, column in zip(*places, strict=True):
        counts[row][column] += 1
    assert counts == expected[key]


@pytest.mark.parametrize("shape", ["time", "time-frequency"])
def test_the_gate_and_a_saved_baseline_work_on_sound(pieces, cli, write, tmp_path, shape):
    truth, detections = pieces
    worse = load(detections)
    worse["detections"] = [piece for piece in worse["detections"] if piece["species"] != "EATO"]
    options = ["--shape", shape, "--score", 0.2, "--by", "band", "--json", "-"]
    saved = tmp_path / "baseline.json"
    assert cli("evaluate", truth, detections, "--save-baseline", saved, *options).code == 0
    direct, again = (
        cli("compare", truth, baseline, write("worse.json", worse), *options).json
        for baseline in (detections, saved)
    )
    assert any(check["difference"] < -0.05 for check in direct["checks"] if check["difference"])
    assert again["checks"] == direct["checks"]
