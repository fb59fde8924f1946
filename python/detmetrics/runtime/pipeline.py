"""From a model and pictures to a file of detections, and to scores."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Unpack

from detmetrics._core import Error, runtime
from detmetrics.media import pictures
from detmetrics.options import FileOptions, StrPath, native_options
from detmetrics.result import Result
from detmetrics.runtime import steps
from detmetrics.runtime.models import ModelSpec


@dataclass(frozen=True)
class Run:
    """What a run did. The detections are in the file at `output`."""

    output: Path
    pictures: int
    detections: int
    failed: int
    tiled: int
    resumed: int
    """The pictures that an interrupted run had already finished."""
    latency_ms: dict[str, float] = field(repr=False)
    """For a picture, after warm-up: "decode_p50" to "total_p99"."""
    notes: list[str] = field(repr=False)
    warnings: list[str]
    result: Result | None
    """The scores, if there was a truth."""
    summary: str = field(repr=False)

    def __str__(self) -> str:
        return self.summary if self.result is None else f"{self.summary}\n{self.result}"


def _is_given(value: object) -> bool:
    return value is not None and not (isinstance(value, bool | dict | list) and not value)


def _task(spec: ModelSpec, detector: runtime.Detector | None = None) -> runtime.Task:
    return runtime.Task(detector or spec.detector(), pictures.read_picture, spec.threads)


def run(
    model: StrPath | Callable[..., Any],
    inputs: StrPath | Sequence[StrPath],
    output: StrPath,
    *,
    truth: StrPath | None = None,
    device: str | None = None,
    tile: int | None = None,
    overlap: float | None = None,
    min_score: float | None = None,
    nms_iou: float | None = None,
    only: str | int | Sequence[str | int] | None = None,
    batch: int | None = None,
    masks: bool = False,
    model_config: StrPath | Mapping[str, Any] | None = None,
    model_id: str = "",
    client: Any = None,
    restart: bool = False,
    quiet: bool = False,
    **options: Unpack[FileOptions],
) -> Run:
    """Runs a model on pictures, writes a COCO file, and scores it if there is a truth.

    An interrupted run resumes when it is called again in the same way.

    Args:
        model: An ONNX file, hf://owner/repo/file.onnx, a PyTorch module, or a function from a
            float32 array [batch, 3, height, width] to the model's raw outputs.
        inputs: Pictures, or folders of them.
        device: "cpu", "cuda" or "tensorrt". A PyTorch module is moved there, or else left as it is.
        tile: The side of a tile, or 0 for none. By default only very large frames are tiled.
        overlap: The share of a tile that the next one repeats. The default is 0.2.
        min_score: The lowest score that is kept. The default is 0.01.
        nms_iou: The IoU above which the weaker of two boxes goes. The default is 0.5.
        only: The classes to keep, by name or number.
        batch: Pictures or tiles in a forward pass.
        masks: Keeps Mask R-CNN's masks, as COCO RLE. `shape="mask"` does too, and scores them.
        model_config: A model file, or its fields, for what cannot be read from the model.
        model_id: Names a function's weights. Without it, a function's run cannot resume.
        client: A Dask client, or its scheduler's address. Its workers run the model, and must see
            the model and the pictures at the same paths. The output is the same.
        restart: Discards an interrupted run.
        quiet: Prints no progress, notes or warnings.
        options: As for `evaluate`.

    Raises:
        Error: The model, the input or an option is bad, or the device is missing.
    """
    sources = steps.listed(inputs)
    steps.protect([output], [model, truth, model_config], sources, options)
    files = runtime.find_pictures(sources)
    if truth is not None and len(sources) == 1 and Path(sources[0]).is_dir():
        options["images"] = options.get("images") or sources[0]
    scoring, reading = native_options(options)
    idle = [
        name
        for name, value in options.items()
        if _is_given(value) and name not in ("classes", "threads")
    ]
    if truth is None and idle:
        raise Error(f"the option {idle[0]} is for scoring, which needs a truth")
    settings = {
        "tile": tile,
        "overlap": overlap,
        "min_score": min_score,
        "nms_iou": nms_iou,
        "batch": batch,
        "only": [str(name) for name in steps.listed(only)],
        "masks": masks or reading.shape == "mask",
        "map": scoring.map,
    }
    spec = ModelSpec(
        model,
        device,
        scoring.threads,
        model_id,
        model_config,
        options.get("classes"),
        truth is not None,
        settings,
        client is not None,
    )
    detector = spec.detector()
    advice = detector.warnings
    if truth is not None:
        advice += runtime.check_against(
            truth, reading, detector, files, scoring.class_agnostic, bool(scoring.where)
        )
    tasks = _task(spec, detector), partial(_task, spec.for_workers())
    summary, notes, warnings = steps.execute(*tasks, files, output, advice, client, restart, quiet)
    return Run(
        Path(output),
        summary.pictures,
        summary.detections,
        summary.failed,
        summary.tiled,
        summary.resumed,
        summary.latency_ms,
        notes,
        warnings,
        steps.score(truth, output, options),
        summary.to_text(),
    )
