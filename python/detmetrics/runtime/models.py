"""A model with its settings, as plain values that can travel to a cluster's workers."""

import json
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from detmetrics._core import Error, runtime
from detmetrics.options import StrPath
from detmetrics.runtime import hub
from detmetrics.runtime.callables import open_callable
from detmetrics.runtime.onnx_backend import open_onnx


@dataclass(frozen=True)
class ModelSpec:
    """The fields are those of `detmetrics.run`."""

    model: StrPath | Callable[..., Any]
    device: str | None = None
    threads: int = 0
    model_id: str = ""
    model_config: StrPath | Mapping[str, Any] | None = None
    classes: StrPath | None = None
    has_truth: bool = False
    settings: Mapping[str, object] = field(default_factory=dict)
    """Fields of `runtime.Settings`. None means the default."""
    stand_in: bool = False
    """It only describes a run on other machines, so it needs no GPU here."""

    def for_workers(self) -> "ModelSpec":
        paths: dict[str, Any] = {
            name: Path(value).absolute()
            for name in ("model", "model_config", "classes")
            if isinstance(value := getattr(self, name), str | os.PathLike)
            and not os.fspath(value).startswith(hub.SCHEME)
        }
        return replace(self, stand_in=False, **paths)

    def detector(self) -> runtime.Detector:
        settings, config = self._settings(), self._config()
        return runtime.Detector(self.backend(), settings, config)

    def backend(self) -> runtime.Backend:
        backend = self._open(None if self.stand_in else self.device)
        if self.stand_in and self.device is not None:
            backend.stand_in_for(self.device.partition(":")[0])
        return backend

    def _open(self, device: str | None) -> runtime.Backend:
        if isinstance(self.model, str | os.PathLike):
            return open_onnx(os.fspath(self.model), device or "cpu", self.threads)
        if callable(self.model):
            return open_callable(self.model, device, self.model_id)
        kind = type(self.model).__name__
        raise TypeError(f"expected a path or a callable as the model, not a {kind}")

    def _settings(self) -> runtime.Settings:
        settings = runtime.Settings()
        for name, value in self.settings.items():
            try:
                if value is not None:
                    setattr(settings, name, value)
            except TypeError:
                raise Error(f"{value!r} is not a valid value for the option {name}") from None
        return settings

    def _config(self) -> runtime.ModelConfig:
        config, given = runtime.ModelConfig(), self.model_config
        try:
            if isinstance(given, Mapping):
                config.fill_from(json.dumps(dict(given)))
            elif given is not None:
                config.fill_from(Path(given).read_bytes())
        except (Error, OSError, TypeError) as error:
            source = "model_config" if isinstance(given, Mapping) else given
            raise Error(f"{source}: {getattr(error, 'strerror', error)}") from None
        if self.classes is not None:
            # Beside a truth, the list may be meant for its labels, so the model's own names stand.
            config.fallback_classes = runtime.class_list(self.classes)
            if not self.has_truth and config.classes is None:
                config.classes = config.fallback_classes
        return config
