"""What `detmetrics compare` writes, and the examples for CI systems."""

import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml

import detmetrics as dm
from scenes import A, dataset, found, truth

EXAMPLES = Path(__file__).parents[2] / "examples"
ODD = ["<img src=x> & @team", "a|b`c", "line\nbreak\x1b", "=SUM(A1)"]


@pytest.fixture
def birds(tmp_path, monkeypatch):
    for folder in ("birds", "gate"):
        shutil.copytree(EXAMPLES / folder, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_a_failure_writes_every_report(cli, write, birds):
    truths = [truth(A, i + 1, i % 4 + 1) for i in range(80)]
    good = [found(A, 0.9, t["image_id"], t["category_id"]) for t in truths]
    files = (
        write("t.json", dataset(truths, 80, ODD)),
        write("a.json", good),
        write("b.json", good[:8]),
    )
    write("twice.toml", 'defaults = true\n[[rule]]\nclass = "*"\nmin = 0.1')
    outputs = [f"--{kind}=gate.{kind}" for kind in ("json", "markdown", "junit", "csv", "changes")]
    run = cli("compare", *files, "--rules", "twice.toml", "--resamples", 100, *outputs)
    assert run.code == 1
    assert run.out.splitlines()[-1] == "Verdict: fail (5 failed, 0 inconclusive, 4 passed)."
    assert "\x1b" not in run.out

    document = json.loads(Path("gate.json").read_text())
    assert (document["format"], document["verdict"]) == ("detmetrics.comparison", "fail")
    assert [check["class"] for check in document["checks"]] == [None, *ODD, *ODD]

    suite = ElementTree.parse("gate.junit").find("testsuite")
    assert len({case.get("name") for case in suite}) == int(suite.get("tests")) == 9
    assert len(suite.findall("*/failure")) == int(suite.get("failures")) == 5

    markdown = Path("gate.markdown").read_text()
    assert not re.search("[<@]", re.sub(r"(`+) .*? \1|</?(details|summary)>", "", markdown))
    for table in re.findall(r"(?:^\|.*\n)+", markdown, re.MULTILINE):
        assert len({len(re.findall(r"(?<!\\)\|", row)) for row in table.splitlines()}) == 1
    assert "'=SUM" in Path("gate.csv").read_text()
    assert Path("gate.changes").read_text().count(",missed,") == 72


def test_a_comment_is_short_and_keeps_every_axis(write):
    """Sixty classes and thirty plots, where the candidate misses all that is small."""
    sides = [10 if i % 7 < 3 else 50 for i in range(1800)]
    truths = [truth((0, 0, side, side), i + 1, i % 60 + 1) for i, side in enumerate(sides)]
    fields = [{"plot": i // 60, "lighting": ["day", "dusk"][i // 60 % 2]} for i in range(1800)]
    good = [found(t["bbox"], 0.9, t["image_id"], t["category_id"]) for t in truths]
    comparison = dm.compare(
        write("t.json", dataset(truths, fields, [f"bird {i}" for i in range(60)])),
        write("a.json", good),
        write("b.json", [each for each in good if each["bbox"][2] > 10]),
        by="size,lighting,plot",
        search=False,
    )
    assert re.match(r"fail: AP 1.000 to 0.57\d; size=small -1.00, ", comparison.summary)
    assert str(comparison).startswith(comparison.summary + "\n")
    comment = comparison.to_markdown().partition("<details>")[0].splitlines()
    assert comment[0].endswith(comparison.summary)
    assert len(comment) <= 25
    for stratum in {check["stratum"] for check in comparison.checks} - {None}:
        assert f" {stratum} " in "".join(comment)
    changes = [float(row.split("|")[-3]) for row in comment if row.startswith("| fail")]
    assert changes == sorted(changes)


def test_exit_codes(cli, birds):
    old, new = "baseline.json", "detections.json"
    assert cli("evaluate", "truth.json", new, "--save-baseline", "saved.json").code == 0
    assert Path("saved.json").stat().st_size < Path(new).stat().st_size / 2
    for words, code in [
        ((old, new), 0),
        ((old, old), 0),
        (("saved.json", old), 1),
        ((old, "saved.json"), 2),
        ((old, new, "--model-score", "best"), 2),
        ((old, new, "--rules", "absent.toml"), 2),
        ((old, new, "--json", old), 2),
        ((old, new, "--where", "plot=plot01"), 0),
        ((old, new, "--where", "plot=plot01", "--strict"), 3),
    ]:
        assert cli("compare", "truth.json", *words, "--resamples", 100).code == code, words


def test_the_github_and_gitlab_examples(cli, birds):
    steps = yaml.safe_load(Path("github.yml").read_text())["jobs"]["gate"]["steps"]
    command = next(step["run"] for step in steps if step.get("name") == "Compare")
    assert cli(*shlex.split(command)[1:]).code == 0
    assert Path("gate.md").read_text().startswith("### Detector gate")

    job = yaml.safe_load(Path("gitlab.yml").read_text())["gate"]
    assert cli(*shlex.split(job["script"][0])[1:]).code in (0, job["allow_failure"]["exit_codes"])
    assert ElementTree.parse(job["artifacts"]["reports"]["junit"]).findall("*/testcase")


def test_the_pytest_example(birds, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", ":".join(sys.path))
    command = [sys.executable, "-m", "pytest", "test_model.py"]
    assert subprocess.run(command).returncode == 0
    Path("detections.json").write_text("[]")
    assert subprocess.run(command).returncode == 1
