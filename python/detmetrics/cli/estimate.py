"""Estimate a survey's true total, from detections on all of it and labels on a part.

examples:
  detmetrics estimate labelled.json survey.json --score 0.4
  detmetrics estimate labelled.json survey.json --sample to_count.csv
  detmetrics estimate to_count.csv survey.json --conditions plots.csv --by habitat

exit codes: 0 done, 2 bad input or usage
"""

import argparse

from detmetrics.cli.output import check_outputs, write_reports
from detmetrics.cli.scoring import add_scoring_options, scoring_options
from detmetrics.decisions import ESTIMATE_OPTIONS, estimate
from detmetrics.outputs import complain


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s TRUTH DETECTIONS [options]"
    parser.add_argument("truth", metavar="TRUTH", help="labels, or a table of image and count")
    parser.add_argument("detections", metavar="DETECTIONS", help="they list the whole survey")
    add = parser.add_argument_group("estimating").add_argument
    add("--sample", metavar="FILE", help="the list that the labelled images were drawn on")
    add("--json", metavar="FILE", help="everything; - is stdout, in place of the tables")
    add_scoring_options(parser, ESTIMATE_OPTIONS)


def run(arguments: argparse.Namespace) -> int:
    inputs = [arguments.truth, arguments.detections]
    check_outputs(arguments, [arguments.json], [*inputs, arguments.sample])
    totals = estimate(*inputs, sample=arguments.sample, **scoring_options(arguments))
    write_reports({arguments.json: totals.to_json}, totals.__str__)
    for warning in totals.warnings:
        complain("warning", warning)
    return 0
