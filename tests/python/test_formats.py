"""Every format gives the same objects: on real files, and on one scene written in each."""

import json

import pytest
from PIL import Image

import detmetrics as dm
from layouts import objects
from samples import PERCENT, SAMPLES, SCENE, SIZE


@pytest.fixture(scope="module")
def padilla(data, tmp_path_factory):
    """The folder, and blank pictures of the right sizes, which it lacks."""
    folder, pictures = data / "images" / "padilla-formats", tmp_path_factory.mktemp("pictures")
    truth = json.loads((folder / "gts/coco_format_v2/instances_v2.json").read_text())
    for image in truth["images"]:
        Image.new("L", (image["width"], image["height"])).save(pictures / image["file_name"])
    return folder, pictures


@pytest.mark.parametrize(
    "name", ["coco_format_v1", "cvat", "labelme", "openimages", "pascalvoc", "yolo"]
)
def test_one_truth_in_seven_formats(padilla, name):
    folder, pictures = padilla
    detections = folder / "dets" / "coco_format"
    expected = dm.evaluate(folder / "gts" / "coco_format_v2", detections)
    truth = folder / "gts" / (name if "format" in name else f"{name}_format")
    result = dm.evaluate(truth, detections, images=pictures)
    assert result.overall.truths == 273
    for own, other in zip(objects(result), objects(expected), strict=True):
        assert own[:2] == other[:2]
        assert own[2:] == pytest.approx(other[2:], abs=0.011)
    assert result.overall.ap == pytest.approx(expected.overall.ap, abs=2e-3)
    assert dm.evaluate(truth, detections).overall.tp == expected.overall.tp == 226


@pytest.mark.parametrize(
    ("name", "given"), [("abs_xywh", None), ("abs_xyx2y2", "text-xyxy"), ("rel_xywh", None)]
)
def test_one_set_of_detections_in_four_encodings(padilla, name, given):
    folder, _ = padilla
    truth = folder / "gts" / "pascalvoc_format"
    expected = dm.evaluate(truth, folder / "dets" / "coco_format").overall
    result = dm.evaluate(
        truth, folder / "dets" / name, classes=folder / "voc.names", detections_format=given
    ).overall
    assert (result.tp, result.fp) == (expected.tp, expected.fp)
    assert result.ap50 == pytest.approx(expected.ap50, abs=1e-3)


@pytest.mark.parametrize(("protocol", "published"), [("voc12", 0.245687), ("voc07", 0.268398)])
def test_the_published_figures_of_the_sample(data, protocol, published):
    folder = data / "images" / "padilla-sample"
    result = dm.evaluate(
        folder / "groundtruths",
        folder / "detections",
        iou=0.3,
        protocol=protocol,
        truth_format="text-xywh",
        detections_format="text-xywh",
    )
    assert result.overall.ap == pytest.approx(published, abs=1e-6)


@pytest.mark.parametrize(
    ("name", "given"),
    [
        ("classid_abs_xywh", "text-xywh"),
        ("classid_abs_xyx2y2", "text-xyxy"),
        ("classid_rel_xcycwh", None),
        ("classname_abs_xywh", "text-xywh"),
        ("classname_abs_xyx2y2", "text-xyxy"),
        ("classname_rel_xcycwh", None),
        ("coco_format", None),
    ],
)
def test_the_published_figures_of_the_toy_example(data, name, given):
    folder = data / "images" / "padilla-toyexample"
    published = {(0.5, 12): 0.8958, (0.5, 7): 0.8864, (0.75, 12): 0.5097, (0.75, 7): 0.4924}
    for (iou, year), figure in published.items():
        if "rel" in name and iou == 0.75:
            continue  # One box passes 0.75 unless it is rounded to whole pixels, as published.
        result = dm.evaluate(
            folder / "gts_vocpascal_format",
            folder / f"dets_{name}",
            iou=iou,
            protocol=f"voc{year:02}",
            classes=folder / "voc.names",
            detections_format=given,
        )
        assert result.overall.ap == pytest.approx(figure, abs=1e-4)


def test_real_voc_and_csv_labels_hold_the_boxes_of_their_conversions(data, write):
    nothing = write("none.json", [])
    for name, labels, count in [
        ("sheep-voc", "labels", 71),
        ("sparrows-cc0", "sample_bboxes.csv", 16),
    ]:
        folder = data / "images" / name
        own = objects(dm.evaluate(folder / labels, nothing, images=folder / "images"))
        converted = objects(dm.evaluate(folder / "gt_coco.json", nothing))
        assert len(own) == count
        assert [row[2:] for row in own] == [row[2:] for row in converted]


