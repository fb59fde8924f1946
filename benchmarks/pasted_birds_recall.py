"""Recall with and without tiles, for real sparrows pasted small into generated 20 MP frames."""

import argparse
import sys
import tempfile
from pathlib import Path

from detmetrics.runtime import run

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from pasted_birds import centred_views, make_frames

CASES = [
    ("yolox-nano/yolox_nano.onnx", (60, 110), 416),
    ("yolov8n-int8/yolov8n_int8.onnx", (60, 110), 640),
    ("yolox-nano/yolox_nano.onnx", (24, 40), 160),
]
"""A model, the lengths of the birds, and the tile. COCO's models miss birds under about 50 px."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of real test data")
    parser.add_argument("--threads", type=int)
    arguments = parser.parse_args()
    how = {
        "only": "bird",
        "min_score": 0.25,
        "by": "seam",
        "quiet": True,
        "threads": arguments.threads,
    }
    print("| Model | Birds | Tile | No tiles | Tiles | On seams | False | Each centred in a tile |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    for name, lengths, tile in CASES:
        with tempfile.TemporaryDirectory() as folder:
            work, model = Path(folder), arguments.data / "models" / name
            truth = make_frames(arguments.data / "images/sparrows-cc0", work, 1, tile, lengths)
            views = (work / "frames", truth, 0), (work / "frames", truth, tile)
            whole, tiled, centred = (
                run(model, pictures, work / "found.json", truth=labels, tile=side, **how).result
                for pictures, labels, side in (*views, (*centred_views(work, tile), 0))
            )
        print(
            f"| {model.parent.name} | {tiled.overall.truths} of {lengths[0]}-{lengths[1]} px "
            f"| {tile} | {whole.overall.recall:.0%} | {tiled.overall.recall:.0%} "
            f"| {tiled.strata['seam']['across'].overall.recall:.0%} | {tiled.overall.fp} "
            f"| {centred.overall.recall:.0%} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
