"""The rules of CVAT, Label Studio, VIA, MegaDetector and SpeciesNet."""

import pytest
from shapely import affinity, box

import detmetrics as dm
from layouts import counts, lay, objects, picture, table
from samples import PERCENT, RECTS, SIZE


@pytest.fixture
def read(write):
    """read(name, content) gives the objects of a truth."""
    return lambda name, content, **options: objects(
        dm.evaluate(write(name, content), write("none.json", []), **options)
    )


def cvat(*shapes):
    image = f'<image name="a.jpg" width="200" height="100">{"".join(shapes)}</image>'
    return f"<annotations>{image}</annotations>"


def part(x, group, label="crow"):
    points = f"{x},20;{x + 30},20;{x + 30},60;{x},60"
    return f'<polygon label="{label}" points="{points}" group_id="{group}"/>'


def rectangle(x, width, group):
    return f'<box label="crow" xtl="{x}" ytl="10" xbr="{x + width}" ybr="70" group_id="{group}"/>'


@pytest.mark.parametrize(
    ("shapes", "boxes"),
    [
        ([part(20, 1), part(120, 2), part(70, 1)], [(20, 20, 80, 40), (120, 20, 30, 40)]),
        ([part(20, 1), rectangle(15, 40, 1)], [(15, 10, 40, 60)]),
        ([rectangle(10, 20, 4), rectangle(50, 20, 4)], [(10, 10, 60, 60)]),
        ([part(20, 0), part(70, 0)], [(20, 20, 30, 40), (70, 20, 30, 40)]),
        ([part(20, 1), part(70, 1, "nest")], [(20, 20, 30, 40), (70, 20, 30, 40)]),
    ],
)
def test_cvat_groups(read, shapes, boxes):
    assert [row[2:] for row in read("t.xml", cvat(*shapes))] == boxes


def test_the_gap_between_grouped_parts_is_not_the_animal(write):
    files = (
        write("t.xml", cvat(part(20, 1), part(70, 1))),
        write("d.csv", table("a.jpg,crow,20,20,100,60")),
    )
    assert dm.evaluate(*files, shape="polygon").matches()["iou"][0] == pytest.approx(0.75)


def coco(**fields):
    return {
        "images": [{"id": 1, "file_name": "a.jpg", "width": 200, "height": 100}],
        "categories": [{"id": 1, "name": "crow"}],
        "annotations": [
            {"image_id": 1, "category_id": 1, "bbox": [60, 40, 80, 20], "segmentation": []} | fields
        ],
    }


@pytest.mark.parametrize("degrees", [0, 30, 90, 305.5])
def test_cvat_turns_a_box_alike_in_every_export(read, write, degrees):
    left, top, right, bottom = affinity.rotate(box(60, 40, 140, 60), degrees).bounds
    corners = "<xmin>60</xmin><ymin>40</ymin><xmax>140</xmax><ymax>60</ymax>"
    exports = {
        "t.xml": cvat(
            f'<box label="crow" xtl="60" ytl="40" xbr="140" ybr="60" rotation="{degrees}"/>'
        ),
        "t.json": coco(attributes={"occluded": False, "rotation": degrees}),
        "a.xml": f"<annotation><object><name>crow</name><bndbox>{corners}</bndbox><attributes>"
        f"<attribute><name>rotation</name><value>{degrees}</value></attribute>"
        "</attributes></object></annotation>",
    }
    for name, content in exports.items():
        assert read(name, content)[0][2:] == pytest.approx(
            (left, top, right - left, bottom - top), abs=0.006
        )
        files = write(name, content), write("d.xml", exports["t.xml"])
        assert counts(*files, shape="polygon", iou=0.999) == (1, 0, 0)


def test_other_rotations_in_coco_are_only_attributes(read):
    upright = [("a", "crow", 60, 40, 80, 20)]
    assert read("t.json", coco(rotation=90)) == upright
    assert read("t.json", coco(attributes={"rotation": "left"})) == upright
    assert read("t.json", coco(attributes={"rotation": 90}), truth_format="coco") == upright


