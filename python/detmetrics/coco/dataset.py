"""`pycocotools.coco.COCO`. A file stays text until Python asks for its records, so a script that
only evaluates never makes a dict for each box."""

import copy
import json
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Sized
from functools import cached_property
from itertools import chain
from operator import itemgetter
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from detmetrics import _core
from detmetrics.coco import mask
from detmetrics.options import StrPath

Record: TypeAlias = dict[str, Any]

_INDEXES = ("anns", "cats", "imgs", "imgToAnns", "catToImgs")
_SCORED_FIELDS = ("image_id", "category_id", "bbox", "area", "iscrowd", "score")


def _listed(values: Any) -> list[Any]:
    many = isinstance(values, Iterable) and isinstance(values, Sized)
    return list(values) if many and not isinstance(values, str) else [values]


def _plain(value: Any) -> Any:
    """What JSON lacks: NumPy's types, tensors, and run-length codes as bytes."""
    return value.decode() if isinstance(value, bytes) else value.tolist()


def as_json(
    name: str, images: Iterable[Record], records: Iterable[Record], shape: str
) -> tuple[str, bytes]:
    """A name for messages, and the fields that scoring `shape` needs."""
    fields = (*_SCORED_FIELDS, {"mask": "segmentation"}.get(shape, shape))
    document: Record = {
        "annotations": [{key: each[key] for key in fields if key in each} for each in records]
    }
    sizes = [{key: each.get(key) for key in ("id", "width", "height")} for each in images]
    if sizes:
        document["images"] = sizes
    return name, json.dumps(document, default=_plain).encode()


def _box_rows(results: list[Record]) -> NDArray[np.float64] | None:
    """Ten times as quick as the way through JSON, which takes whatever this does not."""
    try:
        images, boxes, scores, labels = (
            list(map(itemgetter(key), results))
            for key in ("image_id", "bbox", "score", "category_id")
        )
        ids = np.array([images, labels])
        if ids.dtype.kind != "i" or ids.max() > 2**53 or set(map(len, boxes)) != {4}:
            return None
        corners = np.fromiter(chain.from_iterable(boxes), np.float64, 4 * len(boxes))
        return np.column_stack([ids[0], corners.reshape(-1, 4), np.array(scores, float), ids[1]])
    except (KeyError, TypeError, ValueError):
        return None


def _complete(results: list[Record]) -> None:
    """Gives results the fields that pycocotools does."""
    for number, result in enumerate(results, 1):
        if len(result.get("bbox", ())) > 0:
            x, y, width, height = result["bbox"]
            corners = [x, y, x, y + height, x + width, y + height, x + width, y]
            result.setdefault("segmentation", [corners])
            result["area"] = width * height
        elif "segmentation" in result:
            result["area"] = mask.area(result["segmentation"])
            result["bbox"] = mask.toBbox(result["segmentation"])
        elif "keypoints" in result:
            xs, ys = result["keypoints"][0::3], result["keypoints"][1::3]
            result["bbox"] = [min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys)]
            result["area"] = result["bbox"][2] * result["bbox"][3]
        result["id"], result["iscrowd"] = number, 0


