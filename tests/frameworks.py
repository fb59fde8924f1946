"""For setting a run's detections against those of a model's own framework."""

import os

import numpy as np
import torch
from PIL import Image

from painted import assert_same_rows, detect

os.environ |= {"YOLO_OFFLINE": "true", "YOLO_AUTOINSTALL": "false"}


def blocky_noise(path, width, height):
    """Halving it is exact in any library, so an untrained network gets the very same input."""
    random = np.random.default_rng(0)
    noise = Image.fromarray(random.integers(0, 256, (height // 8, width // 8, 3), np.uint8))
    noise.resize((width // 2, height // 2)).resize((width, height), Image.NEAREST).save(path)
    return path


def enlivened(model, side=128):
    """An untrained network answers alike everywhere until its normalisation has seen pictures."""
    layers = [each for each in model.modules() if isinstance(each, torch.nn.BatchNorm2d)]
    for layer in layers:
        layer.momentum = 1
    with torch.no_grad():
        model.train()(torch.nn.functional.interpolate(torch.rand(4, 3, 8, 8), side))
    for layer in layers:
        layer.running_var *= 1.2  # Without this damping, its scores run away to 1 and tie.
    return model.eval()


def our_rows(model, picture, **options):
    """Corners, score and class."""
    rows = [
        [x, y, x + width, y + height, each["score"], each["category_id"]]
        for each in detect(model, picture, tile=0, threads=1, **options)["annotations"]
        for x, y, width, height in [each["bbox"]]
    ]
    return np.array(rows).reshape(-1, 6)


def assert_same_detections(ours, theirs, picture, pixels=0.05, score=1e-3):
    """Theirs are clipped to the picture first, as ours are. `score` is a share of a score."""
    if isinstance(theirs, dict):
        theirs = torch.column_stack([theirs[name] for name in ("boxes", "scores", "labels")])
    theirs = np.array(theirs.tolist())
    with Image.open(picture) as image:
        theirs[:, :4] = theirs[:, :4].clip(0, image.size * 2)
    theirs = theirs[(theirs[:, 2:4] > theirs[:, :2]).all(axis=1)]
    for rows in (ours, theirs):
        rows[:, 4] = np.log(rows[:, 4])
    assert_same_rows(ours, theirs, [pixels] * 4 + [score, 0.1])
