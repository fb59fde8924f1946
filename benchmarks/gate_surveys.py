"""Generated surveys whose truth is known, and real detections with known changes, for the gate."""

import json
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
from scipy.special import ndtri

import detmetrics as dm

FRAMES_PER_SITE = 12
BIRDS_PER_SITE = 83


def scored(
    rng: np.random.Generator,
    conditions: Sequence[dict],
    birds: dict[str, np.ndarray],
    seen: np.ndarray,
    clutter: np.ndarray,
    *,
    source: np.ndarray | None = None,
    **options: object,
) -> dm.Result:
    """A model that finds the `birds` (frame, boxes, labels) that are `seen`.

    It has a false alarm in each of the frames `clutter`. Birds with one `source` get one score and
    one box.
    """
    count, frames = len(seen), len(conditions)
    source = np.arange(count) if source is None else source
    near = birds["boxes"] + rng.normal(0, 1.2, (count, 4))[source] * [1, 1, 0, 0]
    stray = birds["boxes"][rng.integers(count, size=len(clutter))] + [0, 25, 0, 0]
    on = np.concatenate([birds["frame"][seen], clutter])
    order = np.argsort(on, kind="stable")
    found = {
        "boxes": np.vstack([near[seen], stray]),
        "labels": np.concatenate([birds["labels"][seen], rng.choice(birds["labels"], len(stray))]),
        "scores": np.concatenate([rng.beta(4, 2, count)[source][seen], rng.beta(2, 4, len(stray))]),
    }

    def by_frame(columns: dict, frame: np.ndarray) -> list[dict]:
        cuts = np.searchsorted(frame, np.arange(frames + 1))
        return [{k: v[a:b] for k, v in columns.items()} for a, b in pairwise(cuts)]

    targets = by_frame({key: birds[key] for key in ("boxes", "labels")}, birds["frame"])
    for target, own in zip(targets, conditions, strict=True):
        target["conditions"] = own
    names = [f"species {label}" for label in range(birds["labels"].max() + 1)]
    evaluator = dm.Evaluator(names, box_format="xywh", threads=1, **options)
    evaluator.update(by_frame({k: v[order] for k, v in found.items()}, on[order]), targets)
    return evaluator.compute()


