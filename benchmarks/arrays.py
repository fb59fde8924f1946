"""Races the array interfaces on the COCO-sized set, from each image's arrays to the 12 figures.

detmetrics and torchmetrics take batches of 16. The others may join all the arrays first, which is
their fastest way. torchmetrics runs if it is installed, and works in single precision.
"""

import contextlib
import importlib.util
import sys
import time
from collections.abc import Callable, Sequence

import hotcoco
import numpy as np

import detmetrics as dm
from generate import WORKLOADS
from sources import Side, as_arrays

_SHAPES = {"masks": "mask", "keypoints": "keypoints"}
CATEGORIES = [{"id": label, "name": str(label)} for label in range(1, 81)]


def joined(side: Side) -> dict[str, np.ndarray]:
    columns = {name: np.concatenate([each[name] for each in side]) for name in side[0]}
    counts = [len(each["labels"]) for each in side]
    return columns | {"image": np.repeat(np.arange(len(side)), counts)}


def matrix(predictions: Side) -> np.ndarray:
    found = joined(predictions)
    return np.column_stack([found[name] for name in ("image", "boxes", "scores", "labels")])


def with_detmetrics(predictions: Side, targets: Side) -> Sequence[float]:
    shape = next((_SHAPES[key] for key in predictions[0] if key in _SHAPES), "box")
    evaluator = dm.Evaluator(box_format="xywh", shape=shape, protocol="coco")
    for first in range(0, len(targets), 16):
        evaluator.update(predictions[first : first + 16], targets[first : first + 16])
    return evaluator.compute().coco


def with_hotcoco(predictions: Side, targets: Side) -> Sequence[float]:
    truth = joined(targets)
    images = [{"id": i, "width": 640, "height": 480} for i in range(len(targets))]
    columns = (truth[name] for name in ("image", "labels", "boxes"))
    labels = hotcoco.COCO.from_arrays(
        images, CATEGORIES, *columns, area=truth["area"], iscrowd=truth["iscrowd"]
    )
    evaluator = hotcoco.COCOeval(labels, labels.load_res(matrix(predictions)), "bbox")
    evaluator.run()
    return evaluator.stats


def with_vernier(predictions: Side, targets: Side) -> Sequence[float]:
    from vernier import instance

    truth, count = joined(targets), len(targets)
    images = {"id": np.arange(count), "width": np.full(count, 640), "height": np.full(count, 480)}
    annotations = {
        "id": np.arange(len(truth["image"])) + 1,
        "image_id": truth["image"],
        "category_id": truth["labels"],
        "bbox": truth["boxes"],
        "area": truth["area"],
        "iscrowd": truth["iscrowd"],
    }
    labels = instance.CocoDataset.from_arrays(images, annotations, CATEGORIES)
    evaluator = instance.Evaluator(iou=instance.Bbox(), parity_mode="strict")
    return evaluator.evaluate(labels, matrix(predictions), num_threads=2).stats


def torchmetrics_entrant(predictions: Side, targets: Side) -> Callable[..., Sequence[float]]:
    import torch
    from torchmetrics.detection import MeanAveragePrecision

    tensors = [
        [{name: torch.from_numpy(values) for name, values in each.items()} for each in side]
        for side in (predictions, targets)
    ]

    def score(*_: Side) -> Sequence[float]:
        metric = MeanAveragePrecision("xywh", backend="faster_coco_eval")
        for first in range(0, len(targets), 16):
            metric.update(*(side[first : first + 16] for side in tensors))
        return [metric.compute()["map"].item()]

    return score


def main() -> None:
    targets, predictions = as_arrays(*WORKLOADS["coco"].files())
    entrants = {"detmetrics": with_detmetrics, "hotcoco": with_hotcoco, "vernier": with_vernier}
    if importlib.util.find_spec("torchmetrics"):
        entrants["torchmetrics"] = torchmetrics_entrant(predictions, targets)

    print("| From arrays | Time | Against ours |\n|---|--:|--:|")
    times, figures = {name: [] for name in entrants}, {}
    for _ in range(9):  # In turns, so that all meet the same noise.
        for name in (name for name in entrants if sum(times[name]) < 10):
            start = time.perf_counter()
            with contextlib.redirect_stdout(None):
                figures[name] = entrants[name](predictions, targets)
            times[name].append(time.perf_counter() - start)
    for name, seconds in times.items():
        if abs(figures[name][0] - figures["detmetrics"][0]) > (1e-4 if "torch" in name else 1e-12):
            sys.exit(f"{name} disagrees: {figures}")
        ratio = np.median(seconds) / np.median(times["detmetrics"])
        print(f"| {name} | {np.median(seconds) * 1000:,.0f} ms | {ratio:.1f}x |")


if __name__ == "__main__":
    main()
