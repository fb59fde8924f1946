"""Audit labels before trusting a score, and tabulate their sizes and aspects.

examples:
  detmetrics check labels/ --images photos/
  detmetrics check test.json --split train.json --group-by location
  detmetrics check labels/ --anchor-scales 16,32,64,128,256 --iou 0.35

exit codes: 0 done, 1 faults found under --strict, 2 bad input or usage
"""

import argparse

from detmetrics.cli.output import check_outputs, write_reports
from detmetrics.cli.scoring import add_scoring_options, scoring_options
from detmetrics.labels import check
from detmetrics.outputs import complain


def numbers(text: str) -> list[float]:
    return [float(part) for part in text.split(",")]


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s TRUTH [DETECTIONS] [options]"
    parser.add_argument("truth", metavar="TRUTH", help="the labels")
    parser.add_argument("detections", metavar="DETECTIONS", nargs="?", help="to audit as well")
    add = parser.add_argument_group("checking").add_argument
    add(
        "--split", metavar="LABELS", help="another split, which should share no image or --group-by"
    )
    add("--rare", type=int, default=10, metavar="N", help="report smaller classes (default 10)")
    add("--anchor-scales", type=numbers, default=(), metavar="LIST", help="they fit at --iou")
    add(
        "--anchor-ratios",
        type=numbers,
        default=(0.5, 1, 2),
        metavar="LIST",
        help="height over width (default 0.5,1,2)",
    )
    add("--anchor-side", type=float, metavar="PX", help="the longer side of the model's input")
    add("--strict", action="store_true", help="exit with 1 if anything is found")
    add("--json", metavar="FILE", help="everything; - is stdout, in place of the tables")
    add_scoring_options(parser)


def run(arguments: argparse.Namespace) -> int:
    inputs = [arguments.truth, arguments.detections, arguments.split]
    check_outputs(arguments, [arguments.json], inputs)
    audit = check(
        arguments.truth,
        arguments.detections,
        split=arguments.split,
        rare=arguments.rare,
        anchor_scales=arguments.anchor_scales,
        anchor_ratios=arguments.anchor_ratios,
        anchor_side=arguments.anchor_side,
        **scoring_options(arguments),
    )
    write_reports({arguments.json: audit.to_json}, audit.__str__)
    for warning in audit.warnings:
        complain("warning", warning)
    return 1 if arguments.strict and audit.findings else 0
