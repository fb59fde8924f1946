"""Generates fields with drawn corvids and pigeons, and a Pascal VOC file beside each picture."""

import argparse
import xml.etree.ElementTree as ET
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

SIZE = (192, 160)
PLUMAGE = {"corvid": (35, 35, 42), "pigeon": (140, 148, 170)}
SMOOTHING = 3
"""Scenes are drawn this many times too large, and then shrunk."""


def field(random: np.random.Generator) -> Image.Image:
    """Soil, with stones and clods that a model can take for birds."""
    size = [side * SMOOTHING for side in SIZE]
    soil = random.normal((125, 108, 80), 8) + random.normal(0, 13, (20, 24, 1))
    picture = Image.fromarray(soil.clip(0, 255).astype(np.uint8)).resize(size, Image.BICUBIC)
    for _ in range(14):
        centre, radii = random.uniform(0, size), random.uniform(1, 4, 2) * SMOOTHING
        shade = random.uniform(50, 175) * np.array([1, 0.95, 0.85])
        ImageDraw.Draw(picture).ellipse(
            [*(centre - radii), *(centre + radii)], tuple(shade.astype(int))
        )
    return picture


def bird_outline(random: np.random.Generator) -> list[np.ndarray]:
    """A body, a head and a tail, about one unit long and turned at random."""
    angles = np.linspace(0, 2 * np.pi, 20)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    tail = np.array([(-0.2, -0.08), (-0.5, -0.12), (-0.5, 0.04), (-0.2, 0.1)])
    parts = [circle * (0.33, 0.21), circle * 0.13 + (0.35, -0.17), tail]
    tilt, facing = random.normal(0, 0.5), random.choice([-1, 1])
    turn = np.array([(np.cos(tilt), np.sin(tilt)), (-np.sin(tilt), np.cos(tilt))]) * (facing, 1)
    return [part @ turn for part in parts]


def scene(random: np.random.Generator) -> tuple[Image.Image, list[tuple[str, np.ndarray]]]:
    picture, birds = field(random), []
    for _ in range(random.integers(0, 9)):
        length = np.exp(random.uniform(np.log(10), np.log(60)))
        centre = random.uniform(0.6 * length, np.array(SIZE) - 0.6 * length)
        parts = [part * length + centre for part in bird_outline(random)]
        box = np.hstack([np.vstack(parts).min(axis=0), np.vstack(parts).max(axis=0)])
        if any((box[:2] < other[2:]).all() and (other[:2] < box[2:]).all() for _, other in birds):
            continue
        name = str(random.choice(list(PLUMAGE)))
        colour = tuple((np.array(PLUMAGE[name]) + random.uniform(-20, 20)).astype(int))
        for part in parts:
            ImageDraw.Draw(picture).polygon((part * SMOOTHING).ravel().tolist(), colour)
        birds.append((name, box))
    grainy = np.asarray(picture.reduce(SMOOTHING)) + random.normal(0, 6, (*SIZE[::-1], 3))
    return Image.fromarray(grainy.clip(0, 255).astype(np.uint8)), birds


def voc(file_name: str, birds: list[tuple[str, np.ndarray]]) -> ET.ElementTree:
    def add(parent: ET.Element, **fields: object) -> ET.Element:
        for tag, value in fields.items():
            ET.SubElement(parent, tag).text = str(value)
        return parent

    root = add(ET.Element("annotation"), filename=file_name)
    add(ET.SubElement(root, "size"), width=SIZE[0], height=SIZE[1])
    for name, box in birds:
        corners = dict(zip(("xmin", "ymin", "xmax", "ymax"), box.round(1), strict=True))
        add(ET.SubElement(add(ET.SubElement(root, "object"), name=name), "bndbox"), **corners)
    return ET.ElementTree(root)


def generate(folder: Path, count: int, seed: int) -> None:
    random = np.random.default_rng(seed)
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(count):
        picture, birds = scene(random)
        picture.save(folder / f"{number:04}.jpg", quality=92)
        voc(f"{number:04}.jpg", birds).write(folder / f"{number:04}.xml")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--count", type=int, default=600)
    parser.add_argument("--seed", type=int, default=0)
    generate(**vars(parser.parse_args()))
