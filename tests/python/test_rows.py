"""Rows of numbers, and the datasets that hold them, as YOLO's tools write them."""

import math
import random

import pytest

import detmetrics as dm
from layouts import counts, lay, objects, picture, table


def line(*values):
    return " ".join(f"{value:g}" for value in values) + "\n"


def animal(rng, largest=0.3):
    width, height = rng.uniform(0.05, largest), rng.uniform(0.05, largest)
    return (
        rng.uniform(width / 2, 1 - width / 2),
        rng.uniform(height / 2, 1 - height / 2),
        width,
        height,
    )


def keypoints(rng, box, count, third):
    x, y, width, height = box
    for _ in range(count):
        yield from (x + rng.uniform(-0.5, 0.5) * width, y + rng.uniform(-0.5, 0.5) * height)
        yield from third()


def outline(rng, box, count):
    """Corners on the box's ellipse, of which four touch its sides."""
    x, y, width, height = box
    angles = [i * math.pi / 2 for i in range(4)] + [rng.uniform(0, 6.28) for _ in range(count - 4)]
    angles, start = sorted(angles), rng.randrange(count)
    for angle in angles[start:] + angles[:start]:
        yield from (x + width / 2 * math.cos(angle), y + height / 2 * math.sin(angle))


SHAPES = {
    "box": lambda rng, box: box,
    "turned": lambda rng, box: outline(rng, box, 4),
    "hexagon": lambda rng, box: outline(rng, box, 6),
    "segment": lambda rng, box: outline(rng, box, rng.randrange(5, 30)),
    "two points": lambda rng, box: (*box, *keypoints(rng, box, 2, tuple)),
    "twelve points": lambda rng, box: (*box, *keypoints(rng, box, 12, tuple)),
    "visible": lambda rng, box: (*box, *keypoints(rng, box, 4, lambda: [rng.randrange(3)])),
    "untrained": lambda rng, box: (*box, *(rng.random() for _ in range(51))),
    "confident": lambda rng, box: (*box, *keypoints(rng, box, 17, lambda: [rng.random()])),
}


@pytest.mark.parametrize("largest", [0.2, 0.9])
@pytest.mark.parametrize("tail", ["", "score", "track", "score track"])
@pytest.mark.parametrize("shape", SHAPES)
def test_every_row_of_ultralytics_gives_its_box(write, shape, tail, largest):
    rng = random.Random(f"{shape} {tail} {largest}")
    files = {}
    for image in range(6):
        boxes = [animal(rng, largest) for _ in range(4)]
        files[f"boxes/{image}.txt"] = "".join(line(0, *box) for box in boxes)
        # A tracker has no ids to give in its first frame.
        files[f"rows/{image}.txt"] = "".join(
            line(
                0,
                *SHAPES[shape](rng, box),
                *[rng.random()] * ("score" in tail),
                *[track] * ("track" in tail and image > 0),
            )
            for track, box in enumerate(boxes, 1)
        )
    root = lay(write, files)
    overall = dm.evaluate(root / "boxes", root / "rows", iou=0.99).overall
    assert (overall.tp, overall.fp, overall.ap) == (24, 0, 1 if "score" in tail else None)
    if "score" not in tail:
        assert counts(root / "rows", root / "boxes", iou=0.99) == (24, 0, 0)


@pytest.mark.parametrize("row", ["0 .2 .3 .1 .1 {}", "0 {} .2 .3 .1 .1"])
def test_a_track_is_an_attribute(write, row):
    labels = write("t/a.txt", f"{row.format(3)}\n{row.format(7).replace('.2', '.6')}").parent
    found = write("d/a.txt", "0 .2 .3 .1 .1 .9").parent
    tracks = dm.evaluate(labels, found, by="track").strata["track"]
    assert (tracks["3"].overall.tp, tracks["7"].overall.fn) == (1, 1)


def test_whole_scores_that_repeat_are_no_tracks(write):
    labels = write("t/a.txt", "0 .2 .3 .1 .1").parent
    found = write("d/a.txt", "0 .2 .3 .1 .1 90\n0 .6 .6 .1 .1 40\n0 .8 .8 .1 .1 40").parent
    assert dm.evaluate(labels, found).overall.best_score == 90


