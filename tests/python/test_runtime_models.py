"""A model gets the input that it was trained on, and its numbers the names that they stand for."""

import hashlib
import json

import numpy as np
import onnx
import onnxruntime
import pytest
from onnx import TensorProto, parser
from test_runtime_families import BIRDS, SIZE, yolov8

import detmetrics as dm
from painted import (
    assert_same_rows,
    boxes_in,
    corners_in,
    detect,
    end_to_end,
    paint,
    save_onnx,
    table,
)

BIRD = table(300, 6, [[10, 23, 30, 43]], [0.75, 1])


@pytest.fixture
def frames(tmp_path):
    for number in range(5):
        paint(tmp_path / f"frames/{number}.png", (64, 48), [(number, 5, 9, 7)])
    return tmp_path / "frames"


@pytest.fixture
def picture(tmp_path):
    return paint(tmp_path / "birds.png", (256, 140), BIRDS)


def first_only(batch):
    answer = end_to_end(places=5)(batch)
    answer[1:] = 0
    return answer


def copies_the_first(batch):
    return np.repeat(end_to_end(places=50)(batch[:1] ** 8), len(batch), axis=0)


@pytest.mark.parametrize("model", [first_only, copies_the_first, lambda b: first_only(b)[:1]])
def test_a_model_that_cannot_take_a_batch_gets_single_pictures(frames, model):
    done = dm.run(model, frames, frames.parent / "out.json", batch=4, model_config={"size": 64})
    assert "so it gets 1 at a time" in done.warnings[0]
    assert boxes_in(json.loads(done.output.read_text()))[:, 0].tolist() == [0, 1, 2, 3, 4]


def test_a_batch_is_also_tried_on_real_pictures_if_the_trial_shows_nothing(frames):
    def blind_to_noise(batch):
        return first_only(batch) * (batch[0, 0] == batch[0, 1]).all()

    with pytest.raises(dm.Error, match="Pass --batch 1"):
        detect(blind_to_noise, frames, batch=4, model_config={"size": 64})


def test_a_model_file_chooses_among_heads_and_shares_are_told_from_pixels(picture):
    def two_heads(batch):
        shares = yolov8(batch)
        shares[0, :4] /= np.float32([128, 96, 128, 96])[:, None]
        shares[0, 0, -1] = 0.99
        return {"auxiliary": 0 * shares, "main": shares}

    coco = detect(two_heads, picture, model_config=SIZE | {"outputs": "main"})
    assert_same_rows(boxes_in(coco), BIRDS, 2.7)


def test_the_hash_covers_weights_under_any_name(picture, tmp_path):
    model = parser.parse_model(
        '<ir_version: 9, opset_import: ["" : 17]> g (float[1, 3, 96, 128] images) '
        "=> (float[1, 300, 6] out) { out = Identity (weights) }"
    )
    model.graph.initializer.append(onnx.numpy_helper.from_array(BIRD, "weights"))
    onnx.save(model, tmp_path / "m.onnx", save_as_external_data=True, location="blob.bin")
    whole = (tmp_path / "m.onnx").read_bytes() + (tmp_path / "blob.bin").read_bytes()
    info = detect(tmp_path / "m.onnx", picture)["info"]
    assert info["model"]["sha256"] == hashlib.sha256(whole).hexdigest()


def test_torchvision_keeps_cocos_own_numbers(picture):
    def retinanet(batch):
        return corners_in(batch[0])[:2], np.float32([0.9, 0.8]), np.array([16, 12])

    coco = detect(retinanet, picture, model_config={"classes": "coco"})
    names = {each["id"]: each["name"] for each in coco["categories"]}
    assert [names[number] for number in (1, 11, 13, 18, 90)] == [
        "person", "fire hydrant", "stop sign", "dog", "toothbrush",
    ]  # fmt: skip
    assert [names[each["category_id"]] for each in coco["annotations"]] == ["bird"]


def test_an_export_with_nms_inside_states_its_floor_and_keeps_to_its_batch(picture, tmp_path):
    inputs = {"images": (TensorProto.FLOAT, ["n", 3, 96, 128])}
    metadata = {"author": "Ultralytics", "batch": "1", "args": "{'batch': 1, 'nms': True}"}
    model = save_onnx(tmp_path / "m.onnx", {"out": 0 * BIRD}, inputs, **metadata)
    done = dm.run(model, picture, tmp_path / "out.json", batch=8)
    info = json.loads(done.output.read_text())["info"]
    assert (info["settings"]["batch"], info["model"]["score_floor"]) == (1, 0.25)
    assert "drops all that scores 0.25 or less" in done.warnings[1]


def test_a_gpu_gets_its_options_and_builds_outside_the_latency(frames, tmp_path, monkeypatch):
    """ONNX Runtime's GPU build is stood in for by its CPU build."""
    events, real = [], onnxruntime.InferenceSession

    class Session:
        def __init__(self, path, options, providers, **_):
            events.append(providers)
            self.real, self.names = real(path, options), dict(providers)

        def __getattr__(self, name):
            return getattr(self.real, name)

        def get_providers(self):
            return list(self.names)

        def run(self, _, feed):
            count = len(feed["images"])
            events.append(count)
            return [np.repeat(BIRD, count, axis=0)]

    names = ["TensorrtExecutionProvider", "CUDAExecutionProvider"]
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: names)
    monkeypatch.setattr(onnxruntime, "preload_dlls", lambda: events.append("preload"))
    monkeypatch.setattr(onnxruntime, "InferenceSession", Session)
    inputs = {"images": (TensorProto.FLOAT, ["n", 3, 96, 128])}
    model = save_onnx(tmp_path / "m.onnx", {"out": BIRD}, inputs)
    info = detect(model, frames, device="tensorrt:1", batch=3)["info"]

    assert events[0] == "preload"
    assert info["providers"] == dict(events[1])
    assert info["providers"][names[1]] == {"device_id": "1", "use_tf32": "0"}
    engines = tmp_path / "detmetrics/tensorrt" / info["model"]["sha256"]
    assert info["providers"][names[0]]["trt_engine_cache_path"] == str(engines)
    assert engines.is_dir()
    assert events[-4:] == [3, 3, 2, 2]  # A pass that is not timed goes before each new shape.
    fast = detect(model, frames, device="cuda", tf32=True)["info"]
    assert (fast["settings"]["tf32"], fast["providers"][names[1]]["use_tf32"]) == (True, "1")
