"""Generated videos of a bird that flies a pixel a frame."""

import json

import av
import numpy as np
import pytest
from test_runtime_runs import MODEL, interrupted_after, swayed_by_its_batch, without_times

import detmetrics as dm
from painted import detect, end_to_end, paint


def film(path, count=23, codec="ffv1", rotation=0):
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(path, "w") as video:
        stream = video.add_stream(codec, rate=10, width=64, height=48, pix_fmt="yuv420p")
        if rotation:
            stream.set_display_rotation(rotation)
        for number in range(count):
            pixels = np.zeros((48, 64, 3), np.uint8)
            pixels[8:16, number : number + 10] = 255
            video.mux(stream.encode(av.VideoFrame.from_ndarray(pixels)))
        video.mux(stream.encode())
    return path


@pytest.fixture
def site(tmp_path):
    for name in ("a.png", "z1.png", "z2.png"):
        paint(tmp_path / "site" / name, (64, 48), [(40, 8, 10, 8)])
    film(tmp_path / "site/cam/one.mkv")
    return film(tmp_path / "site/cam/two.v2.mp4", 7, "libx264").parents[1]


def test_a_frame_is_an_image_with_its_video_and_number(site):
    coco = detect(end_to_end(), site, every=0.5, **MODEL)
    images = coco["images"]
    assert [each.get("frame") for each in images] == [None, 0, 5, 10, 15, 20, 0, 5, None, None]
    assert images[7] == {
        "id": 8,
        "file_name": "cam/two.v2/frame000005",
        "width": 64,
        "height": 48,
        "video": "cam/two.v2",
        "frame": 5,
    }
    assert [each["bbox"][0] for each in coco["annotations"]] == [
        each.get("frame", 40) for each in images
    ]


def test_a_phones_video_is_turned_upright(tmp_path):
    coco = detect(end_to_end(), film(tmp_path / "a.mp4", 1, "libx264", rotation=-90), **MODEL)
    assert coco["annotations"][0]["bbox"] == [32, 0, 8, 10]  # The top left went clockwise.


@pytest.mark.parametrize(("calls", "resumed"), [(1, 0), (3, 7), (9, 22), (12, 30)])
def test_a_run_resumes_within_a_video(site, calls, resumed):
    how = MODEL | {"batch": 3}
    whole = without_times(detect(swayed_by_its_batch, site, **how))
    with pytest.raises(KeyboardInterrupt):
        detect(interrupted_after(calls), site, **how)
    done = dm.run(swayed_by_its_batch, site, site.parent / "detections.json", **how)
    assert done.resumed >= resumed
    assert without_times(json.loads(done.output.read_text())) == whole
    assert len(whole["images"]) == 33


def test_a_damaged_video_is_a_failure_and_two_cannot_share_a_name(site, write):
    write("site/b.mp4", "#EXTM3U\n#EXTINF:1,\ncam/one.mkv\n")
    done = dm.run(end_to_end(), site, site.parent / "out.json", **MODEL)
    assert (done.pictures, done.failed) == (34, 1)
    assert "b.mp4" in done.warnings[0]
    write("site/b.avi", "")
    with pytest.raises(dm.Error, match="would be one video"):
        detect(end_to_end(), site, **MODEL)


def test_frames_join_mot_labels_and_skipped_ones_are_no_misses(tmp_path, write):
    film(tmp_path / "videos/one.mkv")
    rows = "".join(f"{n + 1},1,{n + 1},9,10,8,1,1,1\n" for n in range(23))
    truth = write("labels/one/gt/gt.txt", rows).parents[2]
    how = MODEL | {"truth": truth, "class_agnostic": True, "by": "video"}
    for every, frames in [(None, 23), (1, 3)]:
        done = dm.run(end_to_end(), tmp_path / "videos", tmp_path / "out.json", every=every, **how)
        overall = done.result.overall
        assert (overall.tp, overall.fp, overall.fn) == (frames, 0, 0)
