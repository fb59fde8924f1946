"""Races DER and JER against pyannote.metrics, and the spectrogram front ends against librosa.

All inputs are generated. Times are CPU seconds on one thread.
"""

import argparse
import os
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import librosa
import matplotlib
import numpy as np
import soundfile
from pyannote.core import Annotation, Segment, Timeline
from pyannote.metrics.diarization import DiarizationErrorRate, JaccardErrorRate

import detmetrics as dm
from detmetrics import sound

RATE = 32_000
RECORDING_SECONDS = 300


def race(work: str, peer: str, ours: Callable, theirs: Callable, peer_runs: int = 1) -> list:
    seconds, answers = [], []
    for run, repeats in ((ours, 3), (theirs, peer_runs)):
        times = []
        for _ in range(repeats):
            start = time.process_time()
            answer = run()
            times.append(time.process_time() - start)
        seconds.append(min(times))
        answers.append(answer)
    mine, other = seconds
    print(f"| {work} | {mine:.3f} s | {peer} {other:.2f} s | {other / mine:.1f}x |", flush=True)
    return answers


def race_timelines(folder: Path, hours: float) -> None:
    """Ours includes reading the files, the matcher and every other figure. Theirs is in memory."""
    random = np.random.default_rng(0)
    pairs = []
    for number in range(int(hours * 3600 / RECORDING_SECONDS)):
        starts, lengths = random.uniform(1, 290, 40), random.uniform(0.3, 4, 40)
        species = random.integers(0, 12, 40)
        heard = np.where(random.random(40) < 0.15, random.integers(0, 12, 40), species)
        blur = random.uniform(-0.25, 0.25, (2, 40))
        pairs.append([Annotation(f"r{number}"), Annotation(f"r{number}")])
        sides = [(starts, lengths, species), (starts + blur[0], lengths + blur[1], heard)]
        for turns, columns in zip(pairs[-1], sides, strict=True):
            for track, (start, length, label) in enumerate(zip(*columns, strict=True)):
                onset = round(start, 3)
                turns[Segment(onset, onset + round(length, 3)), track] = f"bird{label}"
    files = [folder / "truth.rttm", folder / "detections.rttm"]
    for file, side in zip(files, zip(*pairs, strict=True), strict=True):
        file.write_text("".join(turns.to_rttm() for turns in side))

    def ours() -> list[float]:
        options = {"convention": "pyannote", "duration": RECORDING_SECONDS, "threads": 1}
        timeline = dm.evaluate(*files, **options).timeline
        return [timeline.der, timeline.jer]

    def theirs() -> list[float]:
        metrics = DiarizationErrorRate(), JaccardErrorRate()
        for pair in pairs:
            for metric in metrics:
                metric(*pair, uem=Timeline([Segment(0, RECORDING_SECONDS)]))
        return [abs(metric) for metric in metrics]

    found, expected = race(f"DER and JER, {hours:g} hours", "pyannote.metrics", ours, theirs)
    np.testing.assert_allclose(found, expected, atol=1e-6)


def mel_power(samples: np.ndarray) -> np.ndarray:
    return librosa.feature.melspectrogram(
        y=np.concatenate([samples[:16_000], samples]) * 2**31,
        sr=RATE,
        n_fft=2048,
        hop_length=375,
        window="flattop",
        center=False,
        n_mels=256,
        fmin=50,
        fmax=15_000,
        htk=True,
    )


def pcen_clips(samples: np.ndarray, count: int) -> list[np.ndarray]:
    clips = []
    for first in range(0, count, 40):
        origin = max(0, first * 48_000 - 2 * RATE)
        power = mel_power(samples[origin : first * 48_000 + 62 * RATE])
        values = librosa.pcen(
            np.hstack([power[:, :100], power]),
            sr=RATE,
            hop_length=375,
            gain=0.75,
            bias=1,
            power=0.35,
            time_constant=1,
        )
        for number in range(first, min(first + 40, count)):
            clips.append(values[:, 142 + (number * 48_000 - origin) // 375 :][:, :252])
    return clips


def log_floor_clips(samples: np.ndarray, count: int) -> list[np.ndarray]:
    decibels = librosa.power_to_db(mel_power(samples)[:, 42:], top_db=None)
    clips = []
    for number in range(count):
        end = 128 * number + 252
        floor = np.percentile(decibels[:, max(0, end - 5115) : end], 20, axis=1, keepdims=True)
        clips.append((decibels[:, end - 252 : end] - floor + 3) * 100 / 48)
    return clips


def race_front_end(folder: Path, name: str, peer: Callable, minutes: int) -> None:
    """Both go from the file to each clip's values and its picture."""
    path = folder / "noise.wav"
    soundfile.write(path, np.random.default_rng(0).normal(0, 0.05, minutes * 60 * RATE), RATE)
    palette = matplotlib.colormaps["inferno"](range(256), bytes=True)[:, :3]
    columns = ((np.arange(256) + 0.5) * 252 / 256).astype(int)

    def theirs() -> list[np.ndarray]:
        clips = peer(librosa.load(path, sr=RATE)[0], minutes * 40 - 1)
        for clip in clips:
            palette.take(np.clip(clip[::-1, columns] * 2.56, 0, 255).astype(np.uint8), axis=0)
        return clips

    def ours() -> list[np.ndarray]:
        return [clip.values for clip in sound.clips(path, name, threads=1)]

    found, expected = race(f"{name}, {minutes} minutes", "librosa", ours, theirs, peer_runs=2)
    np.testing.assert_allclose(found, expected, atol=1e-3)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hours", type=float, default=100, help="of timelines (default 100)")
    with tempfile.TemporaryDirectory() as scratch:
        print("| Work | detmetrics | Peer | Ratio |\n|---|---|---|---|")
        race_timelines(Path(scratch), parser.parse_args().hours)
        race_front_end(Path(scratch), "pcen", pcen_clips, 10)
        race_front_end(Path(scratch), "log-floor", log_floor_clips, 3)
