"""Models from the Hugging Face Hub, and the files in which Transformers describes them."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from detmetrics._core import Error
from detmetrics.media.extra import require

SCHEME = "hf://"
WEIGHT_SUFFIXES = (".data", "_data")
_DESCRIPTIONS = ("config.json", "preprocessor_config.json")

# The first family scores its queries by softmax, and the second by sigmoid.
_FAMILIES = {
    **dict.fromkeys(["detr", "yolos", "table-transformer"], "detr"),
    **dict.fromkeys(["rt_detr", "rt_detr_v2", "d_fine"], "rtdetr"),
    **dict.fromkeys(["conditional_detr", "deformable_detr"], "rtdetr"),
}


def download(address: str) -> tuple[Path, Path]:
    """The cached file of hf://owner/repo[@revision]/file.onnx, and its repository's folder."""
    parts = address.removeprefix(SCHEME).split("/")
    if len(parts) < 3 or any(part in ("", ".", "..") for part in parts):
        raise Error(f"cannot read {address}. Write it as hf://owner/repo/file.onnx")
    name, _, revision = parts[1].partition("@")
    file = "/".join(parts[2:])
    hub = require("huggingface_hub")

    def fetch(wanted: str) -> Path:
        return Path(hub.hf_hub_download(f"{parts[0]}/{name}", wanted, revision=revision or None))

    try:
        path = fetch(file)
    except Exception as error:  # They come from the hub, its HTTP client and the file system.
        raise Error(f"cannot download {address}: {error}") from None
    for companion in (*(file + suffix for suffix in WEIGHT_SUFFIXES), *_DESCRIPTIONS):
        try:
            fetch(companion)
        except hub.errors.EntryNotFoundError:
            continue
        except Exception as error:
            raise Error(f"cannot download {companion} for {address}: {error}") from None
    return path, path.parents[len(parts) - 3]


def description(config: Mapping[str, Any], processor: Mapping[str, Any]) -> dict[str, Any]:
    """The fields of a model file, from the settings of a Transformers model and its processor."""
    fields: dict[str, Any] = {}
    if config.get("model_type") in _FAMILIES:
        fields["family"] = _FAMILIES[config["model_type"]]
    if config.get("id2label"):
        fields["classes"] = config["id2label"]
    if processor.get("do_normalize") and "image_mean" in processor:
        fields |= {"mean": processor["image_mean"], "std": processor["image_std"]}
    size = processor.get("size")
    if isinstance(size, int):
        size = {"shortest_edge": size, "longest_edge": processor.get("max_size", 1333)}
    if size and size.get("shortest_edge"):
        sides = [size.get("longest_edge") or 1333, size["shortest_edge"]]
        fields |= {"resize": "shorter-side", "size": sides}
    elif size and size.get("height"):
        fields |= {"resize": "stretch", "size": [size["width"], size["height"]]}
    return fields


def described_in(folder: Path, *, any_size: bool) -> dict[str, str]:
    """Metadata for a model whose exporter left its description in files beside it."""
    paths = [folder / name for name in _DESCRIPTIONS]
    try:
        fields = description(*(json.loads(p.read_bytes()) if p.is_file() else {} for p in paths))
    except (ValueError, AttributeError, KeyError, TypeError) as error:
        raise Error(f"{folder}: cannot read {' and '.join(_DESCRIPTIONS)}: {error!r}") from None
    if not any_size:
        fields = {key: value for key, value in fields.items() if key not in ("size", "resize")}
    return {"detmetrics": json.dumps(fields)}
