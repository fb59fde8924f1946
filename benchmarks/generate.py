"""Generated COCO files with the proportions of real ones. They are cached under build/."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from pycocotools import mask

CACHE = Path(__file__).parents[1] / "build" / "benchmark-data"
_STANCE = np.random.default_rng(0).random((17, 2))


@dataclass(frozen=True)
class Workload:
    images: int
    truths: int
    detections: int
    classes: int
    frame: tuple[int, int] = (640, 480)
    median_side: float = 55
    side_spread: float = 1.0
    """The standard deviation of the logarithm of an object's side."""
    polygons: bool = False
    masks: bool = False
    """The detections have run-length masks, as Mask R-CNN's do."""
    keypoints: bool = False
    """Both sides have COCO's 17, and the detections have no boxes."""
    cap: int = 100
    """Of the detections that the peers are asked to score in an image."""
    seed: int = 0

    @property
    def kind(self) -> str:
        """pycocotools' `iouType`."""
        return "keypoints" if self.keypoints else "segm" if self.masks else "bbox"

    def files(self) -> tuple[Path, Path]:
        """The paths of the truth and the detections, which are written on first use."""
        name = f"{self.images}-{self.truths}-{self.detections}-{self.classes}-{self.seed}"
        paths = CACHE / f"truth-{name}.json", CACHE / f"{self.kind}-{name}.json"
        if not paths[1].exists():
            CACHE.mkdir(parents=True, exist_ok=True)
            for path, document in zip(paths, _documents(self), strict=True):
                path.write_text(json.dumps(document))
        return paths


WORKLOADS = {
    "coco": Workload(5_000, 37_000, 500_000, 80, polygons=True),
    "masks": Workload(5_000, 37_000, 500_000, 80, polygons=True, masks=True),
    "keypoints": Workload(5_000, 11_000, 99_000, 1, median_side=90, polygons=True, keypoints=True),
    "small": Workload(100, 740, 10_000, 80, polygons=True),
    "objects365": Workload(80_000, 1_200_000, 1_200_000, 365),
    "flocks": Workload(
        50, 100_000, 200_000, 1, (5200, 3900), median_side=22, side_spread=0.25, cap=10_000
    ),
}


