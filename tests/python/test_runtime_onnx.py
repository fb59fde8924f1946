"""ONNX files: their types, metadata and devices, the hub, and real models."""

import hashlib
import json

import numpy as np
import onnxruntime
import pytest
from onnx import TensorProto

import detmetrics as dm
from detmetrics.runtime import run
from painted import boxes_in, detect, end_to_end, paint, save_onnx, table

WIDTH, HEIGHT = 128, 96
ONE_BIRD = {"output0": table(300, 6, [[10, 23, 30, 43]], [0.75, 1])}


@pytest.fixture
def picture(tmp_path):
    return paint(tmp_path / "field.png", (256, 140), [])


def test_names_and_hash_come_from_the_file_and_half_precision_works(picture, tmp_path):
    names = {0: "Cooper's hawk", 1: 'bl\u00e5mes "tit": it\'s'}
    model = save_onnx(
        tmp_path / "half.onnx",
        {"output0": ONE_BIRD["output0"].astype(np.float16)},
        {"images": (TensorProto.FLOAT16, [1, 3, HEIGHT, WIDTH])},
        names=repr(names),
    )
    coco = detect(model, picture)
    assert {each["id"]: each["name"] for each in coco["categories"]} == names
    assert coco["info"]["model"]["sha256"] == hashlib.sha256(model.read_bytes()).hexdigest()
    assert boxes_in(coco).tolist() == [[20, 20, 40, 40]]


def test_rt_detr_is_told_the_size_of_its_input(picture, tmp_path):
    model = save_onnx(
        tmp_path / "rtdetr.onnx",
        {"labels": [[1]], "boxes": np.float32([[[32, 24, 64, 48]]]), "scores": np.float32([[0.5]])},
        {
            "images": (TensorProto.FLOAT, ["n", 3, HEIGHT, WIDTH]),
            "orig_target_sizes": (TensorProto.INT64, ["n", 2]),
        },
    )
    assert boxes_in(detect(model, picture)).tolist() == [[64, 35, 64, 35]]


def test_a_hub_address_fetches_the_model_and_its_names(picture, tmp_path, monkeypatch):
    hub = pytest.importorskip("huggingface_hub")
    answer = table(7, 7, [[0.5, 0.5, 0.25, 0.5]], [0, 9, 0], [0] * 6 + [20])
    save_onnx(
        tmp_path / "owner/birds/v2/onnx/model.onnx",
        {"logits": answer[..., 4:], "pred_boxes": answer[..., :4]},
        {
            "pixel_values": (TensorProto.FLOAT, ["n", 3, "h", "w"]),
            "pixel_mask": (TensorProto.INT64, ["n", 64, 64]),
        },
    )
    config = {"model_type": "detr", "id2label": {"1": "gull", "0": "crow"}}
    (tmp_path / "owner/birds/v2/config.json").write_text(json.dumps(config))

    unreachable = []

    def download(repo, file, revision):
        if file in unreachable:
            raise hub.errors.LocalEntryNotFoundError("the Hub is down")
        if not (path := tmp_path / repo / revision / file).exists():
            raise hub.errors.EntryNotFoundError("no such entry")
        return str(path)

    monkeypatch.setattr(hub, "hf_hub_download", download)
    coco = detect("hf://owner/birds@v2/onnx/model.onnx", picture, only="gull")
    assert boxes_in(coco).tolist() == [[96, 35, 64, 70]]
    with pytest.raises(dm.Error, match=r"cannot download hf://owner/birds@v2/x\.onnx"):
        detect("hf://owner/birds@v2/x.onnx", picture)
    with pytest.raises(dm.Error, match="Write it as"):
        detect("hf://owner/birds", picture)
    unreachable.append("preprocessor_config.json")
    with pytest.raises(dm.Error, match=r"preprocessor_config.json.*the Hub is down"):
        detect("hf://owner/birds@v2/onnx/model.onnx", picture)


@pytest.mark.parametrize("device", ["cuda", "tensorrt"])
def test_a_missing_device_is_an_error(picture, tmp_path, monkeypatch, device):
    model = save_onnx(tmp_path / "model.onnx", ONE_BIRD)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    session = onnxruntime.InferenceSession(model, providers=["CPUExecutionProvider"])
    monkeypatch.setattr(onnxruntime, "get_available_providers", session.get_providers)
    with pytest.raises(dm.Error, match=r"onnxruntime-gpu && pip install 'detmetrics\[gpu\]'"):
        detect(model, picture, device=device)
    # A GPU build whose libraries are missing lists the provider, and then starts without it.
    listed = ["TensorrtExecutionProvider", "CUDAExecutionProvider"]
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: listed)
    monkeypatch.setattr(onnxruntime, "InferenceSession", lambda *_, **__: session)
    with pytest.raises(dm.Error, match="did not start"):
        detect(model, picture, device=device)
    with pytest.raises(dm.Error, match="chooses its own device"):
        detect(end_to_end(), picture, device=device)


def test_files_that_are_no_usable_model_are_refused(cli, picture, write, tmp_path):
    last = {"images": (TensorProto.UINT8, [1, HEIGHT, WIDTH, 3])}
    for model, message in [
        (write("text.onnx", "no model"), "cannot load it"),
        (tmp_path / "absent.onnx", "no such file"),
        (write("weights.pt", ""), "export it to ONNX"),
        (save_onnx(tmp_path / "last.onnx", ONE_BIRD, last), "takes integers [1, 96, 128, 3]"),
        (save_onnx(tmp_path / "turned.onnx", ONE_BIRD, task="obb"), "no upright boxes"),
    ]:
        done = cli("run", model, picture, "--output", tmp_path / "out.json")
        assert done.code == 2
        assert message in done.err
        assert model.name in done.err


@pytest.mark.parametrize(
    ("model", "ap50"),
    [
        ("yolox-nano/yolox_nano.onnx", 0.928),
        ("yolov8n-int8/yolov8n_int8.onnx", 0.957),
        ("yolo26n-int8/yolo26n_int8.onnx", 0.931),
    ],
)
def test_real_models_reach_the_ap_that_was_measured_elsewhere(data, tmp_path, model, ap50):
    sheep = data / "images/sheep-voc"
    done = run(
        data / "models" / model,
        sheep / "images",
        tmp_path / "out.json",
        truth=sheep / "gt_coco.json",
        only="sheep",
        threads=1,
    )
    assert done.result.overall.ap50 == pytest.approx(ap50, abs=0.02)
