"""The error breakdown against the tidecv package, on real detections."""

import json

import numpy as np
import pytest
import tidecv

KINDS = {
    "Cls": "class",
    "Loc": "location",
    "Both": "both",
    "Dupe": "duplicate",
    "Bkg": "background",
    "Miss": "missed",
}


@pytest.mark.parametrize("model", ["yolo26n-int8", "yolox-nano"])
@pytest.mark.parametrize("iou", [0.5, 0.75])
def test_lost_ap_is_tidecvs(data, score, model, iou):
    folder = data / "images" / "coco-val2017-mini"
    truth = json.loads((folder / "gt_coco.json").read_text())
    detections = json.loads((folder / f"det_{model}.json").read_text())
    # tidecv ranks tied scores by their order, so part them.
    for each, jitter in zip(
        detections, np.random.default_rng(0).random(len(detections)), strict=True
    ):
        each["score"] += jitter * 1e-9
    ours = score(truth, detections, iou=iou).diagnose().errors

    labels, found = tidecv.Data("truth", max_dets=10_000), tidecv.Data("found")
    for image in truth["images"]:
        labels.add_image(image["id"], image["file_name"])
    for each in truth["annotations"]:
        add = labels.add_ignore_region if each["iscrowd"] else labels.add_ground_truth
        add(each["image_id"], each["category_id"], each["bbox"])
    for each in detections:
        found.add_detection(each["image_id"], each["category_id"], each["score"], each["bbox"])
    run = tidecv.TIDE().evaluate(labels, found, pos_threshold=iou, mode=tidecv.TIDE.BOX)

    # tidecv's own mean also has a 0 for each class that was detected but has no truth.
    labelled = {each["category_id"] for each in truth["annotations"] if not each["iscrowd"]}

    def mean_ap(curves):
        return (
            np.mean(
                [
                    c.get_ap()
                    for label, c in curves.objs.items()
                    if label in labelled and not c.is_empty()
                ]
            )
            / 100
        )

    assert ours["ap"] == pytest.approx(mean_ap(run.ap_data), abs=2e-4)
    for kind, errors in run.error_dict.items():
        name = KINDS[kind.short_name]
        mended = run.fix_errors(lambda error, kind=kind: type(error) is kind)
        assert ours["lost_ap"][name] == pytest.approx(
            mean_ap(mended) - mean_ap(run.ap_data), abs=2e-4
        ), name
        counted = [e for e in errors if name == "missed" or e.pred["used"] is not None]
        assert ours["counts"][name] == len(counted), name
