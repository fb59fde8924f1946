"""DOTA, VisDrone, KITTI and MOTChallenge, and the frames of videos in every format."""

import json

import pytest

import detmetrics as dm
from layouts import counts, lay, objects, table

DIAMOND = "100 50 150 100 100 150 50 100"
SQUARE = "50 50 150 50 150 150 50 150"


def test_dota(write):
    root = lay(
        write,
        {
            "labelTxt/P1.txt": "imagesource:GoogleEarth\r\ngsd:null\r\n"
            f"{DIAMOND} small-vehicle 0\r\n300 300 340 300 340 320 300 320 ship 1\r\n",
            "labelTxt/P0.txt": "imagesource:GoogleEarth\ngsd:0.1\n",
            "labelTxt/P2.txt": f"{SQUARE} ship\n",
            "turned/Task1_small-vehicle.txt": f"P1 0.9 {DIAMOND}\nP0 0.2 {SQUARE}\n",
            "turned/Task1_ship.txt": f"P2 0.8 {DIAMOND}\n",
            "turned/Task1_harbor.txt": "",
            "upright/Task2_ship.txt": "P2 0.8 50 50 150 150\n",
            "by_image/P2.txt": f"{SQUARE} ship 0.7\n",
        },
    )
    labels = root / "labelTxt"
    assert counts(labels, root / "turned") == (2, 1, 1)
    assert counts(labels, root / "turned", shape="polygon", iou=0.6) == (1, 2, 2)
    assert counts(labels, root / "turned", protocol="voc07") == (2, 1, 0)
    assert counts(labels, root / "upright") == (1, 0, 2)
    assert dm.evaluate(labels, root / "by_image").overall.best_score == 0.7


def test_visdrone(write):
    labels = (
        "0,0,100,100,0,0,0,0\n"  # A region to ignore,
        "10,10,20,20,1,1,0,1\n"  # and a pedestrian in it.
        "200,200,40,20,1,4,0,0,\n300,200,40,20,1,9,1,2\n400,200,40,20,0,11,0,0\n"
    )
    found = "50,50,20,20,.9,4,-1,-1\n200,200,40,20,.8,4,-1,-1\n400,200,40,20,.7,4,-1,-1\n"
    root = lay(write, {"t/a.txt": labels, "d/a.txt": found + "500,0,9,9,.6,11,-1,-1\n"})
    result = dm.evaluate(root / "t", root / "d")
    assert {name: (each.tp, each.fp, each.fn) for name, each in result.classes.items()} == {
        "pedestrian": (0, 0, 0),
        "car": (1, 1, 0),
        "bus": (0, 0, 1),
    }
    named = write("d.csv", table("a.jpg,bus,300,200,340,220"))
    assert counts(root / "t", named) == (1, 0, 1)
    with pytest.raises(dm.Error, match=r"line 1: the class is 12"):
        dm.evaluate(write("own/a.txt", "1,1,20,20,1,12,0,0").parent, named)


def test_visdrone_videos(write):
    labels = write("t/v.txt", "1,0,0,0,99,99,0,0,0,0\n1,4,200,200,40,20,1,4,0,0\n").parent
    found = write("d/v.txt", "1,-1,10,10,20,20,.9,4,-1,-1\n1,-1,200,200,40,20,.8,4,-1,-1\n").parent
    assert counts(labels, found) == (1, 0, 0)
    result = dm.evaluate(labels, found, truth_format="visdrone", detections_format="visdrone")
    assert (result.classes["car"].tp, result.overall.ignored) == (1, 1)


SPACE = "1.6 1.6 3.6 -0.6 1.7 46.7 -1.5"


