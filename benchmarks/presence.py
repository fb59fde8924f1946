"""Times presence on generated files, beside scikit-learn on arrays that are already in memory."""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.metrics import average_precision_score, roc_auc_score

import detmetrics as dm


def timed(work):
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def survey(folder: Path, units: int, classes: int, each: float):
    """A quarter of the units are occupied, and a unit has `each` detections on average."""
    rng = np.random.default_rng(0)
    species = np.where(rng.random(units) < 0.25, rng.integers(classes, size=units), -1)
    cells = np.unique(rng.integers(units * classes, size=int(units * each)))
    hits = np.flatnonzero((species >= 0) & (rng.random(units) < 0.8))
    unit, label = np.divmod(np.union1d(cells, hits * classes + species[hits]), classes)
    score = (rng.uniform(0.01, 0.7, len(unit)) + 0.3 * (species[unit] == label)).round(4)
    name = pl.format("{}.jpg", "file")
    kind = (
        pl.when(pl.col("species") < 0).then(pl.lit("empty")).otherwise(pl.format("s{}", "species"))
    )
    for file, columns in [
        ("truth.csv", {"file": np.arange(units), "species": species}),
        ("found.csv", {"file": unit, "species": label, "score": score}),
    ]:
        pl.DataFrame(columns).with_columns(file=name, species=kind).write_csv(folder / file)
    return species, unit, label, score


def race(folder: Path, each: float) -> None:
    species, unit, label, score = survey(folder, 100_000, 200, each)
    present, scores = species == np.arange(200)[:, None], np.zeros((200, 100_000))
    scores[label, unit] = score
    runs = [
        timed(lambda: dm.evaluate(folder / "truth.csv", folder / "found.csv")) for _ in range(3)
    ]
    overall, ours = runs[0][0].overall, min(seconds for _, seconds in runs)
    figures = average_precision_score, roc_auc_score
    means, theirs = timed(lambda: [np.mean(list(map(f, present, scores))) for f in figures])
    if not np.allclose(means, [overall.ap, overall.roc_auc], rtol=0, atol=1e-12):
        sys.exit("scikit-learn disagrees")
    print(
        f"100,000 by 200, {len(unit):,} detections: "
        f"{ours:.3f} s against {theirs:.1f} s, {theirs / ours:.0f}x"
    )


def tables(folder: Path) -> None:
    rng = np.random.default_rng(0)
    (folder / "results").mkdir()
    labels = ["Filename,Start Time (s),End Time (s),Species"]
    for number in range(2000):
        rows = ["Start (s),End (s),Scientific name,Common name,Confidence,File"]
        for start in 3 * np.sort(rng.choice(20, 10, replace=False)):
            bird = f"bird {rng.integers(50)}"
            rows.append(f"{start},{start + 3},Avis {bird},{bird},{rng.random():.4f},{number}.wav")
            labels += [f"{number}.wav,{start + 1},{start + 2},{bird}"] * (rng.random() < 0.5)
        (folder / "results" / f"{number}.BirdNET.results.csv").write_text("\n".join(rows))
    (folder / "labels.csv").write_text("\n".join(labels))
    result, seconds = timed(
        lambda: dm.evaluate(
            folder / "labels.csv", folder / "results", duration=60, unlabelled="empty"
        )
    )
    print(
        f"One table of labels and 2,000 of results, "
        f"{result.overall.images:,} windows: {seconds:.2f} s"
    )


def archive(folder: Path) -> None:
    unit = survey(folder, 7_000_000, 6522, 0.25)[1]
    command = [sys.executable, "-m", "detmetrics", "evaluate", "truth.csv", "found.csv"]
    _, seconds = timed(lambda: subprocess.run(command, cwd=folder, capture_output=True, check=True))
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    print(f"7M frames, 6,522 classes, {len(unit):,} detections: {seconds:.1f} s and {peak:,.0f} MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        race(Path(scratch), 5)
        tables(Path(scratch))
        archive(Path(scratch))
