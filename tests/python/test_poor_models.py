"""The other side of refusing doubtful files: a poor or untrained model is scored, and so is every
real set."""

import random

import pytest

import detmetrics as dm
from scenes import dataset, found, truth

SIDE, SEEDS = 1000, 60


def anywhere(rng, largest):
    width, height = rng.uniform(4, largest), rng.uniform(4, largest)
    return [rng.uniform(0, SIDE - width), rng.uniform(0, SIDE - height), width, height]


def clipped(x, y, width, height):
    x, y = (min(max(at, 0), SIDE - 1) for at in (x, y))
    return [x, y, min(width, SIDE - x), min(height, SIDE - y)]


def shaken(rng, box, spread):
    x, y, width, height = box
    x, y = rng.gauss(x, spread * width), rng.gauss(y, spread * height)
    return clipped(x, y, *(side * rng.lognormvariate(0, spread) for side in (width, height)))


# Each gives the detections, as (box, class), for one truth among `n` classes.
MODELS = {
    "untrained": lambda rng, box, label, n: [
        (anywhere(rng, rng.choice([60, 900])), rng.randrange(n)) for _ in range(8)
    ],
    "one box for all": lambda rng, box, label, n: [([100, 100, 800, 800], 0)],
    "loose boxes": lambda rng, box, label, n: [(shaken(rng, box, 0.4), label)],
    "boxes twice the size": lambda rng, box, label, n: [
        (clipped(box[0] * 0.9, box[1] * 0.9, 2 * box[2], 2 * box[3]), label)
    ],
    "classes at random": lambda rng, box, label, n: [(shaken(rng, box, 0.02), rng.randrange(n))],
    "one class for all": lambda rng, box, label, n: [(shaken(rng, box, 0.02), n - 1)],
}


def scene(seed, model):
    """Truths and detections as (image, box, class), and the numbers of images and classes."""
    rng = random.Random(f"{seed} {model}")
    images, classes = rng.choice([1, 2, 5, 40]), rng.choice([1, 2, 3, 20])
    largest, each = rng.choice([40, 300, 900]), rng.choice([1, 2, 6])
    truths = [
        (image, anywhere(rng, largest), rng.randrange(classes))
        for image in range(images)
        for _ in range(each)
    ]
    detections = [
        (image, *detection)
        for image, box, label in truths
        for detection in MODELS[model](rng, box, label, classes)
    ]
    return truths, detections, images, classes


def as_coco(write, rows, _):
    return write(
        "d.json", [found(b, 1 / (1 + n), i + 1, c + 1) for n, (i, b, c) in enumerate(rows)]
    )


def as_table(write, rows, _):
    lines = [f"frame{i + 1}.jpg,{c + 1},{','.join(map(str, b))},0.5\n" for i, b, c in rows]
    return write("d.csv", "image,class,x,y,width,height,score\n" + "".join(lines))


def as_yolo(write, rows, seed):
    files = {}
    for image, (x, y, width, height), label in rows:
        numbers = " ".join(str(n / SIDE) for n in (x + width / 2, y + height / 2, width, height))
        files.setdefault(image, []).append(f"{label + 1} {numbers} 0.5\n")
    paths = [write(f"{seed}/frame{i + 1}.txt", "".join(lines)) for i, lines in files.items()]
    return paths[0].parent


@pytest.mark.parametrize("model", MODELS)
def test_a_poor_model_is_scored_as_it_is(write, model):
    for seed in range(SEEDS):
        truths, detections, images, classes = scene(seed, model)
        names = [f"class {number}" for number in range(classes)]
        labels = [truth(box, image + 1, label + 1) for image, box, label in truths]
        labels = write("t.json", dataset(labels, images, names))
        save = (as_coco, as_table, as_yolo)[seed % 3]
        result = dm.evaluate(labels, save(write, detections, seed))
        assert result.overall.detections == len(detections)
        assert " took " not in str(result).splitlines()[0], seed


def test_a_model_that_hears_at_random_is_scored(write):
    header = "file,start,end,low_freq,high_freq,label,score\n"
    for seed in range(SEEDS):
        rng = random.Random(seed)
        rows = [
            f"m.wav,{start},{start + rng.uniform(0.1, 9)},{low},{low * rng.uniform(1.1, 3)},owl,"
            for start, low in ((rng.uniform(0, 60), rng.uniform(50, 8000)) for _ in range(20))
        ]
        count = rng.randrange(1, 10)
        truths = write("t.csv", header + "\n".join(rows[:count]))
        heard = write("d.csv", header + "".join(f"{row}0.5\n" for row in rows[count:]))
        assert dm.evaluate(truths, heard).overall.detections == 20 - count


def test_a_training_loop_that_states_its_format_is_never_stopped():
    corners = [[100 + 50 * i, 100, 120 + 50 * i, 120] for i in range(9)]
    evaluator = dm.Evaluator(box_format="xywh")
    evaluator.update([{"boxes": corners}], [{"boxes": [[x, y, 20, 20] for x, y, *_ in corners]}])
    assert evaluator.compute().overall.fp == 9


@pytest.mark.parametrize(
    ("truths", "detections"),
    [
        ("images/coco-val2017-mini/gt_coco.json", "det_*.json"),
        ("images/coco-val2014-100/instances_val2014_100.json", "*_results.json"),
        ("images/lvis-val-100/lvis_val_100.json", "synthetic*.json"),
        ("images/sheep-voc/gt_coco.json", "det_*.json"),
        ("images/sparrows-cc0/gt_coco.json", "det_*.json"),
        ("audio/powdermill_scored/annotations.csv", "synthetic*.json"),
        ("audio/sed_eval/mini_reference.txt", "mini_detected_*.txt"),
        ("audio/sed_eval/office_snr0_high_v2.txt", "office_snr0_high_v2_detected.txt"),
        ("audio/sed_eval/street_fold1_reference.txt", "street_fold1_detected.txt"),
        ("audio/dscore/ref.rttm", "sys.rttm"),
    ],
)
def test_real_sets_need_no_option(data, truths, detections):
    models = list((data / truths).parent.glob(detections))
    assert models
    assert all(dm.evaluate(data / truths, model).overall.detections > 0 for model in models)
