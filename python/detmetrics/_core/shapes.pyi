from collections.abc import Sequence
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

class Box:
    def __init__(self, x: float, y: float, width: float, height: float) -> None: ...

class Mask:
    size: Final[list[int]]
    counts: Final[bytes]
    area: Final[float]
    box: Final[list[float]]
    def __init__(self, height: int, width: int, counts: str | bytes) -> None: ...
    @staticmethod
    def from_lengths(height: int, width: int, lengths: Sequence[int], /) -> Mask: ...
    @staticmethod
    def from_polygons(height: int, width: int, polygons: Sequence[Sequence[float]], /) -> Mask: ...
    @staticmethod
    def from_box(height: int, width: int, box: Box, /) -> Mask: ...
    @staticmethod
    def from_pixels(pixels: NDArray[Any], /) -> Mask: ...
    def pixels(self) -> NDArray[np.uint8]: ...
    def __or__(self, other: Mask, /) -> Mask: ...
    def __and__(self, other: Mask, /) -> Mask: ...

def box_overlaps(
    detections: Sequence[Box], truths: Sequence[Box], crowds: Sequence[bool]
) -> NDArray[np.float64]: ...
def mask_overlaps(
    detections: Sequence[Mask], truths: Sequence[Mask], crowds: Sequence[bool]
) -> NDArray[np.float64]: ...

class Outlined:
    @staticmethod
    def mask(mask: Mask, /) -> Outlined: ...
    @staticmethod
    def polygon(outline: Sequence[float], holes: Sequence[Sequence[float]], /) -> Outlined: ...
    @staticmethod
    def keypoints(
        triples: Sequence[float],
        sigmas: Sequence[float],
        truth: bool,
        box: Sequence[float] | None,
        box_format: str,
        stated_area: float,
        /,
    ) -> Outlined: ...
