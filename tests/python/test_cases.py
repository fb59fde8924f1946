"""Small invented inputs, in tests/cases, that must give the right figure or a refusal.

A case has `files`, the command's `args`, and what is right:
  gives    figures of the JSON output, by dotted key. "null" is an undefined figure
  says     words of the first line of output
  refuses  exit 2, with a message that holds one of these words. Beside `gives`, either is right
  then     options that the message offers: with them, the case must give the figures
A file is its text, {picture = [width, height]}, or {ENCODING = "text"}. Those under `shared` belong
to every case of their TOML file that names them in its arguments.
"""

import io
import shlex
import tomllib
from pathlib import Path

import pytest
from PIL import Image


def cases():
    for path in sorted((Path(__file__).parents[1] / "cases").glob("*.toml")):
        document = tomllib.loads(path.read_text(encoding="utf-8"))
        for case in document["case"]:
            named = shlex.split(case["args"])
            shared = {k: v for k, v in document.get("shared", {}).items() if k in named}
            case["files"] = shared | case.get("files", {})
            yield pytest.param(case, id=f"{path.stem}: {case['name']}")


def content(file):
    if isinstance(file, str):
        return file.encode()
    [(kind, value)] = file.items()
    if kind != "picture":
        return value.encode(kind)
    Image.new("L", value).save(png := io.BytesIO(), "png")
    return png.getvalue()


@pytest.mark.parametrize("case", list(cases()))
def test_case(case, write, cli, tmp_path, monkeypatch):
    files = {write(name, data := content(file)): data for name, file in case["files"].items()}
    monkeypatch.chdir(tmp_path)
    words = shlex.split(case["args"])
    done = cli(*words, "--json", "-")
    assert all(path.read_bytes() == data for path, data in files.items())
    if done.code or "gives" not in case or "then" in case:
        message = " ".join(done.err.split())
        assert done.code == 2, "it should be refused"
        assert any(word.lower() in message.lower() for word in case.get("refuses", [])), message
        if "then" not in case:
            return
        assert case["then"].split()[0] in message
        words += shlex.split(case["then"])
        done = cli(*words, "--json", "-")
        assert done.code == 0, done.err
    for key, right in case["gives"].items():
        figure = done.json
        for part in key.split("."):
            figure = figure[part]
        assert figure == (None if right == "null" else pytest.approx(right, abs=1e-6)), key
    if "says" in case:
        assert case["says"] in cli(*words).out.splitlines()[0]
