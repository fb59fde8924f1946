"""TensorFlow Lite files, through LiteRT. C++ sees floats, with a picture's channels first."""

import ast
import json
import os
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from detmetrics._core import Error, runtime
from detmetrics.media.extra import require
from detmetrics.runtime.onnx_backend import sha256_of

_DETECTIONS = "boxes", "labels", "scores", "count"
"""What TensorFlow Lite's detection operator gives, in the order of its tensors."""


def _appended(path: Path) -> dict[str, str]:
    """Exporters append a zip archive: Ultralytics its metadata, and TensorFlow a list of names."""
    metadata = {}
    if (beside := Path(f"{path}.rfdetr.json")).is_file():
        metadata["rfdetr_inference"] = json.dumps(json.loads(beside.read_bytes())["metadata"])
    if not zipfile.is_zipfile(path):
        return metadata
    with zipfile.ZipFile(path) as archive:
        for name in archive.namelist()[:1]:
            text = archive.read(name).decode()
            if not text.startswith("{"):
                return metadata | {"names": repr(text.strip().splitlines())}
            fields = json.loads(text) if text.startswith('{"') else ast.literal_eval(text)
            metadata |= {key: str(value) for key, value in fields.items()}
    return metadata


def _output_names(interpreter: Any, outputs: list[dict[str, Any]]) -> list[str]:
    """A signature has the names that the makers chose, where the tensors have TensorFlow's."""
    names = {each["index"]: each["name"] for each in outputs}
    for key in list(interpreter.get_signature_list())[:1]:
        details = interpreter.get_signature_runner(key).get_output_details()
        names |= {each["index"]: name for name, each in details.items()}
    return [names[each["index"]] for each in outputs]


def _quantised(values: NDArray[np.float32], tensor: dict[str, Any]) -> NDArray[Any]:
    if np.dtype(tensor["dtype"]).kind == "f":
        return np.ascontiguousarray(values, tensor["dtype"])
    (scale, zero), limits = tensor["quantization"], np.iinfo(tensor["dtype"])
    steps = np.rint(values / scale + zero if scale else values)
    return np.ascontiguousarray(steps.clip(limits.min, limits.max), tensor["dtype"])


def _dequantised(values: NDArray[Any], tensor: dict[str, Any]) -> NDArray[Any]:
    scale, zero = tensor["quantization"]
    return (values.astype(np.float32) - zero) * np.float32(scale) if scale else values


def open_litert(path: Path, name: str, device: runtime.Device, threads: int) -> runtime.Backend:
    if device.kind != "cpu":
        raise Error(f"{name}: a .tflite model runs on the cpu only")
    litert = require("ai_edge_litert.interpreter")
    try:
        interpreter = litert.Interpreter(os.fspath(path), num_threads=threads or os.cpu_count())
        interpreter.allocate_tensors()
        metadata = _appended(path)
    except (ValueError, RuntimeError, KeyError, SyntaxError, zipfile.BadZipFile) as error:
        raise Error(f"{path}: LiteRT cannot load it: {error}") from None
    if len(interpreter.get_input_details()) != 1:
        raise Error(f"{name}: a .tflite model must have one input")
    [source] = interpreter.get_input_details()
    outputs = sorted(interpreter.get_output_details(), key=lambda each: each["index"])
    names = _output_names(interpreter, outputs)

    shape = source["shape_signature"].tolist()
    channels_last = len(shape) == 4 and shape[3] == 3
    if channels_last:
        shape = [shape[axis] for axis in (0, 3, 1, 2)]
    if channels_last and "rtdetr" not in metadata.get("description", "").lower().replace("-", ""):
        metadata["boxes"] = "relative"  # As Ultralytics' exports through TensorFlow give them.
    detects = [len(each["shape"]) for each in outputs] == [3, 2, 2, 1]
    if detects:
        names = list(_DETECTIONS)
        metadata["detmetrics"] = json.dumps({"family": "tflite-detection"})
        if source["dtype"] == np.uint8:  # These take a picture's own bytes.
            source["quantization"] = 0, 0
        else:
            metadata["pixels"] = "floats"

    def forward(arrays: list[NDArray[np.float32]]) -> dict[str, NDArray[Any]]:
        values = _quantised(arrays[0].transpose(0, 2, 3, 1) if channels_last else arrays[0], source)
        try:
            if values.shape != tuple(source["shape"]):
                source["shape"] = ()  # It is not known, if resizing fails.
                interpreter.resize_tensor_input(source["index"], values.shape)
                interpreter.allocate_tensors()
                source["shape"] = values.shape
            interpreter.set_tensor(source["index"], values)
            interpreter.invoke()
        except (ValueError, RuntimeError) as error:
            raise Error(f"LiteRT: {error}") from None
        found = {
            key: _dequantised(interpreter.get_tensor(each["index"]), each)
            for key, each in zip(names, outputs, strict=True)
        }
        if detects:
            count = int(found.pop("count")[0])
            return {key: value[:, :count] for key, value in found.items()}
        if channels_last:
            return {
                key: np.moveaxis(value, 3, 1) if value.ndim == 4 else value
                for key, value in found.items()
            }
        return found

    inputs = [runtime.Input(source["name"], shape)]
    return runtime.Backend(forward, name, sha256_of([path]), "cpu", inputs, metadata)
