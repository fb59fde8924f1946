"""Find a threshold for each class, from detections that were judged right or wrong.

examples:
  detmetrics thresholds judged.csv --probability 0.9
  detmetrics thresholds segments/ --precision 0.9 --confidence 0.95 --output thresholds.csv

exit codes: 0 done, 2 bad input or usage
"""

import argparse
import math

from detmetrics.cli.output import write_reports
from detmetrics.cli.scoring import add_scoring_options
from detmetrics.decisions import thresholds
from detmetrics.outputs import check_destinations, complain


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s JUDGED [options]"
    parser.add_argument(
        "judged",
        metavar="JUDGED",
        help="a table with a class, a score and a column such as 'correct' (or --column "
        "correct=HEADER), or BirdNET's review folders",
    )
    add = parser.add_argument_group("goals").add_argument
    add(
        "--probability",
        type=float,
        default=0.9,
        metavar="P",
        help="that a detection at the fitted threshold is right (default 0.9)",
    )
    add("--precision", type=float, metavar="P", help="certify the lowest score that has it")
    add("--confidence", type=float, default=0.95, metavar="C", help="of that (default 0.95)")
    add("--group-by", metavar="COLUMN", help="make it hold for new sites or recordings")
    add = parser.add_argument_group("outputs (- is stdout, in place of the table)").add_argument
    add("--output", metavar="FILE", help="a CSV for --class-scores")
    add("--json", metavar="FILE", help="everything")
    add_scoring_options(parser, {"columns"})


def run(arguments: argparse.Namespace) -> int:
    check_destinations([arguments.output, arguments.json], [arguments.judged])
    found = thresholds(
        arguments.judged,
        probability=arguments.probability,
        precision=arguments.precision,
        confidence=arguments.confidence,
        columns=arguments.columns,
        group_by=arguments.group_by,
    )
    write_reports({arguments.output: found.to_csv, arguments.json: found.to_json}, found.__str__)
    lacking = [name for name, score in found.scores.items() if math.isinf(score)]
    if lacking and arguments.output:
        names = ", ".join(lacking)
        complain("warning", f"these have no threshold, so none of their detections count: {names}")
    return 0
