"""Writes the files in this folder. All of it is generated: no real bird or model is behind it."""

import json
import math
import random
from pathlib import Path

FOLDER = Path(__file__).parent
WIDTH, HEIGHT = 5200, 3900
FRAMES_PER_PLOT = 10
PLOTS = {
    f"plot{number + 1:02}": (("day", "day", "dusk")[number % 3], ("soil", "seedlings")[number % 2])
    for number in range(12)
}


def random_box(rng: random.Random) -> list[float]:
    side = max(12.0, rng.lognormvariate(math.log(24), 0.6))
    size = [side * rng.uniform(0.9, 1.4), side * rng.uniform(0.7, 1.1)]
    return [
        round(value) for value in (rng.uniform(0, WIDTH - 400), rng.uniform(0, HEIGHT - 400), *size)
    ]


def detect(rng: random.Random, bird: dict, skill: float) -> dict | None:
    """A pretend model, which finds small birds less often and sometimes confuses the species."""
    x, y, width, height = bird["bbox"]
    if rng.random() > skill * min(1, 0.45 + width / 60):
        return None
    return {
        "image_id": bird["image_id"],
        "category_id": bird["category_id"] if rng.random() < 0.95 else 3 - bird["category_id"],
        "bbox": [round(value + rng.gauss(0, 1.5), 1) for value in (x, y, width, height)],
        "score": round(rng.betavariate(5, 2), 3),
    }


def model(seed: int, images: list[dict], birds: list[dict], skill: dict[str, float]) -> list[dict]:
    rng = random.Random(seed)
    lighting = {image["id"]: PLOTS[image["plot"]][0] for image in images}
    detections = [detect(rng, bird, skill[lighting[bird["image_id"]]]) for bird in birds]
    for image in rng.choices(images, k=60):
        alarm = {"image_id": image["id"], "category_id": rng.randint(1, 2), "bbox": random_box(rng)}
        detections.append(alarm | {"score": round(rng.betavariate(2, 5), 3)})
    return sorted(filter(None, detections), key=lambda detection: detection["image_id"])


def lines(records: list[dict]) -> str:
    return (
        "[\n" + ",\n".join(json.dumps(record, separators=(",", ":")) for record in records) + "\n]"
    )


def main() -> None:
    rng = random.Random(1)
    images, birds = [], []
    for plot, (lighting, _) in PLOTS.items():
        for frame in range(FRAMES_PER_PLOT):
            hour = 20 if lighting == "dusk" else 6 + frame
            name = f"{plot}/202605{10 + frame % 3}_{hour:02}{frame:02}00.jpg"
            images.append(
                {
                    "id": len(images) + 1,
                    "file_name": name,
                    "width": WIDTH,
                    "height": HEIGHT,
                    "plot": plot,
                }
            )
            for _ in range(rng.choice([0, 0, 1, 2, 4, 9])):
                bird = {
                    "id": len(birds) + 1,
                    "image_id": len(images),
                    "category_id": rng.choice([1, 1, 2]),
                }
                birds.append(bird | {"bbox": random_box(rng)})

    categories = [{"id": 1, "name": "corvid"}, {"id": 2, "name": "pigeon"}]
    files = {
        "truth.json": '{"info":{"description":"Generated data"},\n'
        f'"categories":{lines(categories)},\n"images":{lines(images)},\n"annotations":{lines(birds)}}}',
        "baseline.json": lines(model(2, images, birds, {"day": 0.8, "dusk": 0.45})),
        "detections.json": lines(model(3, images, birds, {"day": 0.98, "dusk": 0.75})),
        "plots.csv": "\n".join(
            ["plot,lighting,background", *(",".join((plot, *row)) for plot, row in PLOTS.items())]
        ),
    }
    for name, text in files.items():
        (FOLDER / name).write_text(text + "\n")


if __name__ == "__main__":
    main()
