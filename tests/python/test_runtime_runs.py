"""Long runs: reading pictures, resuming, batches, and scoring at the end."""

import json
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from pycocotools.coco import COCO

import detmetrics as dm
from detmetrics.media import pictures
from detmetrics.runtime import run
from painted import assert_same_rows, boxes_in, detect, end_to_end, paint, save_onnx, table

MODEL = {"model_config": {"size": 64, "classes": ["bird"]}, "model_id": "weights 1"}


@pytest.fixture
def frames(tmp_path):
    for number in range(10):
        paint(tmp_path / f"frames/plot{number % 2}/{number}.png", (64, 48), [(number, 5, 9, 7)])
    return tmp_path / "frames"


def swayed_by_its_batch(batch):
    """As a model is that quantises its activations on the fly."""
    answer = end_to_end(places=5)(batch)
    answer[..., 4] *= 1 - answer[:, 0, 0].sum() / 1000
    return answer


def is_trial(batch):
    return (batch[0, 0] != batch[0, 1]).any()  # The painted pictures are grey.


def interrupted_after(calls, interrupt=None):
    left = iter(range(calls))

    def model(batch):
        if not is_trial(batch) and next(left, None) is None:
            raise KeyboardInterrupt if interrupt is None else interrupt()
        return swayed_by_its_batch(batch)

    return model


def without_times(coco):
    del coco["info"]["latency_ms"], coco["info"]["model"]["name"]
    return coco


def test_the_output_is_coco_with_the_settings_and_times(frames):
    paint(frames / ".thumbnails/0.png", (8, 8), [])
    (frames / "plot0/loop").symlink_to(frames)
    info = detect(end_to_end(), frames, min_score=0.2, **MODEL)["info"]
    coco = COCO(frames.parent / "detections.json")
    assert coco.imgs[6] == {"id": 6, "file_name": "plot1/1.png", "width": 64, "height": 48}
    assert [each["bbox"] for each in coco.imgToAnns[6]] == [[1, 5, 9, 7]]
    assert (len(coco.imgs), len(coco.anns)) == (10, 10)
    assert info["settings"]["min_score"] == 0.2
    for stage in ("decode", "preprocess", "inference", "postprocess", "total"):
        p50, p95, p99 = (info["latency_ms"][f"{stage}_p{percent}"] for percent in (50, 95, 99))
        assert 0 <= p50 <= p95 <= p99


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("suffix", ["jpg", "tif"])
def test_the_model_sees_a_picture_upright(tmp_path, orientation, suffix):
    upright = np.asarray(Image.open(paint(tmp_path / "up.png", (64, 40), [(8, 8, 16, 8)])))
    # From the EXIF standard: where the first stored row and column lie in the scene.
    mirrored = upright[:, ::-1] if orientation in (2, 3, 6, 7) else upright
    mirrored = mirrored[::-1] if orientation in (3, 4, 7, 8) else mirrored
    exif = Image.Exif()
    exif[0x0112] = orientation
    stored = Image.fromarray(mirrored.T if orientation > 4 else mirrored).convert("RGB")
    stored.save(tmp_path / f"a.{suffix}", exif=exif)
    coco = detect(end_to_end(), tmp_path / f"a.{suffix}", **MODEL)
    assert (coco["images"][0]["width"], coco["images"][0]["height"]) == (64, 40)
    assert boxes_in(coco).tolist() == [[8, 8, 16, 8]]


def test_16_bit_pictures_are_scaled_and_not_clipped(tmp_path):
    pixels = np.full((48, 64), 3000, np.uint16)
    pixels[5:15, 10:30] = 60000
    Image.fromarray(pixels).save(tmp_path / "thermal.png")
    assert_same_rows(
        boxes_in(detect(end_to_end(), tmp_path / "thermal.png", **MODEL)), [(10, 5, 20, 10)], 0.01
    )


