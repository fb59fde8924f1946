"""The docs' examples work, in a copy of examples/birds, and their links lead somewhere."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *ROOT.glob("examples/*/README.md")]
COMMAND = 'detmetrics() {{ "{}" -m detmetrics "$@"; }}\n'

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def squeezed(code):
    return "".join(code.split())


@every_page
def test_examples(page, tmp_path, monkeypatch):
    """C++ is quoted from examples that CI builds."""
    monkeypatch.chdir(shutil.copytree(ROOT / "examples" / "birds", tmp_path / "birds"))
    built = squeezed("".join(path.read_text() for path in ROOT.glob("examples/*/*.cpp")))
    names = {}
    for language, code in re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(), re.M | re.S):
        if language == "python":
            exec(code, names)
        elif language == "sh":
            subprocess.run(["bash", "-ec", COMMAND.format(sys.executable) + code], check=True)
        elif language == "cpp":
            assert all(squeezed(part) in built for part in code.split("\n\n"))


@every_page
def test_links(page):
    prose = re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)
    for path, section in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if section:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M)
            assert section in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]
