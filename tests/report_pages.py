"""Inputs that are awkward for a report, and what a test needs to read one."""

import base64
import re

import numpy as np

from scenes import FAR, dataset, found, truth

ODD_NAMES = [
    "<script>document.title='owned'</script>",
    '"><img src=x onerror=alert(1)>',
    "$x^{2$ & {{ 7*7 }}",
    "_hidden",
    "ハシブトガラス 🐦",
    "line\nbreak\x01",
    "very" * 60,
]


def survey(classes, levels=("day", "dusk"), images=60):
    """At least three truths of each class, of many sizes, and a model that finds most of them."""
    rng = np.random.default_rng(0)
    truths, detections = [], []
    for i in range(max(3 * len(classes), 200)):
        side, image, label = int(rng.integers(8, 40)), i % images + 1, i % len(classes) + 1
        box = (i // images % 20 * 50, i // images // 20 * 50, side, side)
        truths.append(truth(box, image, label))
        if rng.random() < side / 30:
            named = label if rng.random() < 0.9 else int(rng.integers(len(classes))) + 1
            detections.append(found(box, rng.beta(4, 2), image, named))
        if rng.random() < 0.2:
            detections.append(found(FAR, rng.beta(2, 4), image, label))
    fields = [
        {
            "lighting": levels[i % len(levels)],
            "plot": levels[i % len(levels)],
            "date": f"2026-05-{i % 9 * 2 + 10}",
        }
        for i in range(images + 10)
    ]
    return dataset(truths, fields, classes), detections


def headings(page):
    return re.findall(r"<h3>(.*?)</h3>", page)


def embedded(page, kind):
    return [
        base64.b64decode(data) for data in re.findall(f'src="data:image/{kind}[^,]*,([^"]*)"', page)
    ]
