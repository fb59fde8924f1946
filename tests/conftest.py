import json
import os
from dataclasses import dataclass
from pathlib import Path

import pytest

import detmetrics as dm
from detmetrics.cli import main

DATA = Path(os.environ.get("DETMETRICS_DATA", Path(__file__).parents[2] / "shared" / "data"))


@pytest.fixture(scope="session")
def data():
    """Real labels, detections and models. They are other people's, so they are kept outside."""
    if not DATA.is_dir():
        pytest.skip("set DETMETRICS_DATA to the folder of real test data")
    return DATA


@pytest.fixture
def write(tmp_path):
    """write("name", content) saves text, bytes or JSON in a scratch folder and returns the path."""

    def save(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if not isinstance(content, str | bytes):
            content = json.dumps(content)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def score(write):
    """score(truth, detections, **options) evaluates two COCO documents."""
    return lambda truth, detections, **options: dm.evaluate(
        write("truth.json", truth), write("detections.json", detections), **options
    )


@dataclass
class Run:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capfd):
    """cli("evaluate", truth, detections) runs the command line in this process."""

    def run(*words):
        code = main([str(word) for word in words])
        return Run(code, *capfd.readouterr())

    return run
