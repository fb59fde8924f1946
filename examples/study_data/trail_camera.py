"""A YOLO data set in three parts, and the text files that three versions of a model predict.

The field part is built to have the study's counts. Versions 1 and 2 call small animals dogs.
"""

import io
import random
from pathlib import Path

from PIL import Image, ImageDraw

from study_data.scenes import Animal, false_alarm, hit, place, save, save_rows

FRAME = (1280, 720)
LARGE, SMALL = ["moose", "deer", "dog"], ["fox", "hare"]
CLASSES = LARGE + SMALL
# Of 18 animals, those found and those named; and of 108 empty scenes, those with a false alarm.
FIELD = {"v1": (13, 0, 0), "v2": (14, 0, 3), "v3": (17, 16, 0)}


def animal(rng: random.Random, small: bool) -> Animal:
    side = rng.uniform(11, 80) if small else rng.uniform(110, 380)
    return place(rng, rng.choice(SMALL if small else LARGE), (side * 1.2, side / 1.2), FRAME)


def picture(animals: list[Animal]) -> bytes:
    image, file = Image.new("RGB", FRAME, (70, 88, 64)), io.BytesIO()
    for each in animals:
        ImageDraw.Draw(image).ellipse(each.corners, (150, 112, 80))
    image.save(file, "JPEG")
    return file.getvalue()


def save_yolo(path: Path, animals: list[Animal]) -> None:
    rows = []
    for each in animals:
        pixels = zip([*each.centre, each.width, each.height], FRAME * 2, strict=True)
        shares = [round(value / whole, 6) for value, whole in pixels]
        rows.append([CLASSES.index(each.label), *shares, *filter(None, [each.score])])
    if rows:
        save_rows(path, rows, " ")


def look(rng: random.Random, version: str, animals: list[Animal]) -> list[Animal]:
    found = [hit(rng, each, each.side / 30) for each in animals if rng.random() < 0.95]
    if version != "v3":
        found = [each._replace(label="dog") if each.label in SMALL else each for each in found]
    return found + [false_alarm(rng, animal(rng, False)) for _ in range(rng.random() < 0.25)]


def look_in_field(
    rng: random.Random, version: str, number: int, animals: list[Animal]
) -> list[Animal]:
    found, named, alarms = FIELD[version]
    if not animals:
        return [animal(rng, False)._replace(score=0.9)] if number < 18 + alarms else []
    label = animals[0].label if number < named else "dog"
    return [animals[0]._replace(label=label, score=0.9)] if number < found else []


def write(folder: Path, rng: random.Random) -> None:
    parts = {
        "val": [[animal(rng, number % 10 == 0)] for number in range(80)] + [[]] * 20,
        "test": [[animal(rng, number % 10 == 0)] for number in range(200)] + [[]] * 30,
        "field": [[animal(rng, True)] for _ in range(18)] + [[]] * 108,
    }
    empty = picture([])
    save_rows(folder / "data.yaml", [["names:"], *([f"  - {name}"] for name in CLASSES)])
    for part, scenes in parts.items():
        for number, animals in enumerate(scenes):
            name = f"{part}_{number:04}"
            save(folder / "images" / part / f"{name}.jpg", picture(animals) if animals else empty)
            save_yolo(folder / "labels" / part / f"{name}.txt", animals)
            for version in FIELD:
                if part == "field":
                    found = look_in_field(rng, version, number, animals)
                else:
                    found = look(rng, version, animals)
                save_yolo(folder / version / part / f"{name}.txt", found)