def test_a_row_that_is_both_pose_and_outline_needs_its_format(write):
    labels = write("t/a.txt", "0 .5 .5 .6 .6 .4 .65 .35 .4 .62 .35").parent
    boxes = write("d/a.txt", "0 .5 .5 .6 .6 .9").parent
    with pytest.raises(dm.Error, match=r"(?s)--truth-format yolo-pose.*yolo-segment"):
        dm.evaluate(labels, boxes)
    assert counts(labels, boxes, truth_format="yolo-pose") == (1, 0, 0)
    assert counts(labels, boxes, truth_format="yolo-segment") == (0, 1, 1)
    write("t/data.yaml", "names: [crow]\nkpt_shape: [3, 2]")
    assert counts(labels, boxes) == (1, 0, 0)
    write("t/data.yaml", "names: [crow]")
    assert counts(labels, boxes) == (0, 1, 1)


@pytest.mark.parametrize(
    "row",
    [
        "0,0.25,0.5,0.1,0.2",
        "0, 0.25, 0.5, 0.1, 0.2,",
        "0;0,25;0,5;0,1;0,2",
        "0 0,25 0,5 0,1 0,2",
        "0.000e+00,2.5e-01,5.0e-01,1.0e-01,2.0e-01",
        "0,0.2,0.4,0.3,0.4,0.3,0.6,0.2,0.6",
    ],
)
def test_separators(write, row):
    root = lay(write, {"t/a.txt": f"{row}\n", "d/a.txt": "0 .25 .5 .1 .2 .9"})
    assert counts(root / "t", root / "d", iou=0.999) == (1, 0, 0)


@pytest.mark.parametrize("row", ["great tit,.25,.5,.1,.2", "great tit .25 .5 .1 .2"])
def test_a_name_of_two_words(write, row):
    labels = write("t/a.txt", row).parent
    assert dm.evaluate(labels, labels).classes["great tit"].tp == 1


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("0 .5 .5 .2 .1 -0.7\n0 .3 .3 .2 .1 1.2", "angle"),
        ("0 .5 .5 .2 .1 37.5", "angle"),
        ("0 .2 .8 .1 .1 .7 .9\n0 .8 .2 .2 .1 .2 .8\n0 .8 .8 .2 .1 .1 .7", "two numbers after"),
        ("0 .1 .1 .5 .6\n0 .2 .1 .7 .4\n0 .05 .6 .3 .9", "text-xyxy"),
        ("0,.5,.5,.2,.1\n0,.5,,.2,.1", "line 2: 'the row' is missing"),
    ],
)
def test_rows_that_cannot_be_meant_as_yolo(write, rows, cause):
    with pytest.raises(dm.Error, match=cause):
        dm.evaluate(write("t/a.txt", rows).parent, write("none.json", []))


@pytest.mark.parametrize(
    ("name", "row"),
    [
        ("text-xyxy", "crow .1 .2 .3 .6"),
        ("text-xywh", "crow .1 .2 .2 .4"),
        ("text-cxcywh", "crow 40 40 40 40"),
    ],
)
def test_stated_layouts_are_in_shares_or_in_pixels(write, name, row):
    root = lay(
        write, {"t/a.txt": row, "p/a.png": picture(), "d.csv": table("a.png,crow,20,20,60,60")}
    )
    assert counts(root / "t", root / "d.csv", truth_format=name, images=root / "p", iou=0.99) == (
        1,
        0,
        0,
    )


@pytest.mark.parametrize(
    ("row", "stated"),
    [
        ("crow .9 20 20 60 60", "xyxy"),
        ("crow 20 20 40 40 .9", "xywh"),
        ("crow .9 40 40 40 40", "cxcywh"),
        ("crow .9 .1 .2 .3 .6", "xyxy"),
    ],
)
def test_rows_obey_the_box_format(write, row, stated):
    root = lay(
        write, {"d/a.txt": row, "p/a.png": picture(), "t.csv": table("a.png,crow,20,20,60,60")}
    )
    assert counts(root / "t.csv", root / "d", box_format=stated, images=root / "p", iou=0.99) == (
        1,
        0,
        0,
    )


@pytest.mark.parametrize("seed", range(12))
def test_random_detections_are_never_refused_or_read_otherwise(write, seed):
    rng = random.Random(seed)
    rows = [
        (
            rng.random(),
            rng.random(),
            rng.uniform(0.02, 0.5),
            rng.uniform(0.02, 0.5),
            rng.random() ** (1 + seed % 4),
        )
        for _ in range([5, 40, 400][seed % 3])
    ]
    root = lay(
        write, {"t/a.txt": "0 .5 .5 .01 .01", "d/a.txt": "".join(line(0, *row) for row in rows)}
    )
    overall = dm.evaluate(root / "t", root / "d", score=0.5).overall
    assert overall.fp == sum(row[4] >= 0.5 for row in rows)


ROW = "0 .5 .5 .2 .2\n"


def split(pictures, labels, name):
    return {f"{pictures}/{name}.png": picture(), f"{labels}/{name}.txt": ROW}