def in_rows(frame: np.ndarray, labels: np.ndarray) -> dict[str, np.ndarray]:
    """Birds that stand in rows of 70 in their frames."""
    place = np.arange(len(frame)) - np.searchsorted(frame, frame)
    boxes = np.stack([place % 70 * 40, place // 70 * 50, *[np.full(len(frame), 20)] * 2], axis=1)
    return {"frame": frame, "boxes": boxes.astype(float), "labels": labels}


@dataclass(frozen=True)
class Survey:
    """Sites that differ in how many birds they hold and in how hard they are."""

    site: np.ndarray
    dusk: np.ndarray
    birds: dict[str, np.ndarray]
    hardness: np.ndarray
    unevenness: np.ndarray
    """The spread of a model's luck at each site."""

    @classmethod
    def draw(
        cls,
        rng: np.random.Generator,
        sites: int = 12,
        *,
        dusk_sites: bool = False,
        wild: float = 1,
        species: int = 2,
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
        rarity = 1 / np.arange(1, species + 1)
        labels = rng.choice(species, len(frame), p=rarity / rarity.sum())
        return cls(site, dusk, in_rows(frame, labels), hardness, unevenness)

    def score(
        self, rng: np.random.Generator, day: float = 0.75, dusk: float = 0.75, blind: int = 0
    ) -> dm.Result:
        """A new model with this recall in the long run, and its own luck at each site and bird.

        It sees nothing at the first `blind` sites.
        """
        frame, sites = self.birds["frame"], self.site[-1] + 1
        luck = rng.normal(0, self.unevenness)[self.site[frame]] + rng.normal(0, 0.63, len(frame))
        seen = self.hardness + luck < ndtri(np.where(self.dusk[frame], dusk, day))
        alarms = rng.poisson(rng.gamma(10, 0.1, sites)[self.site])
        conditions = [
            {"site": site, "lighting": "dusk" if at_dusk else "day"}
            for site, at_dusk in zip(self.site, self.dusk, strict=True)
        ]
        clutter = np.repeat(np.arange(len(self.site)), alarms)
        seen &= self.site[frame] >= blind
        return scored(rng, conditions, self.birds, seen, clutter, by="lighting")


@dataclass(frozen=True)
class Bursts:
    """Bursts of ten frames of the same few animals. A model sees each in all ten or in none."""

    birds: dict[str, np.ndarray]
    animal: np.ndarray
    column: str

    @classmethod
    def draw(
        cls, rng: np.random.Generator, bursts: int = 60, species: int = 2, column: str = "seq_id"
    ) -> "Bursts":
        herds = np.repeat(1 + rng.poisson(1, bursts), 10)
        frame = np.repeat(np.arange(10 * bursts), herds)
        first = np.cumsum(herds[::10]) - herds[::10]
        animal = first[frame // 10] + np.arange(len(frame)) - np.searchsorted(frame, frame)
        return cls(in_rows(frame, rng.integers(species, size=bursts)[frame // 10]), animal, column)

    def score(self, rng: np.random.Generator, recall: float = 0.75) -> dm.Result:
        conditions = [{self.column: frame // 10} for frame in range(self.birds["frame"][-1] + 1)]
        seen = (rng.random(len(self.animal)) < recall)[self.animal]
        clutter = np.flatnonzero(np.repeat(rng.random(len(conditions) // 10) < 0.2, 10))
        return scored(rng, conditions, self.birds, seen, clutter, source=self.animal)


@dataclass(frozen=True)
class Mosaic:
    """One orthomosaic, beside any small frames. A model has its own luck in each patch of it."""

    birds: dict[str, np.ndarray]

    @classmethod
    def draw(cls, rng: np.random.Generator, birds: int = 5000, frames: int = 0) -> "Mosaic":
        """The birds of the small frames are of another species."""
        frame = np.repeat(np.arange(frames + 1), [birds, *1 + rng.poisson(3, frames)])
        return cls(in_rows(frame, (frame > 0).astype(int)))

    def score(self, rng: np.random.Generator, recall: float = 0.95) -> dm.Result:
        frame, patch = self.birds["frame"], (self.birds["boxes"][:, :2] // 300).astype(int)
        of_patch = rng.normal(0, 0.3, patch.max(axis=0) + 1)[*patch.T]
        luck = np.where(frame == 0, of_patch, 0) + rng.normal(0, 0.95, len(frame))
        seen = luck < ndtri(np.where(frame == 0, recall, 0.95))
        clutter = frame[rng.random(len(frame)) < 0.05]
        return scored(rng, [{}] * (frame[-1] + 1), self.birds, seen, clutter)


class RealModels:
    """Two real detectors on 158 COCO images: the folder coco-val2017-mini of the test data."""

    def __init__(self, folder: Path) -> None:
        self.truth = folder / "gt_coco.json"
        self.yolo, self.yolox = (
            json.loads((folder / f"det_{name}.json").read_text())
            for name in ("yolo26n-int8", "yolox-nano")
        )
        document = json.loads(self.truth.read_text())
        self.ids = {each["name"]: each["id"] for each in document["categories"]}
        self.images = [each["id"] for each in document["images"]]

    def score(self, detections: list[dict], **options: object) -> dm.Result:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "detections.json"
            path.write_text(json.dumps(detections))
            return dm.evaluate(self.truth, path, threads=1, **options)

    def changed(self, change: Callable[[dict], dict | None], **options: object) -> dm.Result:
        """The first model, with each detection changed or dropped."""
        return self.score([new for each in self.yolo if (new := change(each))], **options)

    def without(self, name: str) -> dm.Result:
        return self.changed(lambda each: None if each["category_id"] == self.ids[name] else each)

    def swapped(self, *names: str) -> dm.Result:
        one, other = (self.ids[name] for name in names)
        swap = {one: other, other: one}
        return self.changed(
            lambda each: each | {"category_id": swap.get(each["category_id"], each["category_id"])}
        )

    def jittered(self, rng: np.random.Generator, pixels: float = 0.1) -> dm.Result:
        return self.changed(
            lambda each: each | {"bbox": np.abs(each["bbox"] + rng.normal(0, pixels, 4)).tolist()}
        )

    def mixtures(
        self, rng: np.random.Generator, least: float = 0, **options: object
    ) -> list[dm.Result]:
        """Two equal models: each image goes at random to one, and its complement to the other."""
        heads = {image: rng.random() < 0.5 for image in self.images}
        return [
            self.score(
                [
                    each
                    for model, own in ((self.yolo, side), (self.yolox, not side))
                    for each in model
                    if heads[each["image_id"]] == own and each["score"] >= least
                ],
                **options,
            )
            for side in (True, False)
        ]
