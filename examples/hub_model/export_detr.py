"""Exports a DETR from the Hugging Face Hub as an ONNX file that `detmetrics run` recognises.

It needs: pip install torch torchvision transformers timm onnx
"""

import argparse
from pathlib import Path

import torch
from transformers import AutoImageProcessor, AutoModelForObjectDetection


class LogitsAndBoxes(torch.nn.Module):
    def __init__(self, model: torch.nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, pixel_values: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        answer = self.model(pixel_values)
        return answer.logits, answer.pred_boxes


def export(name: str, folder: Path) -> None:
    """The two JSON files beside the graph give its class names, sizes and normalisation."""
    model = AutoModelForObjectDetection.from_pretrained(name, attn_implementation="eager")
    model.config.save_pretrained(folder)
    AutoImageProcessor.from_pretrained(name).save_pretrained(folder)
    torch.onnx.export(
        LogitsAndBoxes(model).eval(),
        (torch.rand(1, 3, 160, 224),),
        folder / "model.onnx",
        input_names=["pixel_values"],
        output_names=["logits", "pred_boxes"],
        dynamic_axes={"pixel_values": {2: "height", 3: "width"}},
        opset_version=17,
        dynamo=False,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="for model.onnx and its description")
    parser.add_argument("--name", default="facebook/detr-resnet-50", help="of the model on the Hub")
    export(**vars(parser.parse_args()))
