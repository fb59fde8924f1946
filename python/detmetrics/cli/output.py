"""Where results go: to files, or to stdout."""

import argparse
import sys
from collections.abc import Callable, Iterable, Mapping

from detmetrics import _core
from detmetrics.cli.scoring import scoring_options
from detmetrics.options import input_paths
from detmetrics.outputs import check_destinations


def check_outputs(
    arguments: argparse.Namespace,
    outputs: Iterable[str | None],
    inputs: Iterable[str | None],
    media: Iterable[str] = (),
) -> None:
    """`check_destinations`, with the files that the options name among the inputs."""
    named = input_paths(scoring_options(arguments))
    check_destinations(outputs, [*inputs, *named], [*media, arguments.images])


def write_reports(
    reports: Mapping[str | None, Callable[[], str]], tables: Callable[[], str]
) -> None:
    """Writes each report that has a destination, and prints the tables unless one goes to "-"."""
    texts = {name: make() for name, make in reports.items() if name is not None}
    for name, text in texts.items():
        if name != "-":
            _core.write_file(name, text)
    sys.stdout.flush()
    if "-" in texts:
        sys.stdout.buffer.write(texts["-"].encode())
    else:
        sys.stdout.buffer.write(tables().encode(sys.stdout.encoding, "backslashreplace"))
