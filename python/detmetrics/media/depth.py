"""Pixels of more than 8 bits become the 8 that a model was trained on."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from detmetrics.media.extra import UsageError

_WHITE = 65535


@dataclass(frozen=True)
class Colours:
    """How a picture that is not 8-bit RGB becomes that."""

    limits: Sequence[float] | None = None
    """Black and white, if there are more than 8 bits."""
    bands: Sequence[int] | None = None
    """Red, green and blue, numbered from 1."""
    preview: bool = False
    """It is for the eye, so what is not stated may be guessed."""

    def limits_for(self, path: Path, values: NDArray[Any], white: float | None) -> Sequence[float]:
        """From the `white` that the file states, or from `values` that need all 16 bits.

        Stretching a picture to its own extremes would turn an empty frame's noise into animals.
        """
        if self.limits is not None:
            return self.limits
        low, high = (float(np.nanmin(values)), float(np.nanmax(values))) if values.size else (0, 0)
        if values.dtype.kind == "u" and values.itemsize == 2:
            white = white or 2 ** _png_bits(path) - 1
            if white < _WHITE:
                return 0, white if high <= white else _WHITE  # PNG shifts its bits to the top.
            if high > _WHITE / 2 and high - low > _WHITE / 4:
                return 0, _WHITE
        if self.preview:
            return low, high if high > low else low + 1
        raise UsageError(
            f"{path}: its {values.dtype.name} values run from {low:g} to {high:g}, and it does not "
            "say which are black and white.\nPass --pixel-range LOW,HIGH as the model's training "
            "had them: 0,4095 for 12 bits, or 0,65535 for 16"
        )


def _png_bits(path: Path) -> int:
    with path.open("rb") as file:
        start = file.read(1 << 16).partition(b"IDAT")[0]
    stated = start.partition(b"sBIT")[2] if start.startswith(b"\x89PNG") else b""
    return stated[0] if stated and stated[0] else 16


def to_8_bits(values: NDArray[Any], limits: Sequence[float]) -> NDArray[np.uint8]:
    low, high = limits
    scaled = (values.astype(np.float32) - np.float32(low)) * np.float32(255 / (high - low))
    return np.asarray(np.nan_to_num(scaled, copy=False).clip(0, 255).round(), np.uint8)
