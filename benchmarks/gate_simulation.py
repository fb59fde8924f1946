"""How often the gate is wrong, on surveys whose truth is known. See docs/gate.md."""

import argparse
import os
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np

import detmetrics as dm
from gate_surveys import Bursts, Mosaic, RealModels, Survey

Kind = type[Survey | Bursts | Mosaic]
Row = tuple[str, Counter]

EQUAL: list[tuple[str, Kind, dict]] = [
    *((f"{sites} sites", Survey, {"sites": sites}) for sites in (3, 5, 12, 30)),
    ("12 sites, 40 species", Survey, {"species": 40}),
    ("12 sites, of which three are dusk", Survey, {"dusk_sites": True}),
    ("Likewise, and three times as uneven there", Survey, {"dusk_sites": True, "wild": 3}),
    ("60 bursts", Bursts, {}),
    ("60 bursts, 12 species", Bursts, {"species": 12}),
    ("12 bursts", Bursts, {"bursts": 12}),
    ("One orthomosaic", Mosaic, {}),
    ("200 birds of a species in one frame", Mosaic, {"birds": 200, "frames": 100}),
]
WORSE: list[tuple[str, Kind, dict, dict]] = [
    ("Recall falls 15 points", Survey, {}, {"day": 0.6, "dusk": 0.6}),
    ("Recall falls 35 points, 3 sites", Survey, {"sites": 3}, {"day": 0.4, "dusk": 0.4}),
    ("Falls 30 at dusk, rises 10 by day", Survey, {}, {"day": 0.85, "dusk": 0.45}),
    ("Likewise, at three dusk sites", Survey, {"dusk_sites": True}, {"day": 0.85, "dusk": 0.45}),
    ("3 of 12 sites go blind", Survey, {}, {"blind": 3}),
    ("1 of 12 sites goes blind", Survey, {}, {"blind": 1}),
    ("Recall halves on 60 bursts", Bursts, {}, {"recall": 0.375}),
    ("One orthomosaic, recall 0.95 to 0.75", Mosaic, {}, {"recall": 0.75}),
    ("200 birds in one frame vanish", Mosaic, {"birds": 200, "frames": 100}, {"recall": 0}),
]


def tally(runs: int, models: Callable[[np.random.Generator], Sequence[dm.Result]]) -> Counter:
    """The verdicts of the gate with no option given."""
    with warnings.catch_warnings(action="ignore"):
        return Counter(
            dm.compare(*models(np.random.default_rng(run)), seed=run, search=False).verdict
            for run in range(runs)
        )


def verdicts(runs: int, kind: Kind, survey: dict, change: dict | None = None) -> Counter:
    def models(rng: np.random.Generator) -> Sequence[dm.Result]:
        drawn = kind.draw(rng, **survey)
        return drawn.score(rng), drawn.score(rng, **change or {})

    return tally(runs, models)


def coverage(runs: int, kind: Kind, survey: dict, long_run: dict[str, float]) -> Counter:
    """How often one model's intervals hold the figures, and a difference's holds 0."""
    counts: Counter = Counter()
    for run in range(runs):
        rng = np.random.default_rng(run)
        drawn = kind.draw(rng, **survey)
        result = drawn.score(rng)
        intervals = result.intervals(resamples=200, seed=run).overall
        for figure, value in long_run.items():
            counts[figure] += intervals[figure][0] <= value <= intervals[figure][1]
        low, high = dm.compare(result, drawn.score(rng), search=False).checks[0]["interval"]
        counts["difference"] += low <= 0 <= high
    return counts


def coverage_rows(runs: int) -> Iterator[Row]:
    for kind, key, sizes in ((Survey, "sites", (5, 12, 30)), (Bursts, "bursts", (60,))):
        rng = np.random.default_rng(0)
        overall = kind.draw(rng, 12_000).score(rng).overall
        long_run = {figure: getattr(overall, figure) for figure in ("recall", "f1", "ap")}
        for size in sizes:
            yield f"{size} {key}", coverage(runs, kind, {key: size}, long_run)


def real_rows(runs: int) -> Iterator[Row]:
    real = RealModels(Path(os.environ["DETMETRICS_DATA"]) / "images/coco-val2017-mini")
    yield "Equal mixtures", tally(runs, real.mixtures)
    yield "Likewise, by size", tally(runs, lambda rng: real.mixtures(rng, by="size"))
    yield "Likewise, at a score of 0.3", tally(runs, lambda rng: real.mixtures(rng, score=0.3))
    yield "Likewise, in files cut at 0.5", tally(runs, lambda rng: real.mixtures(rng, least=0.5))
    baseline = real.score(real.yolo)
    yield "Jitter of 0.1 px", tally(runs, lambda rng: (baseline, real.jittered(rng)))
    names = [name for name, own in baseline.classes.items() if own.truths >= 5 and own.ap >= 0.1]
    each = iter(names)
    yield "A class is gone", tally(len(names), lambda _: (baseline, real.without(next(each))))
    yield (
        "Two such classes are swapped",
        tally(runs, lambda rng: (baseline, real.swapped(*rng.choice(names, 2, replace=False)))),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["equal", "worse", "coverage"], help="or real")
    parser.add_argument("--runs", type=int, default=50)
    arguments = parser.parse_args()
    runs = arguments.runs
    parts = {
        "equal": ((title, verdicts(runs, *rest)) for title, *rest in EQUAL),
        "worse": ((title, verdicts(runs, *rest)) for title, *rest in WORSE),
        "coverage": coverage_rows(runs),
        "real": real_rows(runs),
    }
    for part in arguments.parts:
        for title, counts in parts[part]:
            total = runs if part == "coverage" else counts.total()
            shares = ", ".join(f"{key} {counts[key] / total:.1%}" for key in sorted(counts))
            print(f"{part}: {title}: {shares}", flush=True)


if __name__ == "__main__":
    main()
