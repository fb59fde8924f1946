"""How often the gate is wrong, on generated surveys whose truth is known. See docs/gate.md."""

import argparse
from collections import Counter
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np
from scipy.special import ndtri

import detmetrics as dm
from detmetrics.gate import compare

FRAMES_PER_SITE = 12
BIRDS_PER_SITE = 83
RESAMPLES = 200


@dataclass(frozen=True)
class Survey:
    """Birds in a row in each frame. Sites differ in how many they hold and how hard they are."""

    site: np.ndarray
    dusk: np.ndarray
    frame: np.ndarray
    label: np.ndarray
    hardness: np.ndarray
    unevenness: np.ndarray
    """The spread of a model's luck at each site."""

    @classmethod
    def draw(
        cls, rng: np.random.Generator, sites: int, *, dusk_sites: bool = False, wild: float = 1
    ) -> "Survey":
        """A quarter of the frames are at dusk: of each site's, or all those of some sites.

        Every fourth site is `wild` times as uneven between models as the others.
        """
        site = np.repeat(np.arange(sites), FRAMES_PER_SITE)
        dusk = (site if dusk_sites else np.arange(len(site))) % 4 == 0
        density = rng.gamma(10, BIRDS_PER_SITE / FRAMES_PER_SITE / 10, sites)[site]
        frame = np.repeat(
            np.arange(len(site)), rng.poisson(density * rng.gamma(4, 1 / 4, len(site)))
        )
        hardness = rng.normal(0, 0.3, sites)[site[frame]] + rng.normal(0, 0.7, len(frame))
        unevenness = np.where(np.arange(sites) % 4 == 0, wild, 1) * 0.15
        return cls(
            site, dusk, frame, (rng.random(len(frame)) < 0.35).astype(int), hardness, unevenness
        )

    def score(self, rng: np.random.Generator, day: float = 0.75, dusk: float = 0.75) -> dm.Result:
        """A new model with this recall in the long run, and its own luck at each site and bird."""
        birds, frames = len(self.frame), len(self.site)
        sites = self.site[-1] + 1
        luck = rng.normal(0, self.unevenness)[self.site[self.frame]] + rng.normal(0, 0.63, birds)
        seen = self.hardness + luck < ndtri(np.where(self.dusk[self.frame], dusk, day))
        clutter = np.repeat(np.arange(frames), rng.poisson(rng.gamma(10, 0.1, sites)[self.site]))

        truths = np.arange(birds)[:, None] * [40, 0, 0, 0] + [0.0, 0, 20, 20]
        near = truths + rng.normal(0, 1.2, (birds, 4)) * [1, 1, 0, 0]
        stray = np.arange(len(clutter))[:, None] * [40, 0, 0, 0] + [0.0, 100, 20, 20]
        on = np.concatenate([self.frame[seen], clutter])
        order = np.argsort(on, kind="stable")
        found = {
            "boxes": np.vstack([near[seen], stray]),
            "labels": np.concatenate([self.label[seen], rng.random(len(clutter)) < 0.35]),
            "scores": np.concatenate([rng.beta(4, 2, seen.sum()), rng.beta(2, 4, len(clutter))]),
        }

        def by_frame(columns: dict, frame: np.ndarray) -> list[dict]:
            cuts = np.searchsorted(frame, np.arange(frames + 1))
            return [{k: v[a:b] for k, v in columns.items()} for a, b in pairwise(cuts)]

        targets = by_frame({"boxes": truths, "labels": self.label}, self.frame)
        for target, site, at_dusk in zip(targets, self.site, self.dusk, strict=True):
            target["conditions"] = {"site": site, "lighting": "dusk" if at_dusk else "day"}
        evaluator = dm.Evaluator(["corvid", "pigeon"], box_format="xywh", by="lighting", threads=1)
        evaluator.update(by_frame({k: v[order] for k, v in found.items()}, on[order]), targets)
        return evaluator.compute()


def verdicts(
    runs: int,
    sites: int,
    *,
    group_by: str | None = "site",
    dusk_sites: bool = False,
    wild: float = 1,
    **recall: float,
) -> Counter:
    """The default rules: AP overall, in two classes, by day and at dusk."""
    counts: Counter = Counter()
    for run in range(runs):
        rng = np.random.default_rng([sites, run])
        survey = Survey.draw(rng, sites, dusk_sites=dusk_sites, wild=wild)
        models = survey.score(rng), survey.score(rng, **recall)
        counts[
            compare(*models, group_by=group_by, resamples=RESAMPLES, seed=run, search=False).verdict
        ] += 1
    return counts


@cache
def long_run() -> dm.Metrics:
    rng = np.random.default_rng(0)
    return Survey.draw(rng, 12_000).score(rng).overall


def coverage(
    runs: int, sites: int, figures: tuple[str, ...] = ("f1", "ap"), truth: dm.Metrics | None = None
) -> Counter:
    counts: Counter = Counter()
    for run in range(runs):
        rng = np.random.default_rng([sites, run])
        intervals = (
            Survey.draw(rng, sites)
            .score(rng)
            .intervals(group_by="site", resamples=RESAMPLES, seed=run)
        )
        for figure in figures:
            low, high = intervals.overall[figure]
            counts[figure] += low <= getattr(truth or long_run(), figure) <= high
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["equal", "worse", "limits", "coverage"])
    parser.add_argument("--runs", type=int, default=50, help="the table in the docs has 1000")
    arguments = parser.parse_args()
    runs = arguments.runs

    def show(title: str, counts: Counter, *columns: str) -> None:
        shares = ", ".join(f"{column} {counts[column] / runs:.1%}" for column in columns)
        print(f"{title}: {shares}", flush=True)

    def gate(title: str, sites: int = 12, **settings: object) -> None:
        show(
            f"{title}, {sites} sites",
            verdicts(runs, sites, **settings),
            "fail",
            "inconclusive",
            "pass",
        )

    if "equal" in arguments.parts:
        for sites in (5, 12, 30):
            gate("Equal models", sites)
    if "worse" in arguments.parts:
        gate("Recall falls 15 points", day=0.6, dusk=0.6)
        gate("Falls 30 at dusk, rises 10 by day", day=0.85, dusk=0.45)
        gate("Likewise, with three whole sites at dusk", day=0.85, dusk=0.45, dusk_sites=True)
    if "limits" in arguments.parts:
        gate("Equal models, not grouped by site", group_by=None)
        gate("Equal models, three dusk sites", dusk_sites=True)
        gate("Likewise, and those three times as uneven", dusk_sites=True, wild=3)
    if "coverage" in arguments.parts:
        for sites in (5, 12, 30):
            show(f"95% intervals cover, {sites} sites", coverage(runs, sites), "f1", "ap")


if __name__ == "__main__":
    main()