def test_an_unreadable_picture_is_failed_and_not_empty(frames, write):
    whole = paint(frames / "a.jpg", (300, 300), [(5, 5, 99, 99)]).read_bytes()
    write("frames/a.jpg", whole[: len(whole) * 2 // 3])
    write(os.fsdecode(b"frames/b\xff\t.jpg"), "no picture")
    (frames / "c.jpg").symlink_to("gone")
    paint(frames / "d.png", (64, 48), [])
    done = run(end_to_end(), frames, frames.parent / "out.json", batch=3, **MODEL)
    images = json.loads(done.output.read_text())["images"]
    assert ["failure" in each for each in images[:5]] == [True, True, True, False, False]
    assert (done.pictures, done.failed, done.detections) == (14, 3, 10)
    assert "3 pictures failed" in done.warnings[0]


def test_a_run_in_which_every_picture_fails_is_an_error(frames):
    with pytest.raises(dm.Error, match=r"every picture failed.*output holds NaN"):
        detect(lambda _: np.full((1, 5, 84), np.nan), frames, **MODEL)
    assert list(frames.parent.iterdir()) == [frames]


def test_batches_fill_up_across_pictures_and_tiles(frames):
    sizes = []

    def model(batch):
        sizes.extend([] if is_trial(batch) else [len(batch)])
        return end_to_end()(batch)

    for tile, expected in [(0, [4, 4, 2]), (48, [*[4] * 7, 2])]:
        sizes.clear()
        batched = detect(model, frames, batch=4, tile=tile, **MODEL)["annotations"]
        assert sizes == expected
        assert batched == detect(model, frames, batch=1, tile=tile, **MODEL)["annotations"]


def test_decoding_runs_ahead_of_the_model_but_not_far(frames, monkeypatch):
    read, started, ahead = pictures.read_picture, [], []
    second_started = threading.Event()

    def counted(path, how):
        started.append(path)
        if len(started) == 2:
            second_started.set()
        return read(path, how)

    def model(batch):
        assert not started or second_started.wait(30)
        ahead.append(len(started) - len(ahead))
        return end_to_end()(batch)

    monkeypatch.setattr(pictures, "read_picture", counted)
    detect(model, frames, threads=1, **MODEL)
    assert max(ahead) == 1


def test_a_killed_run_resumes_and_gives_the_same_output(frames):
    expected = without_times(detect(swayed_by_its_batch, frames, batch=3, **MODEL))
    output = frames.parent / "detections.json"
    output.write_text("earlier")
    script = (
        "import os, sys; from test_runtime_runs import *; detect(interrupted_after("
        "2, lambda: os.kill(os.getpid(), 9)), Path(sys.argv[1]), batch=3, **MODEL)"
    )
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    killed = subprocess.run([sys.executable, "-c", script, frames], env=environment, check=False)
    assert killed.returncode == -signal.SIGKILL
    assert output.read_text() == "earlier"

    journal = Path(f"{output}.partial")
    lines = journal.read_bytes()
    # A kill or a power cut can end the journal anywhere.
    for damaged, resumed in [
        (lines, 6),
        (lines[:-1], 3),
        (lines[:-30] + b"\0" * 29 + b"\n", 3),
        (lines[:40], 0),
    ]:
        journal.write_bytes(damaged)
        assert run(swayed_by_its_batch, frames, output, batch=3, **MODEL).resumed == resumed
        assert without_times(json.loads(output.read_text())) == expected
        assert sorted(frames.parent.iterdir()) == [output, frames]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"model_id": "weights 2"}, "another model"),
        ({"model_id": ""}, "it has no hash"),
        ({"min_score": 0.5}, "its min_score was 0.01 and is now 0.5"),
        ({"tile": 32}, 'its tile was "auto" and is now 32'),
        ({"model_config": {"size": 64, "classes": ["gull"]}}, "other names"),
        ({"model_config": {"size": 96, "classes": ["bird"]}}, "its size was"),
        ("plot0/1.png", "the pictures have changed"),
        ("plot0/2.png", "the pictures have changed"),
    ],
)
def test_a_different_run_does_not_resume(frames, change, message):
    with pytest.raises(KeyboardInterrupt):
        detect(interrupted_after(4), frames, **MODEL)
    journal = frames.parent / "detections.json.partial"
    before = journal.read_bytes()
    if isinstance(change, str):
        paint(frames / change, (164, 148), [(5, 5, 30, 30)])
    options = MODEL if isinstance(change, str) else MODEL | change
    with pytest.raises(dm.Error, match=message):
        detect(swayed_by_its_batch, frames, **options)
    assert journal.read_bytes() == before
    assert len(detect(swayed_by_its_batch, frames, restart=True, **options)["images"]) >= 10


def test_two_runs_cannot_share_an_output(frames):
    with pytest.raises(dm.Error, match="another run is writing"):
        detect(interrupted_after(1, lambda: detect(end_to_end(), frames, **MODEL)), frames, **MODEL)


