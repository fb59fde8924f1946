"""Picture files become upright 8-bit RGB."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from detmetrics._core import Error
from detmetrics.media.extra import require

MOST_PIXELS = 1_000_000_000
_FORMATS = ["JPEG", "PNG", "TIFF", "BMP", "WEBP", "GIF", "JPEG2000", "PPM", "AVIF"]


@contextmanager
def mosaics_allowed() -> Iterator[None]:
    """Pillow refuses pictures of over 179 MP. Within this block, our own limit holds instead."""
    pillow = require("PIL.Image")
    limit, pillow.MAX_IMAGE_PIXELS = pillow.MAX_IMAGE_PIXELS, None
    try:
        yield
    finally:
        pillow.MAX_IMAGE_PIXELS = limit


def read_picture(path: Path) -> NDArray[np.uint8]:
    """Raises Error, with the reason alone, if the file cannot be read."""
    from PIL import Image, ImageOps, UnidentifiedImageError

    try:
        if not path.is_file():
            raise Error("not a file")
        if path.suffix.lower() == ".dng":  # Pillow would take its thumbnail for the picture.
            raise Error("a raw photograph must be developed first")
        with Image.open(path, formats=_FORMATS) as image:
            if image.width * image.height > MOST_PIXELS:
                raise Error(f"{image.width}x{image.height} is over {MOST_PIXELS:,} pixels")
            if image.mode in ("I", "F"):
                raise Error("its 32-bit values have no known range")
            ImageOps.exif_transpose(image, in_place=True)
            if image.mode.startswith("I;16"):  # Pillow's own conversion would clip it to white.
                return np.dstack([(np.asarray(image) >> 8).astype(np.uint8)] * 3)
            return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))
    except UnidentifiedImageError:
        raise Error(f"not a picture in any of {', '.join(_FORMATS)}") from None
    except MemoryError:
        raise
    except Exception as error:  # A damaged file makes Pillow raise errors of many kinds.
        raise Error(getattr(error, "strerror", None) or str(error)) from None
