"""Recordings become blocks of mono samples, at the rate that a model takes."""

import os
from collections.abc import Iterator
from functools import reduce
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from detmetrics._core import Error
from detmetrics.media.extra import require

BLOCK_SECONDS = 30


def read_blocks(path: str | os.PathLike[str], rate: int) -> Iterator[NDArray[np.float32]]:
    """Raises Error, with the reason alone, if the file cannot be read."""
    soundfile, soxr = require("soundfile"), require("soxr")
    try:
        with Path(path).open("rb") as raw, soundfile.SoundFile(raw.fileno(), closefd=False) as file:
            resampler = soxr.ResampleStream(file.samplerate, rate, 1)
            last = False
            while not last:
                block = file.read(BLOCK_SECONDS * file.samplerate, "float32", always_2d=True)
                last, mono = len(block) == 0, reduce(np.add, block.T) / np.float32(file.channels)
                samples = mono if file.samplerate == rate else resampler.resample_chunk(mono, last)
                if len(samples):
                    yield samples
    except soundfile.LibsndfileError as error:
        raise Error(error.error_string) from None
    except OSError as error:
        raise Error(error.strerror) from None
