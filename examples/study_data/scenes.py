"""Animals as boxes, a pretend model that looks for them, and the files that hold both."""

import json
import random
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple


class Animal(NamedTuple):
    label: str
    x: float
    y: float
    width: float
    height: float
    score: float | None = None

    @property
    def side(self) -> float:
        return (self.width * self.height) ** 0.5

    @property
    def centre(self) -> list[float]:
        return [round(self.x + self.width / 2, 2), round(self.y + self.height / 2, 2)]

    @property
    def corners(self) -> list[int]:
        return [round(v) for v in (self.x, self.y, self.x + self.width, self.y + self.height)]


def place(rng: random.Random, label: str, size: Sequence[float], frame: Sequence[int]) -> Animal:
    """An animal of that width and height, anywhere in the frame."""
    corner = [rng.randint(0, int(whole - own) - 1) for whole, own in zip(frame, size, strict=True)]
    return Animal(label, *corner, *map(round, size))


def hit(rng: random.Random, animal: Animal, blur: float) -> Animal:
    """A detection of the animal, off by about `blur` pixels, with a score that tends to be high."""
    x, y = (max(0, value + rng.gauss(0, blur)) for value in (animal.x, animal.y))
    return animal._replace(x=round(x, 2), y=round(y, 2), score=round(rng.betavariate(6, 2), 3))


def false_alarm(rng: random.Random, shadow: Animal) -> Animal:
    return shadow._replace(score=round(rng.betavariate(2, 5), 3))


def save(path: Path, content: str | bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())


def save_rows(path: Path, rows: Iterable[Iterable[object]], separator: str = ",") -> None:
    save(path, "".join(separator.join(map(str, row)) + "\n" for row in rows))


def save_run(
    path: Path,
    found: Mapping[str, list[Animal]],
    classes: Sequence[str],
    milliseconds: float,
    points: bool = False,
) -> None:
    """Detections as `detmetrics run` saves them, with a made-up time for each frame."""
    latency = {f"total_p{p}": milliseconds * tail for p, tail in ((50, 1), (95, 1.25), (99, 1.5))}
    document = {
        "info": {"format": "detmetrics.detections", "version": 1, "latency_ms": latency},
        "categories": [{"id": number, "name": name} for number, name in enumerate(classes)],
        "images": [{"id": number, "file_name": name} for number, name in enumerate(found)],
        "annotations": [
            {"image_id": number, "category_id": classes.index(animal.label), "score": animal.score}
            | ({"point": animal.centre} if points else {"bbox": animal[1:5]})
            for number, animals in enumerate(found.values())
            for animal in animals
        ],
    }
    save(path, json.dumps(document))
