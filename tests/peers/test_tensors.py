"""PyTorch tensors go in as they come out of a model."""

import pytest
import torch

import detmetrics as dm


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.float32])
def test_tensors_with_gradients(dtype):
    boxes = torch.tensor([[0, 0, 320, 320], [512, 512, 640, 640]], dtype=dtype)
    prediction = {
        "boxes": boxes.clone().requires_grad_(),
        "labels": torch.tensor([1, 1]),
        "scores": torch.tensor([0.75, 0.5], dtype=dtype, requires_grad=True),
    }
    target = {"boxes": boxes, "labels": torch.tensor([1, 2]), "image_id": torch.tensor([42])}
    evaluator = dm.Evaluator({1: "corvid", 2: "pigeon"})
    evaluator.update([prediction], [target])
    result = evaluator.compute()
    assert result.confusion.counts.tolist() == [[1, 0, 0], [1, 0, 0], [0, 0, 0]]
    assert (result.overall.best_score, result.matches()["image"][0]) == (0.75, "42")
