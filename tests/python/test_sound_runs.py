"""From generated recordings of whistles, through ONNX models that listen, to a DER."""

import json

import numpy as np
import onnx
import pytest
import soundfile
from onnx import parser

import detmetrics as dm
from detmetrics import sound
from detmetrics.media.recordings import read_blocks

HEADER = "Filename,Start Time (s),End Time (s),Low Freq (Hz),High Freq (Hz),Species eBird Code\n"
PITCH = {"owl": 1000, "wren": 6000}

# One box around the brightest pixels. Its class is 1 if it lies in the upper half.
BOX_MODEL = """
<ir_version: 9, opset_import: ["" : 17]>
boxes (float[1, 3, 256, 256] images) => (float[1, 300, 6] output0)
<int64 green = {1}, float bright = {0.9}, int64 one = {1}, int64 middle = {128},
 float sure = {0.9}, int64[3] shape = {1, 1, 6}, int64[6] pads = {0, 0, 0, 0, 299, 0}>
{
    plane = Gather <axis = 1> (images, green)
    over = Greater (plane, bright)
    lit = Cast <to = 1> (over)
    columns = ReduceMax <axes = [1], keepdims = 0> (lit)
    rows = ReduceMax <axes = [2], keepdims = 0> (lit)
    left = ArgMax <axis = 1> (columns)
    top = ArgMax <axis = 1> (rows)
    last_column = ArgMax <axis = 1, select_last_index = 1> (columns)
    last_row = ArgMax <axis = 1, select_last_index = 1> (rows)
    right = Add (last_column, one)
    bottom = Add (last_row, one)
    whole_corners = Concat <axis = 1> (left, top, right, bottom)
    corners = Cast <to = 1> (whole_corners)
    any = ReduceMax <axes = [1]> (rows)
    score = Mul (any, sure)
    high = Less (top, middle)
    label = Cast <to = 1> (high)
    flat = Concat <axis = 1> (corners, score, label)
    row = Reshape (flat, shape)
    output0 = Pad (row, pads)
}
"""

# BirdBox's whole-pipeline form: a song for each run of loud samples.
PIPELINE_MODEL = """
<ir_version: 9, opset_import: ["" : 17]>
songs (float[N] audio, float[1] conf, float[1] song_gap) => (float[K, 8] detections)
<int64[2] front = {1, 0}, int64[2] back = {0, 1}, float rate = {1000.0},
 float[1, 6] rest = {100.0, 400.0, 0.5, 0.7, 2.0, 1.0}>
{
    over = Greater (audio, conf)
    loud = Cast <to = 1> (over)
    before = Pad (loud, front)
    after = Pad (loud, back)
    rises = Greater (after, before)
    falls = Less (after, before)
    starts = NonZero (rises)
    ends = NonZero (falls)
    both = Concat <axis = 0> (starts, ends)
    pairs = Transpose (both)
    samples = Cast <to = 1> (pairs)
    times = Div (samples, rate)
    first = ReduceMin <axes = [1]> (times)
    zeros = Sub (first, first)
    others = Add (zeros, rest)
    detections = Concat <axis = 1> (times, others)
}
"""


def save_model(path, text, **metadata):
    model = parser.parse_model(text)
    onnx.helper.set_model_props(model, metadata)
    onnx.save(model, path)
    return path


@pytest.fixture
def model(tmp_path):
    return save_model(tmp_path / "boxes.onnx", BOX_MODEL, names="{0: 'owl', 1: 'wren'}")


def whistle(path, rate, seconds, songs):
    """Saves a recording, and returns its rows of the truth."""
    time = np.arange(int(rate * seconds)) / rate
    samples = np.random.default_rng(1).normal(0, 0.002, len(time))
    for name, start, end in songs:
        swell = np.clip(np.minimum(time - start, end - time) / 0.02, 0, 1)
        samples += 0.3 * swell * np.sin(2 * np.pi * PITCH[name] * time)
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, samples, rate)
    rows = ((a, b, PITCH[name] - 60, PITCH[name] + 60, name) for name, a, b in songs)
    return "".join(f"{path.name},{','.join(map(str, row))}\n" for row in rows)


@pytest.fixture
def site(tmp_path, write):
    folder = tmp_path / "site"
    rows = whistle(folder / "a.wav", 44_100, 13, [("owl", 1, 2), ("wren", 5.5, 7.7)])
    rows += whistle(folder / "deep/b.flac", 32_000, 6.7, [("wren", 5.9, 6.7)])
    return folder, write("truth.csv", HEADER + rows)


