"""What frameworks do to pycocotools' insides, done to it and to the drop-in alike."""

import copy
import json
import pickle
import subprocess
import sys

import numpy as np
import pytest
from test_drop_in import BOTH, COCO, SCENES, COCOeval, assert_bit_equal

import detmetrics as dm


@pytest.fixture
def agree(write):
    """Runs `use(COCO, COCOeval, path, results, kind)` on both, and compares what it returns."""

    def run(use, kind="bbox", seed=1, change=lambda labels, detections: None):
        labels, detections = json.loads(json.dumps(SCENES[kind](seed)))
        change(labels, detections)
        path = str(write("t.json", labels))
        ours, theirs = (use(*classes, path, copy.deepcopy(detections), kind) for classes in BOTH)
        assert_bit_equal(ours, theirs)
        return ours, theirs

    return run


def scored(evaluation):
    evaluation.evaluate()
    evaluation.accumulate()
    return evaluation


def plainly(dataset, evaluator, path, results, kind):
    truth = dataset(path)
    return scored(evaluator(truth, truth.loadRes(results), kind))


def assert_same_steps(ours, theirs):
    assert ours.ious.keys() == theirs.ious.keys()
    for key, matrix in theirs.ious.items():
        np.testing.assert_allclose(ours.ious[key], matrix, atol=1e-14, rtol=0)
    for own, other in zip(ours.evalImgs, theirs.evalImgs, strict=True):
        np.testing.assert_equal(own, other)


@pytest.mark.parametrize("pooled", [False, True])
@pytest.mark.parametrize("in_file", [False, True])
@pytest.mark.parametrize("kind", SCENES)
def test_the_steps_results_can_be_read_and_accumulated_again(agree, write, kind, in_file, pooled):
    def use(dataset, evaluator, path, results, kind):
        truth = dataset(path)
        found = truth.loadRes(str(write("d.json", results)) if in_file else results)
        evaluation = evaluator(truth, found, kind)
        evaluation.params.useCats = int(not pooled or kind == "keypoints")
        evaluation.params.imgIds = evaluation.params.imgIds[1:]
        return scored(evaluation)

    ours, theirs = agree(use, kind)
    ours = pickle.loads(pickle.dumps(ours)) if in_file else ours
    assert_same_steps(ours, theirs)
    ours.accumulate()
    assert_bit_equal(ours, theirs)
    for name in ("_gts", "_dts"):
        own, other = (
            {key: [r["id"] for r in cell] for key, cell in getattr(each, name).items() if cell}
            for each in (ours, theirs)
        )
        assert own == other


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", SCENES)
def test_the_steps_can_be_called_one_by_one_on_batches(agree, kind, seed):
    """As DETR, detectron2 and mmdetection's parallel evaluator call them."""

    def use(dataset, evaluator, path, results, kind):
        truth = copy.deepcopy(dataset(path))
        each, batches = pickle.loads(pickle.dumps(evaluator(truth, iouType=kind))), []
        p, images = each.params, sorted(truth.getImgIds())
        for p.imgIds in (images[:1], images[1:5], images[5:]):
            own = [r for r in results if r["image_id"] in p.imgIds and len(p.imgIds) > 1]
            each.cocoDt = dataset.loadRes(truth, own) if own else dataset()
            each._prepare()
            compare = each.computeOks if kind == "keypoints" else each.computeIoU
            each.ious = {(i, k): compare(i, k) for i in p.imgIds for k in p.catIds}
            cells = np.empty((len(p.catIds), len(p.areaRng), len(p.imgIds)), object)
            for k, a, i in np.ndindex(cells.shape):
                cells[k, a, i] = each.evaluateImg(
                    p.imgIds[i], p.catIds[k], p.areaRng[a], p.maxDets[-1]
                )
            batches.append(cells)
        each.evalImgs, p.imgIds = list(np.concatenate(batches, 2).ravel()), images
        each._paramsEval = copy.deepcopy(p)
        each.accumulate()
        return each

    assert_same_steps(*agree(use, kind, seed))


def looser(base):
    return lambda self, *cell: np.sqrt(base.computeIoU(self, *cell))


def without_large(base):
    def prepare(self):
        base._prepare(self)
        for record in (record for cell in self._gts.values() for record in cell):
            record["ignore"] = record["ignore"] or record["id"] % 3 == 0

    return prepare


def fewer(base):
    return lambda self, image, label, areas, _: base.evaluateImg(self, image, label, areas, 2)


