"""`Evaluator.update` on what frameworks give. tests/peers tries their real types."""

import numpy as np
import pytest

import detmetrics as dm

BOXES = [[10, 20, 30, 60], [50, 50, 70, 70]]


@pytest.mark.parametrize("key", ["classes", "class_ids", "cls", "category_id", "species", "art"])
@pytest.mark.parametrize("side", ["predictions", "targets"])
def test_labels_under_another_key_are_refused(key, side):
    batch = {"predictions": [{"boxes": BOXES}], "targets": [{"boxes": BOXES}]}
    batch[side][0][key] = [0, 1]
    with pytest.raises(dm.Error, match=rf"{side}\[0\].*'{key}' could be the classes"):
        dm.Evaluator().update(**batch)


def test_other_keys_are_passed_over():
    evaluator = dm.Evaluator()
    others = {"track_id": [4, 5], "orig_size": [100, 200], "depth": [0.5, 0.7], "file_name": "ab"}
    evaluator.update([{"boxes": BOXES}], [{"boxes": BOXES, **others}])
    assert evaluator.compute().overall.tp == 2


def test_rows_of_six_numbers_are_predictions():
    rows = np.array([[[*BOXES[0], 0.9, 1], [*BOXES[1], 0.8, 1]]])
    evaluator = dm.Evaluator(["crow", "gull"])
    evaluator.update(rows, [{"boxes": BOXES, "labels": [1, 0]}])
    evaluator.update([np.empty((0, 6))], [{"boxes": []}])
    result = evaluator.compute()
    assert (result.classes["gull"].tp, result.classes["gull"].fp, result.overall.fn) == (1, 1, 1)
    with pytest.raises(dm.Error, match=r"0\.9 is not a whole number"):
        evaluator.update(rows[..., [0, 1, 2, 3, 5, 4]], [{"boxes": []}])
    with pytest.raises(dm.Error, match="N x 6"):
        evaluator.update(rows[..., :5], [{"boxes": []}])


@pytest.mark.parametrize("box", [[10, 20, 30, 60], [0.05, 0.2, 0.15, 0.6]])
def test_hugging_face_targets_are_in_shares_of_the_original(box):
    target = {"class_labels": [1], "boxes": [[0.1, 0.4, 0.1, 0.4]], "orig_size": [100, 200]}
    evaluator = dm.Evaluator(["crow", "gull"], iou=0.99, by="size")
    evaluator.update([{"boxes": [box], "labels": [1], "scores": [1]}], [target | {"area": [9e4]}])
    assert evaluator.compute().strata["size"]["small"].classes["gull"].tp == 1
