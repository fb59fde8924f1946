"""Orthomosaics and pictures of many bands, read a window at a time through rasterio."""

import os
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from detmetrics._core import Error
from detmetrics.media import depth
from detmetrics.media.extra import UsageError, require

_CACHE_BYTES = 192 << 20
"""Enough for a row of tiles across 50,000 pixels. GDAL would take a twentieth of all memory."""
_DRIVERS = ["GTiff", "PNG", "JPEG", "JP2OpenJPEG"]
"""GDAL has others that follow a file's pointers to other files and to servers."""
_SAMPLE_SIDE = 1024


def _open(path: Path) -> Any:
    rasterio = require("rasterio")
    if "GDAL_CACHEMAX" not in os.environ:
        rasterio.env.set_gdal_config("GDAL_CACHEMAX", _CACHE_BYTES)
    warnings.filterwarnings("ignore", category=rasterio.errors.NotGeoreferencedWarning)
    try:
        with rasterio.Env():
            return rasterio.io.DatasetReader(
                os.fspath(path.absolute()), driver=_DRIVERS, sharing=False
            )
    except rasterio.errors.RasterioError as error:
        raise Error(str(error)) from None


class Raster:
    """Raises Error, with the reason alone, if the file cannot be read."""

    def __init__(self, path: Path, how: depth.Colours) -> None:
        self._file = file = _open(path)
        self.width: int = file.width
        self.height: int = file.height
        kinds = [each.name for each in file.colorinterp]
        if "palette" in kinds or "cyan" in kinds:
            raise Error("a picture of this size must be RGB or grey")
        colours = [number for number, kind in enumerate(kinds, 1) if kind != "alpha"]
        if how.preview or len(colours) == 1:
            colours = colours[:3] if len(colours) > 2 else colours[:1] * 3
        self._bands = list(how.bands or colours)
        if len(self._bands) != 3 or max(self._bands) > file.count:
            raise UsageError(
                f"{path}: it has {file.count} bands, and the model takes three. Say which are red, "
                'green and blue in a model file: {"bands": [3, 2, 1]}'
            )
        deep = file.dtypes[0] != "uint8"
        self._limits = how.limits if deep else None
        if deep and how.limits is None:
            size = min(self.width, _SAMPLE_SIDE), min(self.height, _SAMPLE_SIDE)
            sample = self._values((0, 0, self.width, self.height), size)
            bits = file.tags(1, ns="IMAGE_STRUCTURE").get("NBITS")
            white = (
                2 ** int(bits) - 1 if bits else int(file.tags().get("TIFFTAG_MAXSAMPLEVALUE", 0))
            )
            self._limits = how.limits_for(path, sample[sample != file.nodata], white)

    def read(self, window: Sequence[int], size: Sequence[int]) -> NDArray[np.uint8]:
        """`window` is left, top, width and height. It is sampled to `size`, which is no larger."""
        values = self._values(window, size)
        return values if self._limits is None else depth.to_8_bits(values, self._limits)

    def _values(self, window: Sequence[int], size: Sequence[int]) -> NDArray[Any]:
        rasterio = require("rasterio")
        pixels = np.empty((size[1], size[0], 3), self._file.dtypes[0])
        try:
            self._file.read(
                self._bands, out=pixels.transpose(2, 0, 1), window=rasterio.windows.Window(*window)
            )
        except rasterio.errors.RasterioError as error:
            raise Error(str(error.__cause__ or error)) from None
        return pixels


def _moved(by: Any, xs: NDArray[Any], ys: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    return by.a * xs + by.b * ys + by.c, by.d * xs + by.e * ys + by.f


def reproject(path: Path, crs: str, to_pixels: bool, points: NDArray[np.float64]) -> bool:
    """C++ calls this: see io/georeference.hpp."""
    warp = require("rasterio.warp")
    try:
        file = _open(path)
    except Error:
        return False
    with file, require("rasterio").Env():
        if file.crs is None or file.transform.is_identity:
            return False
        if not points.size:
            return True
        try:
            named = crs.startswith(("EPSG:", "OGC:", "urn:ogc:def:crs:", "ESRI:"))
            if crs and not named:
                raise ValueError("it is no name such as EPSG:32633")
            if to_pixels:
                xs, ys = warp.transform(crs, file.crs, *points.T) if crs else points.T
                points.T[:] = _moved(~file.transform, np.array(xs), np.array(ys))
            else:
                points.T[:] = warp.transform(file.crs, crs, *_moved(file.transform, *points.T))
        except Exception as error:  # PROJ's errors have no public base.
            raise Error(f"cannot go between {crs} and the pixels of {path}: {error}") from None
    return True
