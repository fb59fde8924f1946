"""The native ONNX Runtime backend, through examples/run_model. `.ci/native-runtime` builds it."""

import json
import os
import subprocess

import numpy as np
import pytest
from onnx import TensorProto
from PIL import Image, ImageOps

import detmetrics as dm
from painted import boxes_in, detect, paint, save_onnx, table

YOLOX = "models/yolox-nano/yolox_nano.onnx"
SHAPE = [1, 3, 96, 128]


@pytest.fixture
def native(tmp_path):
    def run(model, pictures, truth, name, *device):
        words = [model, pictures, truth, name, tmp_path / "native.json", *device]
        command = [os.environ["DETMETRICS_RUN_MODEL"], *words]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        return done, json.loads(words[4].read_text()) if done.returncode == 0 else None

    return run


@pytest.fixture
def field(tmp_path, write):
    """A picture and its truth."""
    truth = write("truth.csv", "image,label,xmin,ymin,xmax,ymax\na.png,bird,20,20,60,60\n")
    return paint(tmp_path / "photos/a.png", (256, 140), []).parent, truth


def test_a_real_model_reaches_the_ap_that_was_measured_elsewhere(native, data, tmp_path):
    sheep = data / "images/sheep-voc"
    done, _ = native(data / YOLOX, sheep / "images", sheep / "gt_coco.json", "sheep")
    assert done.returncode == 0, done.stderr
    ap50 = dm.evaluate(sheep / "gt_coco.json", tmp_path / "native.json").overall.ap50
    assert ap50 == pytest.approx(0.928, abs=0.02)
    assert "41 pictures" in done.stdout


def test_every_exif_orientation_gives_the_boxes_that_python_gives(native, data, tmp_path, write):
    photo = Image.open(sorted((data / "images/sheep-voc/images").iterdir())[0])
    (tmp_path / "photos").mkdir()
    for orientation in range(1, 9):
        # Each orientation undoes itself, except that 6 and 8 undo each other.
        photo.getexif()[0x0112] = {6: 8, 8: 6}.get(orientation, orientation)
        stored = ImageOps.exif_transpose(photo)
        exif = Image.Exif()
        exif[0x0112] = orientation
        stored.save(tmp_path / f"photos/{orientation}.jpg", exif=exif, quality=98)
    rows = "".join(f"{number}.jpg,sheep,1,1,9,9\n" for number in range(1, 9))
    truth = write("truth.csv", "image,label,xmin,ymin,xmax,ymax\n" + rows)
    _, ours = native(data / YOLOX, tmp_path / "photos", truth, "sheep")
    python = detect(data / YOLOX, tmp_path / "photos", only="sheep")
    best = [
        [next(a["bbox"] for a in coco["annotations"] if a["image_id"] == n) for n in range(1, 9)]
        for coco in (ours, python)
    ]
    assert np.array(best[0]) == pytest.approx(np.array(best[1]), abs=1)
    assert ours["images"] == python["images"]
    assert ours["info"]["model"] == python["info"]["model"]


@pytest.mark.parametrize(
    ("outputs", "inputs"),
    [
        (
            {"out": table(300, 6, [[10, 23, 30, 43]], [0.75, 1]).astype(np.float16)},
            {"images": (TensorProto.FLOAT16, SHAPE)},
        ),
        (
            {"labels": [[1]], "boxes": np.float32([[[8, 9, 30, 40]]]), "scores": [[0.5]]},
            {
                "images": (TensorProto.FLOAT, SHAPE),
                "orig_target_sizes": (TensorProto.INT64, ["n", 2]),
            },
        ),
    ],
)
def test_other_element_types_give_what_python_gives(native, field, tmp_path, outputs, inputs):
    model = save_onnx(tmp_path / "model.onnx", outputs, inputs, names="{0: 'cat', 1: 'bird'}")
    _, coco = native(model, *field, "bird")
    assert len(boxes_in(coco)) == 1
    assert coco["annotations"] == detect(model, field[0], only="bird")["annotations"]


def test_a_missing_device_or_a_broken_model_is_an_error(native, field, tmp_path, write):
    model = save_onnx(tmp_path / "model.onnx", {"out": table(300, 6, [[1, 2, 3, 4]], [1, 0])})
    for words, message in [
        ((model, *field, "0", "cuda"), "needs a GPU build of ONNX Runtime"),
        ((model, *field, "0", "tensorrt"), "and TensorRT"),
        ((write("text.onnx", "no model"), *field, "0"), "text.onnx: ONNX Runtime"),
    ]:
        done, _ = native(*words)
        assert (done.returncode, done.stdout) == (2, "")
        assert message in done.stderr
