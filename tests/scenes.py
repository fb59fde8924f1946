"""Small scenes for tests, as COCO documents. Boxes are x, y, width, height."""

import numpy as np

A = (0, 0, 10, 10)
B = (50, 50, 10, 10)
FAR = (500, 500, 10, 10)


def truth(box=A, image=1, label=1, **fields):
    return {"image_id": image, "category_id": label, "bbox": list(box), **fields}


def found(box=A, score=0.9, image=1, label=1, **fields):
    return truth(box, image, label, **fields) | ({} if score is None else {"score": score})


def dataset(truths, images=1, classes=("bird",)):
    """`images` is a count, or a list of each image's extra fields."""
    fields = [{}] * images if isinstance(images, int) else images
    return {
        "info": {},
        "images": [
            {"id": i, "file_name": f"frame{i}.jpg", "width": 1000, "height": 1000, **extra}
            for i, extra in enumerate(fields, 1)
        ],
        "categories": [{"id": i, "name": name} for i, name in enumerate(classes, 1)],
        "annotations": [
            {"id": i, "area": t["bbox"][2] * t["bbox"][3], "iscrowd": 0, **t}
            for i, t in enumerate(truths, 1)
        ],
    }


def grid(count, side=10):
    """Boxes that do not touch."""
    return [(i % 40 * 2 * side, i // 40 * 2 * side, side, side) for i in range(count)]


def random_scene(seed, *, images=12, ties=False, crowds=False, most=8):
    """Three classes in overlapping clusters. With ties, scores, IoUs and sizes coincide."""
    rng = np.random.default_rng(seed)

    def box():
        if ties:
            return [
                *(rng.integers(0, 5, 2) * 8).tolist(),
                *rng.choice([16, 32, 64, 96, 128], 2).tolist(),
            ]
        return [*rng.uniform(0, 150, 2), *np.exp(rng.uniform(2.3, 5.2, 2))]

    def near(x, y, width, height):
        if ties:
            return [x + 8 * int(rng.integers(2)), y, width, height + 8 * int(rng.integers(2))]
        dx, dy, dw, dh = rng.normal(0, 0.1, 4)
        return [x + dx * width, y + dy * height, width * np.exp(dw), height * np.exp(dh)]

    def label():
        return int(rng.integers(1, 4))

    def score():
        return int(rng.integers(1, 8)) / 8 if ties else rng.random()

    truths, detections = [], []
    for image in range(1, images + 1):
        for _ in range(rng.integers(most)):
            shape, name = box(), label()
            area = shape[2] * shape[3] * (1 if ties else rng.uniform(0.5, 1))
            crowd = int(crowds and rng.random() < 0.15)
            pose = str(rng.choice(["flying", "perched"]))
            truths.append(truth(shape, image, name, area=area, iscrowd=crowd, pose=pose))
            for _ in range(rng.integers(3)):
                detections.append(
                    found(near(*shape), score(), image, name if rng.random() < 0.8 else label())
                )
        detections += [found(box(), score(), image, label()) for _ in range(rng.integers(most))]
    fields = [{"lighting": ["day", "dusk", None][i % 3]} for i in range(images)]
    document = dataset(truths, fields, ("corvid", "pigeon", "gull"))
    for records in (document["images"], document["annotations"], detections):
        rng.shuffle(records)
    return document, detections


def iou(a, b, pixel=0):
    width = min(a[0] + a[2], b[0] + b[2]) - max(a[0], b[0]) + pixel
    height = min(a[1] + a[3], b[1] + b[3]) - max(a[1], b[1]) + pixel
    shared = max(width, 0) * max(height, 0)
    return shared / ((a[2] + pixel) * (a[3] + pixel) + (b[2] + pixel) * (b[3] + pixel) - shared)


def as_batches(document, detections):
    """The predictions and targets of a scene, as `Evaluator(box_format="xywh")` takes them."""
    keys = {"boxes": "bbox", "labels": "category_id"}

    def columns(records, image, **more):
        own = [record for record in records if record["image_id"] == image["id"]]
        return {name: [record[key] for record in own] for name, key in (keys | more).items()}

    images = sorted(document["images"], key=lambda image: image["id"])
    predictions = [columns(detections, image, scores="score") for image in images]
    targets = [
        columns(document["annotations"], image, area="area", iscrowd="iscrowd")
        | {"image_id": image["id"]}
        for image in images
    ]
    return predictions, targets
