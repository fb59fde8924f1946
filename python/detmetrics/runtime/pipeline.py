"""From a model and pictures to a file of detections, and to scores."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Unpack

from detmetrics._core import Error, runtime
from detmetrics.media import pictures, videos
from detmetrics.media.depth import Colours
from detmetrics.media.extra import require
from detmetrics.options import FileOptions, StrPath, native_options
from detmetrics.result import Result
from detmetrics.runtime import steps
from detmetrics.runtime.models import ModelSpec


@dataclass(frozen=True)
class Run:
    """What a run did. The detections are in the file at `output`."""

    output: Path
    pictures: int
    """With the frames of videos."""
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


def _gives_images(truth: StrPath, source: StrPath) -> bool:
    """A folder adds sizes and empty frames to a truth, and a mosaic places GeoJSON."""
    return Path(source).is_dir() or Path(truth).suffix.lower() == ".geojson"


def _task(
    spec: ModelSpec, output: StrPath, detector: runtime.Detector | None = None
) -> runtime.Task:
    detector = detector or spec.detector()
    read = partial(pictures.read_picture, how=Colours(spec.settings["pixel_range"], detector.bands))
    play = partial(videos.read_frames, every=spec.settings["every"])
    return runtime.Task(detector, read, play, output, spec.threads)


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
    every: float | None = None,
    pixel_range: tuple[float, float] | None = None,
    tf32: bool = False,
    model_classes: StrPath | None = None,
    model_config: StrPath | Mapping[str, Any] | None = None,
    model_id: str = "",
    client: Any = None,
    restart: bool = False,
    quiet: bool = False,
    **options: Unpack[FileOptions],
) -> Run:
    """Runs a model on pictures and videos, saves its detections, and scores them against a truth.

    An interrupted run resumes when it is called again in the same way.

    Args:
        model: An ONNX or .tflite file, hf://owner/repo/file.onnx, a PyTorch module, or a function
            from a float32 array [batch, 3, height, width] to the model's raw outputs.
        inputs: Pictures and videos, or folders of them.
        output: A COCO file, or GeoJSON if its name ends in .geojson.
        device: "cpu", "cuda", "cuda:1" or "tensorrt". A PyTorch module is moved there, or else left
            as it is.
        tile: The side of a tile, or 0 for none. By default only very large frames are tiled.
        overlap: The share of a tile that the next one repeats. The default is 0.2.
        min_score: The lowest score that is kept. The default is 0.01.
        nms_iou: The IoU above which the weaker of two boxes goes. The default is 0.5.
        only: The classes to keep, by name or number.
        batch: Pictures or tiles in a forward pass.
        masks: Keeps Mask R-CNN's masks, as COCO RLE. `shape="mask"` does too, and scores them.
        every: The seconds between the frames of a video that are run. By default all are.
        pixel_range: The values that are black and white in pictures of more than 8 bits.
        tf32: Lets a GPU multiply in TF32, which is quicker and less exact.
        model_classes: A file of the model's class names. `classes` is then for the truth alone.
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
    steps.protect([output], [model, truth, model_config, model_classes], sources, options)
    files = runtime.find_pictures(sources)
    if files.videos:
        require("av")
    elif every is not None:
        raise Error("the option every is for videos, and there are none among the inputs")
    elif truth is not None and len(sources) == 1 and _gives_images(truth, sources[0]):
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
        "every": every,
        "pixel_range": pixel_range,
        "map": scoring.map,
    }
    spec = ModelSpec(
        model=model,
        device=device,
        tf32=tf32,
        threads=scoring.threads,
        model_id=model_id,
        model_config=model_config,
        classes=steps.class_names(model_classes, options),
        classes_stated=model_classes is not None or truth is None,
        settings=settings,
        stand_in=client is not None,
    )
    detector = spec.detector()
    advice = detector.warnings
    if truth is not None:
        advice += runtime.check_against(
            truth, reading, detector, files, steps.scoring_of(scoring, options)
        )
    tasks = _task(spec, output, detector), partial(_task, spec.for_workers(), output)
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
