"""Files as people and their tools really save them give the clean file's result."""

import json
import unicodedata

import pytest
from PIL import Image

import detmetrics as dm
from scenes import A, B, dataset, found, truth


def counts(result):
    return result.overall.tp, result.overall.fp, result.overall.fn


def voc(name="crow", box=(0, 0, 10, 10), size=(100, 100), filename="a.jpg"):
    tags = zip(("xmin", "ymin", "xmax", "ymax"), box, strict=True)
    corners = "".join(f"<{tag}>{value}</{tag}>" for tag, value in tags)
    return (
        f"<annotation><filename>{filename}</filename><size><width>{size[0]}</width>"
        f"<height>{size[1]}</height></size><object><name>{name}</name>"
        f"<bndbox>{corners}</bndbox></object></annotation>"
    )


def pictures(folder, *names, size=(100, 100)):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        Image.new("L", size).save(folder / name)
    return folder


def test_coco_with_little_in_it_and_in_any_order(score):
    text = (
        '\ufeff{"annotations": [{"bbox": [0,0,10,10], "category_id": 1.0, "image_id": "x",'
        ' "extra": {"a": [1, {"bbox": 3}]}, "depth": NaN}],'
        ' "categories": [{"name": "bird", "id": 1}], "images": [{"id": "x"}]}'
    )
    assert counts(score(text, [found(image="x")])) == (1, 0, 0)


def test_no_detections(score):
    overall = score(dataset([truth()]), []).overall
    assert (overall.recall, overall.ap, overall.precision) == (0, 0, None)


def test_detections_that_name_images_by_stem(score):
    result = score(dataset([truth(image=2)], 2), [found(image="frame2")])
    assert counts(result) == (1, 0, 0)
    assert "images joined by file stem" in str(result).splitlines()[0]


def test_cameras_that_reuse_file_names_stay_apart(write, tmp_path):
    write("labels/plot1/0001.xml", voc())
    write("labels/plot2/0001.xml", voc(box=(50, 50, 60, 60)))
    header = "image,label,xmin,ymin,xmax,ymax\n"
    placed = write("placed.csv", header + "D:\\field\\plot2\\0001.JPG,crow,50,50,60,60\n")
    assert counts(dm.evaluate(tmp_path / "labels", placed)) == (1, 0, 1)
    with pytest.raises(dm.Error, match="must give the folder too"):
        dm.evaluate(tmp_path / "labels", write("bare.csv", header + "0001.jpg,crow,0,0,10,10\n"))


def test_numbered_images_against_a_truth_with_only_names(write):
    with pytest.raises(dm.Error, match="number their images, but this truth only names them"):
        dm.evaluate(write("labels/a.xml", voc()).parent, write("found.json", [found()]))


@pytest.mark.parametrize("filename", ["a", "stale.png", ""])
def test_voc_with_no_size_decimal_corners_and_accents(write, filename):
    apart = unicodedata.normalize("NFD", "mésange")
    labels = write("labels/a.xml", voc(apart, (0.5, 0.25, 10.5, 9.75), (0, 0), filename)).parent
    detections = write("d.csv", "image,label,xmin,ymin,xmax,ymax\na.jpg,mésange,.5,.25,10.5,9.75")
    assert dm.evaluate(labels, detections, iou=1).classes["mésange"].tp == 1


@pytest.mark.parametrize("names", ["labels/classes.txt", "data.yaml"])
def test_yolo_as_editors_leave_it(write, tmp_path, names):
    write(names, "crow\r\ngull\r\n" if names.endswith("txt") else "names:\n  0: crow\n  1: gull\n")
    write("labels/a.txt", "\ufeff\r\n0\t0.05 0.05  0.1 0.1  \r\n\r\n1 .5 .5 .6 .5 .6 .6 .5 .6\r\n")
    write("found/a.txt", "0 0.05 0.05 0.1 0.1 0.9\n1 0.55 0.55 0.1 0.1 0.8")
    result = dm.evaluate(tmp_path / "labels", tmp_path / "found", iou=0.99)
    assert {name: each.tp for name, each in result.classes.items()} == {"crow": 1, "gull": 1}


def test_in_yolo_the_pictures_define_the_set(write, tmp_path):
    pictures(tmp_path / "images", "a.jpg", "b.jpg", "c.jpg")
    write("labels/a.txt", "0 0.5 0.5 0.2 0.2\n")
    write("labels/b.txt", "")
    write("found/c.txt", "0 0.5 0.5 0.2 0.2 0.9\n")
    result = dm.evaluate(tmp_path / "labels", tmp_path / "found")
    overall = result.overall
    assert (overall.images, overall.empty_images, overall.empty_images_clean) == (3, 2, 1)
    assert "1 image had no label file" in str(result)


def test_a_yolo_dataset_is_read_through_its_yaml(write, tmp_path):
    pictures(tmp_path / "images", "train/t.jpg", "val/v.jpg")
    for name in ("train/t", "val/v"):
        write(f"labels/{name}.txt", "0 0.5 0.5 0.2 0.2\n")
    yaml = write("data.yaml", "path: /gone\ntrain: images/train\nval: images/val\nnames: ['crow']")
    result = dm.evaluate(yaml, write("d.csv", "image,label,x,y,w,h\nv.jpg,crow,40,40,20,20\n"))
    assert counts(result) == (1, 0, 0)