GULL = PERCENT["gull"] | SIZE | {"rectanglelabels": ["gull"]}
CROW = PERCENT["crow"] | SIZE | {"rectanglelabels": ["crow"]}
ONE_GULL = [("a", "gull", 20, 10, 40, 30)]


def row(number=1, **fields):
    """A row of JSON-MIN."""
    work = {"annotator": 1, "annotation_id": number, "updated_at": "2025-01-01", "lead_time": 3}
    return {"id": 1} | work | fields


@pytest.mark.parametrize("nobody", [{}, "", None])
def test_a_task_that_nobody_annotated_is_no_empty_frame(write, nobody):
    rows = [
        row(image="c.jpg", id=3, annotator=nobody, annotation_id=None, updated_at=None),
        row(image="a.jpg", label=[GULL]),
        row(image="b.jpg", id=2),
    ]
    found = table(*(f"{name}.jpg,gull,20,10,60,40" for name in "abc"))
    assert counts(write("t.json", rows), write("d.csv", found)) == (1, 1, 0)


@pytest.mark.parametrize(
    ("older", "newer", "by_time"),
    [
        ("2025-01-01T10:00:00Z", "2025-01-01T10:00:00.5Z", True),
        ("2025-01-01T12:00:00+05:30", "2025-01-01 08:00:00+00:00", True),
        (999999999, 1700000000, True),
        ("9 Dec 2024", "10 Jan 2025", False),
        ("31/12/2024 10:00", "01/01/2025 10:00", False),
    ],
)
def test_the_newest_annotation_counts(read, older, newer, by_time):
    rows = [
        row(9 if by_time else 1, image="a.jpg", label=[CROW], updated_at=older),
        row(5, image="a.jpg", label=[GULL], updated_at=newer),
    ]
    assert read("t.json", rows) == read("t.json", rows[::-1]) == ONE_GULL


@pytest.mark.parametrize(
    "fields",
    [
        {"photo": "/data/upload/2/0f3a9bc1-a.jpg", "bbox": [GULL], "image_id": 7},
        {"img": "s3://bucket/a.jpg?X-Amz=1", "regions": [GULL], "image": "seven"},
        {"url": "https://example.org/a", "shapes": [GULL], "file_name": "x"},
        {
            "image": "a.jpg",
            "box": [PERCENT["gull"] | SIZE],
            "kind": [PERCENT["gull"] | SIZE | {"labels": ["gull"]}],
        },
        {"image": "a.jpg", "taxon": [PERCENT["gull"] | SIZE | {"taxonomy": [["bird", "gull"]]}]},
    ],
)
def test_a_project_names_its_own_fields(read, fields):
    assert read("t.json", [row(**fields)]) == ONE_GULL


def test_two_controls_that_label_one_region(read):
    place = PERCENT["gull"] | SIZE
    age, kind = [place | {"labels": ["adult"]}], [place | {"labels": ["gull"]}]
    assert read("t.json", [row(image="a.jpg", age=age, species=kind)]) == ONE_GULL
    unusual = [row(image="a.jpg", age=age, kind=kind)]
    with pytest.raises(dm.Error, match="--column label=kind"):
        read("t.json", unusual)
    assert read("t.json", unusual, columns={"label": "kind"}) == ONE_GULL


@pytest.mark.parametrize("size", [{}, {"original_width": 1, "original_height": 1}])
def test_regions_without_a_size_beside_regions_with_one(read, write, size):
    bare = PERCENT["gull"] | size | {"rectanglelabels": ["gull"]}
    rows = [row(image="a.jpg", label=[bare]), row(image="b.jpg", id=2, label=[GULL])]
    pictures = lay(write, {"p/a.jpg": picture(), "p/b.jpg": picture()}) / "p"
    assert read("t.json", rows, images=pictures) == [*ONE_GULL, ("b", *ONE_GULL[0][1:])]
    with pytest.raises(dm.Error, match="turned region needs"):
        read("t.json", [row(image="a.jpg", label=[bare | {"rotation": 30}])])


def test_two_uploads_of_one_name_stay_apart(read):
    rows = [row(image=f"/data/upload/1/{i:08x}-a.jpg", id=i, label=[GULL]) for i in (10, 11)]
    assert [each[0] for each in read("t.json", rows)] == ["0000000a-a", "0000000b-a"]


