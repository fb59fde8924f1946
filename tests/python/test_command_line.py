"""`detmetrics evaluate` and what it writes."""

import csv
import io
import resource
import subprocess
import sys

import pandas as pd
import pytest

import detmetrics as dm
from scenes import FAR, A, B, dataset, found, random_scene, truth

METRICS = """images truths detections tp fp fn ignored found precision recall f1 ap ap50 ap75 ar
ap_at_threshold best_f1 best_score location_rmse count_mae count_rmse count_bias empty_images
empty_images_clean tn specificity roc_auc too_vague"""


@pytest.fixture
def files(write):
    truths, detections = random_scene(2)
    return write("truth.json", truths), write("detections.json", detections)


def test_the_first_line_says_what_was_read(cli, write):
    truths = dataset([truth(A), truth(B, label=2)], 3, ("corvid", "pigeon"))
    run = cli("evaluate", write("t.json", truths), write("d.json", [found(A), found(FAR, 0.5)]))
    lines = run.out.splitlines()
    assert (run.code, run.err) == (0, "")
    assert lines[0] == (
        "Read 3 images (2 empty), 2 classes, 2 truths (coco) and 2 detections (coco); "
        "images joined by id, classes by id."
    )
    assert lines[5].split()[:8] == ["corvid", "1", "1", "1", "0", "0.500", "1.000", "0.667"]


def test_json_on_stdout_is_alone_and_is_what_python_gives(cli, files):
    run = cli(
        "evaluate",
        *files,
        "--protocol",
        "coco",
        "--by",
        "size,lighting",
        "--score",
        "best",
        "--json",
        "-",
    )
    document = run.json
    assert (
        document
        == dm.evaluate(*files, protocol="coco", by=["size", "lighting"], score="best").to_dict()
    )
    assert (document["format"], document["version"]) == ("detmetrics.result", 1)
    assert list(document["overall"]) == METRICS.split()
    assert list(document["strata"]["size"]["small"]["classes"]["gull"]) == METRICS.split()
    assert document["settings"]["score"] == document["overall"]["best_score"]
    assert len(document["coco"]) == 12


def test_csv_files_hold_what_python_gives(cli, files, tmp_path):
    outputs = {name: tmp_path / f"{name}.csv" for name in ("csv", "matches", "curves")}
    words = [word for name, path in outputs.items() for word in (f"--{name}", path)]
    assert cli("evaluate", *files, "--by", "size", *words).code == 0
    result = dm.evaluate(*files, by="size")
    for name, expected in (("csv", result.to_frame()), ("matches", pd.DataFrame(result.matches()))):
        pd.testing.assert_frame_equal(pd.read_csv(outputs[name]), expected, check_dtype=False)
    curves = pd.read_csv(outputs["curves"])
    assert curves[curves["class"] == "gull"].recall.tolist() == pytest.approx(
        result.curve("gull").recall
    )


def test_names_stay_text(cli, write):
    names = ("=SUM(A1:A9)", 'a,"b"', "\x1b[2Jé鳥")
    truths = dataset([truth(label=i) for i in (1, 2, 3)], classes=names)
    files = write("t.json", truths), write("d.json", [])
    rows = list(csv.DictReader(io.StringIO(cli("evaluate", *files, "--csv", "-").out)))
    assert [row["class"] for row in rows] == ["", "'" + names[0], *names[1:]]
    assert "\\x1b[2Jé鳥" in cli("evaluate", *files).out


def test_a_large_confusion_matrix_is_sparse(score):
    truths = dataset([truth(label=1001)], classes=[f"species {i}" for i in range(1001)])
    confusion = score(truths, [found(label=3)]).to_dict()["confusion"]
    assert (confusion["cells"], "counts" in confusion) == ([[1000, 2, 1]], False)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--protcol", "coco"], "Did you mean '--protocol'"),
        (["--iou", "50"], "at most 1, not 50"),
        (["--iou", "nan"], "at most 1, not nan"),
        (["--iou", "half"], "not a valid value for the option iou"),
        (["--iou", "0.5", "--distance", "3"], "only one of"),
        (["--distance", "3", "--protocol", "coco"], "matches greedily by IoU"),
        (["--size-edges", "96,32"], "positive and rising"),
        (["--size-edges", "16,2%"], "all in pixels"),
        (["--score", "precision=90"], "at most 1"),
        (["--map", "corvid"], "FROM=TO"),
        (["--threads", "-1"], "not a valid value for the option threads"),
        (["--json", "-", "--csv", "-"], "only one output"),
        (["--json", "/no/such/folder/out.json"], "does not exist"),
    ],
)
def test_bad_usage_exits_with_2(cli, files, words, message):
    run = cli("evaluate", *files, *words)
    assert (run.code, run.out) == (2, "")
    assert run.err.startswith("error: ")
    assert message in run.err


def test_an_output_never_replaces_an_input(cli, files):
    before = files[1].read_bytes()
    assert cli("evaluate", *files, "--json", files[1]).code == 2
    assert files[1].read_bytes() == before


def test_a_full_disk_harms_no_earlier_output(files, write):
    earlier = write("out/result.json", "earlier")
    process = subprocess.run(
        [sys.executable, "-B", "-m", "detmetrics", "evaluate", *files, "--json", earlier],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
        capture_output=True,
        text=True,
    )
    assert (process.returncode, process.stderr) == (
        2,
        f"error: cannot write {earlier}: File too large\n",
    )
    assert [path.read_text() for path in earlier.parent.iterdir()] == ["earlier"]


def test_help_names_every_keyword(cli, capfd):
    with pytest.raises(SystemExit):
        cli("evaluate", "--help")
    text = capfd.readouterr().out
    respelt = {"ignore_classes": "ignore-class", "columns": "column", "merge": "no-merge"}
    for keyword in dm.FileOptions.__optional_keys__:
        assert f"--{respelt.get(keyword, keyword.replace('_', '-'))}" in text


def test_scoring_files_does_not_wait_for_numpy(files):
    program = "import sys, detmetrics.cli as c; c.main(sys.argv[1:]); print('numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", program, "evaluate", *files]).endswith(
        b"False\n"
    )
