"""Generated surveys and judgements whose truth is known, for benchmarks and tests."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Counts = NDArray[Any]
IMAGES, SITES = 400, 20
SITE = np.arange(IMAGES) // (IMAGES // SITES)


def _skewed(rng: Generator, mean: Any, shape: float) -> Counts:
    return rng.poisson(rng.gamma(shape, mean / shape, IMAGES))


def _flocks(rng: Generator) -> Counts:
    return (rng.random(IMAGES) < 0.4) * (1 + _skewed(rng, 7, 0.7))


def _colonies(rng: Generator) -> Counts:
    return (rng.random(IMAGES) < 0.4) * np.ceil(rng.lognormal(1.3, 1.2, IMAGES)).astype(int)


def _sites(rng: Generator) -> Counts:
    return _skewed(rng, 3 * rng.lognormal(0, 0.8, SITES)[SITE], 0.4)


def _visits(rng: Generator) -> Counts:
    return (rng.random(IMAGES) < 0.12) * (1 + rng.poisson(0.5, IMAGES))


Part = Callable[[Generator, Counts], Any]
# The true counts, each image's recall, and its mean number of false alarms.
KINDS: dict[str, tuple[Callable[[Generator], Counts], Part, Part]] = {
    "flocks, 60% empty": (_flocks, lambda r, y: 0.8, lambda r, y: 0.3),
    "heavy tail, uneven recall": (_colonies, lambda r, y: r.beta(8, 2, IMAGES), lambda r, y: 0.3),
    "sites differ": (_sites, lambda r, y: r.uniform(0.55, 0.95, SITES)[SITE], lambda r, y: 0.3),
    "no empty frames": (
        lambda r: _skewed(r, 40, 3),
        lambda r, y: r.beta(17, 3, IMAGES),
        lambda r, y: 2,
    ),
    "rare errors": (_flocks, lambda r, y: 0.99, lambda r, y: 0.01),
    "6% of flocks missed whole": (
        _flocks,
        lambda r, y: 0.97 * (r.random(IMAGES) > 0.06),
        lambda r, y: 0.02,
    ),
    "camera traps, 88% empty": (_visits, lambda r, y: 0.85, lambda r, y: 0.04),
    "poor detector": (_flocks, lambda r, y: 0.4, lambda r, y: r.gamma(0.5, 4, IMAGES)),
    "rare bursts of false alarms": (
        _flocks,
        lambda r, y: 0.9,
        lambda r, y: 12 * (r.random(IMAGES) < 0.04),
    ),
    "recall falls in crowds": (_colonies, lambda r, y: 0.95 / (1 + y / 60), lambda r, y: 0.2),
}


def survey(kind: str, rng: Generator) -> tuple[Counts, Counts]:
    """The true and the detected count of each image."""
    animals, recall, alarms = KINDS[kind]
    truth = animals(rng)
    return truth, rng.binomial(truth, recall(rng, truth)) + rng.poisson(alarms(rng, truth), IMAGES)


def save(path: Path, header: str, rows: Iterable[Iterable[object]]) -> Path:
    path.write_text("\n".join([header, *(",".join(map(str, row)) for row in rows)]) + "\n")
    return path


def save_detected(path: Path, detected: Counts) -> Path:
    rows = [(f"{i}.jpg", 5, 5, 0.9, n) if n else (f"{i}.jpg",) for i, n in enumerate(detected)]
    return save(path, "image,x,y,score,count", rows)


def save_counts(path: Path, truth: Counts, labelled: Iterable[int]) -> Path:
    return save(path, "image,count", [(f"{i}.jpg", truth[i]) for i in labelled])


def chance_right(score: Any, offset: Any = 0) -> Any:
    return 1 / (1 + np.exp(-(3 + offset + 1.2 * np.log(score / (1 - score)))))


def scores(rng: Generator, count: int) -> Counts:
    """Most are low, as a classifier's are."""
    return np.round(0.1 + 0.89 * rng.beta(0.8, 1.6, count), 4)
