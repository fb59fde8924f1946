"""Races the comparison of two COCO-sized models against hotcoco's, with 1,000 resamples.

Both start from finished evaluations. hotcoco's time grows in proportion to the resamples, so it
runs fewer and is scaled up, unless --peer-resamples says 1000.
"""

import argparse
import contextlib
import io
import json
import sys
import time
from collections.abc import Callable
from pathlib import Path

import hotcoco
import numpy as np

import detmetrics as dm
from detmetrics.gate import compare
from generate import WORKLOADS

RESAMPLES = 1000


def second_model(path: Path) -> Path:
    """The first with its scores shaken and a few detections lost."""
    other = path.with_name(f"other-{path.name}")
    if not other.exists():
        rng = np.random.default_rng(1)
        records = json.loads(path.read_text())
        shaken = np.array([record["score"] for record in records]) ** rng.lognormal(
            0, 0.3, len(records)
        )
        kept = zip(records, shaken.tolist(), rng.random(len(records)) > 0.02, strict=True)
        other.write_text(
            json.dumps([record | {"score": score} for record, score, keep in kept if keep])
        )
    return other


def timed(work: Callable[[], object]) -> tuple[object, np.ndarray]:
    start = np.array([time.perf_counter(), time.process_time()])
    return work(), np.array([time.perf_counter(), time.process_time()]) - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer-resamples", type=int, default=50)
    fewer = parser.parse_args().peer_resamples
    truth, first = WORKLOADS["coco"].files()
    models = first, second_model(first)

    results = [dm.evaluate(truth, model, protocol="coco") for model in models]
    by_image = {"group_by": "image", "resamples": RESAMPLES}  # As hotcoco resamples.
    ours, our_time = timed(lambda: compare(*results, **by_image, search=False))
    _, with_search = timed(lambda: compare(*results, **by_image))
    by_site, by_default = timed(lambda: compare(*results))

    labels = hotcoco.COCO(str(truth))
    peers = [hotcoco.COCOeval(labels, labels.load_res(str(model)), "bbox") for model in models]
    with contextlib.redirect_stdout(io.StringIO()):
        for peer in peers:
            peer.evaluate()
    _, fixed = timed(lambda: hotcoco.compare(*peers, n_bootstrap=0))
    theirs, some = timed(lambda: hotcoco.compare(*peers, n_bootstrap=fewer))
    peer_time = fixed + (some - fixed) * RESAMPLES / fewer

    check, interval = ours.checks[0], theirs["ci"]["AP"]
    if abs(check["difference"] - theirs["deltas"]["AP"]) > 1e-12:
        sys.exit(f"the differences disagree: {check['difference']} and {theirs['deltas']['AP']}")
    rows = [
        (f"detmetrics, {len(ours.checks)} checks", our_time, check["interval"]),
        ("detmetrics, with the search", with_search, check["interval"]),
        ("detmetrics, by site as by default", by_default, by_site.checks[0]["interval"]),
        (f"hotcoco, scaled from {fewer}", peer_time, (interval["lower"], interval["upper"])),
    ]
    print("| 1,000 resamples | Wall | CPU | Against ours | Change in AP |\n|---|--:|--:|--:|--:|")
    for name, (wall, cpu), (low, high) in rows:
        cells = f"{wall:.2f} s | {cpu:.2f} s | {wall / our_time[0]:.1f}x"
        print(f"| {name} | {cells} | {low:+.4f} to {high:+.4f} |")


if __name__ == "__main__":
    main()
