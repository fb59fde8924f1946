"""Opens the reports in headless Chromium."""

import html
import json
import re
import subprocess

import pytest

import detmetrics as dm
from detmetrics.gate import compare
from report_pages import ODD_NAMES, survey

PROBE = """<script>addEventListener("load", () => document.body.dataset.facts = JSON.stringify({
  title: document.title,
  scripts: document.scripts.length,
  requests: performance.getEntriesByType("resource").length,
  images: document.images.length,
  broken: [...document.images].filter(image => !image.naturalWidth).length,
  sideways: document.documentElement.scrollWidth - document.documentElement.clientWidth,
  height: document.documentElement.scrollHeight,
  text: document.body.innerText,
}))</script>"""


@pytest.fixture
def opened(write, tmp_path):
    """The text of a page, once it is known to be sound. Its policy against scripts is lifted, both
    for the probe and so that any script in a name would run."""

    def run(page, width=1200):
        path = write("page.html", re.sub("<meta http-equiv.*?>", lambda _: PROBE, page))
        flags = ["--headless", "--no-sandbox", "--host-resolver-rules=MAP * ~NOTFOUND"]
        flags += [f"--user-data-dir={tmp_path}/profile", f"--window-size={width},900", "--dump-dom"]
        dom = subprocess.run(
            ["chromium", *flags, path.as_uri()], capture_output=True, check=True, text=True
        ).stdout
        facts = json.loads(html.unescape(re.search('data-facts="(.*?)"', dom)[1]))
        assert facts["title"] in ("Detector report", "Model comparison")
        assert [facts[key] for key in ("scripts", "requests", "broken", "sideways")] == [1, 0, 0, 0]
        assert facts["images"] >= 2
        assert facts["height"] < 12_000
        assert not re.search(r"\b(None|nan|NaN)\b", facts["text"])
        return facts["text"]

    return run


def test_odd_names_on_a_narrow_screen(opened, score):
    labels, detections = survey(ODD_NAMES, ODD_NAMES)
    result = score(labels, detections, by="lighting,lighting:size")
    worse = score(labels, detections[::3])
    for page in (
        result.to_html(),
        compare(result, worse, names=ODD_NAMES[:2], resamples=50).to_html(),
    ):
        text = opened(page, 500)
        assert all(name in text for name in ODD_NAMES[:5])


@pytest.mark.parametrize("classes", [1, 1000])
def test_few_and_many_classes(opened, score, classes):
    result = score(*survey([f"bird {i}" for i in range(classes)]), by="lighting")
    text = opened(result.to_html())
    assert f"{result.overall.tp:,} of {result.overall.truths:,} objects" in text
    assert ("bird 999" in text) == (classes == 1000)


def test_real_pictures(opened, data):
    folder = data / "images" / "sheep-voc"
    files = [
        folder / name for name in ("gt_coco.json", "det_yolo26n-int8.json", "det_yolox-nano.json")
    ]
    text = opened(dm.evaluate(*files[:2], score=0.3).to_html(images=folder / "images"))
    assert "Misses" in text
    assert "No crop" not in text
    assert "Newly missed\n\nThe baseline found" in opened(
        compare(*files, score=0.3).to_html(images=folder / "images")
    )


def test_sound(opened, data):
    folder = data / "audio" / "powdermill_scored"
    result = dm.evaluate(
        folder / "annotations.csv",
        folder / "synthetic_raw_detections.json",
        score=0.2,
        by="duration",
    )
    text = opened(result.to_html())
    assert f"DER is {result.to_dict()['timeline']['der']:.0%}" in text
    assert not re.search(r"\b(px|images?|objects?)\b", text)
