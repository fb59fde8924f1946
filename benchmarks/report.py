"""Times the HTML report of the COCO-sized set, from the files to the page, in a fresh process."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from generate import WORKLOADS


def main() -> None:
    files = WORKLOADS["coco"].files()
    print("| evaluate --html | Whole process | Page |\n|---|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder) / "report.html"
        for options in ([], ["--by", "size"]):
            command = [sys.executable, "-m", "detmetrics", "evaluate", *files, "--html", page]
            start = time.perf_counter()
            subprocess.run([*command, *options], check=True, stdout=subprocess.DEVNULL)
            seconds, megabytes = time.perf_counter() - start, page.stat().st_size / 1e6
            print(f"| {' '.join(options) or 'no strata'} | {seconds:.1f} s | {megabytes:.2f} MB |")


if __name__ == "__main__":
    main()
