"""Reaching a Dask cluster, and having its workers parse folders of label files."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from detmetrics import _core
from detmetrics.options import FileOptions, StrPath, native_options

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


def _parse(number: int, count: int, folder: Path, is_truth: bool, options: FileOptions) -> bytes:
    inputs = native_options(options)[1]
    return _core.io.parse_shard(folder, is_truth, inputs, number, count)


def parsed_shards(client: Any, path: StrPath, is_truth: bool, options: FileOptions) -> list[bytes]:
    """The label files of a folder, in order. Nothing for a single file, which is read in place."""
    if not Path(path).is_dir():
        return []
    count = SHARDS_PER_THREAD * max(1, sum(client.nthreads().values()))
    reading = options | FileOptions(conditions=None)
    if classes := options.get("classes"):
        reading["classes"] = Path(classes).absolute()
    shared = {"count": count, "folder": Path(path).absolute(), "is_truth": is_truth}
    return list(
        client.gather(client.map(_parse, range(count), pure=False, options=reading, **shared))
    )
