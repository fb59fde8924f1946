"""Two COCO files in the other forms that an evaluator takes. Each gives truth and detections."""

import importlib
import json
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

Side = list[dict[str, Any]]


def as_list(truth: Path, detections: Path) -> tuple[str, list[dict]]:
    return str(truth), json.loads(detections.read_text())


def as_arrays(truth: Path, detections: Path) -> tuple[Side, Side]:
    """A dict for each image."""
    from pycocotools.coco import COCO

    labels, results = COCO(truth), json.loads(detections.read_text())

    def side(records: list[dict], **keys: str) -> Side:
        groups = defaultdict(list)
        for record in records:
            groups[record["image_id"]].append(record)
        images = []
        for own in (groups[image] for image in sorted(labels.imgs)):
            columns = {name: np.array([r[key] for r in own]) for name, key in keys.items()}
            columns["labels"] = np.array([r["category_id"] for r in own], int)
            if "bbox" in records[0]:
                columns["boxes"] = np.array([r["bbox"] for r in own]).reshape(-1, 4)
            if "keypoints" in results[0]:
                columns["keypoints"] = np.array([r["keypoints"] for r in own]).reshape(-1, 17, 3)
            if "segmentation" in results[0]:
                columns["masks"] = list(map(labels.annToRLE, own))
            images.append(columns)
        return images

    targets = side(labels.dataset["annotations"], area="area", iscrowd="iscrowd")
    return targets, side(results, scores="score")


def as_csv(truth: Path, detections: Path) -> tuple[str, str]:
    path = detections.with_suffix(".csv")
    if not path.exists():
        rows = (
            ",".join(
                map(str, [f"{r['image_id']:012}.jpg", f"class {r['category_id']}", *r["bbox"]])
            )
            + f",{r['score']}\n"
            for r in json.loads(detections.read_text())
        )
        path.write_text("image,label,xmin,ymin,width,height,score\n" + "".join(rows))
    return str(truth), str(path)


def as_frame(library: str, **options: str) -> Callable[[Path, Path], tuple[str, Any]]:
    def read(truth: Path, detections: Path) -> tuple[str, Any]:
        path = as_csv(truth, detections)[1]
        return str(truth), importlib.import_module(library).read_csv(path, **options)

    return read


SOURCES: dict[str, Callable[[Path, Path], tuple[Any, Any]]] = {
    "list": as_list,
    "arrays": as_arrays,
    "csv": as_csv,
    "pandas": as_frame("pandas", float_precision="round_trip"),
    "polars": as_frame("polars"),
}
