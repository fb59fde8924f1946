"""Run a model on pictures, videos or recordings, and score it if there is a truth.

An interrupted run resumes when the same command is given again.

examples:
  detmetrics run model.onnx photos/ --output detections.json
  detmetrics run yolo11n.onnx photos/ --output detections.json --truth labels/ --only bird
  detmetrics run hf://owner/repo/model.onnx frames/ --output flock.json --tile 512 --device cuda
  detmetrics run model.onnx videos/ --output detections.json --every 0.5
  detmetrics run model.onnx mosaic.tif --output nests.geojson --truth counted.geojson
  detmetrics run BirdNET.tflite recordings/ --classes labels.txt --output found.json
  detmetrics run birdbox.onnx recordings/ --output found.json --front-end pcen

exit codes: 0 done, 2 bad input or usage
"""

import argparse

from detmetrics import _core, runtime, sound
from detmetrics.cli.evaluate import add_result_options, result_destinations, show_result
from detmetrics.cli.output import check_outputs
from detmetrics.cli.scoring import add_scoring_options, scoring_options

_SHARED = (
    "truth",
    "device",
    "overlap",
    "min_score",
    "nms_iou",
    "only",
    "batch",
    "model_config",
    "model_classes",
    "tf32",
    "restart",
)
_FOR_PICTURES = "tile", "masks", "every", "pixel_range"
_FOR_SOUND = "front_end", "spectrogram", "songs"


def _settings(text: str) -> dict[str, str]:
    pairs = [entry.partition("=") for entry in text.split(",")]
    return {key.strip(): value.strip() for key, _, value in pairs}


def _pixel_range(text: str) -> tuple[float, float]:
    try:
        low, high = map(float, text.split(","))
    except ValueError:
        raise argparse.ArgumentTypeError(f"cannot read {text}. Write it as 0,4095") from None
    return low, high


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s MODEL INPUTS... --output FILE [options]"
    parser.add_argument(
        "model", metavar="MODEL", help="an ONNX or .tflite file, or hf://owner/repo/file.onnx"
    )
    parser.add_argument(
        "inputs", metavar="INPUTS", nargs="+", help="pictures, videos, recordings, or folders"
    )
    parser.add_argument(
        "--output", metavar="FILE", required=True, help="for the detections: .json, or .geojson"
    )
    parser.add_argument("--truth", metavar="TRUTH", help="labels to score against")

    add = parser.add_argument_group("running").add_argument
    add("--device", metavar="cpu|cuda|tensorrt", help="default: cpu. cuda:1 is the second GPU")
    add("--tf32", action="store_true", help="let a GPU multiply in TF32: quicker, less exact")
    add(
        "--tile",
        type=int,
        metavar="PX",
        help="the side of a tile, or 0 for none (default: the model's size, for very large frames)",
    )
    add("--overlap", type=float, metavar="SHARE", help="of a tile with the next (default 0.2)")
    add("--min-score", type=float, metavar="S", help="the lowest score kept (default 0.01)")
    add("--nms-iou", type=float, metavar="T", help="suppress boxes above this IoU (default 0.5)")
    add("--only", action="append", metavar="CLASS", help="keep this class, by name or number")
    add("--batch", type=int, metavar="N", help="default: 1 on a CPU, 8 on a GPU")
    add("--masks", action="store_true", help="keep Mask R-CNN's masks. --shape mask scores them")
    add("--every", type=float, metavar="SECONDS", help="run a video's frames this far apart")
    add(
        "--pixel-range",
        type=_pixel_range,
        metavar="LOW,HIGH",
        help="black and white, in pictures of more than 8 bits",
    )
    add(
        "--model-classes", metavar="FILE", help="the model's names, where --classes has the truth's"
    )
    add("--model-config", metavar="FILE", help="JSON with what cannot be read from the model")
    add("--scheduler", metavar="ADDRESS", help="of a Dask cluster, whose workers run the model")
    add("--restart", action="store_true", help="discard an interrupted run instead of resuming")

    add = parser.add_argument_group(
        "running on recordings (--overlap is of a clip, default 0.5; --nms-iou is 0.7 by default)"
    ).add_argument
    add(
        "--front-end",
        metavar="|".join(_core.listener.FRONT_ENDS),
        help="the spectrogram that the model was trained on",
    )
    add(
        "--spectrogram",
        type=_settings,
        metavar="SETTINGS",
        help="for plain: rate=8000,clip=2,fft=256,hop=64",
    )
    add("--songs", metavar="FILE", help="a CSV of the merged songs, at --score")
    add_scoring_options(parser)
    add_result_options(parser)


def run(arguments: argparse.Namespace) -> int:
    reports = result_destinations(arguments)
    if arguments.truth is None and any(reports):
        raise _core.Error("a report of scores needs --truth. The detections go to --output")
    read = [arguments.model, arguments.truth, arguments.model_config, arguments.model_classes]
    check_outputs(
        arguments,
        [arguments.output, arguments.songs, *reports],
        read,
        arguments.inputs,
    )
    given = {
        name: value
        for name, value in vars(arguments).items()
        if value is not None and value is not False
    }
    on_sound = given.keys() & _FOR_SOUND or _core.listener.holds_only_recordings(
        arguments.inputs[0]
    )
    if on_sound and (idle := given.keys() & _FOR_PICTURES):
        raise _core.Error(f"--{min(idle).replace('_', '-')} is for pictures, not recordings")
    options = {name: given[name] for name in given.keys() & {*_SHARED, *_FOR_PICTURES, *_FOR_SOUND}}
    options |= dict(scoring_options(arguments), client=arguments.scheduler)
    paths = arguments.model, arguments.inputs, arguments.output
    done = sound.run(*paths, **options) if on_sound else runtime.run(*paths, **options)
    if "-" not in reports:
        print(done.summary, end="" if done.result is None else "\n")
    if done.result is not None:
        show_result(done.result, arguments)
    return 0