class COCO:
    dataset: Record
    anns: dict[Any, Record]
    cats: dict[Any, Record]
    imgs: dict[Any, Record]
    imgToAnns: dict[Any, list[Record]]
    catToImgs: dict[Any, list[Any]]

    def __init__(self, annotation_file: StrPath | None = None) -> None:
        self._file: tuple[str, bytes] | None = None
        self._truth: COCO | None = None
        self._results: list[Record] | NDArray[Any] | None = None
        if annotation_file is not None:
            self._file = os.fspath(annotation_file), Path(annotation_file).read_bytes()

    def __getattr__(self, name: str) -> Any:
        if name == "dataset":
            content = self._results if self._file is None else json.loads(self._file[1])
            self.dataset = {} if content is None else self._parsed(content)
            self._file = self._results = None
        elif name in _INDEXES:
            self.createIndex()
        else:
            raise AttributeError(f"'COCO' object has no attribute {name!r}")
        return vars(self)[name]

    def _parsed(self, content: Any) -> Record:
        if self._truth is None:
            return dict(content)
        if isinstance(content, np.ndarray):
            content = self.loadNumpyAnnotations(content)
        _complete(content)
        truth = self._truth.dataset
        return {
            "info": copy.deepcopy(truth.get("info", {})),
            "images": list(truth["images"]),
            "categories": copy.deepcopy(truth.get("categories", [])),
            "annotations": content,
        }

    def _untouched(self) -> tuple[str, bytes] | None:
        return None if "dataset" in vars(self) else self._file

    def _text(self, shape: str, *, is_truth: bool) -> tuple[str, bytes]:
        """What C++ reads: the file itself, unless its records may have been edited."""
        if file := self._untouched():
            return file
        records = self.dataset.get("annotations", [])
        if not is_truth:
            return as_json("the detections", [], records, shape)
        listed = (record for record in records if record["image_id"] in self.imgs)
        return as_json("the truth", self.imgs.values(), listed, shape)

    def _rows(self) -> NDArray[np.float64] | None:
        """Results in memory as rows, unless they may have been edited or are not plain boxes."""
        if "dataset" in vars(self) or self._results is None or len(self._results) == 0:
            return None
        if isinstance(self._results, np.ndarray):
            return np.ascontiguousarray(self._results, np.float64)
        return _box_rows(self._results)

    def _ids(self) -> tuple[list[Any], list[Any]]:
        """Those of the images and of the categories, sorted."""
        listed = self._file_ids if self._untouched() else None
        images, categories = listed or (self.getImgIds(), self.getCatIds())
        return sorted(images), sorted(categories)

    @cached_property
    def _file_ids(self) -> list[list[int]] | None:
        """Nothing unless they are whole numbers."""
        if self._file is None or re.search(rb'"id"\s*:\s*["0-9]*[".]', self._file[1]):
            return None
        return [list(map(int, ids)) for ids in _core.coco.ids(self._file)]

    def createIndex(self) -> None:
        records = self.dataset.get("annotations", [])
        self.anns = {record["id"]: record for record in records}
        self.imgs = {image["id"]: image for image in self.dataset.get("images", [])}
        self.cats = {category["id"]: category for category in self.dataset.get("categories", [])}
        self.imgToAnns, self.catToImgs = defaultdict(list), defaultdict(list)
        for record in records:
            self.imgToAnns[record["image_id"]].append(record)
            if "category_id" in record:
                self.catToImgs[record["category_id"]].append(record["image_id"])

    def info(self) -> None:
        for key, value in self.dataset.get("info", {}).items():
            print(f"{key}: {value}")

    def getAnnIds(
        self, imgIds: Any = (), catIds: Any = (), areaRng: Any = (), iscrowd: Any = None
    ) -> list[Any]:
        images, categories = _listed(imgIds), set(_listed(catIds))
        records = [each for image in images for each in self.imgToAnns.get(image, [])]
        return [
            record["id"]
            for record in (records if images else self.dataset.get("annotations", []))
            if (not categories or record["category_id"] in categories)
            and (len(areaRng) == 0 or areaRng[0] < record["area"] < areaRng[1])
            and (iscrowd is None or record["iscrowd"] == iscrowd)
        ]

    def getCatIds(self, catNms: Any = (), supNms: Any = (), catIds: Any = ()) -> list[Any]:
        wanted = {"name": _listed(catNms), "supercategory": _listed(supNms), "id": _listed(catIds)}
        return [
            category["id"]
            for category in self.dataset.get("categories", [])
            if all(not values or category[key] in values for key, values in wanted.items())
        ]

    def getImgIds(self, imgIds: Any = (), catIds: Any = ()) -> list[Any]:
        """The images that have every one of the categories."""
        groups = [set(self.catToImgs.get(category, [])) for category in _listed(catIds)]
        if _listed(imgIds):
            groups.append(set(_listed(imgIds)))
        return list(set.intersection(*groups) if groups else self.imgs)

    def loadAnns(self, ids: Any = ()) -> list[Record]:
        return [self.anns[each] for each in _listed(ids)]

    def loadCats(self, ids: Any = ()) -> list[Record]:
        return [self.cats[each] for each in _listed(ids)]

    def loadImgs(self, ids: Any = ()) -> list[Record]:
        return [self.imgs[each] for each in _listed(ids)]

    def loadRes(self, resFile: StrPath | list[Record] | NDArray[Any]) -> "COCO":
        """From a file, a list of results, or rows of image, x, y, width, height, score, class."""
        results = COCO(resFile if isinstance(resFile, str | os.PathLike) else None)
        results._truth = self
        if isinstance(resFile, list):
            images = set(map(itemgetter("image_id"), resFile))
        elif isinstance(resFile, np.ndarray) and resFile.shape[1:] == (7,):
            images = set(resFile[:, 0].tolist())
        elif results._file is None:
            raise _core.Error(
                f"results must be a path, a list or an N x 7 array, not {resFile!r:.40}"
            )
        else:
            return results
        if strays := images.difference(self._ids()[0]):
            raise _core.Error(f"the results' image {next(iter(strays))!r} is not in the truth")
        results._results = resFile.copy()  # The caller may go on to empty or refill its own.
        return results

    def loadNumpyAnnotations(self, data: NDArray[Any]) -> list[Record]:
        return [
            {"image_id": int(image), "bbox": box, "score": score, "category_id": int(category)}
            for image, *box, score, category in data.tolist()
        ]

    def annToRLE(self, ann: Record) -> Any:
        image, outline = self.imgs[ann["image_id"]], ann["segmentation"]
        code = mask.frPyObjects(outline, image["height"], image["width"])
        return mask.merge(code) if isinstance(code, list) else code

    def annToMask(self, ann: Record) -> NDArray[np.uint8]:
        return mask.decode(self.annToRLE(ann))
