"""Models from the Hugging Face Hub, and the files in which Transformers describes them."""

import json
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import Any

from detmetrics._core import Error, runtime
from detmetrics.media.extra import require

SCHEME = "hf://"
_CONFIG, _PROCESSOR = "config.json", "preprocessor_config.json"

_FAMILIES = {
    **dict.fromkeys(["detr", "table-transformer", "yolos"], "detr"),
    **dict.fromkeys(["rt_detr", "rt_detr_v2", "d_fine", "deimv2"], "rtdetr"),
    **dict.fromkeys(
        ["conditional_detr", "deformable_detr", "dab-detr", "lw_detr"], "deformable-detr"
    ),
    "rf_detr": "rfdetr",
}
_UNLIKE_THEIR_FAMILY = ("yolos", "deimv2", "lw_detr", "rf_detr")
"""Their checkpoints differ in size or normalisation, which only the processor tells."""


def _fetch(repo: str, file: str, revision: str | None = None) -> Path | None:
    """None only if the Hub has said that there is no such file, now or for the cached revision."""
    hub = require("huggingface_hub")
    try:
        return Path(hub.hf_hub_download(repo, file, revision=revision))
    except Exception as error:  # They come from the hub, its HTTP client and the file system.
        if isinstance(error, hub.errors.LocalEntryNotFoundError):  # It could not be asked.
            known = hub.try_to_load_from_cache(repo, file, revision=revision)
            if known is hub._CACHED_NO_EXIST:
                return None
        elif isinstance(error, hub.errors.EntryNotFoundError):
            return None
        raise Error(f"cannot download {file} from {SCHEME}{repo}: {error}") from None


def download(address: str) -> tuple[Path, Path]:
    """The cached file of hf://owner/repo[@revision]/file.onnx, and its repository's folder."""
    parts = address.removeprefix(SCHEME).split("/")
    if len(parts) < 3 or any(part in ("", ".", "..") for part in parts):
        raise Error(f"cannot read {address}. Write it as hf://owner/repo/file.onnx")
    name, _, revision = parts[1].partition("@")
    repo, file = f"{parts[0]}/{name}", PurePosixPath(*parts[2:])
    path = _fetch(repo, str(file), revision or None)
    if path is None:
        raise Error(f"cannot download {address}: there is no such file")
    if path.suffix == ".onnx":
        weights = [str(file.parent / each) for each in runtime.OnnxGraph(path).weight_files]
        for companion in (*weights, _CONFIG, _PROCESSOR):
            _fetch(repo, companion, revision or None)
    return path, path.parents[len(parts) - 3]


def _resizing(processor: Mapping[str, Any]) -> dict[str, Any]:
    if not processor.get("do_resize", True):
        return {"resize": "none"}
    size = processor.get("size") or {}
    if isinstance(size, int):
        size = {"shortest_edge": size, "longest_edge": processor.get("max_size", 1333)}
    if size.get("shortest_edge"):
        return {
            "resize": "shorter-side",
            "size": [size.get("longest_edge") or 1333, size["shortest_edge"]],
        }
    if size.get("max_height"):
        return {"resize": "fit", "size": [size["max_width"], size["max_height"]]}
    return {"resize": "stretch", "size": [size["width"], size["height"]]} if size else {}


def description(config: Mapping[str, Any], processor: Mapping[str, Any]) -> dict[str, Any]:
    """The fields of a model file, from the settings of a Transformers model and its processor."""
    fields = _resizing(processor)
    kind = config.get("model_type")
    if kind in _FAMILIES and (processor or kind not in _UNLIKE_THEIR_FAMILY):
        fields["family"] = _FAMILIES[kind]
    if kind == "yolos":
        fields["round_down"] = 16
    if config.get("id2label"):
        fields["classes"] = config["id2label"]
    if processor.get("do_normalize") is False:
        fields |= {"mean": 0, "std": 1}
    elif processor.get("do_normalize") and "image_mean" in processor:
        fields |= {"mean": processor["image_mean"], "std": processor["image_std"]}
    if processor.get("do_rescale") is False:
        fields["divisor"] = 1
    elif processor.get("rescale_factor"):
        fields["divisor"] = 1 / processor["rescale_factor"]
    if (pad := processor.get("pad_size")) and processor.get(
        "do_pad", fields.get("family") != "rtdetr"
    ):
        fields["pad_to"] = [pad["width"], pad["height"]]
    return fields


def _settings_in(path: Path | None) -> Any:
    return json.loads(path.read_bytes()) if path and path.is_file() else {}


def described_in(folder: Path, *, any_size: bool) -> dict[str, Any]:
    """From the files that an exporter left beside a graph."""
    try:
        fields = description(_settings_in(folder / _CONFIG), _settings_in(folder / _PROCESSOR))
    except (ValueError, AttributeError, KeyError, TypeError) as error:
        raise Error(f"{folder}: cannot read {_CONFIG} and {_PROCESSOR}: {error!r}") from None
    if not any_size and "pad_to" not in fields:
        fields = {
            key: value
            for key, value in fields.items()
            if key not in ("size", "resize", "round_down")
        }
    return fields


def described_by(config: Any) -> dict[str, Any]:
    """From a module's config, and the processor that lies where the module was loaded from."""
    source = config.name_or_path
    local = not source or Path(source).exists() or source.count("/") != 1
    path = Path(source, _PROCESSOR) if local else _fetch(source, _PROCESSOR)
    return description(config.to_dict(), _settings_in(path) if source else {})