def test_kitti(write):
    root = lay(
        write,
        {
            "t/000001.txt": f"DontCare -1 -1 -10 0 0 99 99 {SPACE}\n"
            f"Car 0.00 2 -1.5 100 100 200 150 {SPACE}\n",
            "t/000002.txt": f"Person_sitting 0 0 0 10 10 30 50 {SPACE}\n",
            "d/000001.txt": f"Car -1 -1 -10 100 100 200 150 {SPACE} 12.5\n"
            f"Car -1 -1 -10 5 5 50 50 {SPACE} 3\n",
        },
    )
    result = dm.evaluate(root / "t", root / "d", by="occluded")
    assert sorted(result.classes) == ["Car", "Person_sitting"]
    assert (result.overall.tp, result.overall.fp, result.overall.ignored) == (1, 0, 1)
    assert result.strata["occluded"]["2"].overall.tp == 1


def test_kitti_tracks_count_frames_from_zero(write):
    labels = write("t/0000.txt", f"2 7 Car 0 0 0 100 100 200 150 {SPACE}\n").parent
    result = dm.evaluate(labels, write("d.csv", table("0000/frame000002,Car,100,100,200,150")))
    assert (result.overall.images, result.overall.tp) == (3, 1)


SEQUENCE = "[Sequence]\nname=x\nimDir=img1\nseqLength=5\nimWidth=200\nimHeight=100\n"
CHALLENGE = {
    "train/one/gt/gt.txt": "1,1,20,10,40,30,1,1,1\n2,1,22,10,40,30,1,1,0.5\n"
    "1,2,100,10,40,30,0,7,1\n"  # A statue.
    "1,3,150,50,40,30,0,3,1\n",  # A car.
    "train/one/det/det.txt": "2,-1,22,10,40,30,2.3\n",
    "train/one/seqinfo.ini": SEQUENCE,
    "train/two/gt/gt.txt": "1,1,20,10,40,30,1,1,1\n",
    "train/two/det/det.txt": "",
    "train/two/seqinfo.ini": SEQUENCE,
    "out/one.txt": "1,5,20,10,40,30,.9,-1,-1,-1\n1,6,100,10,40,30,.9,-1,-1,-1\n"
    "1,7,150,50,40,30,.9,-1,-1,-1\n5,5,20,10,40,30,.9,-1,-1,-1\n",
    "out/two.txt": "",
}


def test_a_motchallenge_folder(write):
    root = lay(write, CHALLENGE)
    result = dm.evaluate(root / "train", root / "out", by=["video", "frame", "track"])
    overall = result.overall
    assert (overall.images, overall.tp, overall.fp, overall.fn, overall.ignored) == (10, 1, 2, 2, 1)
    assert result.strata["video"]["two"].overall.fn == 1
    assert result.strata["frame"]["4"].overall.fp == 1
    assert counts(root / "train", root / "train") == (1, 0, 2)
    for labels in ("train/one", "train/one/gt/gt.txt"):
        assert counts(root / labels, root / "out/one.txt") == (1, 2, 1)


def test_a_video_that_was_not_run(write):
    root = lay(write, CHALLENGE)
    with pytest.raises(dm.Error, match="--not-run"):
        dm.evaluate(root / "train", root / "out/one.txt")
    assert counts(root / "train", root / "out/one.txt", not_run="skip") == (1, 2, 1)


def test_lone_files_are_one_video_unless_their_names_say_otherwise(write):
    row = "1,1,20,10,40,30,1,1,1\n"
    assert counts(write("cam1.txt", row), write("bytetrack.txt", row)) == (1, 0, 0)
    with pytest.raises(dm.Error, match="named after the video cam2"):
        dm.evaluate(write("cam1.txt", row), write("cam2.txt", row))


def test_frames_after_the_last_label(write):
    labels = write("gt.txt", "1,1,20,10,40,30,1,-1,-1,-1\n")
    assert counts(labels, write("d.txt", "9,1,20,10,40,30,-1,-1,-1,-1\n")) == (0, 1, 1)
    later = write("d.txt", "1,1,20,10,40,30,-1,-1,-1,-1\n900,1,20,10,40,30,-1,-1,-1,-1\n")
    with pytest.raises(dm.Error, match="--unlabelled"):
        dm.evaluate(labels, later)
    assert counts(labels, later, unlabelled="skip") == (1, 0, 0)


