"""A run spread over a Dask cluster: workers detect shards, and the client records them in order.

Only the client writes, and a shard gives the same entries on any worker, so Dask can repeat the
shards of a worker that dies.
"""

import copy
import itertools
import os
import threading
import uuid
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from detmetrics._core import Error, runtime
from detmetrics.cluster import connect
from detmetrics.media.pictures import mosaics_allowed

SHARD = 16
"""Pictures in a shard, rounded up to whole batches. Of videos or recordings it is one batch."""
SHARDS_AHEAD = 1024
"""Enough to keep hundreds of workers busy, and few enough to keep the client's memory flat."""

_turn = threading.Lock()
_opened: dict[str, runtime.Task] = {}


def _detect(
    key: str,
    open_task: Callable[[], runtime.Task],
    fingerprint: str,
    folder: Path,
    names: list[bytes],
    *done: int,
) -> list[str]:
    """A worker keeps one model open, and its threads take turns with it."""
    if not folder.is_dir():
        raise Error(f"a worker cannot see {folder}. The inputs must be on a shared file system")
    with _turn, mosaics_allowed():
        if key not in _opened:
            _opened.clear()
            _opened[key] = open_task()
        if _opened[key].fingerprint != fingerprint:
            raise Error("a worker has another model at that path, or another version of detmetrics")
        return runtime.detect_files(_opened[key], runtime.Files(folder, names), *done)


@contextmanager
def shards(
    client_or_address: Any,
    open_task: Callable[[], runtime.Task],
    task: runtime.Task,
    files: runtime.Files,
) -> Iterator[Callable[[int, int], list[str]]]:
    """Yields the function from which `runtime.run` takes each shard's entries."""
    short = task.noun == "picture" and 2 * files.videos < len(files)
    key, size = uuid.uuid4().hex, SHARD + -SHARD % task.batch if short else task.batch
    pending: deque[Any] = deque()
    with connect(client_or_address) as client:
        from distributed import KilledWorker

        # As a task's result, a model's weights are sent once, and outlive any worker.
        shared = client.submit(copy.copy, open_task, pure=False)
        common = key, shared, task.fingerprint, files.folder

        def entries(first: int, frames_done: int) -> list[str]:
            # A shard starts on a whole batch, even if the run resumes within a video after that.
            starts = range(first - first % task.batch + size * len(pending), len(files), size)
            for start in itertools.islice(starts, SHARDS_AHEAD - len(pending)):
                done = (0, 0) if pending else (first - start, frames_done)
                part = files.names_between(start, start + size), *done
                pending.append(client.submit(_detect, *common, *part, pure=False, priority=-start))
            try:
                found: list[str] = pending.popleft().result()
            except KilledWorker:
                name = os.fsdecode(files.names_between(first, first + 1)[0])
                raise Error(
                    f"every worker that took the files from {name} on died, perhaps for lack of "
                    "memory. The same command resumes the run"
                ) from None
            return found

        try:
            yield entries
        finally:
            client.cancel([shared, *pending])
