"""Runs one evaluator once, from two paths to COCO's 12 figures, and prints what it measured.

Each entrant imports its package and returns the function to time. Peers go through the fastest
interface that their documentation gives.
"""

import contextlib
import importlib
import json
import re
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path

Score = Callable[[str, str, int], Iterable[float | None]]


def detmetrics() -> Score:
    import detmetrics as dm

    return lambda truth, detections, threads: (
        dm.evaluate(truth, detections, protocol="coco", threads=threads).coco or []
    )


def vernier() -> Score:
    from vernier.instance import Bbox, Evaluator

    def score(truth: str, detections: str, threads: int) -> Iterable[float]:
        evaluator = Evaluator(iou=Bbox(), parity_mode="strict")
        files = Path(truth).read_bytes(), Path(detections).read_bytes()
        return evaluator.evaluate(*files, num_threads=threads).stats

    return score


def like_pycocotools(dataset_module: str, evaluator_module: str, evaluator_name: str) -> Score:
    dataset_class = importlib.import_module(dataset_module).COCO
    evaluator_class = getattr(importlib.import_module(evaluator_module), evaluator_name)

    def score(truth: str, detections: str, threads: int) -> Iterable[float]:
        dataset = dataset_class(truth)
        evaluator = evaluator_class(dataset, dataset.loadRes(detections), "bbox")
        if hasattr(evaluator, "run"):
            evaluator.run()
        else:
            evaluator.evaluate()
            evaluator.accumulate()
            evaluator.summarize()
        return evaluator.stats[:12]

    return score


ENTRANTS: dict[str, Callable[[], Score]] = {
    "detmetrics": detmetrics,
    "vernier": vernier,
    "hotcoco": lambda: like_pycocotools("hotcoco", "hotcoco", "COCOeval"),
    "ultrafast-pycocotools": lambda: like_pycocotools(
        "ultrafast_pycocotools", "ultrafast_pycocotools", "COCOeval"
    ),
    "faster-coco-eval": lambda: like_pycocotools(
        "faster_coco_eval", "faster_coco_eval", "COCOeval_faster"
    ),
    "pycocotools": lambda: like_pycocotools("pycocotools.coco", "pycocotools.cocoeval", "COCOeval"),
}


def peak_megabytes() -> float:
    """Of this program alone: getrusage would include the process that it was forked from."""
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def main(name: str, truth: str, detections: str, threads: str) -> None:
    score = ENTRANTS[name]()
    start = time.perf_counter()
    with contextlib.redirect_stdout(None):
        figures = [
            -1 if figure is None else float(figure)
            for figure in score(truth, detections, int(threads))
        ]
    seconds = time.perf_counter() - start
    print(
        "\n" + json.dumps({"seconds": seconds, "megabytes": peak_megabytes(), "figures": figures})
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
