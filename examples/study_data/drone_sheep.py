"""Sheep from above as boxes and as centroids, and the runs of two box models and a point model."""

import itertools
import random
from pathlib import Path

from study_data.scenes import Animal, false_alarm, hit, place, save_rows, save_run

FRAME = (2048, 1080)
VISIBILITY = {"grass": 1.0, "dry": 0.93, "stony": 0.82}
ALTITUDES = [50, 80, 80, 80, 130, 200]
# The side at which it finds half, its loss for each sheep that touches, its blur, and its time.
MODELS = {
    "boxes_fast": (9, 0.1, 1.4, 60),
    "boxes_slow": (8, 0.07, 1.1, 420),
    "unet": (6, 0.03, 0.55, 140),
}


def sheep(rng: random.Random, altitude: int) -> Animal:
    scale = 80 / altitude * rng.uniform(0.85, 1.15)
    return place(rng, "sheep", (20 * scale, 10 * scale), (FRAME[0], FRAME[1] - 100))


def cluster(rng: random.Random, altitude: int) -> list[Animal]:
    """Sheep that stand flank to flank."""
    first, size = sheep(rng, altitude), rng.choice([1, 1, 1, 1, 2, 2, 3, 4])
    return [first._replace(y=first.y + i * (first.height - 1)) for i in range(size)]


def look(rng: random.Random, model: str, flock: list[list[Animal]], ground: str) -> list[Animal]:
    half_side, crowding, blur, _ = MODELS[model]
    found = []
    for group in flock:
        chance = VISIBILITY[ground] * (1 - crowding * (len(group) - 1))
        chance /= 1 + (half_side / group[0].side) ** 6
        found += [hit(rng, each, blur) for each in group if rng.random() < chance]
    stones = range(1 + round(30 * (1 - VISIBILITY[ground])))
    return found + [false_alarm(rng, sheep(rng, 80)) for _ in stones]


def write(folder: Path, rng: random.Random) -> None:
    frames, flocks = [], {}
    for ground, altitude, _ in itertools.product(VISIBILITY, ALTITUDES, range(3)):
        name = f"DJI_{len(frames):04}.jpg"
        frames.append((name, ground, altitude))
        flocks[name] = [cluster(rng, altitude) for _ in range(rng.randint(10, 30))]
    animals = [(name, each) for name, flock in flocks.items() for group in flock for each in group]
    boxes = [(name, each.label, *each.corners) for name, each in animals]
    centroids = [(name, each.label, *each.centre) for name, each in animals]
    save_rows(folder / "frames.csv", [("image", "background", "altitude"), *frames])
    save_rows(folder / "boxes.csv", [("image", "label", "xmin", "ymin", "xmax", "ymax"), *boxes])
    save_rows(folder / "centroids.csv", [("image", "label", "x", "y"), *centroids])
    for model, (*_, milliseconds) in MODELS.items():
        found = {name: look(rng, model, flocks[name], ground) for name, ground, _ in frames}
        save_run(folder / f"{model}.json", found, ["sheep"], milliseconds, points=model == "unet")
    write_farm(folder, rng)


def write_farm(folder: Path, rng: random.Random) -> None:
    """A whole survey, in which most frames are empty and a few hold large flocks."""
    flocks = {}
    for number in range(400):
        groups = round(rng.lognormvariate(1.5, 1)) if rng.random() < 0.4 else 0
        flocks[f"FARM_{number:04}.jpg"] = [cluster(rng, 80) for _ in range(groups)]
    found = {name: look(rng, "unet", flock, "dry") for name, flock in flocks.items()}
    save_run(folder / "farm.json", found, ["sheep"], MODELS["unet"][-1], points=True)
    counts = [(name, sum(map(len, flocks[name]))) for name in rng.sample(list(flocks), 40)]
    save_rows(folder / "farm_counts.csv", [("image", "count"), *counts])