@pytest.mark.parametrize("name", ["1a2b3c4d-a", "1a2b3c4d__a", "0f3a9bc1__1a2b3c4d-a"])
def test_the_upload_prefix_in_other_exports(write, name):
    found = write("d.csv", table("a.jpg,crow,60,40,140,60"))
    labels = coco()
    labels["images"][0]["file_name"] = f"images/{name}.jpg"
    assert counts(write("t.json", labels), found) == (1, 0, 0)
    root = lay(
        write,
        {
            f"y/labels/{name}.txt": "0 .5 .5 .4 .2",
            f"y/images/{name}.jpg": picture(),
            "y/classes.txt": "crow",
        },
    )
    assert counts(root / "y", found) == (1, 0, 0)


def test_a_model_that_ran_on_the_exported_pictures(write):
    labels = write("t.json", [row(image="/data/upload/1/1a2b3c4d-a.jpg", label=[GULL])])
    assert counts(labels, write("d.csv", table("1a2b3c4d-a.jpg,gull,20,10,60,40"))) == (1, 0, 0)


def test_two_models_are_not_scored_as_one(write):
    def made(number, version, region):
        result = {"from_name": "label", "id": "x", "score": 0.5, "value": region} | SIZE
        return {"id": number, "model_version": version, "result": [result]}

    tasks = [
        {
            "data": {"image": f"{name}.jpg"},
            "annotations": [made(0, None, GULL)],
            "predictions": found,
        }
        for name, found in {
            "a": [made(1, "old", CROW), made(3, "new", GULL)],
            "b": [made(2, "old", GULL)],
        }.items()
    ]
    path = write("tasks.json", tasks)
    with pytest.raises(dm.Error, match="--not-run"):
        dm.evaluate(path, path)
    assert counts(path, path, not_run="missed") == (1, 0, 1)


def via(*attributes):
    regions = [
        {"shape_attributes": rect, "region_attributes": own}
        for rect, own in zip(RECTS.values(), attributes, strict=True)
    ]
    return {"a.jpg1": {"filename": "a.jpg", "regions": regions}}


@pytest.mark.parametrize("nothing", [{}, {"kind": ""}, {"kind": {}}])
def test_a_via_region_with_no_class(write, nothing):
    found = write("d.csv", table("a.jpg,gull,20,10,60,40", "a.jpg,gull,100,50,150,75"))
    labels = write("via.json", via(nothing, {"kind": "gull"}))
    assert counts(labels, found, class_agnostic=True) == (2, 0, 0)
    assert counts(labels, found, map={"object": "gull"}) == (2, 0, 0)
    with pytest.raises(dm.Error, match="--class-agnostic"):
        dm.evaluate(labels, found)


def test_two_via_attributes_that_could_be_the_class(read):
    labels = via({"class": "Aves", "Species": "crow"}, {"class": "Aves", "Species": "gull"})
    with pytest.raises(dm.Error, match="--column label=Species"):
        read("via.json", labels)
    with pytest.raises(dm.Error, match="Nope"):
        read("via.json", via({"kind": "crow"}, {"kind": "gull"}), columns={"label": "Nope"})
    assert [each[1] for each in read("via.json", labels, columns={"label": "species"})] == [
        "crow",
        "gull",
    ]


PLACE = {"category": "1", "conf": 0.9, "bbox": [0.1, 0.1, 0.2, 0.3]}
ELSEWHERE = PLACE | {"bbox": [0.6, 0.6, 0.2, 0.2]}


def batch(*detections, **tables):
    return {"images": [{"file": "a.jpg", "detections": list(detections)}]} | tables


@pytest.fixture
def against(write):
    """against(label, output) scores a detector's output on one animal."""
    return lambda label, output, **options: (
        dm.evaluate(
            write("t.csv", table(f"a.jpg,{label},0.1,0.1,0.3,0.4")),
            write("d.json", output),
            **options,
        ).overall
    )


def test_repeats_that_were_removed(against):
    overall = against("animal", batch(PLACE | {"conf": -0.9}, ELSEWHERE | {"conf": -0.01}))
    assert (overall.tp, overall.fp, overall.fn) == (0, 0, 1)


