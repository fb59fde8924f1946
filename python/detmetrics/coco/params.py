"""`pycocotools.cocoeval.Params`."""

from typing import Any

import numpy as np

from detmetrics import _core

SHAPES = {"bbox": "box", "segm": "mask", "keypoints": "keypoints"}
_SIDES = {"all": (0, 1e5), "small": (0, 32), "medium": (32, 96), "large": (96, 1e5)}


class Params:
    def __init__(self, iouType: str = "segm") -> None:
        if iouType not in SHAPES:
            raise _core.unknown("iouType", iouType, list(SHAPES))
        if iouType == "keypoints":
            self.setKpParams()
        else:
            self.setDetParams()
        self.iouType = iouType
        self.useSegm: int | None = None

    def setDetParams(self) -> None:
        self._set([1, 10, 100], ["all", "small", "medium", "large"])

    def setKpParams(self) -> None:
        self._set([20], ["all", "medium", "large"])

    def _set(self, caps: list[int], sizes: list[str]) -> None:
        self.imgIds: Any = []
        self.catIds: Any = []
        self.iouThrs: Any = np.linspace(0.5, 0.95, 10)
        self.recThrs: Any = np.linspace(0, 1, 101)
        self.maxDets: Any = caps
        self.areaRngLbl = sizes
        self.areaRng: Any = [[side**2 for side in _SIDES[name]] for name in sizes]
        self.kpt_oks_sigmas: Any = np.array(_core.coco.SIGMAS)
        self.useCats = 1


def classes_of(params: Params) -> list[Any]:
    """Those that have cells: -1 stands for all together."""
    return list(params.catIds) if params.useCats else [-1]


def cell_axes(params: Params) -> tuple[list[Any], list[Any], list[Any]]:
    """`evalImgs` is by class, range of area and image."""
    return classes_of(params), [tuple(areas) for areas in params.areaRng], list(params.imgIds)
