"""The formats of labels without boxes, sequences, ranks, and thresholds from a file."""

import json
import shutil

import pytest

import detmetrics as dm

LABELS = "file,species\na.jpg,fox\nb.jpg,deer\nc.jpg,empty\nd.jpg,empty\n"
SAID = "file,species,score\na.jpg,fox,0.9\nb.jpg,fox,0.6\nc.jpg,deer,0.3\n"
FOX = "1;mammalia;carnivora;canidae;vulpes;vulpes;red fox"
DEER = "2;mammalia;artiodactyla;cervidae;capreolus;capreolus;roe deer"
CANID = "3;mammalia;carnivora;canidae;;;canine family"


def counts(result):
    overall = result.overall
    return overall.tp, overall.fp, overall.fn, overall.tn


@pytest.mark.parametrize(
    "labels",
    [
        LABELS,
        LABELS.replace("empty", ""),
        LABELS + "e.jpg,\nf.jpg,Unknown\n",
        "Survey 2026\n\n" + LABELS.replace(",", ";").replace("species", "Common name"),
        "file,fox,deer\na.jpg,1,0\nb.jpg,0,1\nc.jpg,0,0\nd.jpg,0,0\n",
        "file,site,fox,deer\na.jpg,n,TRUE,FALSE\nb.jpg,n,FALSE,TRUE\nc.jpg,s,0,0\nd.jpg,s,0,0\n",
        "File,RelativePath,DateTime,DeleteFlag,Empty,Species,Count\n"
        "a.jpg,Cam1,2026-05-01 05:00:00,false,false,fox,1\n"
        "b.jpg,Cam1,2026-05-01 05:00:02,false,false,deer,2\n"
        "c.jpg,Cam2,2026-05-01 05:00:04,false,true,,0\n"
        "d.jpg,Cam2,2026-05-01 05:00:06,false,true,,0\n"
        "e.jpg,Cam2,2026-05-01 05:00:08,false,false,,0\n",
    ],
)
@pytest.mark.parametrize(
    "said", [SAID, "file,fox,deer\na.jpg,0.9,0\nb.jpg,0.6,0\nc.jpg,0,0.3\nd.jpg,0,0\n"]
)
def test_tables_of_file_and_species(write, labels, said):
    result = dm.evaluate(write("t.csv", labels), write("d.csv", said))
    assert counts(result) == (1, 2, 1, 4)
    assert "scored presence by image" in str(result).splitlines()[0]


@pytest.mark.parametrize(
    "place", [",links,oben\na.jpg,fox,3,4", ',where\na.jpg,fox,"[1, 2, 3, 4]"']
)
def test_a_place_under_unusual_headers_is_not_taken_for_presence(write, place):
    files = write("t.csv", "file,species" + place), write("d.csv", "file,species\na.jpg,fox\n")
    with pytest.raises(dm.Error, match="--column xmin=NAME"):
        dm.evaluate(*files)
    assert dm.evaluate(*files, presence="image").overall.tp == 1


def test_birdclef_rows_are_windows(write):
    labels = "row_id,wren,owl\nmarsh_1_5,1,0\nmarsh_1_10,0,1\nmarsh_1_15,0,0\n"
    said = "row_id,wren,owl\nmarsh_1_5,2.5,-3\nmarsh_1_10,-1,-2\nmarsh_1_15,-4,-1.5\n"
    result = dm.evaluate(write("t.csv", labels), write("d.csv", said), score=0)
    assert (result.overall.images, *counts(result)) == (3, 1, 0, 1, 4)
    assert (result.classes["wren"].ap, result.classes["owl"].roc_auc) == (1, 0.5)


def test_labels_of_whole_recordings(write):
    labels = "filename,species\na.wav,wren;owl\nb.wav,none\n"
    heard = "filename,start,end,species,score\na.wav,3,4.2,wren,0.9\nb.wav,1,2,owl,0.5\n"
    result = dm.evaluate(write("t.csv", labels), write("d.csv", heard))
    assert (result.to_dict()["settings"]["presence"], *counts(result)) == ("recording", 1, 1, 1, 1)


def test_sequences_come_from_the_gap_at_one_camera(write):
    shots = [
        ("a", "n", "23:59:50"),
        ("b", "n", "23:59:59"),
        ("c", "s", "23:59:55"),
        ("d", "n", "22:00"),
    ]
    rows = "".join(f"{name}.jpg,{site},2026-05-01 {time}\n" for name, site, time in shots)
    options = {"conditions": write("c.csv", "file,site,datetime\n" + rows), "presence": "sequence"}
    files = write("t.csv", LABELS), write("d.csv", SAID)
    result = dm.evaluate(*files, sequence_gap=10, **options)
    assert (result.overall.images, *counts(result)) == (3, 1, 1, 1, 3)
    assert dm.evaluate(*files, sequence_gap=8, **options).overall.images == 4
    with pytest.raises(dm.Error, match=r"date and time of a\.jpg"):
        dm.evaluate(*files, sequence_gap=8)


def test_labels_with_and_without_boxes_say_what_box_figures_leave_out(write):
    labels = write("t.csv", "image,label,xmin,ymin,xmax,ymax\na.jpg,fox,0,0,9,9\nb.jpg,fox,,,,\n")
    found = write("d.csv", "image,label,xmin,ymin,xmax,ymax\na.jpg,fox,0,0,9,9\n")
    boxes = dm.evaluate(labels, found)
    assert (boxes.overall.images, boxes.overall.recall) == (1, 1)
    assert "say nothing of the 1 image" in boxes.warnings[0]
    assert "say nothing of the 1 image" in boxes.to_html()
    assert dm.evaluate(labels, found, presence="image").overall.recall == 0.5


