"""LabelImg's VOC files for fixed cameras over sown plots, a row for each plot, and one run."""

import itertools
import random
from pathlib import Path

from study_data.scenes import Animal, false_alarm, hit, place, save, save_rows, save_run

FRAME = (5200, 3900)
SPECIES = ["corvid", "pigeon"]
PLOTS = {f"plot{n}": (("maize", "sunflower")[n % 2], ("clods", "fine")[n > 3]) for n in range(1, 7)}


def bird(rng: random.Random, label: str) -> Animal:
    least, most = rng.choices([(17, 31), (33, 95), (97, 160)], [86.79, 11.98, 1.23])[0]
    side, stretch = rng.triangular(least, most, least), rng.uniform(0.9, 1.25)
    return place(rng, label, (side * stretch, side / stretch), FRAME)


def voc(name: str, birds: list[Animal]) -> str:
    corners = "<xmin>{}</xmin><ymin>{}</ymin><xmax>{}</xmax><ymax>{}</ymax>"
    objects = "".join(
        f"<object><name>{each.label}</name><bndbox>{corners.format(*each.corners)}</bndbox></object>"
        for each in birds
    )
    size = "<size><width>{}</width><height>{}</height></size>".format(*FRAME)
    return f"<annotation><filename>{name}.jpg</filename>{size}{objects}</annotation>\n"


def look(rng: random.Random, birds: list[Animal], soil: str) -> list[Animal]:
    """It misses small birds more, sometimes swaps the species, and takes clods for pigeons."""
    found = [hit(rng, each, 1.5) for each in birds if rng.random() < 0.62 + each.side / 80]
    found = [f._replace(label=rng.choice(SPECIES)) if rng.random() < 0.06 else f for f in found]
    alarms = rng.choice([0, 1, 3] if soil == "clods" else [0, 0, 1])
    labels = rng.choices(SPECIES, [2, 3], k=alarms)
    return found + [false_alarm(rng, bird(rng, label)) for label in labels]


def write(folder: Path, rng: random.Random) -> None:
    found = {}
    for plot, day, hour in itertools.product(PLOTS, range(10, 14), range(4, 22)):
        name = f"202605{day}_{hour:02}0015"
        flock = rng.choice([0, 2, 6, 14] if hour in (6, 7, 8, 18, 19) else [0, 0, 0, 1, 3])
        birds = [bird(rng, label) for label in rng.choices(SPECIES, [5, 3], k=flock)]
        save(folder / "labels" / plot / f"{name}.xml", voc(name, birds))
        found[f"{plot}/{name}.jpg"] = look(rng, birds, PLOTS[plot][1])
    save_run(folder / "detections.json", found, SPECIES, milliseconds=400)
    rows = [(plot, *facts) for plot, facts in PLOTS.items()]
    save_rows(folder / "plots.csv", [("plot", "crop", "soil"), *rows])
