"""Compares each GPU path that this machine has with the CPU, and times it.

The models are ONNX files, by default those of the real test data. A PyTorch module with random
weights stands for that path. It exits 1 if a path disagrees with the CPU, and 2 if none could run.
"""

import argparse
import json
import os
import sys
import tempfile
from pathlib import Path

import numpy as np

import detmetrics as dm

LEAST_SCORE = 0.3
MARGIN = 0.05
"""A detection this near the least score may be missing on one side."""


def detections(model, pictures: Path, device: str, tf32: bool) -> tuple[np.ndarray, float]:
    """Rows of image, class, box and score, and the median milliseconds of inference."""
    with tempfile.TemporaryDirectory() as folder:
        how = {"device": device, "tf32": tf32, "min_score": LEAST_SCORE, "quiet": True}
        done = dm.run(model, pictures, Path(folder, "found.json"), **how)
        found = json.loads(done.output.read_text())["annotations"]
    rows = [
        [
            each["image_id"],
            each["category_id"],
            *each.get("bbox", each.get("point", []) * 2),
            each["score"],
        ]
        for each in found
    ]
    return np.array(rows).reshape(-1, 7), done.latency_ms["inference_p50"]


def largest_gaps(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """In pixels and in score, from each clear detection to its nearest on the other side."""
    gaps = [np.zeros(2)]
    for rows, others in ((one, other), (other, one)):
        for row in rows[rows[:, 6] > LEAST_SCORE + MARGIN]:
            apart = np.abs(others[(others[:, :2] == row[:2]).all(axis=1)] - row)
            pairs = np.column_stack([apart[:, 2:6].max(axis=1, initial=0), apart[:, 6]])
            gaps.append(pairs[pairs[:, 0].argmin()] if len(pairs) else np.full(2, np.inf))
    return np.max(gaps, axis=0)


def small_module():
    import torch
    from torchvision.models import detection

    torch.manual_seed(0)
    backbone = torch.nn.Sequential(torch.nn.Conv2d(3, 64, 32, 32), torch.nn.ReLU())
    backbone.out_channels = [64]
    anchors = detection.anchor_utils.DefaultBoxGenerator([[2]], scales=[0.2, 0.4])
    return detection.ssd.SSD(backbone, anchors, (128, 128), 3).eval()


def main() -> int:
    data = Path(os.environ.get("DETMETRICS_DATA", "data"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "models", nargs="*", type=Path, default=sorted(data.glob("models/*/*.onnx"))
    )
    parser.add_argument("--pictures", type=Path, default=data / "images/sheep-voc/images")
    parser.add_argument("--devices", nargs="+", default=["cuda", "tensorrt"])
    parser.add_argument("--tf32", action="store_true")
    parser.add_argument("--pixels", type=float, default=1, help="the gap that is allowed in a box")
    parser.add_argument("--score", type=float, default=0.01, help="and in a score")
    arguments = parser.parse_args()
    models = {path.name: path for path in arguments.models}
    try:
        models["PyTorch SSD"] = small_module()
    except ImportError:
        print("PyTorch is not installed, so its path is left out", file=sys.stderr)

    print(
        "| Model | Device | Detections | Box gap | Score gap | Inference | On the CPU | Verdict |"
    )
    print("|---|---|--:|--:|--:|--:|--:|---|")
    agreed = []
    for name, model in models.items():
        expected, slow = detections(model, arguments.pictures, "cpu", tf32=False)
        for device in arguments.devices:
            try:
                found, quick = detections(model, arguments.pictures, device, arguments.tf32)
            except dm.Error as error:
                print(f"| {name} | {device} | | | | | | not run: {str(error).splitlines()[0]} |")
                continue
            pixels, score = largest_gaps(expected, found)
            agreed.append(
                len(found) > 0 and pixels <= arguments.pixels and score <= arguments.score
            )
            cells = f"{len(found)} | {pixels:.2f} px | {score:.4f} | {quick:.1f} ms | {slow:.1f} ms"
            print(f"| {name} | {device} | {cells} | {'agrees' if agreed[-1] else 'DIFFERS'} |")
    return 2 if not agreed else 0 if all(agreed) else 1


if __name__ == "__main__":
    sys.exit(main())
