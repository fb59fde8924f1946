"""How often the totals' intervals and the certified thresholds hold, on generated data.

python benchmarks/decisions_coverage.py [TRIALS]
"""

import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
from numpy.random import Generator
from scipy import stats

import detmetrics as dm
import surveys
from surveys import IMAGES, SITE, SITES, save

GOAL = 0.9


def total_trial(kind: str, design: str, rng: Generator, at: Path) -> tuple[bool, float, float]:
    """Whether the interval holds, its width, and that of a t interval on 40 random labels alone."""
    truth, detected = surveys.survey(kind, rng)
    survey = surveys.save_detected(at / "survey.csv", detected)
    labelled = rng.choice(IMAGES, 10 if design == "10 random" else 40, replace=False)
    alone = truth[labelled].std(ddof=1) * (IMAGES * (IMAGES / len(labelled) - 1)) ** 0.5
    alone *= 2 * stats.t.ppf(0.975, len(labelled) - 1)
    drawn, grouping = None, dm.FileOptions()
    if design == "40 by sample":
        drawn = at / "drawn.csv"
        rows = dm.sample(survey, 40, seed=int(rng.integers(1 << 32)), output=drawn).drawn
        labelled = np.array([int(row["image"].removesuffix(".jpg")) for row in rows])
    if design == "5 whole sites":
        labelled = np.flatnonzero(np.isin(SITE, rng.choice(SITES, 5, replace=False)))
        grouping = {"conditions": at / "sites.csv", "group_by": "site"}
    counts = surveys.save_counts(at / "counts.csv", truth, labelled)
    low, high = dm.estimate(counts, survey, sample=drawn, **grouping).overall["interval"]
    return low <= truth.sum() <= high, high - low, alone


def totals(trials: int, rng: Generator, at: Path) -> None:
    designs = ["40 random", "40 by sample", "10 random", "5 whole sites"]
    save(at / "sites.csv", "image,site", [(f"{i}.jpg", f"s{s}") for i, s in enumerate(SITE)])
    print("Coverage of the 95% interval (and its width, as a share of the labels' alone)\n")
    print("| Survey of 400 images |", " | ".join(designs), "|\n|---" + "|--:" * 4 + "|")
    for kind in surveys.KINDS:
        cells = []
        for design in designs:
            held, width, alone = np.mean(
                [total_trial(kind, design, rng, at) for _ in range(trials)], 0
            )
            cells.append(f"{held:.1%}" + (f" ({width / alone:.2f})" if "40" in design else ""))
        print(f"| {kind} |", " | ".join(cells), "|", flush=True)


def judged_trial(design: str, rng: Generator, at: Path) -> float | None:
    """The true precision at the certified score."""
    size = 4000 if design == "400 by sample" else 400
    score, site = surveys.scores(rng, size), np.arange(size) % 200
    spread = 1.5 if design == "400 from 200 sites" else 0
    chance = surveys.chance_right(score, rng.normal(0, spread, 200)[site])
    flat = design == "400, precision 0.89 throughout"
    right = rng.random(size) < (0.89 if flat else chance)
    table = save(at / "judged.csv", "site,score,correct", zip(site, score, right, strict=True))
    if design == "400 by sample":
        rows = [(f"{i}.jpg", 1, 1, each) for i, each in enumerate(score)]
        survey = save(at / "survey.csv", "image,x,y,score", rows)
        drawn = dm.sample(survey, 400, unit="detections", seed=int(rng.integers(1 << 32)))
        header, *lines = [line.split(",") for line in drawn.to_csv().splitlines()]
        for line in lines:
            line[header.index("correct")] = str(right[int(line[0].removesuffix(".jpg"))])
        save(table, ",".join(header), lines)
    found = dm.thresholds(table, precision=GOAL, group_by="site" if spread else None)
    least = found.classes["object"]["certified_score"]
    if least is None or flat:
        return None if least is None else 0.89
    if design == "400 by sample":
        return float(right[score >= least].mean())
    new = surveys.scores(rng, 50_000)
    return float(surveys.chance_right(new, rng.normal(0, spread, len(new)))[new >= least].mean())


def recall_trial(
    sites: int, spread: float, blind: float, named: bool, rng: Generator, at: Path
) -> float | None:
    """The true recall at the certified score, from 1,200 animals. Some sites may see nothing."""
    site = np.arange(1200) % sites
    score = rng.normal(0, spread, sites)[site] + rng.normal(0, 1, len(site))
    seen = (rng.random(sites) >= blind)[site]
    rows = [(f"{s}.jpg", 5 * i, 5, s) for i, s in enumerate(site)]
    truth = save(at / "truth.csv", "image,x,y," + ("site" if named else "note"), rows)
    rows = [(f"{site[i]}.jpg", 5 * i, 5, score[i]) for i in np.flatnonzero(seen)]
    found = save(at / "found.csv", "image,x,y,score", rows)
    try:
        result = dm.evaluate(truth, found, distance=1, score=f"recall={GOAL}", confidence=0.95)
    except dm.Error as error:
        if "no score threshold gives" not in str(error):
            raise
        return None
    return float((1 - blind) * stats.norm.sf(result.score, scale=np.hypot(1, spread)))


def guarantees(trials: int, rng: Generator, at: Path) -> None:
    print(f"\n| Goal of {GOAL}, confidence 0.95 | Certified | Missed its goal |\n|---|--:|--:|")

    def report(name: str, reached: list[float | None]) -> None:
        given = np.array([each for each in reached if each is not None])
        print(
            f"| {name} | {len(given) / trials:.0%} | {(given < GOAL).sum() / trials:.1%} |",
            flush=True,
        )

    for design in (
        "400 random",
        "400, precision 0.89 throughout",
        "400 by sample",
        "400 from 200 sites",
    ):
        report(f"precision: {design}", [judged_trial(design, rng, at) for _ in range(trials)])
    for name, *case in [
        ("all unrelated", 1200, 0, 0, True),
        ("60 sites that differ", 60, 1, 0, True),
        ("20 sites that differ", 20, 1, 0, True),
        ("40 sites, of which 1 in 12 sees nothing", 40, 0, 1 / 12, True),
        ("60 images that differ", 60, 1, 0, False),
        ("40 images, of which 1 in 12 sees nothing", 40, 0, 1 / 12, False),
    ]:
        report(f"recall: {name}", [recall_trial(*case, rng, at) for _ in range(trials)])


if __name__ == "__main__":
    warnings.simplefilter("ignore", dm.InputWarning)
    with tempfile.TemporaryDirectory() as folder:
        for part in (totals, guarantees):
            part(int(sys.argv[1]) if sys.argv[1:] else 1000, np.random.default_rng(0), Path(folder))
