"""ONNX files, through the onnxruntime package."""

import contextlib
import hashlib
import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from detmetrics._core import Error, runtime
from detmetrics.media.extra import require
from detmetrics.runtime import hub

_TYPES = {"float": "float32", "double": "float64"}


def _session(path: Path, device: runtime.Device, sha256: str, threads: int) -> Any:
    onnxruntime = require("onnxruntime")
    providers = device.providers(sha256) or [("CPUExecutionProvider", {})]
    provider, kind = providers[0][0], device.kind
    needs = "NVIDIA's driver" + (", and TensorRT's libraries" if kind == "tensorrt" else "")
    if provider not in onnxruntime.get_available_providers():
        # The two packages share their files, so removing one alone breaks the other.
        raise Error(
            f"the device {kind} cannot be used: this build of ONNX Runtime lacks {provider}.\n"
            "Run: pip uninstall -y onnxruntime onnxruntime-gpu && pip install 'detmetrics[gpu]'\n"
            f"It also needs {needs}"
        )
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4 if kind == "cpu" else 3
    with contextlib.redirect_stdout(sys.stderr):  # It prints its troubles, and stdout may be JSON.
        if kind != "cpu":
            device.prepare(sha256)
            onnxruntime.preload_dlls()  # CUDA and cuDNN from pip lie where no loader looks.
        try:
            session = onnxruntime.InferenceSession(
                path, options, providers=providers, enable_fallback=False
            )
        except Exception as error:  # Its errors have no common base.
            advice = "" if kind == "cpu" else f"\nThat device needs {needs}"
            raise Error(f"{path}: ONNX Runtime cannot load it on {kind}: {error}{advice}") from None
    # A provider whose libraries are missing is dropped with no more than a line in the log.
    if provider not in session.get_providers():
        raise Error(
            f"the device {kind} cannot be used: {provider} did not start.\n"
            f"It needs {needs}, and CUDA and cuDNN, which pip install 'detmetrics[gpu]' brings"
        )
    session.disable_fallback()
    return session


def sha256_of(paths: list[Path]) -> str:
    digest = hashlib.sha256()
    for path in paths:
        if not path.is_file():
            raise Error(f"{path}: there is no such file")
        with path.open("rb") as file:
            hashlib.file_digest(file, lambda: digest)
    return digest.hexdigest()


def open_onnx(
    path: Path, name: str, folder: Path, device: runtime.Device, threads: int
) -> runtime.Backend:
    """`folder` is where Transformers' files would be."""
    graph = runtime.OnnxGraph(path)
    sha256 = sha256_of([path, *(path.parent / each for each in graph.weight_files)])
    session = _session(path, device, sha256, threads)

    inputs, types = [], {}
    for each in session.get_inputs():
        kind = each.type.removeprefix("tensor(").removesuffix(")")
        if kind not in np.sctypeDict and kind not in _TYPES:
            raise Error(f"{name}: its input '{each.name}' is a {each.type}, which is not supported")
        types[each.name] = np.dtype(_TYPES.get(kind, kind))
        shape = [length if isinstance(length, int) else -1 for length in each.shape]
        inputs.append(runtime.Input(each.name, shape, types[each.name].kind != "f"))
    outputs = [each.name for each in session.get_outputs() if each.type.startswith("tensor(")]

    def forward(arrays: list[NDArray[np.float32]]) -> dict[str, NDArray[Any]]:
        pairs = zip(types.items(), arrays, strict=True)
        feed = {key: array.astype(kind, copy=False) for (key, kind), array in pairs}
        try:
            return dict(zip(outputs, session.run(outputs, feed), strict=True))
        except Exception as error:
            raise Error(f"ONNX Runtime: {error}") from None

    metadata = graph.metadata | session.get_modelmeta().custom_metadata_map
    if "logits" in outputs and "detmetrics" not in metadata:
        sides = session.get_inputs()[0].shape[2:]
        fields = hub.described_in(folder, any_size=not all(isinstance(each, int) for each in sides))
        if "pred_boxes" in outputs:
            fields["outputs"] = ["logits", "pred_boxes"]
        metadata["detmetrics"] = json.dumps(fields)
    return runtime.Backend(forward, name, sha256, device.kind, inputs, metadata)
