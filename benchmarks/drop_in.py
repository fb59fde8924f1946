"""Races the drop-ins for pycocotools on results that are in memory, as a list of dicts."""

import contextlib
import importlib
import json
import sys
import time
from statistics import median

from generate import WORKLOADS

MODULES = ["detmetrics.coco", "hotcoco", "ultrafast_pycocotools"]


def run_once(name: str, workload: str, kind: str) -> tuple[float, float]:
    """The seconds taken, and AP."""
    module = importlib.import_module(name)
    truth, detections = WORKLOADS[workload].files()
    results = json.loads(detections.read_text())
    start = time.perf_counter()
    with contextlib.redirect_stdout(None):
        labels = module.COCO(str(truth))
        evaluation = module.COCOeval(labels, labels.loadRes(results), kind)
        evaluation.evaluate()
        evaluation.accumulate()
        evaluation.summarize()
    return time.perf_counter() - start, evaluation.stats[0]


if __name__ == "__main__":
    print(f"| From a list | {' | '.join(MODULES)} |\n|---|--:|--:|--:|")
    for workload, kind, repeats in (("coco", "bbox", 5), ("masks", "segm", 1)):
        turns = [[run_once(name, workload, kind) for name in MODULES] for _ in range(repeats)]
        if len({round(ap, 12) for _, ap in turns[0]}) > 1:
            sys.exit(f"they disagree: {turns[0]}")
        times = (median(seconds for seconds, _ in runs) for runs in zip(*turns, strict=True))
        print(f"| {kind} | {' | '.join(f'{seconds:.2f} s' for seconds in times)} |")
