"""Raven tables and BirdBox's raw JSON for one-minute recordings, and the test part as RTTM."""

import itertools
import json
import random
from pathlib import Path

from study_data.scenes import Animal, false_alarm, hit, save, save_rows

SECONDS, CLIP, STEP = 60, 3, 1.5
# Each species' low frequency, its band and its share of the songs. The last is too rare to score.
SPECIES = {
    "eurbla": (1500, 2500, 30),
    "eurrob1": (2500, 5000, 25),
    "comchi1": (4000, 3000, 22),
    "cowpig1": (300, 500, 20),
    "tawowl1": (700, 600, 3),
}
SITES = {"validation": ["forest", "marsh"], "test": ["forest", "marsh", "heath"]}
RAVEN = ["Selection", "View", "Begin Time (s)", "End Time (s)", "Low Freq (Hz)", "High Freq (Hz)"]


def song(rng: random.Random) -> Animal:
    """A box whose x is in seconds and whose y is in Hz."""
    (label,) = rng.choices(list(SPECIES), [share for *_, share in SPECIES.values()])
    low, band, _ = SPECIES[label]
    start, length = round(rng.uniform(0, SECONDS - 6), 3), round(rng.triangular(0.2, 5, 0.6), 3)
    return Animal(label, start, round(low * rng.uniform(0.9, 1.1)), length, band)


def pieces(rng: random.Random, heard: Animal) -> list[dict]:
    """What each of the overlapping clips sees of a song."""
    seen = []
    for clip in (STEP * number for number in range(int(SECONDS / STEP) - 1)):
        start, end = max(heard.x, clip), min(heard.x + heard.width, clip + CLIP)
        if end - start > 0.1:
            seen.append(
                {
                    "species": heard.label,
                    "confidence": round(heard.score * rng.uniform(0.7, 1), 3),
                    "time_start": round(start, 3),
                    "time_end": round(end, 3),
                    "freq_low_hz": round(heard.y),
                    "freq_high_hz": round(heard.y + heard.height),
                    "clip_start": clip,
                }
            )
    return seen


def listen(rng: random.Random, songs: list[Animal], skill: float) -> list[dict]:
    heard = [hit(rng, each, 0.08) for each in songs if rng.random() < skill]
    heard = [h._replace(label=song(rng).label) if rng.random() < 0.07 else h for h in heard]
    heard += [false_alarm(rng, song(rng)) for _ in range(4)]
    return [piece for each in heard for piece in pieces(rng, each)]


def judgement(rng: random.Random) -> tuple[str, float, str]:
    right = rng.random() < 0.7
    heard = hit(rng, song(rng), 0.08) if right else false_alarm(rng, song(rng))
    return heard.label, round(heard.score, 3), "y" if right else "n"


def save_birdbox(path: Path, detections: list[dict]) -> None:
    files = sorted({piece["filename"] for piece in detections})
    save(path, json.dumps({"audio_files": files, "detections": detections}))


def write(folder: Path, rng: random.Random) -> None:
    recordings, turns = [], []
    for minutes, (part, sites) in zip([range(8), range(30, 38)], SITES.items(), strict=True):
        detections = []
        for site, hour, minute in itertools.product(sites, (5, 6, 19), minutes):
            name = f"{site}_20260512_{hour:02}{minute:02}00"
            songs = sorted((song(rng) for _ in range(rng.randint(6, 18))), key=lambda s: s.x)
            rows = [
                (number, "Spectrogram 1", x, round(x + length, 3), low, low + band, label)
                for number, (label, x, low, length, band, _) in enumerate(songs, 1)
            ]
            table = folder / part / f"{name}.Table.1.selections.txt"
            save_rows(table, [[*RAVEN, "Species"], *rows], "\t")
            skill = 0.92 if site in SITES["validation"] else 0.7
            detections += [{"filename": f"{name}.wav"} | p for p in listen(rng, songs, skill)]
            recordings.append((name, site))
            if part == "test":
                turns += [("SPEAKER", name, 1, s.x, s.width, "<NA> <NA>", s.label) for s in songs]
        save_birdbox(folder / f"{part}.json", detections)

    names = list(SPECIES)
    shifted = [p | {"species": names[names.index(p["species"]) - 1]} for p in detections]
    save_birdbox(folder / "test_wrong_mapping.json", shifted)
    save_rows(folder / "test.rttm", [(*turn, "<NA> <NA>") for turn in turns], " ")
    save_rows(folder / "sites.csv", [("file", "site"), *recordings])
    judged = [judgement(rng) for _ in range(1500)]
    save_rows(folder / "judged.csv", [("species", "confidence", "correct"), *judged])
