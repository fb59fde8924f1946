"""Say whether each candidate is worse than the baseline, and where.

examples:
  detmetrics compare truth.json old.json new.json --by size,lighting --group-by site
  detmetrics compare truth.json baseline.json new.json --rules gate.toml --junit gate.xml

exit codes: 0 passed or inconclusive, 1 failed, 2 bad input or usage, 3 inconclusive under --strict
"""

import argparse

from detmetrics import _core
from detmetrics.cli.evaluate import add_resampling_options, resampling_options
from detmetrics.cli.output import check_outputs, write_reports
from detmetrics.cli.scoring import add_scoring_options, scoring_options
from detmetrics.extras import report_part
from detmetrics.gate import compare
from detmetrics.outputs import complain

_OUTPUTS = {
    "json": "every check, slice and model",
    "markdown": "a comment for a pull request",
    "junit": "JUnit XML, with a test case for each check",
    "html": "a report to look at, with crops of what changed if there are --images",
    "csv": "a row for each check",
    "changes": "a CSV of the newly missed and the new false alarms",
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s TRUTH BASELINE CANDIDATE... [options]"
    parser.add_argument("truth", metavar="TRUTH", help="the labels")
    parser.add_argument("baseline", metavar="BASELINE", help="its detections, or a saved baseline")
    parser.add_argument("candidates", metavar="CANDIDATE", nargs="+", help="its detections")

    add = parser.add_argument_group("gate").add_argument
    add(
        "--rules", metavar="FILE", help="margins and limits (default: AP in each class and stratum)"
    )
    add("--strict", action="store_true", help="let an inconclusive comparison block too")
    add(
        "--model-score",
        action="append",
        default=[],
        metavar="MODEL=S",
        help="a model's own frozen threshold. MODEL is its file's name, baseline or candidate",
    )
    add("--no-search", action="store_true", help="do not look for the slices that got worst")
    add_resampling_options(parser)
    add_scoring_options(parser)
    add = parser.add_argument_group("outputs (- is stdout, in place of the tables)").add_argument
    for name, summary in _OUTPUTS.items():
        add(f"--{name}", metavar="FILE", help=summary)


def _model_score(entry: str) -> tuple[str, float]:
    model, _, score = entry.rpartition("=")
    try:
        return model, float(score)
    except ValueError:
        raise _core.Error(
            f"cannot read --model-score {entry}. Write it like baseline=0.4"
        ) from None


def run(arguments: argparse.Namespace) -> int:
    if arguments.html:
        report_part("page")
    paths = [arguments.truth, arguments.baseline, *arguments.candidates]
    check_outputs(
        arguments,
        [getattr(arguments, name) for name in _OUTPUTS],
        [*paths, arguments.rules],
    )
    comparison = compare(
        *paths,
        rules=arguments.rules,
        scores=dict(map(_model_score, arguments.model_score)),
        strict=arguments.strict,
        search=not arguments.no_search,
        **{**resampling_options(arguments), **scoring_options(arguments)},
    )
    reports = {
        arguments.json: comparison.to_json,
        arguments.markdown: comparison.to_markdown,
        arguments.junit: comparison.to_junit,
        arguments.html: lambda: comparison.to_html(images=arguments.images),
        arguments.csv: comparison.to_csv,
        arguments.changes: comparison.changes_csv,
    }
    write_reports(reports, comparison.__str__)
    for warning in comparison.warnings:
        complain("warning", warning)
    return comparison.exit_code
