"""The command line. Each command is a module with `configure(parser)` and `run(arguments)`."""

import argparse
import importlib
import os
import signal
import sys
import warnings
from collections.abc import Sequence
from typing import NoReturn

from detmetrics import _core
from detmetrics.outputs import InputWarning, complain

BAD_INPUT = 2

COMMANDS = {
    "evaluate": "score detections against the truth",
    "run": "run a model on pictures, and score it",
    "compare": "say whether a new model is worse than the baseline, and where",
    "check": "audit labels before trusting a score",
    "diagnose": "find out why a model fails",
    "sample": "draw the detections or images that a person should check",
    "thresholds": "find each class's threshold from detections judged right or wrong",
    "estimate": "estimate a survey's true total from the labels of a part",
    "convert": "write labels or detections in another format",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise _core.Error(f"{message}\nSee '{self.prog} --help'")


def _run(words: Sequence[str]) -> int:
    if not words or words[0] not in COMMANDS:
        if words and not words[0].startswith("-"):
            raise _core.unknown("command", words[0], list(COMMANDS))
        parser = _Parser(prog="detmetrics", description="How good is your object detector, really?")
        parser.add_argument(
            "--version", action="version", version=f"detmetrics {_core.__version__}"
        )
        commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
        for name, summary in COMMANDS.items():
            commands.add_parser(name, help=summary)
        parser.parse_args(words)

    command = importlib.import_module(f"detmetrics.cli.{words[0]}")
    parser = _Parser(
        prog=f"detmetrics {words[0]}",
        description=command.__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    command.configure(parser)
    known = [name for name in parser._option_string_actions if name.startswith("--")]
    for word in words[1:]:
        if word == "--":
            break
        if word.startswith("--") and (name := word.partition("=")[0]) not in known:
            raise _core.unknown("option", name, known)
    with warnings.catch_warnings(action="ignore", category=InputWarning):  # Each prints its own.
        status: int = command.run(parser.parse_intermixed_args(words[1:]))
    return status


def main(words: Sequence[str] | None = None) -> int:
    """Runs a command and returns its exit code."""
    if words is None:
        # As a program, stop at once on Ctrl-C, even inside C++. Outputs are replaced in one step.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        status = _run(sys.argv[1:] if words is None else words)
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    except (_core.Error, OSError, UnicodeError) as error:
        complain("error", str(error))
        return BAD_INPUT
    except MemoryError:
        complain("error", "there is not enough memory for this input")
        return BAD_INPUT
    return status
