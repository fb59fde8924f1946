"""Outputs destroy no input, and names reach the terminal and XML as plain text."""

import os
from xml.etree import ElementTree

import pytest

import detmetrics as dm
from scenes import dataset, found, truth

HOSTILE = "gull\x1b[2J\x9b\u202e\u2066\u200f\ufffe"


@pytest.fixture
def labels(write):
    write("labels/a.txt", "0 0.5 0.5 0.2 0.2\n")
    write("labels/classes.txt", "bird\n")
    return write("found/a.txt", "0 0.5 0.5 0.2 0.2 0.9\n").parents[1]


@pytest.mark.parametrize("command", ["evaluate", "diagnose", "check"])
@pytest.mark.parametrize("target", ["labels/a.txt", "found/a.txt", "labels/classes.txt", "link"])
def test_a_file_in_an_input_folder_is_kept(cli, labels, command, target):
    (labels / "link").symlink_to(labels / "labels" / "a.txt")
    before = (labels / target).read_bytes()
    done = cli(command, labels / "labels", labels / "found", "--json", labels / target)
    assert (done.code, "also an input" in done.err) == (2, True)
    assert (labels / target).read_bytes() == before


def test_a_result_may_replace_an_earlier_one_in_an_input_folder(cli, labels):
    for _ in range(2):
        output = labels / "labels" / "result.json"
        assert cli("evaluate", labels / "labels", labels / "found", "--json", output).code == 0


def test_a_file_that_an_option_names_is_kept_under_any_name(cli, write, tmp_path):
    sounds = write("s.tsv", "filename\tonset\toffset\tevent_label\na.wav\t1\t5\twren\n")
    os.link(write("all.uem", "a 1 0 60\n"), tmp_path / "twin")
    for name in ("all.uem", "twin"):
        done = cli(
            "evaluate", sounds, sounds, "--uem", tmp_path / "all.uem", "--csv", tmp_path / name
        )
        assert (done.code, "also an input" in done.err) == (2, True)


def test_convert_keeps_its_inputs(labels):
    with pytest.raises(dm.Error, match="also an input"):
        dm.convert(labels / "labels", labels / "labels" / "classes.txt", to="csv")


def test_control_and_direction_characters_are_spelt_out(cli, write, tmp_path):
    labels = write("t.json", dataset([truth()], classes=[HOSTILE, "tern"]))
    detections = write("d.json", [found()])
    runs = [
        cli("evaluate", labels, detections),
        cli("evaluate", labels, detections, "--ignore-class", "nothing"),
        cli("diagnose", labels, detections),
        cli("check", labels),
        cli("compare", labels, detections, write("e.json", []), "--junit", "-"),
    ]
    dm.convert(labels, tmp_path / "voc", to="voc")
    texts = [run.out + run.err for run in runs] + [(tmp_path / "voc" / "frame1.xml").read_text()]
    assert not set("".join(texts)) & set(HOSTILE[4:].replace("[2J", ""))
    assert r"gull\x1b[2J\u009b\u202e" in runs[0].out
    assert ElementTree.fromstring(runs[-1].out).tag == "testsuites"
    assert ElementTree.fromstring(texts[-1]).findtext("object/name").startswith("gull")


def test_python_warns_and_the_command_line_prints_once(score, cli, tmp_path):
    scene = dataset([truth(ignore=1)]), [found()]
    with pytest.warns(dm.InputWarning, match="marked 'ignore'") as caught:
        score(*scene, protocol="coco")
    assert caught[0].filename.endswith("conftest.py")
    done = cli(
        "evaluate", tmp_path / "truth.json", tmp_path / "detections.json", "--protocol", "coco"
    )
    assert done.err.count("marked 'ignore'") == 1
