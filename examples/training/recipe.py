"""What the recipes share: a labelled folder, the training loop, and the export."""

import argparse
import json
import sys
import xml.etree.ElementTree as ET
from collections.abc import Callable
from pathlib import Path

import onnx
import torch
from PIL import Image, ImageOps
from torch import Tensor, nn
from torchvision.transforms.functional import to_tensor

PICTURES = {".jpg", ".jpeg", ".png", ".tif", ".tiff", ".bmp", ".webp"}
Sample = tuple[Tensor, Tensor, Tensor]
"""A picture from 0 to 1, the corners of its boxes, and their class numbers from 0."""


def argument_parser(description: str, steps: int, batch: int) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    add = parser.add_argument
    add("folder", type=Path, help="pictures, each with a Pascal VOC file of the same name")
    add("output", type=Path, help="the ONNX file. PyTorch's weights go beside it, as .pt")
    add("--device", default="cpu", choices=["cpu", "cuda"], help="where to train")
    add("--steps", type=int, default=steps, help="of the optimiser")
    add("--batch", type=int, default=batch, help="windows in a step")
    add("--rate", type=float, default=2e-4, help="the highest learning rate")
    add("--workers", type=int, default=0, help="processes that decode pictures")
    add("--seed", type=int, default=0, help="for the weights and the windows")
    return parser


def start(parser: argparse.ArgumentParser) -> argparse.Namespace:
    """Parses the arguments, and refuses now what would otherwise fail after hours."""
    arguments = parser.parse_args()
    if arguments.device == "cuda" and not torch.cuda.is_available():
        parser.error("PyTorch finds no GPU. Install NVIDIA's driver and a build with CUDA")
    if arguments.output.suffix != ".onnx" or not arguments.output.parent.is_dir():
        parser.error(f"{arguments.output} must be an .onnx file in a folder that exists")
    torch.manual_seed(arguments.seed)
    return arguments


def read_voc(path: Path) -> list[tuple[str, list[float]]]:
    try:
        return [
            (
                each.findtext("name").strip(),
                [float(each.findtext(f"bndbox/{tag}")) for tag in ("xmin", "ymin", "xmax", "ymax")],
            )
            for each in ET.parse(path).findall("object")
        ]
    except (ET.ParseError, AttributeError, TypeError, ValueError) as error:
        sys.exit(f"error: {path} is no Pascal VOC file ({error}). Try 'detmetrics check'")


class Windows(torch.utils.data.Dataset):
    """Windows of up to `side` pixels at full resolution, most around an animal, half mirrored.

    A picture without a label file is left out, as nobody may have looked at it.
    """

    def __init__(self, folder: Path, side: int) -> None:
        found = sorted(path for path in folder.rglob("*") if path.suffix.lower() in PICTURES)
        self.pictures = [path for path in found if path.with_suffix(".xml").is_file()]
        self.labels = [read_voc(path.with_suffix(".xml")) for path in self.pictures]
        self.classes = sorted({name for labels in self.labels for name, _ in labels})
        self.side = side
        if not self.classes:
            sys.exit(f"error: no picture under {folder} has a VOC file with a box beside it")
        print(f"{len(self)} of {len(found)} pictures have labels: {', '.join(self.classes)}")

    def __len__(self) -> int:
        return len(self.pictures)

    def __getitem__(self, index: int) -> Sample:
        with Image.open(self.pictures[index]) as file:
            picture = ImageOps.exif_transpose(file).convert("RGB")
        boxes = torch.tensor([box for _, box in self.labels[index]]).reshape(-1, 4)
        labels = torch.tensor([self.classes.index(name) for name, _ in self.labels[index]]).long()
        whole = torch.tensor(picture.size)
        size = whole.clamp(max=self.side)
        corner = torch.rand(2) * (whole - size + 1)
        if len(boxes) and torch.rand(()) < 0.8:
            corner = centres(boxes)[torch.randint(len(boxes), ())] - torch.rand(2) * size
        corner = corner.long().clamp(min=0).minimum(whole - size)
        window = to_tensor(picture.crop([*corner.tolist(), *(corner + size).tolist()]))

        boxes -= corner.repeat(2)
        kept = (centres(boxes) > 0) & (centres(boxes) < size) & (boxes[:, 2:] > boxes[:, :2])
        boxes, labels = boxes[kept.all(dim=1)], labels[kept.all(dim=1)]
        if torch.rand(()) < 0.5:
            window = window.flip(2)
            boxes[:, [0, 2]] = size[0] - boxes[:, [2, 0]]
        return window, boxes, labels


def centres(boxes: Tensor) -> Tensor:
    return (boxes[:, :2] + boxes[:, 2:]) / 2


def train(
    model: nn.Module,
    losses: Callable[[nn.Module, list[Sample]], dict[str, Tensor]],
    windows: Windows,
    arguments: argparse.Namespace,
) -> None:
    """Leaves the model on the CPU, ready to run, and saves its weights."""
    steps = arguments.steps
    model.to(arguments.device).train()
    optimiser = torch.optim.AdamW(model.parameters(), arguments.rate, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min(20 * (step + 1) / steps, 1 - step / steps)
    )
    batches = torch.utils.data.DataLoader(
        windows,
        arguments.batch,
        sampler=torch.utils.data.RandomSampler(windows, num_samples=steps * arguments.batch),
        num_workers=arguments.workers,
        collate_fn=list,
    )
    for step, batch in enumerate(batches, 1):
        parts = losses(model, [[each.to(arguments.device) for each in one] for one in batch])
        optimiser.zero_grad()
        sum(parts.values()).backward()
        nn.utils.clip_grad_norm_(model.parameters(), 10, error_if_nonfinite=True)
        optimiser.step()
        schedule.step()
        if step % 100 == 0 or step == steps:
            figures = (f"{name} {loss.item():.3f}" for name, loss in parts.items())
            print(f"step {step}: {', '.join(figures)}", flush=True)
    torch.save(model.cpu().eval().state_dict(), arguments.output.with_suffix(".pt"))


def export(
    model: nn.Module, example: Tensor, outputs: list[str], path: Path, **description: object
) -> None:
    """Writes a graph for pictures of any size. `description` is a model file, kept inside it."""
    torch.onnx.export(
        model,
        (example,),
        path,
        input_names=["images"],
        output_names=outputs,
        dynamic_axes={"images": {2: "height", 3: "width"}},
        opset_version=17,
        dynamo=False,  # The R-CNNs choose their proposals in ways that only tracing can follow.
    )
    graph = onnx.load(path)
    onnx.helper.set_model_props(graph, {"detmetrics": json.dumps({"version": 1, **description})})
    onnx.save(graph, path)
    print(f"Next: detmetrics run {path} PICTURES --truth LABELS --output detections.json")
