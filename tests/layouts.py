"""Helpers for the tests of picture formats."""

import io

from PIL import Image

import detmetrics as dm

HEADER = "image,label,xmin,ymin,xmax,ymax"


def picture(width=200, height=100):
    saved = io.BytesIO()
    Image.new("L", (width, height)).save(saved, "PNG")
    return saved.getvalue()


def table(*rows, scored=False):
    return "\n".join([HEADER + ",score" * scored, *rows, ""])


def lay(write, files):
    """Writes the files, and returns the scratch folder."""
    for name, content in files.items():
        path = write(name, content)
    return path.parents[name.count("/")]


def counts(*paths, **options):
    overall = dm.evaluate(*paths, **options).overall
    return overall.tp, overall.fp, overall.fn


def objects(result, side="truth"):
    """The scored objects of one side, as (image stem, class, x, y, width, height)."""
    rows = result.matches()
    own = ("tp", "fn") if side == "truth" else ("tp", "fp")
    return sorted(
        (
            rows["image"][i].rpartition("/")[2].removesuffix(".jpg"),
            rows[f"{side}_class"][i],
            *(round(rows[f"{side}_{key}"][i], 2) for key in ("x", "y", "width", "height")),
        )
        for i in range(len(rows["image"]))
        if rows["outcome"][i] in own
    )
