"""Times the reading of 100,000 VOC files, 100,000 YOLO files and a CSV of a million rows.

Ours is a whole `evaluate` against no detections, so it does more than read. The peers are told the
image size, so that they need not open pictures; supervision cannot be, and gets tiny ones.
"""

import io
import os
import sys
import time
from collections.abc import Callable

import globox
import numpy as np
import pandas as pd
import supervision
from PIL import Image

import detmetrics as dm
from generate import CACHE

ROOT = CACHE / "readers"
FILES, PER_FILE, ROWS = 100_000, 5, 1_000_000
NAMES = ["corvid", "pigeon", "gull"]
VOC_OBJECT = (
    "\t<object>\n\t\t<name>{}</name>\n\t\t<pose>Unspecified</pose>\n\t\t<truncated>0</truncated>\n"
    "\t\t<difficult>0</difficult>\n\t\t<bndbox>\n\t\t\t<xmin>{}</xmin>\n\t\t\t<ymin>{}</ymin>\n"
    "\t\t\t<xmax>{}</xmax>\n\t\t\t<ymax>{}</ymax>\n\t\t</bndbox>\n\t</object>\n"
)


def generate() -> None:
    rng = np.random.default_rng(0)
    for folder in ("voc", "yolo", "pictures"):
        (ROOT / folder).mkdir(parents=True, exist_ok=True)
    picture = io.BytesIO()
    Image.new("RGB", (8, 8)).save(picture, "JPEG")
    for number in range(FILES):
        boxes = rng.integers([1, 1, 8, 8, 0], [500, 400, 80, 80, 3], (PER_FILE, 5)).tolist()
        objects = "".join(
            VOC_OBJECT.format(NAMES[c], x, y, x + w, y + h) for x, y, w, h, c in boxes
        )
        (ROOT / f"voc/{number:06}.xml").write_text(
            f"<annotation>\n\t<filename>{number:06}.jpg</filename>\n\t<size><width>640</width>"
            f"<height>480</height><depth>3</depth></size>\n{objects}</annotation>\n"
        )
        (ROOT / f"yolo/{number:06}.txt").write_text(
            "".join(
                f"{c} {(x + w / 2) / 640:.6f} {(y + h / 2) / 480:.6f} {w / 640:.6f} {h / 480:.6f}\n"
                for x, y, w, h, c in boxes
            )
        )
        (ROOT / f"pictures/{number:06}.jpg").write_bytes(picture.getvalue())
    corner = rng.uniform(0, 500, (ROWS, 2))
    corners = np.hstack([corner, corner + rng.uniform(8, 80, (ROWS, 2))]).round(2)
    table = pd.DataFrame(corners, columns=["xmin", "ymin", "xmax", "ymax"])
    table.insert(0, "image_path", [f"plot{i // 5000}/{i // 10:06}.jpg" for i in range(ROWS)])
    table.assign(label=rng.choice(NAMES, ROWS)).to_csv(ROOT / "labels.csv", index=False)
    (ROOT / "data.yaml").write_text(f"names: {NAMES}\n")
    (ROOT / "none.json").write_text("[]")


def race(work: str, boxes: int, **entrants: Callable[[], int]) -> None:
    seconds = {}
    entrants["detmetrics"]()  # So that no entrant waits for the disk.
    for name, read in entrants.items():
        times = []
        while len(times) < 5 and sum(times) < 4:
            start = time.perf_counter()
            if read() != boxes:
                sys.exit(f"{name} did not read {boxes} boxes")
            times.append(time.perf_counter() - start)
        seconds[name] = np.median(times)
        ratio = seconds[name] / seconds["detmetrics"]
        print(f"| {work} | {name} | {seconds[name] * 1000:,.0f} ms | {ratio:.1f}x |", flush=True)


def main() -> None:
    if not (ROOT / "none.json").exists():
        generate()
    os.chdir(ROOT)
    dm.evaluate("yolo", "none.json", images="pictures")

    def ours(path: str) -> Callable[[], int]:
        return lambda: dm.evaluate(path, "none.json").overall.truths

    def count(dataset: supervision.DetectionDataset) -> int:
        return sum(map(len, dataset.annotations.values()))

    sets, datasets = globox.AnnotationSet, supervision.DetectionDataset
    print("| Files | Reader | Time | Against ours |\n|---|---|--:|--:|")
    race(
        "VOC",
        FILES * PER_FILE,
        detmetrics=ours("voc"),
        globox=lambda: sets.from_pascal_voc("voc").nb_boxes(),
        supervision=lambda: count(datasets.from_pascal_voc("pictures", "voc")),
    )
    race(
        "YOLO",
        FILES * PER_FILE,
        detmetrics=ours("yolo"),
        globox=lambda: sets.from_folder(
            "yolo",
            extension=".txt",
            parser=lambda path: globox.Annotation.from_yolo_v5(path, image_size=(640, 480)),
        ).nb_boxes(),
        supervision=lambda: count(datasets.from_yolo("pictures", "yolo", "data.yaml")),
    )
    race("CSV", ROWS, detmetrics=ours("labels.csv"), pandas=lambda: len(pd.read_csv("labels.csv")))


if __name__ == "__main__":
    main()
