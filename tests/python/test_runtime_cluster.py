"""A run on a Dask cluster gives the output of one process, whatever becomes of its workers."""

import json
import os
import signal

import numpy as np
import pytest
from distributed import Client, LocalCluster

import detmetrics as dm
from painted import detect, end_to_end, mask_r_cnn, paint, save_onnx, table

MODEL = {"model_config": {"size": 64, "classes": ["bird"]}, "model_id": "weights 1", "batch": 3}


@pytest.fixture(scope="module")
def client():
    local = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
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