def test_yolo_rows_in_pixels_are_refused(write):
    labels = write("labels/a.txt", "0 320 240 640 480\n").parent
    for given in (None, "yolo"):
        with pytest.raises(dm.Error, match=r"a\.txt, line 1.*pixel value"):
            dm.evaluate(labels, labels, truth_format=given)


def test_bare_text_in_pixels_needs_its_format(write):
    labels = write("labels/a.txt", "crow 10 10 30 40\n").parent
    with pytest.raises(dm.Error, match="text-xyxy"):
        dm.evaluate(labels, labels)
    result = dm.evaluate(labels, labels, truth_format="text-xyxy", detections_format="text-xywh")
    assert result.matches()["iou"][0] == 0.5


def test_normalised_labels_without_sizes(write, tmp_path):
    labels = write("labels/a.txt", "0 0.5 0.5 0.2 0.2\n").parent
    overall = dm.evaluate(labels, labels).overall
    assert (overall.f1, overall.location_rmse) == (1, None)
    for needs_pixels in ({"by": "size"}, {"distance": 5}, {"nwd": 12}):
        with pytest.raises(dm.Error, match="--images"):
            dm.evaluate(labels, labels, **needs_pixels)
    sized = dm.evaluate(labels, labels, by="size", images=pictures(tmp_path / "p", "a.png"))
    assert sized.strata["size"]["small"].overall.tp == 1


def test_csv_from_a_european_spreadsheet(write):
    labels = write(
        "labels.csv",
        "\ufeffBirds in May;;;;;;\r\n;;;;;;\r\nImage;Label;XMin;YMin;XMax;YMax;Plot\r\n"
        "a.jpg;crow;0,5;0;10,5;10;007\r\n\r\n;;;;;;\r\n",
    )
    detections = write("d.csv", "image,label,xmin,ymin,xmax,ymax\na.jpg,crow,0.5,0,10.5,10\n")
    assert dm.evaluate(labels, detections, iou=1, by="plot").strata["plot"]["007"].overall.tp == 1


def test_an_exif_rotation_gives_the_upright_size(write, tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    (tmp_path / "p").mkdir()
    Image.new("L", (200, 100)).save(tmp_path / "p" / "a.jpg", exif=exif)
    labels = write("voc/a.xml", voc("0", (0, 100, 50, 200), size=(200, 100))).parent
    detections = write("found/a.txt", "0 0.25 0.75 0.5 0.5 0.9\n").parent
    result = dm.evaluate(labels, detections, iou=1, images=tmp_path / "p")
    assert counts(result) == (1, 0, 0)
    assert "width and height swapped" in result.warnings[0]


def test_a_failed_image_is_not_an_empty_one(score):
    output = {
        "images": [
            {"file": "frame1.jpg", "detections": None, "failure": "image access failure"},
            {"file": "frame2.jpg", "detections": None},
            {"file": "frame3.jpg", "detections": []},
        ]
    }
    result = score(dataset([truth()], 3, ["animal"]), output)
    assert (result.overall.fn, result.overall.empty_images_clean) == (1, 1)
    assert "inference failed on 2 images" in result.warnings[0]


def test_camera_traps_keep_the_states_of_an_image_apart(score):
    place = {"location": "ridge", "seq_id": "s1", "datetime": "2021-05-03 06:15:00"}
    document = dataset([truth(A), truth(B, image=5)], [place] * 5, ["fox", "empty", "hare"])
    document["annotations"] += [
        {"image_id": 1, "category_id": 1},
        {"image_id": 2, "category_id": 2},
        {"image_id": 3, "category_id": 1},
        {"image_id": 5, "category_id": 3},
    ]
    result = score(
        document, [found(image=i) for i in (1, 3, 4)], by=["location", "sequence", "date", "hour"]
    )
    assert (result.overall.images, result.overall.empty_images) == (2, 1)
    assert counts(result) == (1, 0, 0)
    assert list(result.classes) == ["fox", "hare"]
    assert [list(levels) for levels in result.strata.values()] == [
        ["ridge"],
        ["s1"],
        ["2021-05-03"],
        ["6"],
    ]
    assert "1 image that nobody labelled; left out 2 images with an animal" in str(result)


def test_plain_coco_keeps_a_class_called_empty_and_needs_its_boxes(score):
    assert score(dataset([truth()], 2, ["empty"]), [found()]).overall.images == 2
    document = dataset([truth(), truth()])
    del document["annotations"][1]["bbox"]
    with pytest.raises(dm.Error, match="annotation 2: 'bbox' is missing"):
        score(document, [])


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("indent", [None, 1])
def test_a_block_cut_inside_a_string_or_an_object_changes_nothing(score, threads, indent):
    decoy = found(B)
    extras = [{"note": "," + json.dumps(decoy)}, {"parts": [decoy] * 3}, {}]
    detections = [found(A, 1 / (i + 1), i + 1, **extras[i % 3]) for i in range(4000)]
    labels = dataset([truth(image=i + 1) for i in range(4000)], 4000)
    text = json.dumps(detections, indent=indent)
    assert counts(score(labels, text, threads=threads)) == (4000, 0, 0)
    detections[3210]["bbox"][2] = -1
    with pytest.raises(dm.Error, match=r"detection 3211: .*negative width"):
        score(labels, json.dumps(detections, indent=indent), threads=threads)
