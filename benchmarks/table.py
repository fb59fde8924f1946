"""Times each kind of shape through each interface, beside the peers that have such an interface.

Every run is a fresh process on two cores, in turns with the others, and the table has the medians.
The script stops if any AP differs.
"""

import argparse
import json
import os
import subprocess
import sys
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from statistics import median

from entrants import Job
from generate import CACHE, WORKLOADS
from race import run_once
from sources import as_arrays

SHAPES = {"boxes": "coco", "masks": "masks", "keypoints": "keypoints"}
DROP_INS = ["hotcoco", "ultrafast-pycocotools"]
# Our entrant, its source, and the peers. Only boxes go through the last four.
INTERFACES = {
    "files": ("detmetrics", "json", DROP_INS),
    "drop-in-files": ("detmetrics.coco", "json", DROP_INS),
    "drop-in-list": ("detmetrics.coco", "list", DROP_INS),
    "arrays": ("detmetrics", "arrays", ["hotcoco"]),
    "csv": ("detmetrics", "csv", []),
    "polars": ("detmetrics", "polars", []),
    "pandas": ("detmetrics", "pandas", []),
    "c++": ("native", "arrays", []),
}


@cache
def native_program(truth: str, detections: str) -> tuple[Path, bytes]:
    """native.cpp, built by $CXX against the Eigen that pkg-config knows, and its input."""
    here, program = Path(__file__).parent, CACHE / "native"
    eigen = subprocess.check_output(["pkg-config", "--cflags", "eigen3"], text=True).split()
    flags = ["-std=c++20", "-O2", "-DNDEBUG", "-pthread", f"-I{here.parent / 'include'}", *eigen]
    compiler = os.environ.get("CXX", "c++")
    subprocess.run([compiler, *flags, here / "native.cpp", "-o", program], check=True)
    lines = [
        f"{image} {label} {detected} {value} {' '.join(map(str, box))}\n"
        for image, sides in enumerate(zip(*as_arrays(Path(truth), Path(detections)), strict=True))
        for detected, (side, key) in enumerate(zip(sides, ("iscrowd", "scores"), strict=True))
        for label, value, box in zip(side["labels"], side[key], side["boxes"], strict=True)
    ]
    return program, "".join(lines).encode()


def run_native(job: Job) -> dict:
    program, objects = native_program(job.truth, job.detections)
    return json.loads(subprocess.check_output([program], input=objects))


def row(shape: str, interface: str, repeats: int, answers: set[float]) -> str | None:
    ours, source, peers = INTERFACES[interface]
    if shape != "boxes" and interface in list(INTERFACES)[4:]:
        return None
    work = WORKLOADS[SHAPES[shape]]
    job = Job(*map(str, work.files()), 2, work.kind, work.cap, source)
    names = [ours] if source == "arrays" and shape != "boxes" else [ours, *peers]
    runners: dict[str, Callable[[], dict]] = {
        name: partial(run_native, job) if name == "native" else partial(run_once, name, job)
        for name in names
    }
    for path in work.files():
        path.read_bytes()  # So that the first entrant does not wait for the disk.
    turns = [{name: run() for name, run in runners.items()} for _ in range(repeats)]
    answers |= {run["figures"][0] for run in turns[0].values()}
    if max(answers) - min(answers) > 1e-12:
        sys.exit(f"the APs of {shape} differ at {interface}: {answers}")
    cells = []
    for clock in ("seconds", "cpu"):
        times = {name: median(turn[name][clock] for turn in turns) for name in names}
        peer = min(names[1:], key=times.__getitem__, default=None)
        cells += [f"{times[ours] * 1000:,.0f} ms"]
        cells += [f"{times[peer] / times[ours]:.2f}x, {peer}" if peer else ""]
    return f"| {shape} | {interface} | {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shapes", nargs="+", default=list(SHAPES), choices=SHAPES)
    parser.add_argument("--interfaces", nargs="+", default=list(INTERFACES), choices=INTERFACES)
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    print("| Shape | Interface | Time | Fastest peer's over ours | Processor time | The same |")
    print("|---|---|--:|--:|--:|--:|")
    for shape in arguments.shapes:
        answers: set[float] = set()
        for interface in arguments.interfaces:
            if line := row(shape, interface, arguments.repeats, answers):
                print(line, flush=True)


if __name__ == "__main__":
    main()
