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
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple


class Job(NamedTuple):
    truth: Any
    detections: Any
    threads: int
    kind: str
    cap: int
    """With any but COCO's 100, only AP50 and AP75 are compared."""
    source: str = "json"
    """The form that the inputs are put in before the clock starts: see sources.py."""

    @property
    def caps(self) -> tuple[int, ...]:
        return (20,) if self.kind == "keypoints" else (1, 10, self.cap)


Score = Callable[[Job], Sequence[float | None]]


def detmetrics() -> Score:
    import detmetrics as dm

    warnings.simplefilter("ignore", dm.InputWarning)

    def score(job: Job) -> Sequence[float | None]:
        result = dm.evaluate(
            job.truth,
            job.detections,
            protocol="coco" if job.cap == 100 else "default",
            shape={"segm": "mask", "keypoints": "keypoints"}.get(job.kind),
            threads=job.threads,
        )
        return result.coco or [result.overall.ap, result.overall.ap50, result.overall.ap75]

    return score


def from_arrays(name: str) -> Score:
    import arrays

    score = getattr(arrays, f"with_{name}")
    return lambda job: score(job.detections, job.truth)


def vernier() -> Score:
    from vernier.instance import Bbox, Evaluator, Keypoints, Segm

    def score(job: Job) -> Sequence[float]:
        iou = {"bbox": Bbox, "segm": Segm, "keypoints": Keypoints}[job.kind]()
        evaluator = Evaluator(iou=iou, parity_mode="strict", max_dets=job.caps)
        files = Path(job.truth).read_bytes(), Path(job.detections).read_bytes()
        return evaluator.evaluate(*files, num_threads=job.threads).stats

    return score


def like_pycocotools(dataset_module: str, evaluator_module: str, evaluator_name: str) -> Score:
    dataset_class = importlib.import_module(dataset_module).COCO
    evaluator_class = getattr(importlib.import_module(evaluator_module), evaluator_name)

    def score(job: Job) -> Sequence[float]:
        dataset = dataset_class(job.truth)
        evaluator = evaluator_class(dataset, dataset.loadRes(job.detections), job.kind)
        evaluator.params.maxDets = list(job.caps)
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
    "detmetrics.coco": lambda: like_pycocotools("detmetrics.coco", "detmetrics.coco", "COCOeval"),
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


def main(name: str, job: Job) -> None:
    score = from_arrays(name) if job.source == "arrays" else ENTRANTS[name]()
    if job.source != "json":
        from sources import SOURCES

        truth, detections = SOURCES[job.source](Path(job.truth), Path(job.detections))
        job = job._replace(truth=truth, detections=detections)
    start, cpu_start = time.perf_counter(), time.process_time()
    with contextlib.redirect_stdout(None):
        figures = [-1 if figure is None else float(figure) for figure in score(job)]
    times = {"seconds": time.perf_counter() - start, "cpu": time.process_time() - cpu_start}
    figures = figures if job.cap == 100 else figures[1:3]
    print("\n" + json.dumps(times | {"megabytes": peak_megabytes(), "figures": figures}))


if __name__ == "__main__":
    main(sys.argv[1], Job(*json.loads(sys.argv[2])))