@pytest.mark.parametrize("how", ["subclass", "instance", "class"])
@pytest.mark.parametrize(
    ("name", "make"), [("computeIoU", looser), ("_prepare", without_large), ("evaluateImg", fewer)]
)
def test_a_replaced_step_takes_effect(agree, monkeypatch, name, make, how):
    def use(dataset, evaluator, path, results, kind):
        step = make(type("Original", (), {name: getattr(evaluator, name)}))
        if how == "subclass":
            evaluator = type("Own", (evaluator,), {name: step})
        if how == "class":
            monkeypatch.setattr(evaluator, name, step)
        truth = dataset(path)
        evaluation = evaluator(truth, truth.loadRes(results), kind)
        if how == "instance":
            setattr(evaluation, name, step.__get__(evaluation))
        return scored(evaluation)

    before = agree(plainly)[1].eval["precision"]
    assert (agree(use)[1].eval["precision"] != before).any()


@pytest.mark.parametrize("kind", SCENES)
@pytest.mark.parametrize("name", ["getAnnIds", "loadAnns", "createIndex"])
def test_a_replaced_query_takes_effect(agree, name, kind):
    def use(dataset, *rest):
        def query(self, *arguments, **keywords):
            if name == "createIndex":
                del self.dataset["annotations"][::2]
                return dataset.createIndex(self)
            return getattr(dataset, name)(self, *arguments, **keywords)[::2]

        return plainly(type("Own", (dataset,), {name: query}), *rest)

    agree(use, kind)


def filter_index(labels):
    labels.imgToAnns = {image: records[1:] for image, records in labels.imgToAnns.items()}


def replace_entries(labels):
    for key, record in list(labels.anns.items())[::2]:
        labels.anns[key] = record | {"bbox": [value + 3 for value in record["bbox"]]}


def leave_index_stale(labels):
    labels.dataset["annotations"] = labels.dataset["annotations"][::2]


@pytest.mark.parametrize("side", range(2))
@pytest.mark.parametrize("edit", [filter_index, replace_entries, leave_index_stale])
def test_the_indexes_say_what_is_scored(agree, edit, side):
    def use(dataset, evaluator, path, results, kind):
        truth = dataset(path)
        sides = truth, truth.loadRes(results)
        edit(sides[side])
        return scored(evaluator(*sides, kind))

    agree(use)


@pytest.mark.parametrize("where", ["truth", "results", "params"])
def test_ids_can_be_floats(agree, where):
    def change(labels, detections):
        truths = labels["images"] + labels["categories"] + labels["annotations"]
        for record in {"truth": truths, "results": detections, "params": []}[where]:
            record |= {key: float(value) for key, value in record.items() if key.endswith("id")}

    def use(dataset, evaluator, path, results, kind):
        truth = dataset(path)
        evaluation = evaluator(truth, truth.loadRes(results), kind)
        if where == "params":
            evaluation.params.imgIds = np.array(evaluation.params.imgIds, np.float32)
        return scored(evaluation)

    agree(use, change=change)


@pytest.mark.parametrize("read", [False, True])
def test_what_happens_after_evaluate_changes_nothing(agree, read):
    def use(dataset, evaluator, path, results, kind):
        truth = dataset(path)
        evaluation = evaluator(truth, truth.loadRes(results), kind)
        evaluation.evaluate()
        for record in [*results, *truth.anns.values()]:
            record["bbox"][0] += record["id"] % 9
        evaluation.cocoDt = truth.loadRes(copy.deepcopy(results[:3]))
        assert not read or any(evaluation.evalImgs)
        evaluation.accumulate()
        return evaluation

    agree(use)


@pytest.mark.parametrize(
    "edit", [{"imgIds": [1, 2, 3, 4]}, {"catIds": [1, 2]}, {"maxDets": [1, 7, 100]}], ids=str
)
def test_accumulate_takes_narrower_params(agree, edit):
    def use(*arguments):
        evaluation = plainly(*arguments)
        vars(evaluation.params).update(copy.deepcopy(edit))
        evaluation.accumulate()
        return evaluation

    agree(use)


@pytest.mark.parametrize("thresholds", [[0, 0.5], np.linspace(0, 1, 21)], ids=len)
def test_a_threshold_of_zero(agree, thresholds):
    def use(dataset, evaluator, path, results, kind):
        truth = dataset(path)
        evaluation = evaluator(truth, truth.loadRes(results), kind)
        evaluation.params.iouThrs = np.array(thresholds)
        return scored(evaluation)

    agree(use)