BY_KIND = split("ds/images/val", "ds/labels/val", "v") | split(
    "ds/images/train", "ds/labels/train", "t"
)
BY_SPLIT = split("ds/valid/images", "ds/valid/labels", "v") | split(
    "ds/train/images", "ds/train/labels", "t"
)
DECOY = split("cfg/images/val", "cfg/labels/val", "decoy")
DATASETS = {
    "validation": ("ds", "train: images/train\nvalidation: images/val", BY_KIND),
    "only a test split": ("ds", "test: images/val", BY_KIND),
    "absolute path first": ("cfg", "path: {root}/ds\nval: images/val", BY_KIND | DECOY),
    "path from the working folder": ("cfg", "path: ds\nval: images/val", BY_KIND | DECOY),
    "path from the file": ("cfg", "path: ../ds\nval: images/val", BY_KIND),
    "roboflow": ("ds", "train: ../train/images\nval: ../valid/images", BY_SPLIT),
    "colab": ("ds", "train: /content/x/train/images\nval: /content/x/valid/images", BY_SPLIT),
    "windows": ("ds", "path: D:\\x\nval: D:\\x\\images\\val\\", BY_KIND),
    "above the pictures": ("ds", "val: valid", BY_SPLIT),
    "anchors and blocks": (
        "ds",
        "a: &v [images/val]\nval: *v\ndownload: |\n  x = {{1: [}}",
        BY_KIND,
    ),
    "list": ("ds", "val: v.txt", BY_KIND | {"ds/v.txt": "./images/val/v.png\r\n" * 2}),
    "list from the working folder": (
        "cfg",
        "val: v.txt",
        BY_KIND | {"cfg/v.txt": "ds/images/val/v.png"},
    ),
    "stale list": ("ds", "val: v.txt", BY_KIND | {"ds/v.txt": "C:\\x\\images\\val\\v.png"}),
    "cvat's list": (
        "ds",
        "path: .\nValidation: v.txt",
        BY_KIND | {"ds/v.txt": "data/images/val/v.png"},
    ),
    "several folders": (
        "ds",
        "val: [images/val, other/images]",
        BY_KIND | {"ds/other/images/x.md": ""},
    ),
}


@pytest.mark.parametrize("name", DATASETS)
def test_data_yaml_finds_the_validation_split(write, tmp_path, monkeypatch, name):
    home, text, files = DATASETS[name]
    monkeypatch.chdir(lay(write, files))
    write(f"{home}/birds.yaml", text.format(root=tmp_path) + "\nnames: {0: crow}\n")
    write("d.csv", table("v.png,crow,80,40,120,60"))
    for given in [f"{home}/birds.yaml", tmp_path / home / "birds.yaml"] + ["ds"] * (
        home == "ds" and "list" not in name
    ):
        result = dm.evaluate(given, "d.csv")
        assert (result.overall.images, objects(result)) == (1, [("v.png", "crow", 80, 40, 40, 20)])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("train: /x/train/images\nval: /x/valid/images", "cannot be found"),
        ("train: images/train\ntest: images/val", "no 'val'"),
        ("val: v.txt", "lists pictures in /lost"),
        ("val: w.txt", "neither the pictures"),
        ("val: [images/val", "not valid YAML"),
        ("val: images/val\nkpt_shape: 17", "kpt_shape"),
    ],
)
def test_a_data_yaml_that_does_not_say_what_to_score(write, text, cause):
    lay(write, BY_KIND | {"ds/v.txt": "/lost/v.png", "ds/w.txt": "/x/valid/images/v.png"})
    with pytest.raises(dm.Error, match=cause):
        dm.evaluate(write("ds/data.yaml", f"names: [crow]\n{text}"), write("none.json", []))


@pytest.mark.parametrize(
    "names", ["\ncrow\ngull\ntern\n\n", "crow\n\ngull\n\ntern\n", "crow\rgull\rtern"]
)
def test_blank_lines_that_shift_no_class(write, names):
    root = lay(write, {"t/a.txt": "2 .5 .5 .2 .2", "t/classes.txt": names})
    assert dm.evaluate(root / "t", root / "t").classes["tern"].tp == 1


@pytest.mark.parametrize("names", ["crow\n\ngull", "crow\r\ngull\r\n \r\ntern\r\n"])
def test_a_blank_line_among_names_is_refused(write, names):
    root = lay(write, {"t/a.txt": "1 .5 .5 .2 .2", "t/classes.txt": names})
    with pytest.raises(dm.Error, match=r"classes\.txt, line \d: this blank line"):
        dm.evaluate(root / "t", root / "t")
