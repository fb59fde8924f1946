"""Score detections against the truth. Each is a file or a folder, in any mix of formats.

examples:
  detmetrics evaluate truth.json detections.json --by size
  detmetrics evaluate labels/ detections.csv --iou 0.35 --score best --json result.json
  detmetrics evaluate sheep.csv points.csv --distance 5 --conditions plots.csv --by lighting

exit codes: 0 done, 2 bad input or usage
"""

import argparse
from collections.abc import Callable
from typing import Any

from detmetrics.cli.output import check_outputs, write_reports
from detmetrics.cli.scoring import add_scoring_options, scoring_options
from detmetrics.extras import report_part
from detmetrics.files import evaluate
from detmetrics.intervals import RESAMPLES
from detmetrics.outputs import complain
from detmetrics.result import Result

_OUTPUTS = {
    "json": "every figure",
    "csv": "every figure, with a row for each stratum and class",
    "html": "a report to look at, with crops of the worst errors if there are --images",
    "matches": "a CSV of every hit, miss and false alarm",
    "curves": "a CSV of precision, recall and F1 at every score",
    "save_baseline": "a compact file that compare takes in place of these detections",
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s TRUTH DETECTIONS [options]"
    parser.add_argument("truth", metavar="TRUTH", help="the labels")
    parser.add_argument("detections", metavar="DETECTIONS", help="what the model found")
    parser.add_argument(
        "--validation",
        nargs=2,
        metavar=("TRUTH", "DETECTIONS"),
        help="choose the score threshold on this other set, by the rule in --score (default best)",
    )
    parser.add_argument(
        "--scheduler", metavar="ADDRESS", help="of a Dask cluster, whose workers read label folders"
    )
    add_scoring_options(parser)
    add_result_options(parser)


def add_resampling_options(parser: argparse.ArgumentParser) -> Callable[..., object]:
    add = parser.add_argument_group("uncertainty").add_argument
    add("--resamples", type=int, metavar="N", help=f"default {RESAMPLES}")
    add("--seed", type=int, metavar="N", help="default 0")
    return add


def resampling_options(arguments: argparse.Namespace) -> dict[str, Any]:
    """The keywords that were given."""
    given = {name: getattr(arguments, name) for name in ("group_by", "resamples", "seed")}
    return {name: value for name, value in given.items() if value is not None}


def add_result_options(parser: argparse.ArgumentParser) -> None:
    add = add_resampling_options(parser)
    add("--intervals", action="store_true", help="add 95%% intervals to the tables and the JSON")
    add = parser.add_argument_group("outputs (- is stdout, in place of the tables)").add_argument
    for name, summary in _OUTPUTS.items():
        add(f"--{name.replace('_', '-')}", metavar="FILE", help=summary)


def result_destinations(arguments: argparse.Namespace) -> list[str | None]:
    """Raises Error, before any work is done, if one of them cannot be made."""
    if arguments.html:
        report_part("page")
    return [getattr(arguments, name) for name in _OUTPUTS]


def show_result(result: Result, arguments: argparse.Namespace) -> None:
    resampling = resampling_options(arguments)
    intervals = result.intervals(**resampling) if arguments.intervals or resampling else None
    reports = {
        arguments.json: (intervals or result).to_json,
        arguments.csv: result.to_csv,
        arguments.html: lambda: result.to_html(images=arguments.images, intervals=intervals),
        arguments.matches: result.matches_csv,
        arguments.curves: result.curves_csv,
        arguments.save_baseline: result.to_baseline,
    }
    write_reports(reports, lambda: f"{result}{intervals or ''}")
    for warning in result.warnings:
        complain("warning", warning)


def run(arguments: argparse.Namespace) -> int:
    inputs = [arguments.truth, arguments.detections]
    check_outputs(
        arguments, result_destinations(arguments), [*inputs, *(arguments.validation or [])]
    )
    options = scoring_options(arguments)
    result = evaluate(
        arguments.truth,
        arguments.detections,
        validation=arguments.validation,
        client=arguments.scheduler,
        **options,
    )
    show_result(result, arguments)
    return 0