@pytest.mark.parametrize("loaded", [False, True])
def test_num_keypoints_says_which_truths_count(agree, loaded):
    def change(labels, _):
        for record in labels["annotations"][::3]:
            record["num_keypoints"] = int(record["num_keypoints"] == 0)

    def use(dataset, evaluator, path, results, kind):
        truth = dataset(path)
        assert not loaded or truth.anns
        return scored(evaluator(truth, truth.loadRes(results), kind))

    agree(use, "keypoints", change=change)


def test_truths_that_are_not_listed_are_passed_over(agree):
    agree(plainly, change=lambda labels, _: labels["categories"].pop())


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("kind", SCENES)
def test_load_res_completes_the_callers_records(write, kind, seed):
    labels, detections = SCENES[kind](seed)
    ours, theirs = (json.loads(json.dumps(detections)) for _ in BOTH)
    path = str(write("t.json", labels))
    loaded = COCO(path).loadRes(ours)
    BOTH[1][0](path).loadRes(theirs)
    for key in ("id", "area", "bbox"):
        np.testing.assert_equal([each[key] for each in ours], [each[key] for each in theirs])
    np.testing.assert_equal(loaded.dataset["annotations"], theirs)


@pytest.mark.parametrize("number", [lambda i: i - 1, lambda i: 7, "a{}".format])
def test_annotation_ids_do_not_matter(agree, write, number):
    theirs = agree(plainly)[1]
    labels, detections = SCENES["bbox"](1)
    for record in labels["annotations"]:
        record["id"] = number(record["id"])
    truth = COCO(write("other.json", labels))
    assert truth.anns
    ours = scored(COCOeval(truth, truth.loadRes(detections), "bbox"))
    assert_bit_equal(ours, theirs)
    assert any(ours.evalImgs)
    ours.accumulate()
    assert_bit_equal(ours, theirs)


@pytest.mark.parametrize(
    ("kind", "fault", "message"),
    [
        ("bbox", {"score": "high"}, "'score' holds 'high'"),
        ("bbox", {"score": None}, "'score' is missing"),
        ("bbox", {"bbox": [0, 0, -1, 5]}, "negative width"),
        ("bbox", {"bbox": [0, 0, 1]}, "4 numbers"),
        ("segm", {"segmentation": {"size": [4, 4], "counts": "3"}}, "do not add up"),
        ("keypoints", {"keypoints": [1, 2, 1]}, "3 numbers"),
    ],
)
def test_a_faulty_record_is_named(write, kind, fault, message):
    labels, detections = SCENES[kind](0)
    detections[1] |= fault
    with pytest.raises(dm.Error, match=f"detection 2: .*{message}"):
        plainly(COCO, COCOeval, write("t.json", labels), detections, kind)


def test_the_names_that_frameworks_import():
    script = """
import detmetrics.coco
detmetrics.coco.install()
import pycocotools.mask
from pycocotools.cocoeval import COCOeval, Params, maskUtils
from pycocotools.coco import maskUtils as same
from faster_coco_eval import COCO, COCOeval_faster
from faster_coco_eval.core.faster_eval_api import COCOeval
from faster_coco_eval.core.mask import decode, segmToRle
params = Params("keypoints")
params.setDetParams()
print(maskUtils is same is pycocotools.mask, params.maxDets, COCO.__module__)
"""
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert printed == "True [1, 10, 100] detmetrics.coco.faster\n"


@pytest.mark.parametrize("kind", ["bbox", "keypoints"])
def test_to_flat_names_cocos_figures(agree, write, kind):
    theirs = agree(plainly, kind)[1]
    theirs.summarize()
    files = [write(f"{i}.json", side) for i, side in enumerate(SCENES[kind](1))]
    flat = dm.evaluate(*files, protocol="coco", shape=kind.replace("bbox", "box")).to_flat()
    names = {
        "bbox": "ap ap50 ap75 ap_small ap_medium ap_large ar1 ar10 ar100 ar_small",
        "keypoints": "ap ap50 ap75 ap_medium ap_large ar ar50 ar75",
    }[kind].split()
    ours = [flat.get(f"coco/{name}", -1) for name in [*names, "ar_medium", "ar_large"]]
    assert ours == pytest.approx(theirs.stats, abs=1e-12)
