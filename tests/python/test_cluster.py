"""Work on a Dask cluster gives the output of one process, whatever becomes of its workers."""

import json
import os
import signal

import numpy as np
import pytest
from distributed import Client, LocalCluster, WorkerPlugin
from test_runtime_runs import interrupted_after
from test_runtime_videos import film
from test_sound_runs import BOX_MODEL, save_model, whistle

import detmetrics as dm
from painted import detect, end_to_end, mask_r_cnn, paint, save_onnx, table
from scenes import as_batches, random_scene

MODEL = {"model_config": {"size": 64, "classes": ["bird"]}, "model_id": "weights 1", "batch": 3}


@pytest.fixture(scope="module")
def client():
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster, Client(cluster) as it:
        yield it


@pytest.fixture
def frames(tmp_path, write):
    for number in range(60):
        paint(
            tmp_path / f"frames/{number:02}.png", (64, 48), [(number % 50, 5, 9, 4 + number // 2)]
        )
    write("frames/20.png", "no picture")
    paint(tmp_path / "frames/30.png", (300, 200), [(50, 50, 20, 20)])
    return tmp_path / "frames"


def model_that(stumbles):
    """Its scores depend on the batch. It calls `stumbles` at the bird of picture 41."""
    find = end_to_end(places=5)

    def model(batch):
        answer = find(batch)
        if (answer[:, 0, 0] == 41).any():
            stumbles()
        answer[..., 4] *= 1 - answer[:, 0, 0].sum() / 1000
        return answer

    return model


def comparable(coco):
    del coco["info"]["latency_ms"]
    return coco


def test_a_killed_worker_changes_nothing(client, frames, tmp_path):
    def die_once():
        if not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os.kill(os.getpid(), signal.SIGKILL)

    alone = comparable(detect(model_that(lambda: None), frames, **MODEL))
    assert comparable(detect(model_that(die_once), frames, client=client, **MODEL)) == alone
    assert (tmp_path / "died").exists()
    assert len(alone["annotations"]) == 59


def test_a_run_that_stopped_on_a_cluster_resumes_anywhere(client, frames):
    def fail():
        raise dm.Error("out of memory")

    alone = comparable(detect(model_that(lambda: None), frames, **MODEL))
    for resuming in (client, None):
        with pytest.raises(dm.Error, match="out of memory"):
            detect(model_that(fail), frames, client=client, **MODEL)
        assert (frames.parent / "detections.json.partial").read_text().count("\n") == 1 + 36
        resumed = detect(model_that(lambda: None), frames, client=resuming, **MODEL)
        assert comparable(resumed) == alone


def test_masks_come_back_from_the_workers(client, frames):
    how = {"model_config": {"size": 64}, "masks": True}
    spread = detect(mask_r_cnn, frames, client=client, **how)["annotations"]
    assert spread == detect(mask_r_cnn, frames, **how)["annotations"]
    assert len({each["segmentation"]["counts"] for each in spread}) > 50


def test_the_command_takes_an_address_and_relative_paths(client, frames, cli, monkeypatch):
    monkeypatch.chdir(frames.parent)
    save_onnx(
        frames.parent / "m.onnx", {"out": table(300, 6, np.array([[9, 9, 40, 40]]), [0.7, 0])}
    )
    words = "run", "m.onnx", "frames", "--scheduler", client.scheduler.address, "--output"
    assert cli(*words, "spread.json").code == 0
    spread = json.loads((frames.parent / "spread.json").read_text())
    assert comparable(spread) == comparable(detect("m.onnx", frames))

    # The device is asked of the workers, and these have no GPU.
    done = cli(*words, "gpu.json", "--device", "cuda")
    assert done.code == 2
    assert "the device cuda cannot be used" in done.err


def test_a_cluster_goes_on_within_a_video(client, frames):
    film(frames / "04.mkv")
    alone = comparable(detect(model_that(lambda: None), frames, **MODEL))
    with pytest.raises(KeyboardInterrupt):
        detect(interrupted_after(4), frames, **MODEL)
    assert '"frame":5' in (frames.parent / "detections.json.partial").read_text()
    assert comparable(detect(model_that(lambda: None), frames, client=client, **MODEL)) == alone


def test_recordings_are_shared_out_too(client, cli, tmp_path):
    for number in range(3):
        whistle(tmp_path / f"site/{number}.wav", 32_000, 3, [("owl", 1, 1.5 + number / 2)])
    words = "run", save_model(tmp_path / "m.onnx", BOX_MODEL), tmp_path / "site", "--front-end"
    cli(*words, "log-floor", "--output", tmp_path / "alone.json")
    address = client.scheduler.address
    cli(*words, "log-floor", "--output", tmp_path / "spread.json", "--scheduler", address)
    assert (tmp_path / "spread.json").read_text() == (tmp_path / "alone.json").read_text()
    assert len(json.loads((tmp_path / "alone.json").read_text())["detections"]) == 3


@pytest.mark.parametrize("kind", ["voc", "yolo"])
def test_evaluate_shares_out_label_files_and_outlives_a_worker(client, write, cli, tmp_path, kind):
    labels, detections = random_scene(0, images=40)
    truth, found = tmp_path / "labels", tmp_path / "found"
    dm.convert(write("t.json", labels), truth, to=kind)
    dm.convert(write("d.json", labels | {"annotations": detections}), found, to="yolo")

    class DieOnce(WorkerPlugin):
        def transition(self, key, start, finish, **_):
            if finish == "memory" and not (tmp_path / "died").exists():
                (tmp_path / "died").touch()
                os.kill(os.getpid(), signal.SIGKILL)

    client.wait_for_workers(2)
    client.register_plugin(DieOnce(), name="die")
    alone = dm.evaluate(truth, found)
    assert alone.overall.tp > 50
    assert dm.evaluate(truth, found, client=client).to_json() == alone.to_json()
    assert (tmp_path / "died").exists()
    assert cli("evaluate", truth, found, "--scheduler", client.scheduler.address).out == str(alone)

    write(next(found.rglob("frame7.txt")), "0 0.5 0.5 wide 0.1 0.9")
    with pytest.raises(dm.Error, match=r"frame7\.txt, line 1"):
        dm.evaluate(truth, found, client=client)


def test_evaluators_come_back_from_workers_and_merge(client):
    def scored(predictions, targets):
        evaluator = dm.Evaluator(box_format="xywh", by="size")
        evaluator.update(predictions, targets)
        return evaluator

    predictions, targets = as_batches(*random_scene(0, crowds=True))
    parts = [client.submit(scored, predictions[i::3], targets[i::3]) for i in range(3)]
    total, *others = client.gather(parts)
    for other in others:
        total.merge(other)
    assert total.compute().to_json() == scored(predictions, targets).compute().to_json()
