"""Draw what a person should check: detections for `thresholds`, or images for `estimate`.

examples:
  detmetrics sample birdnet_results/ --count 600 --output to_judge.csv
  detmetrics sample survey.json --count 40 --score 0.4 --output to_count.csv

exit codes: 0 done, 2 bad input or usage
"""

import argparse

from detmetrics.cli.output import check_outputs, write_reports
from detmetrics.cli.scoring import add_scoring_options, scoring_options
from detmetrics.decisions import SAMPLE_OPTIONS, sample
from detmetrics.outputs import complain


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s DETECTIONS --count N --output FILE [options]"
    parser.add_argument("detections", metavar="DETECTIONS", help="of the whole survey")
    add = parser.add_argument_group("sampling").add_argument
    add("--count", type=int, required=True, metavar="N", help="how many to draw in all")
    add("--unit", metavar="detections|images", help="default: detections for sound, else images")
    add("--seed", type=int, default=0, metavar="N", help="default 0")
    add("--output", default="-", metavar="FILE", help="the CSV to fill in (default: stdout)")
    add("--json", metavar="FILE", help="the same list; - is stdout")
    add_scoring_options(parser, SAMPLE_OPTIONS)


def run(arguments: argparse.Namespace) -> int:
    output = None if arguments.output == arguments.json == "-" else arguments.output
    check_outputs(arguments, [output, arguments.json], [arguments.detections])
    drawn = sample(
        arguments.detections,
        arguments.count,
        unit=arguments.unit,
        seed=arguments.seed,
        **scoring_options(arguments),
    )
    write_reports({output: drawn.to_csv, arguments.json: drawn.to_json}, drawn.__str__)
    for warning in drawn.warnings:
        complain("warning", warning)
    return 0
