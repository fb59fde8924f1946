"""A run spread over a Dask cluster: workers detect shards, and the client records them in order.

Only the client writes, and a shard gives the same frames on any worker, so Dask can repeat the
shards of a worker that dies.
"""

import dataclasses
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
from detmetrics.runtime import hub
from detmetrics.runtime.models import ModelSpec
from detmetrics.runtime.pictures import mosaics_allowed, read_picture

SHARD = 16
"""Pictures in a shard, before it is rounded up to whole batches."""
SHARDS_AHEAD = 1024
"""Enough to keep hundreds of workers busy, and few enough to keep the client's memory flat."""

_turn = threading.Lock()
_opened: dict[str, runtime.Detector] = {}


def _detect(
    key: str, spec: ModelSpec, fingerprint: str, folder: Path, names: list[bytes]
) -> list[runtime.Frame]:
    """A worker keeps one model open, and its threads take turns with it."""
    if not folder.is_dir():
        raise Error(f"a worker cannot see {folder}. The pictures must be on a shared file system")
    with _turn, mosaics_allowed():
        if key not in _opened:
            _opened.clear()
            _opened[key] = spec.open()
        if _opened[key].fingerprint != fingerprint:
            raise Error("a worker has another model at that path, or another version of detmetrics")
        files = runtime.PictureFiles(folder, names)
        return runtime.detect_files(_opened[key], files, read_picture, spec.threads)


def _from_any_folder(spec: ModelSpec) -> ModelSpec:
    paths: dict[str, Any] = {
        name: Path(value).absolute()
        for name in ("model", "model_config", "classes")
        if isinstance(value := getattr(spec, name), str | os.PathLike)
        and not os.fspath(value).startswith(hub.SCHEME)
    }
    return dataclasses.replace(spec, **paths)


@contextmanager
def shards(
    client_or_address: Any, spec: ModelSpec, detector: runtime.Detector, files: runtime.PictureFiles
) -> Iterator[Callable[[int], list[runtime.Frame]]]:
    """Yields the function from which `runtime.record` takes each shard's frames."""
    from detmetrics.cluster import connect

    key, size = uuid.uuid4().hex, SHARD + -SHARD % detector.batch
    pending: deque[Any] = deque()
    with connect(client_or_address) as client:
        from distributed import KilledWorker

        # As a task's result, a model's weights are sent once, and outlive any worker.
        shared = client.submit(dataclasses.replace, _from_any_folder(spec), pure=False)
        common = key, shared, detector.fingerprint, files.folder

        def frames(first: int) -> list[runtime.Frame]:
            starts = range(first + size * len(pending), len(files), size)
            for start in itertools.islice(starts, SHARDS_AHEAD - len(pending)):
                names = files.names_between(start, start + size)
                pending.append(client.submit(_detect, *common, names, pure=False, priority=-start))
            try:
                found: list[runtime.Frame] = pending.popleft().result()
            except KilledWorker:
                name = os.fsdecode(files.names_between(first, first + 1)[0])
                raise Error(
                    f"every worker that took the pictures from {name} on died, perhaps for lack of "
                    "memory. The same command resumes the run"
                ) from None
            return found

        try:
            yield frames
        finally:
            client.cancel([shared, *pending])
