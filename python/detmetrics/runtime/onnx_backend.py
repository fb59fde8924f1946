"""ONNX files, through the onnxruntime package."""

import hashlib
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from detmetrics import _core
from detmetrics._core import Error, runtime
from detmetrics.media.extra import require
from detmetrics.runtime import hub

PROVIDERS = {
    "cpu": ["CPUExecutionProvider"],
    "cuda": ["CUDAExecutionProvider"],
    "tensorrt": ["TensorrtExecutionProvider", "CUDAExecutionProvider"],
}
_TYPES = {"float": "float32", "double": "float64"}


def _session(path: Path, device: str, threads: int) -> Any:
    onnxruntime = require("onnxruntime")
    provider = PROVIDERS[device][0]
    needs = "NVIDIA's driver, CUDA and cuDNN" + (", and TensorRT" if device == "tensorrt" else "")
    if provider not in onnxruntime.get_available_providers():
        raise Error(
            f"the device {device} cannot be used: this build of ONNX Runtime lacks {provider}.\n"
            f"Run: pip uninstall onnxruntime && pip install onnxruntime-gpu. It needs {needs}"
        )
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4 if device == "cpu" else 3
    try:
        session = onnxruntime.InferenceSession(
            path, options, providers=PROVIDERS[device], enable_fallback=False
        )
    except Exception as error:  # Its errors have no common base.
        raise Error(f"{path}: ONNX Runtime cannot load it on {device}: {error}") from None
    # A provider whose libraries are missing is dropped with no more than a line in the log.
    if provider not in session.get_providers():
        raise Error(
            f"the device {device} cannot be used: {provider} did not start.\nInstall {needs}"
        )
    session.disable_fallback()
    return session


def _sha256(path: Path) -> str:
    """Of the graph, followed by the weights that exporters put in a file beside it."""
    digest = hashlib.sha256()
    for part in (Path(f"{path}{suffix}") for suffix in ("", *hub.WEIGHT_SUFFIXES)):
        if part.is_file():
            with part.open("rb") as file:
                hashlib.file_digest(file, lambda: digest)
    return digest.hexdigest()


def open_onnx(model: str, device: str, threads: int) -> runtime.Backend:
    """`model` is a path, or hf://owner/repo/file.onnx."""
    if device not in PROVIDERS:
        raise _core.unknown("device", device, list(PROVIDERS))
    if model.endswith((".pt", ".pth", ".safetensors")):
        raise Error(
            f"{model}: export it to ONNX, or load it in Python and pass it to detmetrics.run"
        )
    path, folder = hub.download(model) if model.startswith(hub.SCHEME) else (Path(model), None)
    if not path.is_file():
        raise Error(f"{model}: there is no such file")
    session = _session(path, device, threads)

    inputs, types = [], {}
    for each in session.get_inputs():
        kind = each.type.removeprefix("tensor(").removesuffix(")")
        if kind not in np.sctypeDict and kind not in _TYPES:
            raise Error(
                f"{model}: its input '{each.name}' is a {each.type}, which is not supported"
            )
        types[each.name] = np.dtype(_TYPES.get(kind, kind))
        shape = [length if isinstance(length, int) else -1 for length in each.shape]
        inputs.append(runtime.Input(each.name, shape, types[each.name].kind != "f"))
    outputs = [each.name for each in session.get_outputs() if each.type.startswith("tensor(")]

    def forward(arrays: list[NDArray[np.float32]]) -> dict[str, NDArray[Any]]:
        pairs = zip(types.items(), arrays, strict=True)
        feed = {name: array.astype(kind, copy=False) for (name, kind), array in pairs}
        try:
            return dict(zip(outputs, session.run(outputs, feed), strict=True))
        except Exception as error:
            raise Error(f"ONNX Runtime: {error}") from None

    metadata = dict(session.get_modelmeta().custom_metadata_map)
    if "logits" in outputs and "detmetrics" not in metadata:
        fixed = all(isinstance(length, int) for length in session.get_inputs()[0].shape[2:])
        metadata |= hub.described_in(folder or path.parent, any_size=not fixed)
    name = (model if folder else path.name).encode(errors="replace").decode()
    return runtime.Backend(forward, name, _sha256(path), device, inputs, metadata)