def speciesnet(write, *predictions):
    records = [
        {"filepath": f"/photos/d1/{name}.jpg", "prediction": taxon, "prediction_score": 0.8}
        for name, taxon in zip("abcd", predictions, strict=True)
    ]
    return write("predictions.json", {"predictions": records})


@pytest.fixture
def insights(write):
    header = "project_id,deployment_id,image_id,filename,is_blank,identified_by,wi_taxon_id,class,order,family,genus,species,common_name\n"  # noqa: E501
    fox, deer = (",".join(taxon.split(";")).title() for taxon in (FOX, DEER))
    rows = [f"0,staff,{fox}", f"0,staff,{fox}", f"0,staff,{deer}", "1,staff,9,,,,,,Blank"]
    lines = [f"1,d1,id{n},{n}.jpg,{row}\n" for n, row in zip("abcd", rows, strict=True)]
    lines.append(f"1,d1,ide,e.jpg,0,Computer vision,{fox}\n")
    write("download/deployments.csv", "project_id,deployment_id\n1,d1\n")
    return write("download/images.csv", header + "".join(lines)).parent


def test_a_right_family_is_too_vague_and_a_wrong_one_is_wrong(write, insights):
    said = speciesnet(write, FOX, CANID, CANID, "0;;;;;;blank")
    assert counts(dm.evaluate(insights, said))[:3] == (1, 2, 2)
    by_species = dm.evaluate(insights, said, rank="species")
    assert (*counts(by_species)[:3], by_species.overall.too_vague) == (1, 1, 2, 1)
    assert "Too vague" in str(by_species)
    by_family = dm.evaluate(insights, said, rank="family")
    assert (*counts(by_family), by_family.overall.too_vague) == (2, 1, 1, 4, 0)


def test_a_taxonomy_serves_boxes_too(write):
    taxonomy = write(
        "taxa.csv",
        "code,common_name,family,genus,species\nCRO,crow,Corvidae,Corvus,corone\n"
        "ROO,rook,Corvidae,Corvus,frugilegus\nJAY,jay,Corvidae,Garrulus,glandarius\n",
    )
    header = "image,label,xmin,ymin,xmax,ymax\n"

    def boxes(name, labels):
        rows = (f"a.jpg,{label},{20 * i},0,{20 * i + 9},9\n" for i, label in enumerate(labels))
        return write(name, header + "".join(rows))

    files = (
        boxes("t.csv", ["CRO", "ROO", "JAY", "Corvus"]),
        boxes("d.csv", ["crow", "crow", "Corvidae", "rook"]),
    )
    for rank, wanted in [
        ("species", (1, 1, 2, 1)),
        ("genus", (3, 0, 1, 1)),
        ("family", (4, 0, 0, 0)),
    ]:
        result = dm.evaluate(*files, taxonomy=taxonomy, rank=rank)
        assert (*counts(result)[:3], result.overall.too_vague) == wanted
    with pytest.raises(dm.Error, match="taxonomy lacks gull"):
        dm.evaluate(files[0], boxes("e.csv", ["gull"]), taxonomy=taxonomy)


@pytest.mark.parametrize(
    "text",
    [
        "class,score\nfox,0.7\ndeer,inf\nboar,0.1\n",
        "fox;0,7\ndeer;0,99\n",
        '{"fox": 0.7, "deer": 0.99}',
    ],
)
def test_thresholds_come_from_a_file(write, text):
    files = write("t.csv", LABELS), write("d.csv", SAID)
    assert counts(dm.evaluate(*files, class_scores=write("scores.txt", text))) == (1, 0, 1, 6)


@pytest.mark.parametrize("unit", ["image", "sequence"])
def test_blank_filtering_on_a_real_survey(data, unit):
    folder = data / "presence" / "camtrap_mica"
    wanted = json.loads((folder / "expected.json").read_text())[f"blank_by_{unit}"]
    files = folder / "truth_cct.json", folder / "synthetic_megadetector.json"
    result = dm.evaluate(*files, presence=unit, class_agnostic=True, score="recall=0.9")
    assert (result.overall.images, result.overall.truths) == (wanted["units"], wanted["occupied"])
    assert result.overall.ap == pytest.approx(wanted["ap"], abs=1e-12)
    assert result.overall.roc_auc == pytest.approx(wanted["roc_auc"], abs=1e-12)


def test_a_real_camtrap_package_reads_one_level_and_no_machine(data, tmp_path):
    folder = data / "presence" / "camtrap_mica"
    found = folder / "synthetic_megadetector.json"
    result = dm.evaluate(folder, found, by="habitat")
    assert dm.evaluate(folder / "datapackage.json", found).overall == result.overall
    # 423 media, less 11 that are unknown and 20 that only a machine labelled.
    assert (result.overall.images, result.classes["human"].truths) == (392, 33)
    assert result.classes["Anas platyrhynchos"].truths == 157
    assert result.classes["human"].tp >= 29

    for name in ("media.csv", "deployments.csv"):
        shutil.copy(folder / name, tmp_path)
    lines = (folder / "observations.csv").read_text().splitlines(keepends=True)
    (tmp_path / "observations.csv").write_text("".join(x for x in lines if ",media," not in x))
    events = dm.evaluate(tmp_path, found)
    assert events.to_dict()["settings"]["presence"] == "sequence"
    assert events.classes["Anas platyrhynchos"].truths == 12
    with pytest.raises(dm.Error, match="whole sequences"):
        dm.evaluate(tmp_path, found, presence="image")
