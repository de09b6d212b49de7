"""Weights come from the Hugging Face hub by name, or from a folder that the user names."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

from huggingface_hub import snapshot_download

from roadscribe.core.errors import ModelError

TRANSFORMERS_FILES = ("*.json", "*.txt", "*.jinja", "model*.safetensors")
ADAPTER_FILES = ("adapter_config.json", "adapter_model.safetensors")


def fetch(name: str, files: Sequence[str] = TRANSFORMERS_FILES) -> Path:
    """The folder that holds the model. Once `files` are cached, the network is not touched."""
    if Path(name).is_dir():
        return Path(name).resolve()
    try:
        return _cached(name, files) or Path(snapshot_download(name, allow_patterns=list(files)))
    except Exception as error:  # The hub client raises its own, httpx's and the system's errors.
        raise ModelError(
            f"The model {name} could not be fetched ({type(error).__name__}): "
            "check its name and your connection to huggingface.co, or name a folder that holds it."
        ) from error


def fetch_adapter(name: str) -> Path:
    """A peft adapter's folder, from a path, `owner/name` or `owner/name/subfolder`."""
    if Path(name).expanduser().is_dir():
        folder = Path(name).expanduser().resolve()
    elif name.startswith((".", "~")) or Path(name).is_absolute():
        raise ModelError(f"The adapter's folder {name} does not exist.")
    else:
        parts = name.strip("/").split("/")
        repository, subfolder = "/".join(parts[:2]), parts[2:]
        folder = fetch(repository, ["/".join([*subfolder, file]) for file in ADAPTER_FILES]).joinpath(*subfolder)
    if missing := [file for file in ADAPTER_FILES if not (folder / file).is_file()]:
        raise ModelError(f"The adapter {name} has no {missing[0]}; if it lies in a subfolder, add that to the name.")
    return folder


def adapter_base(folder: Path) -> str:
    """The hub name or path of the model that an adapter was trained on; empty if it does not say."""
    try:
        return str(json.loads((folder / ADAPTER_FILES[0]).read_bytes()).get("base_model_name_or_path") or "")
    except (AttributeError, OSError, ValueError):
        raise ModelError(f"{folder / ADAPTER_FILES[0]} is not a peft adapter's configuration.") from None


def _cached(name: str, files: Sequence[str]) -> Path | None:
    try:
        folder = Path(snapshot_download(name, allow_patterns=list(files), local_files_only=True))
    except FileNotFoundError:
        return None
    # An interrupted download leaves the small files, or some shards; the weights are the last pattern.
    weights = list(folder.glob(files[-1]))
    shards = re.search(r"-of-(\d+)\.safetensors$", weights[0].name) if weights else None
    return folder if len(weights) >= (int(shards[1]) if shards else 1) else None