def test_a_recording_goes_through_an_onnx_model_to_a_der(model, site, tmp_path, cli):
    folder, truth = site
    output, songs = tmp_path / "heard.json", tmp_path / "songs.csv"
    words = [model, folder, "--front-end", "log-floor", "--output", output, "--truth", truth]
    found = cli("run", *words, "--songs", songs, "--score", 0.9, "--iou", 0.25, "--json", "-").json
    assert [found["overall"][name] for name in ("tp", "fp", "fn")] == [3, 0, 0]
    assert found["settings"]["shape"] == "time-frequency"
    assert 0 < found["timeline"]["der"] < 0.05
    assert found["timeline"]["hours"] * 3600 == pytest.approx(19.7)

    saved = json.loads(output.read_text())
    assert saved["model_config"]["front_end"]["name"] == "log-floor"
    assert len(saved["detections"]) > 3
    assert max(d["time_end"] for d in saved["detections"] if d["filename"] == "deep/b.flac") <= 6.7
    assert dm.evaluate(truth, songs).to_dict()["timeline"]["der"] == found["timeline"]["der"]


def test_a_plain_spectrogram_maps_back_to_seconds_and_hertz(model, tmp_path):
    whistle(tmp_path / "a.wav", 16_000, 4, [("wren", 2.5, 3.5)])
    settings = {"rate": 16_000, "clip": 4, "fft": 510, "hop": 250, "range": 20}
    config = {"resize": "stretch"}
    files = tmp_path / "a.wav", tmp_path / "heard.json"
    sound.run(model, *files, front_end="plain", spectrogram=settings, model_config=config)
    (heard,) = json.loads(files[1].read_text())["detections"]
    assert [heard["time_start"], heard["time_end"]] == pytest.approx([2.5, 3.5], abs=0.04)
    assert 5950 < heard["freq_low_hz"] < 6000 < heard["freq_high_hz"] < 6050


def test_the_whole_pipeline_form_hears_a_long_recording_in_stretches(tmp_path):
    metadata = {"sample_rate": "1000", "default_conf": "0.2", "names": '{"0": "owl", "1": "wren"}'}
    model = save_model(tmp_path / "whole.onnx", PIPELINE_MODEL, **metadata)
    songs = [(1, 2), (200, 201), (239, 242), (245, 246), (470, 530), (700, 710)]
    samples = np.zeros(710_000)
    for start, end in songs:
        samples[1000 * start : 1000 * end] = 0.5
    soundfile.write(tmp_path / "long.wav", samples, 1000)
    sound.run(model, tmp_path / "long.wav", tmp_path / "heard.json")
    heard = json.loads((tmp_path / "heard.json").read_text())["detections"]
    songs[4:5] = [(470, 510), (510, 530)]  # It outlasts the half minute after its stretch.
    assert [(d["time_start"], d["time_end"]) for d in heard] == songs
    assert {(d["species"], d["confidence"]) for d in heard} == {("wren", 0.7)}
    assert (
        sound.run(model, tmp_path / "long.wav", tmp_path / "none.json", score=0.6).detections == 0
    )


def test_a_damaged_recording_counts_as_missed(model, site, tmp_path):
    folder, truth = site
    (folder / "deep/b.flac").write_bytes(b"not sound")
    options = {"front_end": "log-floor", "truth": truth, "iou": 0.25, "quiet": True}
    done = sound.run(model, folder, tmp_path / "heard.json", **options)
    assert list(done.failures) == ["deep/b.flac"]
    assert (done.result.overall.tp, done.result.overall.fn) == (2, 1)
    assert "inference failed" in done.result.warnings[0]
    with pytest.raises(dm.Error, match="1 recording with no file"):
        sound.run(model, folder / "a.wav", tmp_path / "heard.json", **options)
    with pytest.raises(dm.Error, match="every recording failed"):
        sound.run(model, folder / "deep", tmp_path / "nothing.json", not_run="skip", **options)
    assert not (tmp_path / "nothing.json").exists()


def test_an_interrupted_run_on_recordings_resumes(model, site, tmp_path, monkeypatch):
    how = {"front_end": "pcen", "quiet": True}
    whole = sound.run(model, site[0], tmp_path / "whole.json", **how)

    def up_to_the_flac(path, rate):
        if path.suffix == ".flac":
            raise KeyboardInterrupt
        return read_blocks(path, rate)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        patch.setattr(sound, "read_blocks", up_to_the_flac)
        sound.run(model, site[0], tmp_path / "found.json", **how)
    with pytest.raises(dm.Error, match='was "pcen" and is now "log-floor"'):
        sound.run(model, site[0], tmp_path / "found.json", front_end="log-floor")
    done = sound.run(model, site[0], tmp_path / "found.json", **how)
    assert (done.resumed, done.seconds) == (1, whole.seconds)
    assert done.output.read_text() == whole.output.read_text()


def test_the_front_end_is_never_guessed_and_no_input_is_overwritten(model, site, tmp_path):
    with pytest.raises(dm.Error, match="state the front end"):
        sound.run(model, site[0], tmp_path / "heard.json")
    with pytest.raises(dm.Error, match="it is also an input"):
        sound.run(model, site[0], site[0] / "a.wav", front_end="pcen")
    (site[0] / "a.flac").touch()
    with pytest.raises(dm.Error, match="would be one recording"):
        sound.run(model, site[0], tmp_path / "heard.json", front_end="pcen")