def test_mot_classes(write):
    rows = "1,1,20,10,40,30,1,1,1\n1,2,90,10,40,30,1,2,1\n"
    root = lay(write, {"v/gt/gt.txt": rows, "v/gt/labels.txt": "crow\ngull\n"})
    found = write("v.txt", "1,1,20,10,40,30,.9,2,-1\n1,2,90,10,40,30,.9,2,-1\n")
    gull = dm.evaluate(root / "v", found).classes["gull"]
    assert (gull.tp, gull.fp) == (1, 1)
    placed = write("old/v.txt", "1,1,20,10,40,30,1,4.48,5.5,0\n2,1,20,10,40,30,1,4,5.1,0\n")
    assert counts(placed, write("v.txt", "1,1,20,10,40,30,.9,-1,-1,-1")) == (1, 0, 1)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("0,1,20,10,40,30,1,1,1", "line 1: the frame is 0, but frames are whole numbers from 1"),
        ("1700000000,1,20,10,40,30,1,1,1", "the frame is"),
        ("1,1,20,10,40,30,1,1,1\n" * 2 + "2,1,20", "line 3: a mot row is"),
    ],
)
def test_bad_mot_rows(write, rows, cause):
    with pytest.raises(dm.Error, match=cause):
        dm.evaluate(write("gt.txt", rows), write("none.json", []))


@pytest.mark.parametrize(
    "row",
    [
        "1;1;20,5;10;40,5;30;1;1;1",
        '"1","1","20.5","10","40.5","30","1"',
        "1 1 20.5 10 40.5 30 1 -1 -1 -1",
    ],
)
def test_mot_rows_from_a_spreadsheet(write, row):
    found = write("d.txt", "1,1,20.5,10,40.5,30,.9,-1,-1,-1")
    assert counts(write("gt.txt", row), found, iou=1) == (1, 0, 0)


def test_a_tracker_that_wrote_corners(write):
    labels = write("gt.txt", "".join(f"{i},1,200,100,40,30,1,1,1\n" for i in (1, 2, 3)))
    found = write("d.txt", "".join(f"{i},1,200,100,240,130,.9,-1,-1,-1\n" for i in (1, 2, 3)))
    with pytest.raises(dm.Error, match="--box-format xywh,xyxy"):
        dm.evaluate(labels, found)
    assert counts(labels, found, box_format="xywh,xyxy") == (3, 0, 0)


def test_a_table_of_numbers_with_a_header_is_not_mot(write):
    path = write(
        "t.csv", "image,label,x,y,w,h,visible\n" + "1,1,20,10,40,30,1\n2,1,20,10,40,30,1\n"
    )
    assert [each[0] for each in objects(dm.evaluate(path, path))] == ["1", "2"]


@pytest.mark.parametrize("name", ["termite", "zebrafish"])
def test_real_tracks(data, name):
    folder = data / "tracks" / "tracktor"
    files = [folder / f"{name}_{tracker}.txt" for tracker in ("idtracker", "tracktor")]
    trackeval = json.loads((folder / "expected.json").read_text())["iou"][name]
    expected = tuple(trackeval[f"CLR_{count}"] for count in ("TP", "FP", "FN"))
    assert counts(*files, matching="optimal") == expected


def task(source="clip.mp4", start=0, stop=4, step=1, number=1):
    return (
        f"<task><id>{number}</id><size>{(stop - start) // step + 1}</size>"
        "<mode>interpolation</mode><subset>default</subset>"
        f"<start_frame>{start}</start_frame><stop_frame>{stop}</stop_frame>"
        f"<frame_filter>{f'step={step}' * (step > 1)}</frame_filter>"
        "<original_size><width>200</width><height>100</height></original_size>"
        f"<source>{source}</source></task>"
    )


