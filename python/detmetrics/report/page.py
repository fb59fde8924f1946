"""Fills the templates. Every figure on a page comes from C++; this only chooses and draws them."""

from __future__ import annotations

import base64
import io
import json
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import jinja2
import matplotlib.style
from matplotlib.figure import Figure

from detmetrics import _core, plots
from detmetrics.gate import Comparison
from detmetrics.intervals import Intervals
from detmetrics.options import StrPath
from detmetrics.plots import style
from detmetrics.plots.comparison import share_checks, timed_models, worst_first
from detmetrics.plots.diagnosis import CAUSES
from detmetrics.plots.strata import weakest_first
from detmetrics.report.crops import Cropper
from detmetrics.result import Result

_RESAMPLES = 200
"""Enough for intervals that are read to the nearest point."""
_CROPS = 12
_STYLE = {
    "svg.fonttype": "none",  # The browser draws the text, in any script that it has a font for.
    "svg.hashsalt": "detmetrics",
    "font.sans-serif": ["Helvetica", "Arial", "Liberation Sans", "DejaVu Sans"],
    "text.color": style.INK,
    "axes.labelcolor": style.INK,
}


def result_page(
    result: Result, title: str, images: StrPath | None, intervals: Intervals | None
) -> str:
    intervals = intervals or result.intervals(resamples=_RESAMPLES)
    document = json.loads(intervals.to_json())
    diagnosis = result.diagnose(top=_CROPS)
    misses, alarms = diagnosis.worst["misses"], diagnosis.worst["false_alarms"]
    objects = [each | {"false_alarm": False} for each in misses] + [
        each | {"false_alarm": True} for each in alarms
    ]
    return _render(
        "result.html",
        title=title,
        result=result,
        document=document,
        intervals=intervals,
        diagnosis=diagnosis,
        weakest={
            by: weakest_first({level: stratum.overall for level, stratum in levels.items()})
            for by, levels in result.strata.items()
        },
        **_gallery(
            images if document["settings"].get("shape") is None else None, [(result, objects)]
        ),
    )


def comparison_page(comparison: Comparison, title: str, images: StrPath | None) -> str:
    document = comparison.to_dict()
    changes = []
    for model, result in list(zip(document["models"], comparison.results.values(), strict=True))[
        1:
    ]:
        objects = [
            {
                "image": image["image"],
                "model": model["name"],
                "false_alarm": kind != "missed",
                **each,
            }
            for kind in ("missed", "false_alarms")
            for image in [image for image in model["changes"]["images"] if image[kind]][
                : _CROPS // 2
            ]
            for each in sorted(image[kind], key=lambda each: -each.get("score", 0))[:1]
        ]
        changes.append((result, objects))
    return _render(
        "comparison.html",
        title=title,
        comparison=comparison,
        document=document,
        checks=worst_first(document["checks"]),
        has_shares=bool(share_checks(comparison)),
        timed=bool(timed_models(comparison)),
        **_gallery(images, changes),
    )


def _gallery(
    images: StrPath | None, objects: Sequence[tuple[Result, list[dict[str, Any]]]]
) -> dict[str, Any]:
    if images is None:
        return {"crops": [], "uncropped": {}}
    cropper = Cropper(images)
    crops = [crop for result, own in objects for crop in cropper.crops(result, own)]
    return {"crops": crops, "uncropped": cropper.problems}


def _draw(name: str, *arguments: object, wide: bool = False) -> str:
    """A plot as the address of an image. Inside an <img>, no name in it can act on the page."""
    plot: Callable[..., object] = getattr(plots, name)
    text = io.BytesIO()
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = Figure((style.WIDTH * (2 if wide else 1), style.HEIGHT), layout="constrained")
        plot(*arguments, ax=figure.add_subplot(label="resizable"))
        figure.savefig(
            text, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type"))
        )
    return f"data:image/svg+xml;base64,{base64.b64encode(text.getvalue()).decode()}"


def _number(value: float | None, form: str = ",") -> str:
    if value is None:
        return "\N{EN DASH}"
    text = format(value, form)
    # Rounding must not make a model look perfect, or blind.
    if form == ".0%" and text in ("0%", "100%") and 0 < value < 1:
        return "<1%" if text == "0%" else ">99%"
    return text.replace("-", "\N{MINUS SIGN}")


def _render(template: str, **context: object) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("detmetrics.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"number": _number, "percent": lambda share: _number(share, ".0%")}
    environment.globals |= {"draw": _draw, "causes": CAUSES, "version": _core.__version__}
    return environment.get_template(template).render(context)