@pytest.mark.parametrize(
    ("output", "name"),
    [
        (batch(PLACE | {"category": "2"}, detection_categories={"1": "animal"}), "megadetector"),
        (batch(PLACE | {"category": "4"}), "megadetector"),
        (
            batch(
                PLACE | {"classifications": [["7", 0.9]]}, classification_categories={"0": "fox"}
            ),
            "megadetector-species",
        ),
    ],
)
def test_a_category_that_is_not_listed(against, output, name):
    with pytest.raises(dm.Error, match=r"the category \d, which '\w+_categories' does not name"):
        against("animal", output, detections_format=name)


@pytest.mark.parametrize(("found", "named"), [(0.9, 0.3), (0.05, 0.99)])
def test_a_species_is_as_sure_as_the_lower_of_its_scores(against, found, named):
    fox = PLACE | {"conf": found, "classifications": [["1", 0.01], ["0", named]]}
    blank = ELSEWHERE | {"classifications": [["2", 0.9]]}
    output = batch(fox, blank, classification_categories={"0": "fox", "1": "deer", "2": "Blank"})
    overall = against("fox", output)
    assert (overall.tp, overall.fp, overall.best_score) == (1, 0, min(found, named))


FOX = "id;mammalia;carnivora;canidae;vulpes;vulpes;red fox"
BLANK = "id;;;;;;blank"
BOX = PLACE | {"label": "animal"}
WHOLE = {"category": "0", "label": "whole_image_classification", "conf": 1, "bbox": [0, 0, 1, 1]}
RAW = {"raw_classifications": {"classes": [FOX, BLANK], "scores": [0.7, 0.1]}}
FINAL = {"processed_classification": {"class": FOX, "score": 0.7, "source": "classifier"}}
SPECIESNET = {
    "one class for the image": {"detections": [BOX], "prediction": FOX, "prediction_score": 0.7},
    "one for each box": {
        "detections": [BOX | FINAL | {"raw_classifications": {"classes": [BLANK], "scores": [0.8]}}]
    },
    "the classifier alone": {"detections": [BOX | RAW]},
    "the whole image": {"detections": [WHOLE | FINAL, BOX], "failures": ["GEOLOCATION"]},
}


@pytest.mark.parametrize("name", SPECIESNET)
def test_speciesnet(against, name):
    output = {"predictions": [{"filepath": "/survey/a.jpg"} | SPECIESNET[name]]}
    boxes = against("animal", output)
    species = against("red fox", output)
    assert (boxes.tp, boxes.fp, boxes.best_score) == (1, 0, 0.9)
    assert (species.tp, species.fp, species.best_score) == (1, 0, 0.7)


@pytest.mark.parametrize(
    ("output", "name", "cause"),
    [
        ({"results": [1]}, "megadetector", "no 'images'"),
        ({"predictions": [{"filepath": "a.jpg", "prediction": FOX}]}, None, "detector run"),
        (batch(PLACE), "megadetector-species", "no classifications"),
        ({"images": []}, "via", "no 'regions'"),
        ([1], "via", "expected VIA's images"),
    ],
)
def test_a_file_that_lacks_what_its_format_needs(against, output, name, cause):
    with pytest.raises(dm.Error, match=cause):
        against("animal", output, detections_format=name)


def test_addaxai(write):
    rows = [
        "absolute_path,relative_path,data_type,label,confidence,human_verified,bbox_left,bbox_top,"
        "bbox_right,bbox_bottom,file_height,file_width,DateTimeOriginal,Make",
        "D:/survey,cam1\\a.jpg,img,fox,0.9,False,20,10,60,40,100,200,03/05/24 06:15:00,Reconyx",
        "D:/survey,cam2\\a.jpg,img,deer,0.4,True,20,10,60,40,100,200,NA,NA",
    ]
    root = lay(write, {f"t/cam{i}/a.txt": "fox .2 .25 .2 .3" for i in (1, 2)})
    assert counts(root / "t", write("results_detections.csv", "\n".join(rows)), iou=0.99) == (
        1,
        1,
        1,
    )
