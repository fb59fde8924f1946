"""Generates the data of the study examples, each in its study's own file formats.

No real animal, picture, recording or model is behind any of it, so no figure that the examples
print says anything about the studies' own models.
"""

import argparse
import importlib
import random
from pathlib import Path


def folders(study: str) -> tuple[Path, Path]:
    """Reads the command line, and returns the folder of data and the folder for the report."""
    parser = argparse.ArgumentParser()
    parser.add_argument("out", metavar="OUT_DIR", type=Path, help="for report.html")
    parser.add_argument("--data", metavar="DIR", type=Path, help="default: generated in OUT_DIR")
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True, exist_ok=True)
    if arguments.data is not None:
        return arguments.data, arguments.out
    data = arguments.out / "generated"
    importlib.import_module(f"study_data.{study}").write(data, random.Random(0))
    print(f"The data in {data} is generated: no real animal or model is behind it.")
    return data, arguments.out
