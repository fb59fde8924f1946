"""Reaching a Dask cluster."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from detmetrics import _core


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
