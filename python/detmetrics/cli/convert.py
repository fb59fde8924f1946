"""Write labels or detections as COCO, VOC, YOLO or CSV, and say what the format cannot hold.

examples:
  detmetrics convert labels/ truth.json --images photos/
  detmetrics convert truth.json labels/ --to yolo

exit codes: 0 done, 2 bad input or usage
"""

import argparse

from detmetrics import _core
from detmetrics.cli.scoring import add_scoring_options, scoring_options
from detmetrics.labels import CONVERT_OPTIONS, convert
from detmetrics.outputs import complain


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s INPUT OUTPUT [options]"
    parser.add_argument("input", metavar="INPUT", help="a file or a folder, in any format")
    parser.add_argument("output", metavar="OUTPUT", help="a file, or a new folder for VOC and YOLO")
    parser.add_argument(
        "--to", metavar="|".join(_core.labels.TARGETS), help="default: by the name, .json or .csv"
    )
    parser.add_argument("--from", dest="truth_format", metavar="F", help="as --truth-format")
    add_scoring_options(parser, CONVERT_OPTIONS)


def run(arguments: argparse.Namespace) -> int:
    done = convert(arguments.input, arguments.output, to=arguments.to, **scoring_options(arguments))
    print(done.summary)
    for loss in done.losses:
        complain("warning", loss)
    return 0
