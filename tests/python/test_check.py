"""The audit finds the faults that were planted, and no others."""

import numpy as np
import pytest
from PIL import Image

import detmetrics as dm
from scenes import A, B, dataset, found, grid, iou, truth


def kinds(audit):
    return {kind: finding["count"] for kind, finding in audit.findings.items()}


def test_clean_labels_pass_and_planted_faults_are_found(write, cli):
    clean = [truth(box, image=2) for box in grid(10)]
    assert cli("check", write("clean.json", dataset(clean, 2)), "--strict").code == 0
    planted = [
        *(truth(A), truth(A), truth((0, 0, 10, 10.5))),
        *(truth(B), truth(B, label=2)),
        *(truth((100, 100, 0, 5)), truth((995, 0, 10, 10)), truth((-3, 200, 10, 10))),
    ]
    labels = write("t.json", dataset(clean + planted, 3, ["crow", "Crow"]))
    audit = dm.check(labels, write("d.json", [found(), found()]))
    assert kinds(audit) == {
        "duplicate": 2,
        "class_conflict": 1,
        "degenerate": 1,
        "out_of_frame": 2,
        "similar_names": 1,
        "rare_class": 1,
        "detection_duplicate": 1,
    }
    assert audit.findings["degenerate"]["examples"] == ["frame1.jpg: crow at 100, 100, size 0x5"]
    assert [cli("check", labels, *words).code for words in ([], ["--strict"])] == [0, 1]


def test_pictures_nobody_labelled_are_told_from_empty_ones(write, tmp_path):
    write("labels/empty.txt", "")
    write("labels/bird.txt", "0 0.5 0.5 0.2 0.2\n")
    (tmp_path / "images").mkdir()
    for name in ("empty", "bird", "forgotten"):
        Image.new("L", (50, 50)).save(tmp_path / "images" / f"{name}.jpg")
    audit = dm.check(tmp_path / "labels", rare=1)
    assert kinds(audit) == {"no_labels": 1}
    assert audit.findings["no_labels"]["examples"] == ["forgotten.jpg"]


def test_leaks_between_splits(write):
    def split(name, files, sites, boxes):
        images = [{"file_name": f, "site": site} for f, site in zip(files, sites, strict=True)]
        return write(name, dataset([truth(box, i) for i, box in enumerate(boxes, 1)], images))

    test = split("test.json", ["a.rf.1.jpg", "b.jpg", "c.jpg"], "xyz", grid(3))
    train = split("train.json", ["a.rf.2.jpg", "copy.jpg", "d.jpg"], "xxw", [B, grid(2)[1], B])
    audit = dm.check(test, split=train, group_by="site", rare=1)
    assert {kind: finding["examples"] for kind, finding in audit.findings.items()} == {
        "leaked_image": ["a.rf.1.jpg"],
        "leaked_labels": ["b.jpg and copy.jpg"],
        "leaked_group": ["x: 1 image"],
    }
    with pytest.raises(dm.Error, match="Did you mean 'site'"):
        dm.check(test, split=train, group_by="sites")


def test_sizes_aspects_and_anchors_against_numpy(write):
    sizes = np.exp(np.random.default_rng(0).uniform(1.5, 5.5, (300, 2)))
    labels = write("t.json", dataset([truth((0, 0, *size)) for size in sizes.tolist()]))
    scales, ratios = [16, 32, 64], [0.5, 1, 2]
    own = dm.check(labels, anchor_scales=scales, anchor_side=500, iou=0.35).to_dict()["overall"]
    sides, aspects = np.sqrt(sizes.prod(1)), sizes[:, 1] / sizes[:, 0]
    assert list(own["by_size"].values()) == np.bincount(np.digitize(sides, [32, 96])).tolist()
    nearest = np.abs(np.log(aspects[:, None] / ratios)).argmin(1)
    assert list(own["by_aspect"].values()) == np.bincount(nearest).tolist()
    assert own["side"] == pytest.approx(np.percentile(sides, [0, 25, 50, 75, 100]))
    anchors = [
        (0, 0, scale / ratio**0.5, scale * ratio**0.5) for scale in scales for ratio in ratios
    ]
    fits = [max(iou((0, 0, *size / 2), anchor) for anchor in anchors) >= 0.35 for size in sizes]
    assert own["anchored"] == pytest.approx(np.mean(fits))


def test_the_size_table_of_the_field_study(write, cli):
    sides = [20] * 8679 + [50] * 1198 + [120] * 123
    marks = [truth((0, 0, side, side), i) for i, side in enumerate(sides, 1)]
    table = cli("check", write("t.json", dataset(marks, len(marks)))).out
    assert table.splitlines()[-1].split()[:5] == ["bird", "10000", "86.79%", "11.98%", "1.23%"]
