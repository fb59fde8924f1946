"""The HTML report, the plots and the Jupyter tables. tests/peers opens the pages in a browser."""

import io
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image

from detmetrics import plots
from detmetrics.gate import compare
from report_pages import ODD_NAMES, embedded, headings, survey
from scenes import A, B, dataset, found, truth


def axes():
    return Figure().add_subplot()


def test_the_page_shows_the_results_figures_and_names_stay_text(score):
    result = score(*survey(ODD_NAMES, ODD_NAMES), by="lighting", score=0.3)
    page = result.to_html(title="<b>Mine</b>")
    assert f"<strong>{result.overall.recall:.0%}</strong>" in page
    assert f"{result.overall.tp} of 200 objects" in page
    assert {"Confusion matrix", "By lighting", "The size cliff", "Counts by date"} <= set(
        headings(page)
    )
    assert not any(markup in page for markup in ("<script", "<img src=x", "<b>Mine", "://"))
    texts = {
        text for plot in embedded(page, "svg") for text in ElementTree.fromstring(plot).itertext()
    }
    assert {"$x^{2$ & {{ 7*7 }}", "_hidden", "ハシブトガラス 🐦"} <= texts


@pytest.mark.parametrize(
    ("truths", "detections", "expected"),
    [
        ([], [], {"Empty images"}),
        (
            [],
            [found(A)],
            {
                "Right",
                "F1",
                "Empty images",
                "Confusion matrix",
                "Kinds of error",
                "As an alarm",
                "The worst images",
            },
        ),
        (
            [truth(A)],
            [],
            {
                "Found",
                "F1",
                "Average precision",
                "Confusion matrix",
                "Kinds of error",
                "As an alarm",
                "The worst images",
            },
        ),
        (
            [truth(A)],
            [found(A, None)],
            {
                "Found",
                "Right",
                "F1",
                "Confusion matrix",
                "True and predicted centres",
                "As an alarm",
            },
        ),
    ],
)
def test_sections_with_no_data_are_left_out(score, truths, detections, expected):
    assert set(headings(score(dataset(truths), detections).to_html())) == expected


def test_crops_zoom_in_on_the_errors(score, tmp_path):
    """The missed bird is a red square of 10 px, and the false alarm is on a green one."""
    pixels = np.zeros((1000, 1000, 3), np.uint8)
    pixels[700:710, 300:310, 0] = pixels[50:60, 50:60, 1] = 255
    (tmp_path / "pictures" / "plot1").mkdir(parents=True)
    Image.fromarray(pixels).save(tmp_path / "pictures" / "plot1" / "frame1.png")
    Image.fromarray(pixels).save(tmp_path / "private.png")
    labels = dataset(
        [truth((300, 700, 10, 10)), truth(A, 2)], [{}, {"file_name": "../private.png"}]
    )
    page = score(labels, [found(B, None)]).to_html(images=tmp_path / "pictures")
    miss, alarm = (np.asarray(Image.open(io.BytesIO(crop))) for crop in embedded(page, "jpeg"))
    assert miss[105:135, 105:135].mean((0, 1)) == pytest.approx([255, 0, 0], abs=20)
    assert alarm[105:135, 105:135].mean((0, 1)) == pytest.approx([0, 255, 0], abs=20)
    assert "No crop of ../private.png" in page


def test_the_command_line_writes_both_pages(cli, write, tmp_path):
    labels, detections = survey(["corvid"])
    files = write("truth.json", labels), write("old.json", detections)
    page = tmp_path / "page.html"
    assert (
        cli("evaluate", *files, "--html", page, "--group-by", "date", "--resamples", 50).code == 0
    )
    assert "groups by date" in page.read_text()
    assert cli("compare", *files, write("new.json", detections[::3]), "--html", page).code == 1
    assert "Fail: the candidate is worse" in page.read_text()
    assert "Differences" in headings(page.read_text())


def test_without_the_extra_it_says_what_to_install_before_any_work():
    code = "import sys; sys.modules['jinja2'] = None; import detmetrics.__main__"
    done = subprocess.run(
        [sys.executable, "-c", code, "evaluate", "absent", "absent", "--html", "-"],
        capture_output=True,
        text=True,
    )
    assert done.returncode == 2
    assert "pip install 'detmetrics[report]'" in done.stderr


def test_plots_draw_the_figures(score):
    labels, detections = survey([f"class {i}" for i in range(15)])
    result = score(labels, detections, by="lighting")
    cells = [int(text.get_text()) for text in plots.confusion(result, ax=axes()).texts]
    assert sum(cells) == result.confusion.counts.sum()

    recalls = sorted(each.overall.recall for each in result.strata["lighting"].values())
    assert [
        bar.get_width() for bar in plots.strata(result, "lighting", ax=axes()).patches[:2]
    ] == recalls

    line = plots.pr_curves(result, ax=axes()).lines[0]
    assert line.get_ydata().tolist() == result.curve().precision.tolist()

    comparison = compare(result, score(labels, detections[::2]), resamples=50, rules={"rule": [{}]})
    interval = plots.differences(comparison, ax=axes()).lines[1].get_xdata()
    assert interval / 100 == pytest.approx(comparison.checks[0]["interval"])


def test_jupyter_tables(score):
    result = score(*survey(ODD_NAMES[:3]))
    rows = ElementTree.fromstring(result._repr_html_()).findall(".//tbody/tr")
    assert [row[0].text for row in rows] == ["(all)", *ODD_NAMES[:3]]
    assert rows[0][6].text == f"{result.overall.recall:.3f}"
    table = ElementTree.fromstring(compare(result, result, resamples=50)._repr_html_())
    assert [row[0].text for row in table.findall(".//tbody/tr")] == ["pass"] * 4


def test_accuracy_against_latency(score):
    labels, detections = survey(["corvid"])
    results = []
    for kept, median in ((detections, 40), (detections[::2], 10)):
        latency = {"total_p50": median, "total_p95": 2 * median}
        info = {"format": "detmetrics.detections", "version": 1, "latency_ms": latency}
        results.append(score(labels, labels | {"annotations": kept, "info": info}))
    comparison = compare(*results, resamples=50)
    lines = plots.latency(comparison, ax=axes()).lines
    assert [line.get_xydata()[0].tolist() for line in lines] == [
        [40, results[0].overall.ap],
        [10, results[1].overall.ap],
    ]
    assert "Accuracy against latency" in headings(comparison.to_html())
