"""Videos become upright 8-bit RGB frames, through PyAV."""

import math
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from detmetrics._core import Error
from detmetrics.media.extra import require

_CONTAINERS = "mov,avi,matroska,mpeg,mpegts,mpegvideo,asf,flv,ogg,h264,hevc,m4v"
"""FFmpeg also opens playlists, which point to other files and to servers."""
_CLOCK = 0.001
"""Some containers round their times to this."""


def _sampled(frames: Iterator[Any], every: float | None, rate: float) -> Iterator[tuple[int, Any]]:
    """The first frame at or after each multiple of `every` seconds, counted from the start."""
    start, last = None, -1
    for number, frame in enumerate(frames):
        time = number / rate if frame.time is None else frame.time
        start = time if start is None else start
        period = number if every is None else math.floor((time - start + _CLOCK) / every)
        if period > last:
            last = period
            yield number, frame


def read_frames(
    path: Path, done: int = 0, every: float | None = None
) -> Iterator[tuple[int, NDArray[np.uint8]]]:
    """Each frame's number and pixels, after the first `done`. Seeking would lose count of frames.

    Raises Error, with the reason alone, if the file cannot be read.
    """
    av = require("av")
    try:
        with av.open(
            str(path.absolute()),
            container_options={"format_whitelist": _CONTAINERS},
        ) as video:
            if not video.streams.video:
                raise Error("it holds no video")
            stream = video.streams.best("video")
            colours = (
                av.video.reformatter.VideoReformatter()
            )  # A frame would set up one of its own.
            frames = _sampled(video.decode(stream), every, float(stream.guessed_rate or 25))
            for number, frame in islice(frames, done, None):
                pixels = colours.reformat(frame, format="rgb24").to_ndarray()
                yield number, np.ascontiguousarray(np.rot90(pixels, round(frame.rotation / 90)))
    except av.FFmpegError as error:
        raise Error(error.strerror) from None
