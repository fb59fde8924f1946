"""Every bird is found once and whole, wherever the seams fall."""

import numpy as np
import pytest
from PIL import Image, ImageDraw
from pycocotools import mask
from scipy import ndimage

import detmetrics as dm
from detmetrics.runtime import run
from painted import assert_same_rows, boxes_in, detect, end_to_end, mask_r_cnn, paint
from pasted_birds import centred_views, make_frames

SMALL = {"size": 200}


def scattered(random, frame, sides, tries=400, gap=8):
    birds = []
    for _ in range(tries):
        width, height = random.integers(*sides, 2)
        x, y = random.integers(0, frame[0] - width + 1), random.integers(0, frame[1] - height + 1)
        if all(
            x > a + w + gap or a > x + width + gap or y > b + h + gap or b > y + height + gap
            for a, b, w, h in birds
        ):
            birds.append((x, y, width, height))
    return birds


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("overlap", [0, 0.1, 0.2, 0.5])
@pytest.mark.parametrize("sides", [(8, 30), (20, 150)])
def test_each_bird_is_found_once(tmp_path, seed, overlap, sides):
    random = np.random.default_rng(seed)
    frame = tuple(random.integers(650, 1000, 2))
    birds = scattered(random, frame, sides)
    picture = paint(tmp_path / "frame.png", frame, birds)
    # The model cannot see birds in the whole frame, so all of them must come from the tiles.
    coco = detect(blind_to_overview(end_to_end()), picture, model_config=SMALL, overlap=overlap)
    assert_same_rows(boxes_in(coco), birds, 0.01)


def blind_to_overview(model):
    """Only the whole frame is padded, with a grey that fills no corner of a tile here."""
    return lambda batch: model(batch * (not np.isclose(batch[0, 0, -1, -1], 114 / 255)))


@pytest.mark.parametrize("seed", range(4))
def test_inexact_boxes_of_every_size_merge_with_the_whole_frame(tmp_path, seed):
    random = np.random.default_rng(seed)
    birds = [(300, 150, 520, 380), *scattered(random, (1000, 130), (14, 60), gap=16)]
    birds += [
        (x, y + 560, w, h) for x, y, w, h in scattered(random, (1000, 240), (14, 120), gap=16)
    ]
    picture = paint(tmp_path / "frame.png", (1000, 800), birds)
    coco = detect(end_to_end(smallest=4, jitter=1), picture, model_config=SMALL)
    assert_same_rows(boxes_in(coco), birds, 16)


def test_a_small_bird_inside_the_box_of_a_large_one_is_kept(tmp_path):
    arms = [(200, 100, 600, 60), (200, 100, 60, 500)]
    picture = paint(tmp_path / "frame.png", (1000, 800), [*arms, (500, 400, 20, 12)])
    coco = detect(end_to_end(smallest=4), picture, model_config=SMALL)
    assert_same_rows(boxes_in(coco), [(200, 100, 600, 500), (500, 400, 20, 12)], 5)


@pytest.mark.parametrize(("tile", "least_iou"), [(None, 1), (0, 0.6)])
def test_masks_are_kept_whole_across_seams(tmp_path, write, tile, least_iou):
    picture = Image.new("L", (700, 450))
    for box in [(20, 30, 60, 55), (170, 100, 230, 140), (300, 150, 620, 330), (660, 420, 699, 449)]:
        ImageDraw.Draw(picture).ellipse(box, 255)
    picture.save(tmp_path / "a.png")
    patches, count = ndimage.label(np.asarray(picture))
    truths = [mask.encode(np.asfortranarray(patches == n + 1, np.uint8)) for n in range(count)]

    def model(batch):
        blind = tile is None and np.isclose(batch[0, 0, -1, -1], 114 / 255)
        return mask_r_cnn(batch * (not blind))

    coco = detect(model, tmp_path / "a.png", model_config=SMALL, masks=True, tile=tile)
    overlaps = mask.iou([each["segmentation"] for each in coco["annotations"]], truths, [0] * count)
    assert overlaps.shape == (4, 4)
    assert overlaps.max(axis=0).min() >= least_iou

    coco["annotations"] = [
        {
            "image_id": 1,
            "category_id": 1,
            "segmentation": each | {"counts": each["counts"].decode()},
        }
        for each in truths
    ]
    how = {"truth": write("truth.json", coco), "shape": "mask", "iou": least_iou, "tile": tile}
    done = run(model, tmp_path / "a.png", tmp_path / "out.json", model_config=SMALL, **how)
    assert done.result.overall.f1 == 1
    with pytest.raises(dm.Error, match="only from a Mask R-CNN"):
        detect(end_to_end(), tmp_path / "a.png", model_config=SMALL, masks=True)


