"""Seeded scenes of masks and keypoints, as COCO documents."""

import numpy as np
from pycocotools import mask as peer_mask

from scenes import dataset

HEIGHT, WIDTH = 180, 240


def blob(rng, centre, radius):
    """A concave outline that does not cross itself."""
    corners = rng.integers(5, 14)
    angles = (np.arange(corners) + rng.uniform(0, 0.9, corners)) * 2 * np.pi / corners
    arms = radius * rng.uniform(0.5, 1, (corners, 1))
    return centre + arms * np.column_stack([np.cos(angles), np.sin(angles)])


def compressed(rings):
    code = peer_mask.merge(peer_mask.frPyObjects(rings, HEIGHT, WIDTH))
    return code | {"counts": code["counts"].decode()}


def plain(code):
    pixels = peer_mask.decode(code).ravel("F")
    borders = np.flatnonzero(np.diff(pixels, prepend=0, append=2))
    return code | {"counts": np.diff(borders, prepend=0).tolist()}


def _document(truths, images):
    return dataset(truths, [{"width": WIDTH, "height": HEIGHT}] * images, ("corvid", "pigeon"))


def _identity(rng, image):
    return {"image_id": image, "category_id": int(rng.integers(1, 3))}


def mask_scene(seed, images=10):
    """Polygons that may leave the frame, and crowds. With an odd seed, detections have boxes."""
    rng = np.random.default_rng(seed)
    truths, detections = [], []
    for image in range(1, images + 1):
        for _ in range(rng.integers(7)):
            centre, radius = rng.uniform(0, (WIDTH, HEIGHT)), np.exp(rng.uniform(2, 4.7))
            parts = [blob(rng, centre + radius * i, radius) for i in range(rng.integers(1, 3))]
            rings, identity = [part.ravel().tolist() for part in parts], _identity(rng, image)
            code, crowd = compressed(rings), int(rng.random() < 0.15)
            truths.append(
                identity
                | {"bbox": peer_mask.toBbox(code).tolist(), "area": int(peer_mask.area(code))}
                | {"segmentation": plain(code) if crowd else rings, "iscrowd": crowd}
            )
            for _ in range(rng.integers(3)):
                slip = rng.normal(0, radius / 12, 2)
                code = compressed([(part + slip).ravel().tolist() for part in parts])
                box = {"bbox": peer_mask.toBbox(code).tolist()} if seed % 2 else {}
                detections.append(identity | box | {"segmentation": code, "score": rng.random()})
    return _document(truths, images), detections


def keypoint_scene(seed, images=10):
    """Some truths have few points labelled or none, and some images over 20 detections."""
    rng = np.random.default_rng(seed)
    truths, detections = [], []
    for image in range(1, images + 1):
        for _ in range(rng.integers(6)):
            corner, size = rng.uniform(0, 100, 2), rng.uniform(20, 160, 2)
            points, identity = corner + size * rng.random((17, 2)), _identity(rng, image)
            seen = 2 * (rng.random(17) < rng.choice([0, 0.1, 0.8, 1]))
            box = [*corner, *size]
            truths.append(
                identity
                | {"bbox": box, "area": 0.6 * size.prod(), "iscrowd": int(rng.random() < 0.1)}
                | {
                    "keypoints": (np.column_stack([points, seen]) * (seen[:, None] > 0))
                    .ravel()
                    .tolist()
                }
                | {"num_keypoints": int(np.count_nonzero(seen))}
            )
            for _ in range(rng.choice([0, 1, 2, 14])):
                guess = points + rng.normal(0, size * rng.uniform(0.01, 0.1), (17, 2))
                detections.append(
                    identity
                    | ({"bbox": box} if seed % 2 else {})
                    | {"keypoints": np.column_stack([guess, rng.random(17)]).ravel().tolist()}
                    | {"score": rng.random()}
                )
    return _document(truths, images), detections
