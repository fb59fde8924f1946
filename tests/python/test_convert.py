"""What `convert` writes reads back as the same objects, here and in other tools."""

import json
from xml.etree import ElementTree

import pandas as pd
import pytest
from pycocotools.coco import COCO

import detmetrics as dm
from scenes import dataset, found, random_scene, truth

OUTPUTS = {"coco": "out.json", "csv": "out.csv", "voc": "voc", "yolo": "yolo"}


@pytest.mark.parametrize("target", OUTPUTS)
def test_both_sides_keep_their_scores(write, tmp_path, target):
    labels, detections = random_scene(3)
    paths = write("t.json", labels), write("d.json", labels | {"annotations": detections})
    converted = [tmp_path / f"{side}-{OUTPUTS[target]}" for side in "td"]
    for source, output in zip(paths, converted, strict=True):
        dm.convert(source, output, to=target)
    expected = dm.evaluate(*paths)
    for pair in [(converted[0], paths[1]), (paths[0], converted[1]), converted]:
        result = dm.evaluate(*pair)
        assert result.overall.images == expected.overall.images
        for name, metrics in expected.classes.items():
            own = result.classes[name]
            assert (own.tp, own.fp, own.ap) == (metrics.tp, metrics.fp, pytest.approx(metrics.ap))


@pytest.mark.parametrize("target", ["coco", "csv"])
def test_tables_hold_crowds_conditions_and_attributes(write, tmp_path, target):
    labels, detections = random_scene(4, crowds=True)
    paths = write("t.json", labels), write("d.json", labels | {"annotations": detections})
    assert dm.convert(paths[0], tmp_path / OUTPUTS[target]).losses == []
    own, expected = (
        dm.evaluate(path, paths[1], by="lighting,pose").to_frame()[["stratum", "tp", "ignored"]]
        for path in (tmp_path / OUTPUTS[target], paths[0])
    )
    assert expected["ignored"][0] > 0
    assert sorted(map(str, own.to_numpy())) == sorted(map(str, expected.to_numpy()))


def test_losses_are_named(write, cli, tmp_path):
    marks = [truth(iscrowd=1), truth(difficult=1, segmentation=[[0, 0, 9, 0, 9, 9]])]
    labels = write("t.json", dataset(marks, [{"lighting": "dusk"}]))
    run = cli("convert", labels, tmp_path / "out", "--to", "yolo")
    assert (run.code, run.out) == (0, "Wrote 1 box on 1 image from coco to yolo.\n")
    for loss in ("1 crowd or ignore", "1 outline", "conditions lighting", "1 object as difficult"):
        assert loss in run.err


def test_other_tools_read_odd_names_as_text(write, tmp_path):
    name = '=1+1 <b> & "é",'
    labels = write("t.json", dataset([truth()], [{"file_name": "../../a.jpg"}], [name]))
    for target, output in OUTPUTS.items():
        dm.convert(labels, tmp_path / output, to=target)
    assert COCO(tmp_path / "out.json").loadCats(1)[0]["name"] == name
    assert ElementTree.parse(tmp_path / "voc" / "a.xml").findtext("object/name") == name
    assert pd.read_csv(tmp_path / "out.csv")["label"][0] == "'" + name
    assert (tmp_path / "yolo" / "a.txt").read_text() == "0 0.005 0.005 0.01 0.01\n"
    for output in OUTPUTS.values():
        assert dm.evaluate(tmp_path / output, labels).classes[name].tp == 1


def test_failures_stay_failures_or_are_left_out(write, tmp_path):
    output = dataset([found()], [{}, {"failure": "unreadable"}])
    dm.convert(write("d.json", output), tmp_path / "out.json")
    assert "failure" in json.loads((tmp_path / "out.json").read_text())["images"][1]
    assert "left out 1 image" in dm.convert(tmp_path / "d.json", tmp_path / "out.csv").losses[0]


def test_nothing_is_overwritten_or_half_written(write, cli, tmp_path):
    twins = write("t.json", dataset([], [{"file_name": "a.jpg"}, {"file_name": "a.png"}]))
    kept = write("full/a.txt", "mine")
    points = write("p.csv", "image,x,y\na,1,2\n")
    before = sorted(tmp_path.rglob("*"))
    for words, message in [
        ((twins, tmp_path / "new", "--to", "voc"), "two images would both have the file a.xml"),
        ((twins, kept.parent, "--to", "yolo"), "it is there already"),
        ((twins, twins), "it is also an input"),
        ((twins, tmp_path / "new"), "pass --to"),
        ((points, tmp_path / "new", "--to", "voc"), "cannot hold points"),
    ]:
        run = cli("convert", *words)
        assert (run.code, message in run.err) == (2, True), run.err
    assert sorted(tmp_path.rglob("*")) == before
    assert kept.read_text() == "mine"
