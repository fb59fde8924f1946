"""A few steps of each recipe, through export and `detmetrics run`, against the PyTorch model."""

import importlib
import math
import sys
from pathlib import Path

import pytest
import torch
from PIL import Image
from torchvision.transforms.functional import to_tensor

from frameworks import assert_same_detections, our_rows
from painted import assert_same_rows, detect


@pytest.fixture
def example(monkeypatch):
    """example("name", *words) imports a recipe, and runs it if there are words."""
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "examples/training")

    def load(name, *words):
        module = importlib.import_module(name)
        if words:
            monkeypatch.setattr(sys, "argv", [name, *map(str, words)])
            module.main()
        return module

    return load


@pytest.fixture
def scenes(example, tmp_path):
    example("generate_scenes").generate(tmp_path / "scenes", 8, 0)
    return tmp_path / "scenes"


def test_the_mask_r_cnn(example, scenes, tmp_path, cli, capfd):
    path = tmp_path / "birds.onnx"
    small = "--backbone tiny --sides 160 192 --rate 3e-3 --steps 15"
    model = example("ia_mask_rcnn", scenes, path, *small.split()).build(
        3, "tiny", "study", [160, 192], "none"
    )
    model.load_state_dict(torch.load(path.with_suffix(".pt")))
    Image.open(scenes / "0000.jpg").crop((0, 0, 128, 96)).save(tmp_path / "part.png")
    for picture in (scenes / "0001.jpg", tmp_path / "part.png"):
        theirs = model.eval()([to_tensor(Image.open(picture))])[0]
        assert_same_detections(our_rows(path, picture), theirs, picture)

    capfd.readouterr()
    done = cli(
        "run", path, scenes, "--truth", scenes, "--output", tmp_path / "a.json", "--json", "-"
    )
    assert {"corvid", "pigeon"} == set(done.json["classes"])
    assert done.json["overall"]["detections"] > 0


def test_the_unet(example, scenes, tmp_path):
    path = tmp_path / "sheep.onnx"
    small = "--width 4 --side 64 --rate 5e-3 --steps 30"
    model = example("centroid_unet", scenes, path, *small.split()).CentroidUNet(4)
    model.load_state_dict(torch.load(path.with_suffix(".pt")))
    exported, original = (
        detect(form, scenes / "0001.jpg", threads=1) for form in (path, model.eval())
    )
    assert exported["categories"] == [{"id": 0, "name": "animal"}]
    rows = [
        [[*each["point"], each["score"]] for each in coco["annotations"]]
        for coco in (exported, original)
    ]
    assert_same_rows(*rows, [0.05, 0.05, 1e-4])


def test_the_weighted_hausdorff_distance_follows_its_formula(example):
    torch.manual_seed(0)
    probability, points = torch.rand(5, 7).double(), [(1.2, 3.1), (6.0, 0.4)]
    cells = [(probability[y, x].item(), (x + 0.5, y + 0.5)) for y in range(5) for x in range(7)]
    stray = sum(p * min(math.dist(at, point) for point in points) for p, at in cells)
    missed = [
        sum((p * math.dist(at, point) + (1 - p) * math.hypot(5, 7)) ** -9 for p, at in cells) / 35
        for point in points
    ]
    expected = stray / probability.sum() + sum(mean ** (-1 / 9) for mean in missed) / 2
    found = example("centroid_unet").weighted_hausdorff(probability, torch.tensor(points))
    assert found.item() == pytest.approx(expected.item(), rel=1e-4)


def test_boxes_follow_their_window_through_cropping_and_mirroring(example, tmp_path):
    picture = Image.new("RGB", (300, 200))
    picture.paste("white", (40, 50, 60, 60))
    picture.save(tmp_path / "a.png")
    box = torch.tensor([40, 50, 60, 60]).numpy()
    example("generate_scenes").voc("a.png", [("gull", box)]).write(tmp_path / "a.xml")
    windows = example("recipe").Windows(tmp_path, 96)
    torch.manual_seed(0)
    samples = [
        (window, boxes) for window, boxes, _ in (windows[0] for _ in range(40)) if len(boxes)
    ]
    assert len(samples) > 20
    for window, boxes in samples:
        rows, columns = window[0].nonzero().T
        seen = [columns.min(), rows.min(), columns.max() + 1, rows.max() + 1]
        assert boxes[0].clamp(0, 96).tolist() == seen