@pytest.fixture
def command(cli, tmp_path, write):
    """Runs a model of 80 classes, which sees a bird (14) and a cat (15), against one true box."""
    paint(tmp_path / "photos/a.png", (128, 96), [])
    answer = table(252, 84, [[20, 20, 20, 20], [80, 50, 20, 20]], np.zeros(80))
    answer[0, [0, 1], [4 + 14, 4 + 15]] = 0.9
    names = {n: f"thing {n}" for n in range(80)} | {14: "bird", 15: "cat"}

    def go(*words, named=True, label="bird", files=("a.png",)):
        metadata = {"names": repr(names)} if named else {}
        model = save_onnx(tmp_path / "model.onnx", {"out": answer.transpose(0, 2, 1)}, **metadata)
        truth = {
            "images": [{"id": n, "file_name": name} for n, name in enumerate(files, 7)],
            "categories": [{"id": 1, "name": label}],
            "annotations": [{"image_id": 7, "category_id": 1, "bbox": [10, 10, 20, 20]}],
        }
        paths = "--truth", write("truth.json", truth), "--output", tmp_path / "out.json"
        return cli("run", model, tmp_path / "photos", *paths, "--json", "-", *words)

    return go


def test_classes_that_the_truth_lacks_are_false_alarms_until_left_out(command, cli, tmp_path):
    done = command()
    assert (done.json["overall"]["tp"], done.json["overall"]["fp"]) == (1, 1)
    assert "pass --only bird" in done.err
    assert "inference_p50" in done.json["latency_ms"]
    again = cli("evaluate", tmp_path / "truth.json", tmp_path / "out.json", "--json", "-")
    assert again.json["classes"] == done.json["classes"]


@pytest.mark.parametrize(
    ("words", "given"),
    [
        ("--only bird", {}),
        ("--only 14", {}),
        ("--only bird --map bird=sparrow", {"label": "sparrow"}),
        ("--only sparrow --map bird=sparrow", {"label": "sparrow"}),
        ("--only bird", {"named": False}),
        ("--map 14=sparrow", {"named": False, "label": "sparrow"}),
        ("--only bird --class-agnostic", {"label": "sparrow"}),
    ],
)
def test_a_coco_model_is_scored_on_birds_alone(command, words, given):
    assert command(*words.split(), **given).json["overall"]["f1"] == 1


def test_a_file_of_classes_names_those_of_the_model(command, write):
    names = write("names.txt", "".join(f"class{n}\n" for n in range(80)))
    done = command("--classes", names, "--only", "class14", named=False, label="class14")
    assert done.json["overall"]["f1"] == 1
    done = command("--classes", write("short.txt", "bird\n"), named=False)
    assert "gives 80 classes, but the list of their names has 1" in done.err
    both = "--classes", write("short.txt", "class14\n"), "--model-classes", names
    assert command(*both, "--only", "class14", label="class14").json["overall"]["f1"] == 1


@pytest.mark.parametrize(
    ("words", "given", "message"),
    [
        ("--only brid", {}, "Did you mean 'bird'"),
        ("--only 80", {}, "unknown class '80'"),
        ("", {"label": "sparrow"}, "no class name is shared"),
        ("", {"named": False}, "does not name its classes"),
        ("", {"files": ["a.png", "b.png"]}, "1 image with no picture"),
        ("", {"files": ["b.png"]}, "none of its pictures"),
        ("--map brid=bird", {}, "Did you mean 'bird'"),
        ("--every 1", {}, "is for videos"),
        ("--pixel-range 9,1", {}, "from black up to white"),
        ("--device cuda:first", {}, "as in cuda:1"),
        ("--overlap 20", {}, "share of a tile"),
        ("--tile 5", {}, "32 pixels or more"),
        ("--tile 99999999999", {}, "not a valid value"),
        ("--min-score nan", {}, "from 0 to 1"),
        ("--batch 2", {}, "only batches of 1"),
        ("--device gpu", {}, "unknown device 'gpu'"),
        ("--iou 7", {}, "the IoU must be"),
    ],
)
def test_mistakes_are_refused_before_the_run(command, tmp_path, words, given, message):
    done = command(*words.split(), **given)
    assert done.code == 2
    assert message in done.err
    assert not list(tmp_path.glob("out.json*"))


def test_no_input_can_be_the_output(frames, write):
    truth = write("truth.json", "labels")
    for output in (truth, frames / "plot0/0.png"):
        before = output.read_bytes()
        with pytest.raises(dm.Error, match="cannot write"):
            run(end_to_end(), frames, output, truth=truth if output == truth else None, **MODEL)
        assert output.read_bytes() == before