def _objects(rng: np.random.Generator, work: Workload, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Boxes of log-normal size, and classes of which a few are common."""
    side = rng.lognormal(np.log(work.median_side), work.side_spread, (count, 1))
    size = np.clip(side * rng.lognormal(0, 0.3, (count, 2)), 2, np.array(work.frame) - 1)
    frequency = 1 / np.arange(1, work.classes + 1)
    labels = rng.choice(work.classes, count, p=frequency / frequency.sum()) + 1
    return np.hstack([rng.random((count, 2)) * (work.frame - size), size]), labels


def _polygon(rng: np.random.Generator, box: list[float]) -> list[list[float]]:
    angles = np.sort(rng.random(rng.integers(6, 44))) * 2 * np.pi
    ring = (np.stack([np.cos(angles), np.sin(angles)], axis=1) + 1) / 2
    return [(ring * box[2:] + box[:2]).round(2).ravel().tolist()]


def _pose(rng: np.random.Generator, box: list[float], *, is_truth: bool) -> list[float]:
    """Everyone stands alike, so that close boxes have close points."""
    places = (_STANCE + rng.normal(0, 0.03, _STANCE.shape)) * box[2:] + box[:2]
    if not is_truth:
        return np.column_stack([places, rng.random(17)]).astype(np.float32).ravel().tolist()
    seen = rng.random((17, 1)) < rng.choice([0, 0.5, 0.9], p=[0.4, 0.2, 0.4])
    return (np.column_stack([places, np.full(17, 2)]) * seen).astype(int).ravel().tolist()


def _detections(
    rng: np.random.Generator, work: Workload, on: np.ndarray, boxes: np.ndarray, labels: np.ndarray
) -> tuple[np.ndarray, ...]:
    """Most truths get one close detection. The rest are looser repeats and clutter."""
    close = rng.permutation(work.truths)[: min(work.truths * 85 // 100, work.detections * 6 // 10)]
    loose = rng.integers(work.truths, size=(work.detections - len(close)) * 3 // 10)
    source = np.concatenate([close, loose])
    error = np.concatenate([rng.uniform(0.01, 0.14, len(close)), rng.uniform(0.1, 0.4, len(loose))])
    near = boxes[source].copy()
    near[:, :2] += rng.normal(size=(len(source), 2)) * error[:, None] * near[:, 2:]
    near[:, 2:] *= np.exp(rng.normal(size=(len(source), 2)) * error[:, None])
    wrong = rng.random(len(source)) < np.where(error < 0.1, 0.05, 0.3)
    near_labels = np.where(wrong, _objects(rng, work, len(source))[1], labels[source])

    clutter = work.detections - len(source)
    room = np.maximum(
        work.detections / work.images - np.bincount(on[source], minlength=work.images), 0
    )
    clutter_on = rng.choice(work.images, clutter, p=room / room.sum())
    clutter_boxes, clutter_labels = _objects(rng, work, clutter)
    # As with real models, most clutter is of a class that is in the picture.
    by_image = np.argsort(on)
    first, end = (np.searchsorted(on[by_image], clutter_on, side) for side in ("left", "right"))
    local = (end > first) & (rng.random(clutter) < 0.7)
    clutter_labels[local] = labels[by_image[rng.integers(first[local], end[local])]]
    scores = [
        rng.beta(2.5, 1.5, len(close)),
        rng.beta(1, 8, len(loose)),
        rng.beta(0.7, 14, clutter),
    ]
    return (
        np.concatenate([on[source], clutter_on]),
        np.concatenate([near_labels, clutter_labels]),
        np.vstack([near, clutter_boxes]).astype(np.float32),
        np.concatenate(scores).astype(np.float32),
    )


def _documents(work: Workload) -> tuple[dict[str, object], list[dict[str, object]]]:
    rng = np.random.default_rng(work.seed)
    ids = rng.choice(120 * work.images, work.images, replace=False) + 1
    busyness = rng.lognormal(0, 0.9 * work.side_spread, work.images)
    on = rng.choice(work.images, work.truths, p=busyness / busyness.sum())
    boxes, labels = _objects(rng, work, work.truths)
    annotations = [
        ({"segmentation": _polygon(rng, box)} if work.polygons else {})
        | {
            "area": box[2] * box[3] * rng.uniform(0.4, 0.8),
            "iscrowd": int(work.polygons and rng.random() < 0.012),
            "image_id": image,
            "bbox": box,
            "category_id": label,
            "id": number + 1,
        }
        for number, (image, box, label) in enumerate(
            zip(ids[on].tolist(), boxes.round(2).tolist(), labels.tolist(), strict=True)
        )
    ]
    for record in annotations if work.keypoints else ():
        record["keypoints"] = _pose(rng, record["bbox"], is_truth=True)
        record["num_keypoints"] = record["keypoints"][2::3].count(2)
    width, height = work.frame
    images = [
        {
            "file_name": f"{image:012}.jpg",
            "height": height,
            "width": width,
            "site": image % 50,
            "id": image,
        }
        for image in ids.tolist()
    ]
    categories = [{"id": label, "name": f"class {label}"} for label in range(1, work.classes + 1)]
    truth = {"info": {}, "images": images, "annotations": annotations, "categories": categories}

    image, label, box, score = _detections(rng, work, on, boxes, labels)
    order = np.lexsort((-score, image))
    columns = (column[order].tolist() for column in (ids[image], label, box, score))
    keys = ("image_id", "category_id", "bbox", "score")
    detections = [dict(zip(keys, row, strict=True)) for row in zip(*columns, strict=True)]
    for detection in detections if work.masks else ():
        code = mask.frPyObjects(_polygon(rng, detection["bbox"]), height, width)[0]
        detection["segmentation"] = code | {"counts": code["counts"].decode()}
    for detection in detections if work.keypoints else ():
        detection["keypoints"] = _pose(rng, detection.pop("bbox"), is_truth=False)
    return truth, detections
