"""Find out why a model fails: its kinds of error, calibration, size cliff, worst images and counts.

examples:
  detmetrics diagnose truth.json detections.json --score 0.4 --by size
  detmetrics diagnose labels/ detections.csv --alarm 5 --count-by date,plot --json diagnosis.json

exit codes: 0 done, 2 bad input or usage
"""

import argparse

from detmetrics.cli.output import check_outputs, write_reports
from detmetrics.cli.scoring import add_scoring_options, scoring_options
from detmetrics.files import evaluate
from detmetrics.outputs import complain


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s TRUTH DETECTIONS [options]"
    parser.add_argument("truth", metavar="TRUTH", help="the labels")
    parser.add_argument("detections", metavar="DETECTIONS", help="what the model found")
    add = parser.add_argument_group("diagnosis").add_argument
    add("--count-by", default=(), metavar="CONDITIONS", help="default: date, hour and plot")
    add(
        "--alarm",
        type=int,
        action="append",
        default=[],
        metavar="N",
        help="score an alarm that fires on more than N detections in a frame",
    )
    add("--top", type=int, default=10, metavar="N", help="list this many of the worst (default 10)")
    add("--json", metavar="FILE", help="all of it. - is stdout, in place of the tables")
    add_scoring_options(parser)


def run(arguments: argparse.Namespace) -> int:
    inputs = [arguments.truth, arguments.detections]
    check_outputs(arguments, [arguments.json], inputs)
    result = evaluate(arguments.truth, arguments.detections, **scoring_options(arguments))
    diagnosis = result.diagnose(
        count_by=arguments.count_by, alarm=arguments.alarm, top=arguments.top
    )
    write_reports({arguments.json: diagnosis.to_json}, diagnosis.__str__)
    for warning in result.warnings:
        complain("warning", warning)
    return 0
