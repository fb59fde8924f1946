"""A model with its settings, as plain values that can travel to a cluster's workers."""

import json
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from detmetrics._core import Error, runtime
from detmetrics.options import StrPath
from detmetrics.runtime import hub
from detmetrics.runtime.callables import open_callable
from detmetrics.runtime.litert_backend import open_litert
from detmetrics.runtime.onnx_backend import open_onnx


@dataclass(frozen=True, kw_only=True)
class ModelSpec:
    """The fields are those of `detmetrics.run`."""

    model: StrPath | Callable[..., Any]
    device: str | None
    tf32: bool
    threads: int
    model_id: str
    model_config: StrPath | Mapping[str, Any] | None
    classes: Sequence[str]
    classes_stated: bool
    """Otherwise the list may be meant for the truth, so the model's own names stand."""
    settings: Mapping[str, Any] = field(default_factory=dict)
    """Fields of `runtime.Settings`. None means the default."""
    stand_in: bool = False
    """It only describes a run on other machines, so it needs no GPU here."""

    def for_workers(self) -> "ModelSpec":
        paths: dict[str, Any] = {
            name: Path(value).absolute()
            for name in ("model", "model_config")
            if isinstance(value := getattr(self, name), str | os.PathLike)
            and not os.fspath(value).startswith(hub.SCHEME)
        }
        return replace(self, stand_in=False, **paths)

    def detector(self) -> runtime.Detector:
        settings, config = self.native_settings(), self.config()
        return runtime.Detector(self.backend(), settings, config)

    def backend(self) -> runtime.Backend:
        device = None if self.stand_in else self.device
        is_file = isinstance(self.model, str | os.PathLike)
        if isinstance(self.model, str | os.PathLike):
            backend = self._open_file(
                os.fspath(self.model), runtime.Device(device or "cpu", self.tf32)
            )
        elif callable(self.model):
            backend = open_callable(self.model, device, self.model_id, self.tf32)
        else:
            kind = type(self.model).__name__
            raise TypeError(f"expected a path or a callable as the model, not a {kind}")
        if self.device is not None and (is_file or self.stand_in):
            backend.run_on(runtime.Device(self.device, self.tf32), by_onnx_runtime=is_file)
        return backend

    def _open_file(self, model: str, device: runtime.Device) -> runtime.Backend:
        if model.endswith((".pt", ".pth", ".safetensors")):
            raise Error(
                f"{model}: export it to ONNX, or load it in Python and pass it to detmetrics.run"
            )
        path, folder = hub.download(model) if model.startswith(hub.SCHEME) else (Path(model), None)
        if not path.is_file():
            raise Error(f"{model}: there is no such file")
        name = (model if folder else path.name).encode(errors="replace").decode()
        if path.suffix.lower() == ".tflite":
            return open_litert(path, name, device, self.threads)
        return open_onnx(path, name, folder or path.parent, device, self.threads)

    def native_settings(self) -> runtime.Settings:
        settings = runtime.Settings()
        for name, value in self.settings.items():
            try:
                if value is not None:
                    setattr(settings, name, value)
            except TypeError:
                raise Error(f"{value!r} is not a valid value for the option {name}") from None
        return settings

    def config(self) -> runtime.ModelConfig:
        config, given = runtime.ModelConfig(), self.model_config
        try:
            if isinstance(given, Mapping):
                config.fill_from(json.dumps(dict(given)))
            elif given is not None:
                config.fill_from(Path(given).read_bytes())
        except (Error, OSError, TypeError) as error:
            source = "model_config" if isinstance(given, Mapping) else given
            raise Error(f"{source}: {getattr(error, 'strerror', error)}") from None
        config.fallback_classes = list(self.classes)
        if self.classes and self.classes_stated and config.classes is None:
            config.classes = config.fallback_classes
        return config
