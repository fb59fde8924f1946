"""Score detections against the truth. Each is a file or a folder, in any mix of formats.

examples:
  detmetrics evaluate truth.json detections.json --by size
  detmetrics evaluate labels/ detections.csv --iou 0.35 --score best --json result.json
  detmetrics evaluate sheep.csv points.csv --distance 5 --conditions plots.csv --by lighting

exit codes: 0 done, 2 bad input or usage
"""

import argparse

from detmetrics.cli.output import check_destinations, complain, write_reports
from detmetrics.cli.scoring import add_scoring_options, scoring_options
from detmetrics.files import evaluate
from detmetrics.result import Result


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
    add_scoring_options(parser)
    add_result_options(parser)


def add_result_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("outputs (- is stdout, in place of the tables)").add_argument
    add("--json", metavar="FILE", help="every figure")
    add("--csv", metavar="FILE", help="every figure, with a row for each stratum and class")
    add("--matches", metavar="FILE", help="a CSV of every hit, miss and false alarm")
    add("--curves", metavar="FILE", help="a CSV of precision, recall and F1 at every score")


def result_destinations(arguments: argparse.Namespace) -> list[str | None]:
    return [arguments.json, arguments.csv, arguments.matches, arguments.curves]


def show_result(result: Result, arguments: argparse.Namespace) -> None:
    reports = [result.to_json, result.to_csv, result.matches_csv, result.curves_csv]
    write_reports(dict(zip(result_destinations(arguments), reports, strict=True)), result.__str__)
    for warning in result.warnings:
        complain("warning", warning)


def run(arguments: argparse.Namespace) -> int:
    inputs = [arguments.truth, arguments.detections, arguments.conditions, arguments.classes]
    check_destinations(result_destinations(arguments), [*inputs, *(arguments.validation or [])])
    options = scoring_options(arguments)
    result = evaluate(
        arguments.truth, arguments.detections, validation=arguments.validation, **options
    )
    show_result(result, arguments)
    return 0
