"""`pycocotools.coco.COCO`. A file stays text until Python asks for its records, so a script that
only evaluates never makes a dict for each box."""

import copy
import json
import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sized
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from detmetrics import _core
from detmetrics.coco import mask
from detmetrics.options import StrPath

Record: TypeAlias = dict[str, Any]

maskUtils = mask  # noqa: N816

_LOADED = ("dataset", "anns", "cats", "imgs", "imgToAnns", "catToImgs")


def _listed(values: Any) -> list[Any]:
    many = isinstance(values, Iterable) and isinstance(values, Sized)
    return list(values) if many and not isinstance(values, str) else [values]


def replaced(instance: object, originals: Mapping[str, Any], *names: str) -> bool:
    """Whether a subclass or an assignment has taken the place of one of these methods."""
    return any(
        getattr(getattr(instance, name, None), "__func__", None) is not originals[name]
        for name in names
    )


class COCO:
    dataset: Record
    anns: dict[Any, Record]
    cats: dict[Any, Record]
    imgs: dict[Any, Record]
    imgToAnns: dict[Any, list[Record]]
    catToImgs: dict[Any, list[Any]]

    # What is yet to be loaded, and for results their truth.
    _file: tuple[str, bytes] | None = None
    _results: list[Record] | NDArray[Any] | None = None
    _truth: "COCO | None" = None

    def __init__(self, annotation_file: StrPath | None = None) -> None:
        if annotation_file is None:
            return
        self._file = os.fspath(annotation_file), Path(annotation_file).read_bytes()
        if replaced(self, METHODS, "createIndex"):
            self._load()
            self.createIndex()

    def __getattr__(self, name: str) -> Any:
        if name not in _LOADED:
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
        self._load()
        return vars(self)[name]

    def _load(self) -> None:
        """Makes the records and their indexes, but for any of those that the caller has set."""
        given = {name: vars(self)[name] for name in _LOADED if name in vars(self)}
        content = self._results if self._file is None else json.loads(self._file[1])
        self.dataset = given.get("dataset", {}) if content is None else self._parsed(content)
        self._file = self._results = None
        METHODS["createIndex"](self)
        vars(self).update(given)

    def _parsed(self, content: Any) -> Record:
        if self._truth is None or isinstance(content, dict):
            return dict(content)
        if isinstance(content, np.ndarray):
            content = self.loadNumpyAnnotations(content)
        if content is not self._results or (content and "id" not in content[0]):
            self._truth._complete(content)
        for result in content:
            if "segmentation" not in result and "iscrowd" in result and "bbox" in result:
                x, y, width, height = result["bbox"][:4]
                right, bottom = x + width, y + height
                result["segmentation"] = [[x, y, x, bottom, right, bottom, right, y]]
        truth = self._truth.dataset
        images = truth["images"]
        if content and "caption" in content[0]:
            captioned = {result["image_id"] for result in content}
            images = (image for image in images if image["id"] in captioned)
        return {
            "info": copy.deepcopy(truth.get("info", {})),
            "images": list(images),
            "categories": copy.deepcopy(truth.get("categories", [])),
            "annotations": content,
        }

    def _complete(self, results: list[Record]) -> None:
        _core.coco.complete(results, dict.fromkeys(listed_ids(self)[0], 0))

    @cached_property
    def _file_ids(self) -> tuple[list[Any], list[Any]] | None:
        try:
            return self._file and _core.coco.ids(self._file)
        except _core.Error:
            return None  # Python's JSON allows more, or says what is wrong.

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

    def _records(self, imgIds: Any, catIds: Any) -> list[Record]:
        images, categories = _listed(imgIds), set(_listed(catIds))
        records = [each for image in images for each in self.imgToAnns.get(image, [])]
        return [
            record
            for record in (records if images else self.dataset.get("annotations", []))
            if not categories or record["category_id"] in categories
        ]

    def getAnnIds(
        self, imgIds: Any = (), catIds: Any = (), areaRng: Any = (), iscrowd: Any = None
    ) -> list[Any]:
        return [
            record["id"]
            for record in self._records(imgIds, catIds)
            if (len(areaRng) == 0 or areaRng[0] < record["area"] < areaRng[1])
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
        results = COCO()
        results._truth = self
        if isinstance(resFile, str | os.PathLike):
            results._file = os.fspath(resFile), Path(resFile).read_bytes()
            return results
        if isinstance(resFile, list):
            COCO._complete(self, resFile)
        elif not isinstance(resFile, np.ndarray) or resFile.shape[1:] != (7,):
            raise _core.Error(
                f"results must be a path, a list or an N x 7 array, not {resFile!r:.40}"
            )
        elif strays := set(resFile[:, 0].tolist()).difference(listed_ids(self)[0]):
            raise _core.Error(f"the results' image {strays.pop()!r} is not in the truth")
        results._results = resFile.copy()  # The caller may go on to empty or refill its own.
        return results

    def loadNumpyAnnotations(self, data: NDArray[Any]) -> list[Record]:
        return [
            {"image_id": int(image), "bbox": box, "score": score, "category_id": int(category)}
            for image, *box, score, category in data.tolist()
        ]

    def annToRLE(self, ann: Record) -> Any:
        image = self.imgs[ann["image_id"]]
        return mask.segmToRle(ann["segmentation"], image["width"], image["height"])

    def annToMask(self, ann: Record) -> NDArray[np.uint8]:
        return mask.decode(self.annToRLE(ann))


METHODS = dict(vars(COCO))
"""As they were before anyone could replace them."""


def untouched(labels: COCO) -> bool:
    """Whether what is yet to be loaded is just what the queries would give."""
    queries = ("getAnnIds", "loadAnns", "getImgIds", "getCatIds")
    return not replaced(labels, METHODS, *queries) and vars(labels).keys().isdisjoint(_LOADED)


def listed_ids(labels: COCO) -> tuple[list[Any], list[Any]]:
    """Those of the images, and those of the categories."""
    quick = labels._file_ids if untouched(labels) and labels._truth is None else None
    return quick or (labels.getImgIds(), labels.getCatIds())


def selected_records(labels: COCO, params: Any) -> list[Record]:
    """Through the queries, as in pycocotools, unless ids are repeated and would mix records up."""
    wanted = {"imgIds": params.imgIds} | ({"catIds": params.catIds} if params.useCats else {})
    records = labels.loadAnns(labels.getAnnIds(**wanted))
    if replaced(labels, METHODS, "getAnnIds", "loadAnns"):
        return records
    everything = labels.dataset.get("annotations", [])
    if len(labels.anns) < len(everything) > len({record["id"] for record in everything}):
        return labels._records(params.imgIds, wanted.get("catIds", ()))
    return records
