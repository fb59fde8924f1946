"""Sheep from a drone, by box models and a point model: python evaluate.py OUT_DIR"""

import sys
from pathlib import Path

import detmetrics as dm

MODELS = ["boxes_fast", "boxes_slow", "unet"]
SCORING = {"distance": 4, "score": 0.4}  # A box counts by its centre, so all models meet here.


def main(data: Path, out: Path) -> None:
    runs = [data / f"{model}.json" for model in MODELS]
    frames = data / "frames.csv"

    print("\n## How do box and point models compare, in counts and in time?\n")
    comparison = dm.compare(
        data / "centroids.csv", *runs, conditions=frames, by="background", **SCORING
    )
    print(comparison)

    print("## What do the background and clustering cost the point model?\n")
    result = dm.evaluate(
        data / "boxes.csv", runs[-1], conditions=frames, by="background,crowding", **SCORING
    )
    print(result)

    print("## At what size does AP halve?\n")
    for model, run in zip(MODELS, runs, strict=True):
        side = dm.evaluate(data / "boxes.csv", run, **SCORING).diagnose().size_cliff["half_size"]
        print(f"{model}: {'at no size here' if side is None else f'{side:.1f} px'}")

    print("\n## Which threshold suits a census, and which a deterrent?\n")
    for use, rule in (("census", "precision=0.99"), ("deterrent", "best=2")):
        at = dm.evaluate(data / "boxes.csv", runs[-1], **SCORING | {"score": rule})
        figures = f"precision {at.overall.precision:.3f}, recall {at.overall.recall:.3f}"
        print(f"{use} ({rule}): score >= {at.score} gives {figures}")

    print("\n## How many sheep does the whole farm hold, if 40 of its 400 frames were counted?\n")
    print(dm.estimate(data / "farm_counts.csv", data / "farm.json", score=SCORING["score"]))

    (out / "report.html").write_text(comparison.to_html(title="Sheep from a drone"), "utf-8")


if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
    from study_data import folders

    main(*folders("drone_sheep"))