def test_only_far_larger_frames_are_tiled_and_the_run_says_so(tmp_path):
    paint(tmp_path / "in/near.png", (600, 400), [(50, 50, 6, 6)])
    paint(tmp_path / "in/wide.png", (601, 100), [(50, 50, 6, 6)])
    arguments = end_to_end(smallest=4), tmp_path / "in", tmp_path / "out.json"
    done = run(*arguments, model_config=SMALL)
    assert (done.tiled, done.detections) == (1, 1)
    assert "wide.png (601x100) was cut into 4 tiles" in done.notes[-1]
    assert run(*arguments, model_config=SMALL, tile=0).detections == 0
    assert run(*arguments, model_config=SMALL | {"tile": 128}).detections == 2


def test_a_flock_that_fills_the_output_is_looked_at_in_smaller_tiles(tmp_path):
    flock = [(x, y, 6, 6) for x in range(4, 196, 12) for y in range(4, 196, 12)]
    picture = paint(tmp_path / "flock.png", (200, 200), flock)
    model = end_to_end(places=100)
    assert_same_rows(boxes_in(detect(model, picture, model_config=SMALL)), flock, 1)
    untiled = run(model, picture, tmp_path / "out.json", model_config=SMALL, tile=0)
    assert untiled.detections == 100
    assert "as many detections as it can" in untiled.warnings[0]


@pytest.mark.parametrize("seed", range(3))
def test_points_are_found_between_pixels_and_once_across_seams(tmp_path, seed):
    random = np.random.default_rng(seed)
    grid = np.mgrid[15:490:22, 15:290:22].reshape(2, -1).T
    points = grid + random.uniform(-4, 4, grid.shape)
    ys, xs = np.mgrid[:300, :500] + 0.5
    glow = sum(np.exp(-((xs - x) ** 2 + (ys - y) ** 2) / 8) for x, y in points)
    Image.fromarray((glow * 250).astype(np.uint8)).save(tmp_path / "sheep.png")
    coco = detect(lambda batch: batch[:, :1], tmp_path / "sheep.png", model_config={"size": 128})
    assert coco["info"]["model"]["family"] == "heatmap"
    assert_same_rows([each["point"] for each in coco["annotations"]], points, 0.1)


def test_real_birds_in_a_20_mp_frame(data, tmp_path):
    truth = make_frames(data / "images/sparrows-cc0", tmp_path, 1, 416, (60, 110))
    views = (tmp_path / "frames", truth, None), (tmp_path / "frames", truth, 0)
    model, output = data / "models/yolox-nano/yolox_nano.onnx", tmp_path / "out.json"
    how = {"only": "bird", "min_score": 0.25, "threads": 1}
    tiled, whole, centred = (
        run(model, pictures, output, truth=labels, tile=tile, **how).result.overall
        for pictures, labels, tile in (*views, (*centred_views(tmp_path, 416), 0))
    )
    assert tiled.tp >= 0.9 * centred.tp > 24
    assert tiled.fp == 0
    assert whole.recall < 0.1
