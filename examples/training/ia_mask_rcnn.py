"""Trains the IA-Mask-RCNN: torchvision's Mask R-CNN with anchors small enough for distant birds."""

from itertools import pairwise

import recipe
import torch
from torch import Tensor, nn
from torchvision.models.detection import MaskRCNN
from torchvision.models.detection.anchor_utils import AnchorGenerator
from torchvision.models.detection.backbone_utils import BackboneWithFPN, resnet_fpn_backbone
from torchvision.models.detection.faster_rcnn import FastRCNNPredictor, TwoMLPHead
from torchvision.models.detection.mask_rcnn import MaskRCNNHeads, MaskRCNNPredictor
from torchvision.ops import Conv2dNormActivation

ANCHORS = {"study": (16, 32, 64, 128, 256), "default": (32, 64, 128, 256, 512)}
RATIOS = (0.5, 1, 2)
POSITIVE_IOU = 0.35
MOST_DETECTIONS = 300


def tiny_parts(classes: int) -> dict[str, object]:
    """The same architecture, narrow enough to learn generated scenes in minutes on one core."""
    widths = [16, 24, 32, 48, 64]
    stages = (
        nn.Sequential(
            Conv2dNormActivation(before, width, stride=2), Conv2dNormActivation(width, width)
        )
        for before, width in pairwise(widths)
    )
    body = nn.Sequential(Conv2dNormActivation(3, widths[0], stride=2), *stages)
    return {
        "backbone": BackboneWithFPN(body, {str(i + 1): str(i) for i in range(4)}, widths[1:], 24),
        "box_head": TwoMLPHead(24 * 7 * 7, 128),
        "box_predictor": FastRCNNPredictor(128, classes),
        "mask_head": MaskRCNNHeads(24, [8], 1),
        "mask_predictor": MaskRCNNPredictor(8, 8, classes),
        "box_batch_size_per_image": 32,
        "rpn_batch_size_per_image": 128,
        "rpn_pre_nms_top_n_train": 150,
        "rpn_pre_nms_top_n_test": 150,
        "rpn_post_nms_top_n_train": 100,
        "rpn_post_nms_top_n_test": 100,
    }


def build(classes: int, backbone: str, anchors: str, sides: list[int], weights: str) -> MaskRCNN:
    """`classes` counts the background."""
    if backbone == "tiny":
        parts = tiny_parts(classes)
    else:
        # Frozen normalisation and early layers suit only a backbone that has learnt something.
        fresh = {"weights": None, "norm_layer": nn.BatchNorm2d, "trainable_layers": 5}
        how = fresh if weights == "none" else {"weights": "DEFAULT"}
        parts = {
            "backbone": resnet_fpn_backbone(backbone_name=backbone, **how),
            "num_classes": classes,
        }
    return MaskRCNN(
        # Training draws a size for each window. Inference takes the last.
        min_size=torch.linspace(*sides, 5).long().tolist(),
        max_size=sides[1],
        rpn_anchor_generator=AnchorGenerator(
            tuple((scale,) for scale in ANCHORS[anchors]), (RATIOS,) * 5
        ),
        rpn_fg_iou_thresh=POSITIVE_IOU,
        box_fg_iou_thresh=POSITIVE_IOU,
        box_bg_iou_thresh=POSITIVE_IOU,
        box_nms_thresh=POSITIVE_IOU,
        box_detections_per_img=MOST_DETECTIONS,
        **parts,
    )


def losses(model: nn.Module, batch: list[recipe.Sample]) -> dict[str, Tensor]:
    """VOC has no outlines, so a bird's mask is its box."""
    targets = []
    for window, corners, labels in batch:
        height, width = window.shape[1:]
        boxes = corners.clamp(min=0).minimum(corners.new_tensor([width, height] * 2))
        masks = window.new_zeros(len(boxes), height, width, dtype=torch.uint8)
        for mask, (left, top, right, bottom) in zip(masks, boxes.round().long(), strict=True):
            mask[top:bottom, left:right] = 1
        targets.append({"boxes": boxes, "labels": labels + 1, "masks": masks})
    return model([window for window, _, _ in batch], targets)


def main() -> None:
    parser = recipe.argument_parser(__doc__, steps=20_000, batch=2)
    add = parser.add_argument
    add("--anchors", default="study", choices=ANCHORS, help="default is torchvision's own")
    add(
        "--backbone", default="resnet50", choices=["resnet50", "resnet101", "tiny"], help="its size"
    )
    add("--weights", default="imagenet", choices=["imagenet", "none"], help="of a ResNet at first")
    add("--sides", type=int, nargs=2, default=[500, 1024], help="the least and most, in pixels")
    add("--masks", action="store_true", help="export the mask branch too, which is slow")
    arguments = recipe.start(parser)

    side = arguments.sides[1]
    windows = recipe.Windows(arguments.folder, side)
    classes = ["background", *windows.classes]
    model = build(
        len(classes), arguments.backbone, arguments.anchors, arguments.sides, arguments.weights
    )
    recipe.train(model, losses, windows, arguments)
    outputs = ["boxes", "labels", "scores", "masks"]
    if not arguments.masks:
        model.roi_heads.mask_roi_pool = None
        outputs.pop()
    example = windows[0][0][None]
    recipe.export(
        model, example, outputs, arguments.output, family="torchvision", classes=classes, tile=side
    )


if __name__ == "__main__":
    main()
