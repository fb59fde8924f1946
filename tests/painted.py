"""Generated pictures with white birds, and models that find them by looking at their input.

The oracle is where the birds were painted. Each model answers in the layout of one family.
"""

import json

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from PIL import Image
from scipy import ndimage
from scipy.optimize import linear_sum_assignment

from detmetrics.runtime import run


def paint(path, size, birds, **saving):
    """Birds are (x, y, width, height), in whole pixels."""
    pixels = np.zeros((size[1], size[0]), np.uint8)
    for x, y, width, height in birds:
        pixels[y : y + height, x : x + width] = 255
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path, **saving)
    return path


def corners_in(planes, threshold=0.5, smallest=0):
    """Left, top, right and bottom of each bright patch."""
    patches = ndimage.find_objects(ndimage.label(planes[0] > threshold)[0])
    boxes = np.array([(x.start, y.start, x.stop, y.stop) for y, x in patches], np.float32)
    boxes = boxes.reshape(-1, 4)
    return boxes[(boxes[:, 2:] - boxes[:, :2]).min(axis=1) >= smallest]


def centred(corners):
    return np.hstack([(corners[:, :2] + corners[:, 2:]) / 2, corners[:, 2:] - corners[:, :2]])


def end_to_end(places=300, smallest=0, jitter=0):
    """A model like YOLO26, blind to birds under `smallest`, whose edges are off by `jitter`."""
    random = np.random.default_rng(0)

    def model(batch):
        answer = np.zeros((len(batch), places, 6), np.float32)
        for rows, planes in zip(answer, batch, strict=True):
            boxes = corners_in(planes, smallest=smallest)[:places]
            rows[: len(boxes), :4] = boxes + random.uniform(-jitter, jitter, boxes.shape)
            rows[: len(boxes), 4] = random.uniform(0.6, 0.9, len(boxes)) if jitter else 0.9
        return answer

    return model


def mask_r_cnn(batch):
    """A model whose masks are the bright patches."""
    patches, count = ndimage.label(batch[0, 0] > 0.5)
    numbers = np.arange(1, min(count, 50) + 1)
    masks = (patches == numbers[:, None, None, None]).astype(np.float32)
    return corners_in(batch[0])[:50], np.ones_like(numbers), np.full(len(numbers), 0.9), masks


def table(rows, columns, boxes, scores, fill=0):
    """One answer, in which each bird has a row and every other row has `fill` for its scores."""
    answer = np.full((rows, columns), fill, np.float32)
    answer[:, :4] = 0.5
    answer[: len(boxes)] = np.hstack([boxes, np.tile(scores, (len(boxes), 1))])[:rows]
    return answer[None]


def save_onnx(path, outputs, inputs=None, **metadata):
    """A graph that gives the same `outputs` for every picture."""
    inputs = inputs or {"images": (TensorProto.FLOAT, [1, 3, 96, 128])}
    values = {name: numpy_helper.from_array(np.asarray(value)) for name, value in outputs.items()}
    graph = helper.make_graph(
        [helper.make_node("Constant", [], [name], value=value) for name, value in values.items()],
        "constant",
        [helper.make_tensor_value_info(name, *kind) for name, kind in inputs.items()],
        [
            helper.make_tensor_value_info(name, each.data_type, each.dims)
            for name, each in values.items()
        ],
    )
    model = helper.make_model(graph, ir_version=9, opset_imports=[helper.make_opsetid("", 17)])
    helper.set_model_props(model, metadata)
    path.parent.mkdir(parents=True, exist_ok=True)
    onnx.save(model, path)
    return path


def detect(model, pictures, **options):
    """The COCO file of a run, which is kept beside the pictures."""
    output = pictures.parent / "detections.json"
    run(model, pictures, output, quiet=True, **options)
    return json.loads(output.read_text())


def boxes_in(coco):
    return np.array([each["bbox"] for each in coco["annotations"]]).reshape(-1, 4)


def assert_same_rows(found, expected, tolerance):
    """One found row for each expected one, in any order."""
    found, expected = np.asarray(found, float), np.asarray(expected, float)
    assert found.shape == expected.shape
    assert len(expected) > 0
    gaps = (np.abs(found[:, None] - expected[None]) / tolerance).max(axis=2)
    assert gaps[linear_sum_assignment(gaps)].max() <= 1
