"""torchvision's and Transformers' detectors give their own boxes, as modules and as ONNX files."""

import runpy
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image
from pycocotools import mask
from torchvision.models import detection
from torchvision.models.detection.anchor_utils import AnchorGenerator
from torchvision.transforms.functional import to_tensor

import detmetrics as dm
from detmetrics.runtime import run
from frameworks import assert_same_detections, blocky_noise, enlivened, our_rows
from painted import detect

EXAMPLES = Path(__file__).parents[2] / "examples"


def small_torchvision(kind):
    torch.manual_seed(0)
    backbone = torch.nn.Sequential(torch.nn.Conv2d(3, 8, 16, 16), torch.nn.ReLU())
    backbone.out_channels = 8
    anchors = AnchorGenerator(((16, 48),), ((0.5, 2),))
    shared = {"num_classes": 3, "min_size": 96, "max_size": 160}
    if kind == "RetinaNet":
        model = detection.RetinaNet(backbone, anchor_generator=anchors, **shared)
        torch.nn.init.normal_(model.head.classification_head.conv[-1][0].weight, std=1e5)
        return model.eval()
    few = {"rpn_post_nms_top_n_test": 6, "rpn_anchor_generator": anchors}
    return getattr(detection, kind)(backbone, **few, **shared).eval()


@pytest.mark.parametrize("kind", ["FasterRCNN", "MaskRCNN", "RetinaNet"])
def test_torchvision(tmp_path, kind):
    model, path = small_torchvision(kind), tmp_path / "model.onnx"
    torch.onnx.export(
        model,
        ([torch.rand(3, 100, 130)],),
        path,
        input_names=["image"],
        dynamic_axes={"image": [1, 2]},
        dynamo=False,
    )
    for size in [(256, 150), (192, 256)]:
        picture = blocky_noise(tmp_path / "noise.png", *size)
        theirs = model([to_tensor(Image.open(picture))])[0]
        for form in (model, path):
            assert_same_detections(our_rows(form, picture), theirs, picture)


def test_masks_are_torchvisions_own(tmp_path):
    model, path = small_torchvision("MaskRCNN"), tmp_path / "model.onnx"
    torch.nn.init.normal_(model.roi_heads.mask_predictor.mask_fcn_logits.weight, std=0.1)
    picture = blocky_noise(tmp_path / "noise.png", 256, 150)
    pixels = to_tensor(Image.open(picture))
    torch.onnx.export(model, ([pixels],), path, dynamo=False)
    theirs = model([pixels])[0]["masks"][:, 0].detach().numpy() > 0.5
    assert theirs.sum() > 1000
    for form in (model, path):
        found = detect(form, picture, masks=True)["annotations"]
        ours = np.array([mask.decode(each["segmentation"]) for each in found])
        assert (ours != theirs).sum() <= 0.001 * theirs.sum()


def test_a_module_is_refused_in_training_mode_or_without_its_device(tmp_path):
    model, picture = small_torchvision("FasterRCNN"), blocky_noise(tmp_path / "a.png", 64, 64)
    if not torch.cuda.is_available():
        with pytest.raises(dm.Error, match="PyTorch finds no GPU"):
            our_rows(model, picture, device="cuda")
    with pytest.raises(dm.Error, match=r"model\.eval"):
        our_rows(model.train(), picture)


def their_detections(model, processor, picture, threshold):
    image = Image.open(picture)
    with torch.no_grad():
        answer = model(**processor(image, return_tensors="pt"))
    return processor.post_process_object_detection(answer, threshold, [image.size[::-1]])[0]


def test_transformers_rt_detr(tmp_path):
    import transformers as hf

    torch.manual_seed(0)
    backbone = hf.RTDetrResNetConfig(
        embedding_size=8, hidden_sizes=[8] * 4, depths=[1] * 4, out_indices=[2, 3, 4]
    )
    config = hf.RTDetrConfig(
        backbone_config=backbone,
        encoder_in_channels=[8] * 3,
        decoder_layers=1,
        num_queries=30,
        num_labels=4,
        freeze_backbone_batch_norms=False,
    )
    model = enlivened(hf.RTDetrForObjectDetection(config))
    picture = blocky_noise(tmp_path / "noise.png", 160, 96)
    processor = hf.RTDetrImageProcessor(size={"height": 96, "width": 160})
    ours = our_rows(model, picture, min_score=1e-6, model_config={"size": [160, 96]})
    assert_same_detections(ours, their_detections(model, processor, picture, 1e-6), picture)


def test_detr_from_the_hub_is_exported_and_finds_the_sparrows(data, tmp_path, write):
    import transformers as hf

    name, sparrows = "facebook/detr-resnet-50", data / "images/sparrows-cc0"
    runpy.run_path(EXAMPLES / "hub_model/export_detr.py")["export"](name, tmp_path / "detr")
    path = tmp_path / "detr/model.onnx"
    photo = write("a.jpg", (sparrows / "images/36485871561_7e721ed49e_b.jpg").read_bytes())
    model = hf.AutoModelForObjectDetection.from_pretrained(name)
    theirs = their_detections(model, hf.AutoImageProcessor.from_pretrained(name), photo, 0.7)
    assert_same_detections(our_rows(path, photo, min_score=0.7), theirs, photo, 1, 0.01)

    # At half its usual size it takes a quarter of the time.
    how = {"truth": sparrows / "gt_coco.json", "model_config": {"size": [666, 400]}}
    done = run(path, sparrows / "images", tmp_path / "found.json", only="bird", **how)
    assert done.result.overall.ap50 > 0.5
