"""Races detmetrics against its peers, each run in a fresh process, and checks that they agree."""

import argparse
import dataclasses
import json
import os
import subprocess
import sys
import time
from importlib.metadata import version
from pathlib import Path
from statistics import median

from entrants import ENTRANTS, Job
from generate import WORKLOADS

SLOW_SECONDS = 3
"""An entrant that takes longer is run once."""


def run_once(name: str, job: Job) -> dict:
    cores = sorted(os.sched_getaffinity(0))[: job.threads]
    limits = {f"{pool}_NUM_THREADS": str(job.threads) for pool in ("RAYON", "OMP", "OPENBLAS")}
    start = time.perf_counter()
    process = subprocess.run(
        [sys.executable, Path(__file__).with_name("entrants.py"), name, json.dumps(job)],
        env=os.environ | limits,
        preexec_fn=lambda: os.sched_setaffinity(0, cores),
        stdout=subprocess.PIPE,
        check=True,
    )
    return json.loads(process.stdout.splitlines()[-1]) | {"process": time.perf_counter() - start}


def race(names: list[str], job: Job, repeats: int) -> None:
    runs = {name: [run_once(name, job)] for name in names}
    for _ in range(repeats - 1):
        for name, earlier in runs.items():
            if earlier[0]["seconds"] < SLOW_SECONDS:
                earlier.append(run_once(name, job))

    ours = runs["detmetrics"]
    for name, results in runs.items():
        gap = max(
            abs(a - b) for a, b in zip(results[0]["figures"], ours[0]["figures"], strict=True)
        )
        if gap > (1e-12 if job.cap == 100 else 1e-5):  # The default protocol pools tied scores.
            sys.exit(f"{name} disagrees with detmetrics by {gap}")
        seconds, process, megabytes = (
            median(run[key] for run in results) for key in ("seconds", "process", "megabytes")
        )
        ratio = seconds / median(run["seconds"] for run in ours)
        print(
            f"| {name} {version(name.partition('.')[0])} | {job.threads} "
            f"| {seconds * 1000:,.0f} ms | {ratio:.1f}x "
            f"| {process * 1000:,.0f} ms | {megabytes:,.0f} MB |",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workload", nargs="?", default="coco", choices=WORKLOADS)
    parser.add_argument("--peers", nargs="*", default=list(ENTRANTS)[1:], choices=ENTRANTS)
    parser.add_argument("--threads", nargs="+", type=int, default=[1, 2])
    parser.add_argument("--repeats", type=int, default=7)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()

    work = dataclasses.replace(WORKLOADS[arguments.workload], seed=arguments.seed)
    truth, detections = map(str, work.files())
    print("| Evaluator | Threads | Paths to figures | Against ours | Whole process | Peak memory |")
    print("|---|--:|--:|--:|--:|--:|")
    for threads in arguments.threads:
        job = Job(truth, detections, threads, work.kind, work.cap)
        race(["detmetrics", *arguments.peers], job, arguments.repeats)


if __name__ == "__main__":
    main()
