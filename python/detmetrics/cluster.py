"""Reaching a Dask cluster, and having its workers read folders of label files."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from detmetrics import _core

SHARDS_PER_THREAD = 4
"""So that a slow or lost worker holds up little."""


@contextmanager
def connect(client_or_address: Any) -> Iterator[Any]:
    """Yields a Dask client. One that this opens, it closes."""
    if not isinstance(client_or_address, str):
        yield client_or_address
        return
    try:
        from distributed import Client
    except ImportError:
        raise _core.Error("a cluster needs Dask: pip install 'detmetrics[dask]'") from None
    try:
        client = Client(client_or_address, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise _core.Error(f"cannot reach the scheduler at {client_or_address}: {error}") from None
    with client:
        yield client


def _read_files(paths: Sequence[tuple[str, Path]]) -> list[bytes]:
    texts = []
    for name, path in paths:
        try:
            texts.append(path.read_bytes())
        except OSError as error:
            raise _core.Error(f"{name}: a worker cannot read it ({error.strerror})") from None
    return texts


@contextmanager
def fetcher(client_or_address: Any) -> Iterator[Callable[[list[str]], list[bytes]] | None]:
    """Yields a function that has the workers read files, or None if there is no cluster."""

    def fetch(names: list[str]) -> list[bytes]:
        paths = [(name, Path(name).absolute()) for name in names]
        size = len(paths) // (SHARDS_PER_THREAD * max(1, sum(client.nthreads().values()))) + 1
        shards = [paths[first : first + size] for first in range(0, len(paths), size)]
        read = client.gather(client.map(_read_files, shards, pure=False))
        return [text for shard in read for text in shard]

    with connect(client_or_address) as client:
        yield None if client is None else fetch