@pytest.mark.parametrize(("name", "count"), [("data", 4), ("data_polygons", 1), ("data_obb", 25)])
def test_real_label_studio_exports(data, name, count):
    path = data / "images" / "label-studio-exports" / f"{name}.json"
    assert dm.evaluate(path, path, shape="polygon").overall.tp == count


@pytest.mark.parametrize("name", SAMPLES)
def test_each_format_is_recognised_as_truth_and_as_detections(write, tmp_path, name):
    write(name, SAMPLES[name])
    path = tmp_path / name.partition("/")[0]
    (tmp_path / "photos").mkdir()
    for picture in ("a.jpg", "b.jpg"):
        Image.new("L", (200, 100)).save(tmp_path / "photos" / picture)
    reference = write("reference.csv", SAMPLES["roboflow.csv"])
    assert objects(dm.evaluate(path, reference, images=tmp_path / "photos")) == SCENE
    assert objects(dm.evaluate(reference, path, not_run="skip"), "detection") == SCENE


def test_herdnet_points_and_columns_named_by_the_user(write):
    points = write("points.csv", "images,x,y,labels\na.jpg,41,25,gull\n")
    own = write("own.csv", "Shot,Beast,L,T,R,B\na.jpg,gull,20,10,60,40\n")
    with pytest.raises(dm.Error, match="--column image=NAME"):
        dm.evaluate(own, points, distance=2)
    names = {"image": "Shot", "label": "Beast", "xmin": "L", "ymin": "T", "xmax": "R", "ymax": "B"}
    assert dm.evaluate(own, points, distance=2, columns=names).overall.location_rmse == 1


def test_megadetector_species_come_from_its_classifier(write):
    found = {"category": "1", "conf": 0.9, "bbox": [0.1, 0.1, 0.2, 0.3]}
    output = {
        "images": [
            {"file": "a.jpg", "detections": [found | {"classifications": [["1", 0.8], ["0", 0.2]]}]}
        ],
        "classification_categories": {"0": "crow", "1": "gull"},
    }
    truth, detections = write("truth.csv", SAMPLES["roboflow.csv"]), write("md.json", output)
    result = dm.evaluate(
        truth, detections, detections_format="megadetector-species", not_run="skip"
    )
    assert (result.classes["gull"].tp, result.classes["crow"].fn) == (1, 1)
    assert dm.evaluate(truth, detections, class_agnostic=True, not_run="skip").overall.tp == 1


def test_label_studio_predictions_and_unlabelled_tasks(write):
    region = {
        "from_name": "label",
        **SIZE,
        "value": PERCENT["gull"] | {"rectanglelabels": ["gull"]},
    }
    predictions = [{"result": [region | {"score": 0.7}]}]
    tasks = write(
        "tasks.json",
        [
            {"data": {"image": "a.jpg"}, "annotations": [{"result": [region]}]},
            {
                "data": {"image": "b.jpg"},
                "annotations": [{"result": []}],
                "predictions": predictions,
            },
            {"data": {"image": "c.jpg"}, "annotations": [], "predictions": predictions},
        ],
    )
    overall = dm.evaluate(tasks, tasks, not_run="missed").overall
    assert (overall.images, overall.fn, overall.fp) == (2, 1, 1)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.json", {"shapes": [{"label": "x", "points": [[1]]}]}, "a.json: shape 1: 'points'"),
        ("a.json", [{"data": {"text": "x"}}], "a.json: task 1: none of its data names a picture"),
        ("a.json", [{"file": "a", "detections": [{"conf": 1}]}], "image 1: detection 1: 'bbox'"),
        ("a.json", {"a": {"filename": "a", "regions": [{}]}}, "a, region 1: '' is not a shape"),
        ("a.xml", "<annotation><object>", "a.xml, line 1: this is not valid XML"),
        ("a.csv", "image,xmin,ymin,xmax,ymax\na,204,0,180,9\n", r"line 2: xmax \(180\) is left"),
        ("a.csv", "image,xmin,ymin,xmax,ymax\na,1,2,x,9\n", "line 2: 'xmax' holds x"),
        ("a.txt", "0 0.5 0.5 0.1 0.1\n0 0.5 0.5\n", "a.txt, line 2: expected a class"),
        ("a.json", "", "a.json: the file is empty"),
    ],
)
def test_bad_files_name_the_record_and_the_cause(write, name, content, message):
    with pytest.raises(dm.Error, match=message):
        dm.evaluate(write(name, content), write("none.json", []))