JOB = task("").replace("task>", "job>")
BOX = 'xtl="20" ytl="10" xbr="60" ybr="40"'
TRACK = (
    f'<track id="3" label="animal"><box frame="2" outside="0" {BOX}/>'
    f'<box frame="4" outside="1" {BOX}/></track>'
)
FOUND = {"category": "1", "conf": 1, "bbox": [0.1, 0.1, 0.2, 0.3]}
VIDEO = {"width": 200, "height": 100, "frames_processed": [0, 1, 2, 3, 4]}
FRAMES = "".join(
    f'<image id="{i}" name="frame_{i:06}" width="200" height="100">'
    + f'<box label="animal" {BOX}/>' * (i == 2)
    + "</image>"
    for i in range(5)
)
# In each, the third of the five frames of clip.mp4 has one animal.
VIDEOS = {
    "tracks.xml": f"<annotations><meta>{task()}</meta>{TRACK}</annotations>",
    "frames.xml": f"<annotations><meta>{task()}</meta>{FRAMES}</annotations>",
    "job.xml": f"<annotations><meta>{JOB}</meta>{TRACK}</annotations>",
    "video.json": {
        "images": [VIDEO | {"file": "site\\clip.MP4", "detections": [FOUND | {"frame_number": 2}]}]
    },
    "saved.json": {
        "images": [
            {
                "file": f"clip.mp4/frame{i:06}.jpg",
                "width": 200,
                "height": 100,
                "detections": [FOUND] * (i == 2),
            }
            for i in range(5)
        ]
    },
    "clip.txt": "3,1,20,10,40,30,1,-1,-1,-1\n",
}


@pytest.mark.parametrize("detections", VIDEOS)
@pytest.mark.parametrize("labels", VIDEOS)
def test_every_format_of_video_joins_every_other(write, labels, detections):
    result = dm.evaluate(
        write(f"t/{labels}", VIDEOS[labels]), write(f"d/{detections}", VIDEOS[detections])
    )
    ((frame, _, *box),) = objects(result)
    assert (frame, box) == ("frame000002", [20, 10, 40, 30])
    assert (result.overall.tp, result.overall.fp) == (1, 0)


def test_a_cvat_project_numbers_its_videos_on_from_one_another(write):
    tasks = task("a.mp4") + task("b.mp4", start=10, stop=20, step=5, number=2)
    track = f'<track id="0" label="animal" task_id="2"><box frame="20" outside="0" {BOX}/></track>'
    project = (
        f"<annotations><meta><project><tasks>{tasks}</tasks></project></meta>{track}</annotations>"
    )
    result = dm.evaluate(
        write("t.xml", project), write("d.csv", table("b/frame000015,animal,20,10,60,40"))
    )
    assert (result.overall.images, result.overall.tp) == (8, 1)


def test_a_video_that_failed_is_missed_in_every_frame(write):
    failed = {"images": [{"file": "clip.mp4", "failure": "no frames", "detections": None}]}
    overall = dm.evaluate(write("t.xml", VIDEOS["tracks.xml"]), write("d.json", failed)).overall
    assert (overall.fn, overall.empty_images_clean) == (1, 0)


def test_a_model_that_ran_on_some_frames(write):
    sampled = {"images": [{"file": "clip.mp4", "frames_processed": [0, 4], "detections": []}]}
    files = write("t.xml", VIDEOS["tracks.xml"]), write("d.json", sampled)
    with pytest.raises(dm.Error, match="--not-run"):
        dm.evaluate(*files)
    assert dm.evaluate(*files, not_run="skip").overall.images == 2


def test_frames_that_cvat_exported_as_pictures(write):
    found = write("d.csv", table("frame_000002.PNG,animal,20,10,60,40"))
    assert counts(write("t.xml", VIDEOS["frames.xml"]), found) == (1, 0, 0)
