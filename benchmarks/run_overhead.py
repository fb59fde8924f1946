"""The time around the forward pass of one ONNX file: detmetrics against Ultralytics and SAHI.

Loading the model is not counted. In the race, every forward pass has one thread, and is timed at
ONNX Runtime's door. It needs the real test data, and ultralytics and sahi.
"""

import argparse
import json
import os
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import onnxruntime
from PIL import Image

import detmetrics as dm
from detmetrics.runtime import run

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from pasted_birds import make_frames

os.environ |= {"YOLO_OFFLINE": "true", "YOLO_AUTOINSTALL": "false", "YOLO_VERBOSE": "false"}
MIN_SCORE = 0.25
Session = onnxruntime.InferenceSession


def clocks() -> np.ndarray:
    return np.array([time.perf_counter(), time.process_time()])


class Metered(Session):
    """Counts the seconds inside every pass after the first, which ends the loading."""

    threads, start, inside = 1, None, np.zeros(2)

    def __init__(self, path, sess_options=None, **others):
        options = sess_options or onnxruntime.SessionOptions()
        options.intra_op_num_threads = Metered.threads
        super().__init__(path, options, **others)

    @contextmanager
    def metered(self):
        before = np.array([time.perf_counter(), time.thread_time()])
        yield
        Metered.inside += np.array([time.perf_counter(), time.thread_time()]) - before
        if Metered.start is None:
            Metered.start, Metered.inside = clocks(), np.zeros(2)

    def run(self, *arguments):
        with self.metered():
            return super().run(*arguments)

    def run_with_iobinding(self, *arguments):
        with self.metered():
            return super().run_with_iobinding(*arguments)


def ours(model: Path, folder: Path, output: Path) -> None:
    Metered.start = None
    run(model, folder, output, min_score=MIN_SCORE, quiet=True)


def ultralytics(model: Path, folder: Path, output: Path) -> None:
    from ultralytics import YOLO

    yolo = YOLO(model, task="detect")
    yolo(np.zeros((64, 64, 3), np.uint8), conf=MIN_SCORE, iou=0.5)
    Metered.start, Metered.inside = clocks(), np.zeros(2)
    answers = yolo(folder, stream=True, conf=MIN_SCORE, iou=0.5)
    save(output, {each.path: each.boxes.data.tolist() for each in answers})


def sahi(model: Path, folder: Path, output: Path) -> None:
    from sahi import AutoDetectionModel
    from sahi.predict import get_prediction, get_sliced_prediction

    yolo = AutoDetectionModel.from_pretrained(
        "ultralytics", str(model), confidence_threshold=MIN_SCORE, device="cpu", task="detect"
    )
    get_prediction(np.zeros((64, 64, 3), np.uint8), yolo)
    Metered.start, Metered.inside = clocks(), np.zeros(2)
    found = {}
    for path in folder.iterdir():
        answer = get_sliced_prediction(str(path), yolo, 640, 640, verbose=0)
        found[path] = [
            [*map(float, each.bbox.to_xyxy()), float(each.score.value), each.category.id]
            for each in answer.object_prediction_list
        ]
    save(output, found)


def save(output: Path, found: dict) -> None:
    """As truth, against which our detections are scored."""
    images = [{"id": number, "file_name": Path(path).name} for number, path in enumerate(found)]
    boxes = [
        {"image_id": number, "category_id": 0, "bbox": [x, y, right - x, bottom - y]}
        for number, rows in enumerate(found.values())
        for x, y, right, bottom, score, _ in rows
        if score >= 2 * MIN_SCORE
    ]
    classes = [{"id": 0, "name": "any"}]
    output.write_text(json.dumps({"images": images, "annotations": boxes, "categories": classes}))


def race(peer, model: Path, folder: Path, work: Path, least_agreement: float) -> None:
    outside, count = {}, len(list(folder.iterdir()))
    for entrant in (ours, peer):
        entrant(model, folder, work / f"{entrant.__name__}.json")
        outside[entrant] = (clocks() - Metered.start - Metered.inside) * 1000 / count
    theirs = work / f"{peer.__name__}.json"
    agreed = dm.evaluate(theirs, work / "ours.json", class_agnostic=True).overall.recall
    if agreed < least_agreement:
        sys.exit(f"we found only {agreed:.0%} of the confident boxes of {peer.__name__}")
    cells = (
        f"{a:,.1f} ms | {b:,.1f} ms | {a / b:.2f}"
        for a, b in zip(outside[ours], outside[peer], strict=True)
    )
    print(f"| {folder.name} | {peer.__name__} | {' | '.join(cells)} | {agreed:.0%} |", flush=True)


def against_bare_inference(model: Path, folder: Path, work: Path) -> None:
    """With every core, so that decoding has none to itself."""
    Metered.threads = 0
    session = Session(model)
    [picture] = session.get_inputs()
    feed = {picture.name: np.random.default_rng(0).random(picture.shape, np.float32)}
    passes = []
    real = Metered.run
    Metered.run = lambda *arguments: passes.append(1) or real(*arguments)
    ours(model, folder, work / "ours.json")
    whole = (clocks() - Metered.start)[0]
    Metered.run = real
    session.run(None, feed)
    start = time.perf_counter()
    for _ in passes[1:]:
        session.run(None, feed)
    bare = time.perf_counter() - start
    print(f"| {folder.name} | {model.name} | {whole:.2f} s | {bare:.2f} s | {whole / bare:.2f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of real test data")
    data = parser.parse_args().data
    yolo = data / "models/yolov8n-int8/yolov8n_int8.onnx"
    yolox = data / "models/yolox-nano/yolox_nano.onnx"
    onnxruntime.InferenceSession = Metered
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        (photos := work / "photos").mkdir()
        for path in sorted((data / "images/sheep-voc/images").iterdir())[:24]:
            Image.open(path).resize((1280, 960)).save(photos / path.name, quality=92)
        make_frames(data / "images/sparrows-cc0", work, 1, 640, (90, 160))

        print(
            "| Pictures | Peer | Our wait | Its wait | Ratio | Our CPU | Its CPU | Ratio | Agreed |"
        )
        print("|---|---|--:|--:|--:|--:|--:|--:|--:|")
        race(ultralytics, yolo, photos, work, 0.95)
        race(sahi, yolo, work / "frames", work, 0.8)
        print("\n| Pictures | Model | Whole run | Bare inference | Ratio |\n|---|---|--:|--:|--:|")
        against_bare_inference(yolo, photos, work)
        for folder in (photos, work / "frames"):
            against_bare_inference(yolox, folder, work)


if __name__ == "__main__":
    main()
