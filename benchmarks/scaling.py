"""Times the shapes of work that COCO does not have: strata, colonies and many points."""

import json
import multiprocessing
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor

import hotcoco
import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import min_weight_full_bipartite_matching
from scipy.spatial import cKDTree

import detmetrics as dm
from entrants import peak_megabytes
from generate import WORKLOADS

RADIUS = 4


def report(work: str, run: Callable[[], object], repeats: int = 3) -> object:
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = run()
        seconds.append(time.perf_counter() - start)
    print(f"| {work} | {min(seconds) * 1000:,.0f} ms |", flush=True)
    return result


def evaluate(predictions: list[dict], targets: list[dict], **options: object) -> dm.Result:
    evaluator = dm.Evaluator(box_format="xywh", **options)
    for first in range(0, len(targets), 16):
        evaluator.update(predictions[first : first + 16], targets[first : first + 16])
    return evaluator.compute()


def pairs_by_scipy(points: np.ndarray, truths: np.ndarray) -> int:
    """Each point gets a costly column of its own, so that a full matching exists."""
    near = cKDTree(points).sparse_distance_matrix(cKDTree(truths), RADIUS, output_type="ndarray")
    own = np.arange(len(points))
    costs = np.concatenate([near["v"] ** 2 + 1, np.full(len(points), 1e4)])
    cells = np.concatenate([near["i"], own]), np.concatenate([near["j"], len(truths) + own])
    _, columns = min_weight_full_bipartite_matching(coo_array((costs, cells)).tocsr())
    return int((columns < len(truths)).sum())


def files() -> None:
    paths = WORKLOADS["coco"].files()
    report("COCO-sized files", lambda: dm.evaluate(*paths))
    report("The same, by 50 sites", lambda: dm.evaluate(*paths, by="site"))
    report("The same, by size", lambda: dm.evaluate(*paths, by="size"))
    for name in ("coco", "small"):
        command = [sys.executable, "-m", "detmetrics", "evaluate", *WORKLOADS[name].files()]
        report(
            f"The whole command, {WORKLOADS[name].images:,} images",
            lambda command=command: subprocess.run(command, capture_output=True, check=True),
        )


def peers_by_site() -> None:
    truth, detections = WORKLOADS["coco"].files()
    sites = {image["id"]: str(image["site"]) for image in json.loads(truth.read_text())["images"]}
    slices = {site: [i for i in sites if sites[i] == site] for site in set(sites.values())}
    rows = [{"key": image, "site": site} for image, site in sites.items()]
    manifest = {"manifest_version": "1", "key_kind": "image_id", "rows": rows}

    def with_hotcoco() -> object:
        labels = hotcoco.COCO(str(truth))
        evaluator = hotcoco.COCOeval(labels, labels.load_res(str(detections)), "bbox")
        evaluator.evaluate()
        return evaluator.slice_by(slices)

    def with_vernier() -> object:
        from vernier import instance

        evaluator = instance.Evaluator(iou=instance.Bbox(), parity_mode="strict")
        texts = truth.read_bytes(), detections.read_bytes()
        return evaluator.evaluate(*texts, manifest=manifest, num_threads=2)

    report("By 50 sites with hotcoco", with_hotcoco)
    report("By 50 sites with vernier", with_vernier)


def growth(images: int, classes: int) -> None:
    """Five truths and ten detections to an image."""
    rng = np.random.default_rng(0)
    evaluator = dm.Evaluator(box_format="xywh")
    for _ in range(images // 1000):
        boxes = rng.uniform([0, 0, 10, 10], [500, 400, 150, 150], (1000, 10, 4))
        scene = zip(
            boxes, rng.integers(classes, size=(1000, 10)), rng.random((1000, 10)), strict=True
        )
        predictions = [{"boxes": b, "labels": c, "scores": s} for b, c, s in scene]
        targets = [{"boxes": p["boxes"][:5] + 3, "labels": p["labels"][:5]} for p in predictions]
        evaluator.update(predictions, targets)
    report(
        f"`compute` on {images:,} images and {classes:,} classes",
        lambda: evaluator.compute().overall.tp,
        3,
    )


def in_own_process(part: Callable[..., None], *arguments: object) -> None:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        pool.submit(part, *arguments).result()
        print(f"| Peak memory of that process | {pool.submit(peak_megabytes).result():,.0f} MB |")


def colony(rng: np.random.Generator) -> None:
    nests = np.stack(np.meshgrid(range(317), range(317)), -1).reshape(-1, 2) * 5.0
    sides = [
        np.hstack([nests + rng.normal(0, 1.5, nests.shape), np.full(nests.shape, 16)])
        for _ in range(2)
    ]
    scene = [{"boxes": sides[0], "scores": rng.random(len(nests))}], [{"boxes": sides[1]}]
    report("One connected colony of 100,000, by IoU", lambda: evaluate(*scene), 1)
    report("The same, optimally by distance", lambda: evaluate(*scene, distance=8), 1)


def dense_colony(count: int) -> None:
    """Nests 10 px apart, so that each has 28 others within the distance."""
    rng, side = np.random.default_rng(0), range(round(count**0.5))
    nests = np.stack(np.meshgrid(side, side), -1).reshape(-1, 2) * 10.0
    truths, found = (nests + rng.normal(0, 3, nests.shape) for _ in range(2))
    found[::10] = rng.uniform(0, nests.max(), found[::10].shape)
    scene = [{"points": found, "scores": rng.random(len(found))}], [{"points": truths}]
    report(f"A colony of {count:,} points, within 30 px", lambda: evaluate(*scene, distance=30), 1)


def songs(recordings: int) -> None:
    """A hundred songs to a recording, each heard in three pieces."""
    rng = np.random.default_rng(0)
    evaluator = dm.Evaluator(["wren", "robin"], shape="time", song_gap=0.5)
    for _ in range(recordings):
        starts, labels = np.cumsum(rng.uniform(4, 20, 100)), rng.integers(2, size=100)
        pieces = (starts[:, None] + [0, 1, 2]).reshape(-1, 1) + np.array([0, 0.9])
        evaluator.update(
            [{"spans": pieces, "labels": labels.repeat(3), "scores": rng.random(300)}],
            [{"spans": starts[:, None] + [0, 3], "labels": labels}],
        )
    report(f"`compute` on {100 * recordings:,} songs in pieces", evaluator.compute)


def points(rng: np.random.Generator) -> None:
    truths = rng.uniform(0, 500, (1000, 1000, 2))
    found = truths + rng.normal(0, 2, truths.shape)
    scene = [{"points": own} for own in found], [{"points": own} for own in truths]
    ours = report(
        "A million points on 1,000 images, optimally",
        lambda: evaluate(*scene, distance=RADIUS).overall.tp,
    )
    theirs = report("The same with SciPy", lambda: sum(map(pairs_by_scipy, found, truths)), 1)
    if ours != theirs:
        sys.exit(f"SciPy found {theirs} pairs and detmetrics {ours}")


if __name__ == "__main__":
    print("| Work | Time |\n|---|--:|")
    files()
    peers_by_site()
    points(np.random.default_rng(0))
    in_own_process(colony, np.random.default_rng(0))
    for scale in (1, 10):
        dense_colony(10_000 * scale)
        songs(100 * scale)
    for size in ((100_000, 80), (1_000_000, 80), (1_000_000, 13_000)):
        in_own_process(growth, *size)
