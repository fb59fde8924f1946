"""Writes the files of docs/decisions.md. The generated truth stands in for a person's answers."""

import csv
import json
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import detmetrics as dm

FOLDER = Path(__file__).parent


def save(name: str, rows: list[dict], header: list[str]) -> None:
    with (FOLDER / name).open("w", newline="") as file:
        writer = csv.DictWriter(file, header, lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def fill(name: str, drawn: dm.Checklist, column: str, answer: Callable[[dict], int]) -> None:
    rows = list(csv.DictReader(drawn.to_csv().splitlines()))
    save(name, [row | {column: answer(row)} for row in rows], list(rows[0]))


def main() -> None:
    truth = json.loads((FOLDER / "truth.json").read_text())
    files = {image["id"]: image["file_name"] for image in truth["images"]}
    classes = {each["id"]: each["name"] for each in truth["categories"]}
    rows = [
        {"image": files[each["image_id"]], "label": classes[each["category_id"]]}
        | dict(zip(["left", "top", "width", "height"], each["bbox"], strict=True))
        | {"score": each["score"]}
        for each in json.loads((FOLDER / "detections.json").read_text())
    ]
    found = {row["image"] for row in rows}
    save(
        "survey.csv", rows + [{"image": f} for f in files.values() if f not in found], list(rows[0])
    )

    birds = [
        (files[b["image_id"]], classes[b["category_id"]], b["bbox"]) for b in truth["annotations"]
    ]
    counts = Counter(image for image, *_ in birds)

    def is_right(row: dict) -> int:
        near = (b for b in birds if abs(b[2][0] - float(row["xmin"])) < 8)
        return int((row["image"], row["label"]) in [bird[:2] for bird in near])

    survey = FOLDER / "survey.csv"
    fill("counted.csv", dm.sample(survey, 30, score=0.3), "count", lambda row: counts[row["image"]])
    fill("judged.csv", dm.sample(survey, 250, unit="detections"), "correct", is_right)


if __name__ == "__main__":
    main()
