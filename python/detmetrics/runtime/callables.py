"""Any Python function, or a PyTorch module, as the model."""

import hashlib
import inspect
import json
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from typing import Any

import numpy as np
from numpy.typing import NDArray

from detmetrics._core import Error, runtime
from detmetrics.runtime import hub

_ANY_PICTURES = [runtime.Input("images", [-1, 3, -1, -1])]


def _arrays(answer: Any) -> dict[str, NDArray[Any]]:
    """An array, several, a dict of them, or torchvision's list of one dict. Extras are left out."""
    if isinstance(answer, list | tuple) and answer and isinstance(answer[0], Mapping):
        answer = answer[0]
    elif isinstance(answer, Mapping) and "pred_boxes" in answer and "logits" in answer:
        answer = {name: answer[name] for name in ("logits", "pred_boxes")}
    elif not isinstance(answer, Mapping):
        parts = answer if isinstance(answer, list | tuple) else [answer]
        answer = {f"output{position}": part for position, part in enumerate(parts)}
    arrays = {}
    for name, value in answer.items():
        if hasattr(value, "detach"):
            value = (value.float() if value.is_floating_point() else value).detach().cpu().numpy()
        if hasattr(value, "__array__"):
            arrays[str(name)] = np.asarray(value)
    return arrays


def _torch_device(torch: Any, device: str) -> Any:
    if device.startswith("tensorrt"):
        raise Error("the device tensorrt takes an ONNX file, not a PyTorch module")
    if device.startswith("cuda") and not torch.cuda.is_available():
        raise Error(
            f"the device {device} cannot be used: PyTorch finds no GPU.\n"
            "Install NVIDIA's driver and a build of PyTorch with CUDA"
        )
    try:
        return torch.empty(0, device=device).device
    except (RuntimeError, AssertionError) as error:
        raise Error(f"the device {device} cannot be used: {error}") from None


def _weights_digest(torch: Any, module: Any, model_id: str) -> str:
    digest = hashlib.sha256((model_id + repr(module)).encode())
    for tensor in module.state_dict().values():
        if isinstance(tensor, torch.Tensor):
            digest.update(tensor.detach().cpu().contiguous().flatten().view(torch.uint8).numpy())
    return digest.hexdigest()


def _found(module: Any, *paths: str) -> Any:
    """The first of the dotted `paths` that leads to something."""
    for path in paths:
        value = module
        for name in path.split("."):
            value = value.get(name) if isinstance(value, Mapping) else getattr(value, name, None)
        if value is not None:
            return value
    return None


def _module_metadata(torch: Any, module: Any) -> dict[str, str]:
    """What Ultralytics, YOLOv5, torchvision, DeepForest and Transformers keep on their modules."""
    metadata: dict[str, Any] = {}
    packages = {kind.__module__.partition(".")[0] for kind in type(module).__mro__}
    if names := getattr(module, "names", None):
        metadata["names"] = repr(names)
    if (stride := getattr(module, "stride", None)) is not None:
        metadata["stride"] = stride = int(torch.as_tensor(stride).max())
    if "ultralytics" in packages:
        metadata["author"] = "Ultralytics"
    if stride and (size := _found(module, "args.imgsz")):
        metadata["imgsz"] = (-(-np.resize(size, 2) // stride) * stride).tolist()
    if "torchvision" in packages:
        head = "head.classification_head"
        counts = "roi_heads.box_predictor.cls_score.out_features", f"{head}.num_classes"
        metadata["class_count"] = _found(module, *counts, f"{head}.num_columns")
        metadata["score_floor"] = _found(module, "roi_heads.score_thresh", "score_thresh")
        metadata["scoring"] = _found(module, f"{head}.num_columns") and "softmax"  # It is an SSD.
    if numbers := getattr(module, "label_dict", None):
        metadata["detmetrics"] = json.dumps({"classes": {n: name for name, n in numbers.items()}})
    if hasattr(getattr(module, "config", None), "id2label"):
        metadata["detmetrics"] = json.dumps(hub.described_by(module.config))
    return {key: str(value) for key, value in metadata.items() if value}


@contextmanager
def _precision(torch: Any, tf32: bool) -> Iterator[None]:
    """PyTorch convolves in TF32 by default, which moves scores in their third digit."""
    backends = torch.backends.cudnn, torch.backends.cuda.matmul
    before = [each.allow_tf32 for each in backends]
    for each in backends:
        each.allow_tf32 = tf32
    try:
        yield
    finally:
        for each, allowed in zip(backends, before, strict=True):
            each.allow_tf32 = allowed


def _open_module(
    torch: Any, module: Any, device: str | None, model_id: str, tf32: bool
) -> runtime.Backend:
    if module.training:
        raise Error("the model is in training mode. Call model.eval() first")
    if device is not None:
        module.to(_torch_device(torch, device))
    weight = next(module.parameters(), torch.empty(0, device=device))

    masked = "pixel_mask" in inspect.signature(module.forward).parameters
    on_gpu = weight.device.type == "cuda"

    def forward(arrays: list[NDArray[np.float32]]) -> dict[str, NDArray[Any]]:
        # Copying the outputs back waits for the GPU, so the time of the pass is its true time.
        with torch.inference_mode(), _precision(torch, tf32) if on_gpu else nullcontext():
            pictures, *mask = (torch.from_numpy(each).to(weight.device) for each in arrays)
            others = {"pixel_mask": mask[0].long()} if masked else {}
            return _arrays(module(pictures.to(weight.dtype), **others))

    backend = runtime.Backend(
        forward,
        type(module).__name__,
        _weights_digest(torch, module, model_id),
        weight.device.type,
        _ANY_PICTURES + [runtime.Input("pixel_mask", [-1, -1, -1])] * masked,
        _module_metadata(torch, module),
    )
    if on_gpu:
        backend.run_on(runtime.Device("cuda", tf32), by_onnx_runtime=False)
    return backend


def open_callable(
    model: Callable[..., Any], device: str | None, model_id: str, tf32: bool
) -> runtime.Backend:
    torch = sys.modules.get("torch")
    if torch is not None and isinstance(model, torch.nn.Module):
        if hasattr(model, "predictor") and hasattr(model, "model"):
            raise Error("this is Ultralytics' wrapper. Pass its network: model.model.eval()")
        return _open_module(torch, model, device, model_id, tf32)
    if device not in (None, "cpu"):
        raise Error(f"a function chooses its own device, so it cannot be moved to {device}")
    return runtime.Backend(
        lambda arrays: _arrays(model(arrays[0])),
        model_id or str(getattr(model, "__name__", type(model).__name__)),
        hashlib.sha256(model_id.encode()).hexdigest() if model_id else "",
        "cpu" if device else "its own device",
        _ANY_PICTURES,
        {},
    )
