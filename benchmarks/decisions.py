"""Times thresholds beside MAPIE and statsmodels, and totals beside ppi-python, from file to answer.

The data are generated. Each entrant reads the same CSV files: the peers through pandas.
"""

import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd
import statsmodels.api as sm
from mapie.risk_control import BinaryClassificationController
from ppi_py import ppi_mean_ci

import detmetrics as dm
import surveys


def mapie_scores(judged: Path, fit: bool = False) -> dict[str, float | None]:
    scores = {}
    for name, rows in pd.read_csv(judged).groupby("species"):
        score, right = rows["score"].to_numpy(), rows["correct"].to_numpy()
        controller = BinaryClassificationController(
            lambda s: np.c_[1 - s, s], "precision", 0.9, 0.95
        )
        scores[name] = min(controller.calibrate(score, right).valid_predict_params, default=None)
        if fit:
            logit = sm.add_constant(np.log(score / (1 - score)))
            sm.GLM(right, logit, sm.families.Binomial()).fit()
    return scores


def ppi_intervals(counts: Path, survey: Path) -> dict[str, object]:
    found, truth = pd.read_csv(survey), pd.read_csv(counts)
    truth = truth.pivot(index="image", columns="label", values="count")
    detected = found[found["score"] >= 0.3].groupby(["image", "label"]).size().unstack(fill_value=0)
    detected = detected.reindex(found["image"].unique(), fill_value=0)
    seen, rest = detected.loc[truth.index], detected.drop(truth.index)
    return {
        name: ppi_mean_ci(*(part[name].to_numpy(float) for part in (truth, seen, rest)), alpha=0.05)
        for name in truth
    }


def save_judged(path: Path, species: int, each: int, rng: np.random.Generator) -> Path:
    score = surveys.scores(rng, species * each)
    right = (rng.random(len(score)) < surveys.chance_right(score)).astype(int)
    rows = zip((f"s{i // each}" for i in range(len(score))), score, right, strict=True)
    return surveys.save(path, "species,score,correct", rows)


def save_survey(folder: Path, images: int, rng: np.random.Generator) -> tuple[Path, Path]:
    """Five classes, and one image in a hundred labelled, or 40."""
    truth = rng.poisson(rng.gamma(0.2, 2, (images, 5)))
    detected = rng.binomial(truth, 0.8)
    rows = [(f"{i}.jpg",) for i in np.flatnonzero(detected.sum(1) == 0)]
    rows += [
        (f"{i}.jpg", f"c{c}", 5, 5, 0.9) for (i, c), n in np.ndenumerate(detected) for _ in range(n)
    ]
    labelled = rng.choice(images, max(40, images // 100), replace=False)
    counts = [(f"{i}.jpg", f"c{c}", truth[i, c]) for i in labelled for c in range(5)]
    return (
        surveys.save(folder / "counts.csv", "image,label,count", counts),
        surveys.save(folder / "survey.csv", "image,label,x,y,score", rows),
    )


def milliseconds(run: Callable[[], object]) -> str:
    """Of processor time, after one run to warm up."""
    times = []
    for _ in range(6):
        start = time.process_time()
        run()
        times.append(time.process_time() - start)
    return f"{1000 * median(times[1:]):.1f} ms"


def race(folder: Path, rng: np.random.Generator) -> None:
    print("| Thresholds | detmetrics | MAPIE | MAPIE and statsmodels |\n|---|--:|--:|--:|")
    for species, each in ((6, 150), (100, 1000)):
        judged = save_judged(folder / "judged.csv", species, each, rng)
        times = (
            milliseconds(lambda judged=judged: dm.thresholds(judged, precision=0.9)),
            milliseconds(lambda judged=judged: mapie_scores(judged)),
            milliseconds(lambda judged=judged: mapie_scores(judged, fit=True)),
        )
        print(f"| {species} species of {each} judgements |", " | ".join(times), "|")
    print("\n| Totals of 5 classes | detmetrics | ppi-python |\n|---|--:|--:|")
    for images in (400, 200_000):
        files = save_survey(folder, images, rng)
        ours = milliseconds(lambda files=files: dm.estimate(*files, score=0.3))
        theirs = milliseconds(lambda files=files: ppi_intervals(*files))
        print(f"| {images:,} images | {ours} | {theirs} |")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as scratch:
        race(Path(scratch), np.random.default_rng(0))
