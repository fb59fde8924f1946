"""Recognising a model, feeding it, and reading its answer."""

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

import detmetrics as dm
from painted import assert_same_rows, boxes_in, centred, corners_in, detect, paint, table

BIRDS = [(20, 30, 40, 24), (150, 70, 30, 50)]
WIDTH, HEIGHT = 128, 96
CELLS = np.array(
    [
        (x, y, step)
        for step in (8, 16, 32)
        for y in range(HEIGHT // step)
        for x in range(WIDTH // step)
    ]
)


def shares(batch, threshold=0.5):
    return centred(corners_in(batch[0], threshold)[:50]) / ([batch.shape[3], batch.shape[2]] * 2)


def yolov8(batch):
    twice = np.repeat(centred(corners_in(batch[0])[:50]), 2, axis=0)
    return table(len(CELLS), 7, twice, [0.1, 0.2, 0.8]).transpose(0, 2, 1)


def yolov5(batch):
    return table(3 * len(CELLS), 8, centred(corners_in(batch[0])[:50]), [0.8, 0.1, 0.2, 1])


def yolox(batch):
    answer = np.zeros((1, len(CELLS), 8), np.float32)
    for x, y, width, height in centred(corners_in(batch[0], 128)):
        step = 8 if width < height else 16
        cell = np.flatnonzero(((x // step, y // step, step) == CELLS).all(axis=1))[0]
        sizes = np.log([width / step, height / step])
        answer[0, cell] = [x / step % 1, y / step % 1, *sizes, 0.8, 0.1, 0.2, 1]
    return answer


def yolo26(batch):
    return table(300, 6, corners_in(batch[0])[:50], [0.8, 2])


def retinanet(batch):
    boxes = corners_in(batch[0])
    return boxes, np.full(len(boxes), 0.8), np.full(len(boxes), 2)


def mask_r_cnn(batch):
    boxes, scores, labels = retinanet(batch)
    return boxes, labels, scores, np.zeros((len(boxes), 1, 4, 4))


def detr(batch):
    answer = table(100, 8, shares(batch, 0), np.log([0.05, 0.05, 0.8, 0.1]), [0] * 7 + [20])
    return answer[..., 4:], answer[..., :4]


def rtdetr(batch):
    answer = table(300, 7, shares(batch), [-20, -20, np.log(4)], -20)
    return {"logits": answer[..., 4:], "pred_boxes": answer[..., :4]}


def rtdetr_scores(batch):
    return table(300, 7, shares(batch), [0.1, 0.2, 0.8])


def rtdetr_best(batch):
    return table(300, 6, shares(batch), [0.8, 2])


FAMILIES = {
    yolov8: "yolov8", yolov5: "yolov5", yolox: "yolox", yolo26: "yolo26", detr: "detr",
    retinanet: "torchvision", mask_r_cnn: "torchvision",
    rtdetr: "rtdetr", rtdetr_scores: "rtdetr", rtdetr_best: "rtdetr",
}  # fmt: skip
SIZE = {"size": [WIDTH, HEIGHT]}


@pytest.fixture
def picture(tmp_path):
    return paint(tmp_path / "birds.png", (256, 140), BIRDS)


@pytest.mark.parametrize("frame", [(256, 140), (192, 250)])
@pytest.mark.parametrize("model", FAMILIES)
def test_each_layout_is_recognised_and_decoded(tmp_path, model, frame):
    picture, stated = paint(tmp_path / "birds.png", frame, BIRDS), {}
    if "detr" in FAMILIES[model]:  # The DETRs answer alike, and want different input.
        with pytest.raises(dm.Error, match=f"does not tell its family(?s:.*){FAMILIES[model]}"):
            detect(model, picture, model_config=SIZE)
        stated = {"family": FAMILIES[model]}
    coco = detect(model, picture, model_config=SIZE | stated)
    assert coco["info"]["model"]["family"] == FAMILIES[model]
    assert_same_rows(boxes_in(coco), BIRDS, 2.7)
    assert [each["category_id"] for each in coco["annotations"]] == [2, 2]
    assert [each["score"] for each in coco["annotations"]] == pytest.approx([0.8, 0.8])


def fed(tmp_path, pixels, config):
    """What the model is given for a picture, as [height, width, 3]."""
    Image.fromarray(pixels).save(tmp_path / "noise.png")
    seen = []

    def model(batch):
        seen.append(batch)
        return np.zeros((1, 5, 6))

    detect(model, tmp_path / "noise.png", model_config=config, tile=0)
    return seen[-1][0].transpose(1, 2, 0)


@pytest.mark.parametrize("seed", range(12))
def test_resizing_agrees_with_pillow_and_scipy(tmp_path, seed):
    random = np.random.default_rng(seed)
    height, width, *size = random.integers(1, 90, 4).tolist()
    pixels = random.integers(0, 256, (height, width, 3), np.uint8)
    config = {"size": size, "resize": "stretch", "divisor": 1, "family": "yolo26"}
    planes = [Image.fromarray(plane) for plane in pixels.transpose(2, 0, 1).astype(np.float32)]
    smooth = np.dstack([plane.resize(size, Image.BILINEAR) for plane in planes])
    assert fed(tmp_path, pixels, config | {"antialias": True}) == pytest.approx(smooth, abs=0.01)
    zoom = (size[1] / height, size[0] / width, 1)
    sharp = ndimage.zoom(pixels.astype(float), zoom, order=1, mode="nearest", grid_mode=True)
    assert fed(tmp_path, pixels, config) == pytest.approx(sharp, abs=0.01)


def test_padding_channel_order_and_normalisation(tmp_path):
    pixels = np.random.default_rng(0).integers(0, 256, (21, 42, 3), np.uint8)
    mean, std = [0.1, 0.2, 0.3], [0.5, 1, 2]
    config = {"size": 42, "channels": "bgr", "pad": 7, "mean": mean, "std": std}
    padded = np.pad(pixels[..., ::-1], [(10, 11), (0, 0), (0, 0)], constant_values=7)
    assert fed(tmp_path, pixels, config) == pytest.approx((padded / 255 - mean) / std, abs=1e-5)


def test_a_map_parts_touching_animals_but_not_a_plateau(picture):
    ys, xs = np.mgrid[:HEIGHT, :WIDTH] + 0.5
    glow = np.maximum(*(0.9 * np.exp(-((xs - x) ** 2 + (ys - 20) ** 2) / 8) for x in (30.5, 36.5)))
    glow[40:50, 60:80] = 0.7
    logits = np.log((glow + 1e-9) / (1 - glow))[None, None]
    coco = detect(lambda _: logits, picture, tile=0, model_config=SIZE | {"logits": True})
    points = [each["point"] for each in coco["annotations"]]
    assert_same_rows(points, 2 * np.array([(30.5, 20), (36.5, 20), (70, 45)]), 0.2)
    with pytest.raises(dm.Error, match='"logits": true'):
        detect(lambda _: logits, picture, model_config=SIZE)


@pytest.mark.parametrize(
    ("model", "config", "message"),
    [
        (
            yolov8,
            {"classes": ["crow", "gull"]},
            "gives 3 classes, but the list of their names has 2",
        ),
        (detr, {"family": "detr", "classes": list("abcd")}, "gives 3 classes"),
        (yolo26, {"classes": ["crow", "gull"]}, "gave class 2, which its list of 2 names lacks"),
        (mask_r_cnn, {"classes": list("abc")}, "keeps class 0 for the background"),
        (yolov8, {"family": "detr"}, "does not fit the family detr"),
        (yolov8, {"family": "yolo8"}, "Did you mean 'yolov8'"),
        (yolov8, {"clases": ["a"]}, "Did you mean 'classes'"),
        (yolov8, {"std": [1, 0, 1]}, "'std': expected a number above 0"),
        (yolov8, {"size": [1, 2, 3]}, "'size': expected one side or"),
        (yolov8, {"version": 2}, "'version': expected 1"),
        (lambda _: np.zeros((1, 1000)), {}, r"output0 \[1, 1000\], which does not tell its family"),
        (lambda batch: [yolov8(batch)] * 2, {}, "more than one detection head"),
        (lambda batch: [*detr(batch)] * 2, {"family": "detr"}, "more than one detection head"),
        (yolov8, {"outputs": "main"}, "no output 'main', only output0"),
        (lambda _: None, {}, "does not tell its family"),
        (lambda batch: yolov8(batch) * 9, {}, "no probability"),
    ],
)
def test_a_description_that_does_not_fit_is_refused(picture, model, config, message):
    with pytest.raises(dm.Error, match=message):
        detect(model, picture, model_config=SIZE | config)
    assert list(picture.parent.iterdir()) == [picture]
