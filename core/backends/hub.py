"""Weights come from the Hugging Face hub by name, or from a folder that the user names."""

from collections.abc import Sequence
from pathlib import Path

from huggingface_hub import snapshot_download

from roadscribe.core.errors import ModelError

TRANSFORMERS_FILES = ("*.json", "*.txt", "*.jinja", "model*.safetensors")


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


def _cached(name: str, files: Sequence[str]) -> Path | None:
    try:
        folder = Path(snapshot_download(name, allow_patterns=list(files), local_files_only=True))
    except FileNotFoundError:
        return None
    # An interrupted download leaves the small files; the weights are the last pattern.
    return folder if any(folder.glob(files[-1])) else None
