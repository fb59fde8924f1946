"""The front ends against BirdBox's own output, and against their formulas in NumPy."""

import json

import numpy as np
import pytest
import soundfile
from PIL import Image
from scipy import signal

import detmetrics as dm
from detmetrics import sound
from detmetrics.media import recordings

RATE = 32_000


def test_pcen_gives_the_values_and_pictures_of_birdbox(data):
    folder = data / "audio/birdbox_frontend"
    clips = list(sound.clips(folder / "cedar_32k_7s5.wav", "pcen"))
    for clip, row in zip(clips, json.loads((folder / "expected.json").read_text()), strict=True):
        found = {"start": clip.start, "mean": clip.values.mean(), "max": clip.values.max()}
        assert found == pytest.approx(row, abs=1e-4)
    for number in (0, 3):
        values = np.fromfile(folder / f"pcen_clip{number}.f32", "<f4").reshape(256, 252)
        assert np.abs(clips[number].values - values).max() < 1e-4
        picture = np.asarray(Image.open(folder / f"pcen_clip{number}.png").convert("RGB"))
        # A value within rounding of the step between two colours may get either.
        assert (clips[number].picture != picture).any(axis=2).sum() <= 3


def power(samples, window, hop):
    frames = np.lib.stride_tricks.sliding_window_view(samples, len(window))[::hop]
    return np.abs(np.fft.rfft(frames * window)).T ** 2


def mel_filters(rate, fft, bands, low, high):
    mels = np.linspace(*(2595 * np.log10(1 + np.array([low, high]) / 700)), bands + 2)
    edges, hertz = 700 * (10 ** (mels / 2595) - 1), np.fft.rfftfreq(fft, 1 / rate)
    triples = np.lib.stride_tricks.sliding_window_view(edges, 3)
    return np.array([np.interp(hertz, e, [0, 2 / (e[2] - e[0]), 0]) for e in triples])


def birdbox_power(samples):
    padded = np.concatenate([samples[:16_000], samples]) * 2.0**31
    window = signal.get_window("flattop", 2048)
    return mel_filters(RATE, 2048, 256, 50, 15_000) @ power(padded, window, 375)


@pytest.fixture(scope="module")
def long_recording(tmp_path_factory):
    """64 s of stereo noise that swells, with a stretch of digital silence."""
    random = np.random.default_rng(0)
    samples = random.normal(0, 0.01, (64 * RATE, 2)) * np.linspace(1, 9, 64 * RATE)[:, None]
    samples[5 * RATE : 9 * RATE] = 0
    path = tmp_path_factory.mktemp("sound") / "noise.flac"
    soundfile.write(path, samples, RATE)
    mono = soundfile.read(path)[0].mean(axis=1)
    return path, np.concatenate([mono, np.zeros(RATE)])


def test_pcen_starts_afresh_each_minute(long_recording):
    path, samples = long_recording
    clips = list(sound.clips(path, "pcen"))
    assert [clip.start for clip in clips] == [1.5 * i for i in range(42)]
    for minute, origin in enumerate([0, 58 * RATE]):
        energy = birdbox_power(samples[origin : (62 + 60 * minute) * RATE])
        energy = np.hstack([energy[:, :100], energy])
        b = 0.0116502866
        smooth = signal.lfilter([b], [1, b - 1], energy, zi=np.full((256, 1), 1 - b))[0]
        values = ((1 + energy / (1e-6 + smooth) ** 0.75) ** 0.35 - 1)[:, 142:]
        for clip in clips[40 * minute : 40 * (minute + 1)]:
            first = int(clip.start * RATE - origin) // 375
            np.testing.assert_allclose(clip.values, values[:, first : first + 252], 2e-6, 1e-4)


def test_the_log_floor_follows_the_last_minute(long_recording):
    path, samples = long_recording
    energy = birdbox_power(samples)[:, 42:]
    decibels = 10 * np.log10(np.maximum(energy, 1e-10))
    starts = 375 * np.arange(energy.shape[1]) - 250
    clips = list(sound.clips(path, "log-floor"))
    for number in (0, 4, 20, 38, 39, 41):
        end = (1.5 * number + 3) * RATE
        recent = (starts >= end - 60 * RATE) & (starts + 2048 <= end) & energy.any(axis=0)
        floor = np.percentile(decibels[:, recent], 20, axis=1, keepdims=True)
        expected = (decibels[:, 128 * number :][:, :252] - floor + 3) * 100 / 48
        np.testing.assert_allclose(clips[number].values, expected, 1e-6, 1e-4)


@pytest.mark.parametrize("mels", [0, 40])
def test_the_plain_front_end(tmp_path, mels):
    samples = signal.chirp(np.arange(20_000) / 8000, 100, 2.5, 3900).astype("f4") / 2
    soundfile.write(tmp_path / "chirp.wav", samples, 8000, "FLOAT")
    settings = {"rate": 8000, "clip": 2, "fft": 256, "hop": 64, "mels": mels, "range": 60}
    clips = list(sound.clips(tmp_path / "chirp.wav", "plain", overlap=0, spectrogram=settings))
    for clip, part in zip(clips, np.pad(samples, (0, 12_000)).reshape(2, -1), strict=True):
        energy = power(np.pad(part, 128), signal.get_window("hann", 256), 64)
        energy = mel_filters(8000, 256, mels, 0, 4000) @ energy if mels else energy
        decibels = 10 * np.log10(np.maximum(energy, 1e-10))
        expected = np.maximum(decibels - decibels.max() + 60, 0) / 0.6
        assert np.abs(clip.values - expected).max() < 1e-4
        assert np.abs(clip.picture[::-1, :, 0] - 2.55 * expected).max() <= 1.01


@pytest.mark.parametrize("front_end", ["pcen", "log-floor"])
def test_the_size_of_the_blocks_does_not_show(data, monkeypatch, front_end):
    def values():
        clips = sound.clips(data / "audio/maad_audacity/spinetail.wav", front_end, overlap=0.1)
        return np.array([clip.values for clip in clips])

    whole = values()
    monkeypatch.setattr(recordings, "BLOCK_SECONDS", 1)
    assert len(whole) == 8
    np.testing.assert_allclose(values(), whole, atol=1e-4)


@pytest.mark.parametrize(
    ("front_end", "settings", "message"),
    [
        ("pcem", {}, "Did you mean 'pcen'"),
        ("pcen", {"rate": 8000}, "Only plain takes"),
        ("plain", {"rate": 8000}, "needs its clip, fft, hop"),
        ("plain", {"rate": 8000, "clip": 2, "fft": 256, "hop": 0}, "the hop must be from 2"),
        ("plain", {"rate": 8000, "clip": 2, "fft": 256, "hop": 64, "high": 5000}, "to 4000, not"),
        ("plain", {"rate": 8000, "clip": 2, "fft": 256, "hop": 64, "colors": 1}, "'colours'"),
    ],
)
def test_bad_front_ends(front_end, settings, message):
    with pytest.raises(dm.Error, match=message):
        next(sound.clips("unread.wav", front_end, spectrogram=settings))
