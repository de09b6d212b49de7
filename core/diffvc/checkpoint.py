"""A model's folder: config.json and half-precision weights."""

from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

from roadscribe.core.diffvc.config import WEIGHTS_FILE
from roadscribe.core.diffvc.trunk import Trunk
from roadscribe.core.errors import ModelError


def save_model(model: Trunk, folder: Path) -> None:
    model.config.save(folder)
    save_file({name: tensor.half().cpu() for name, tensor in model.state_dict().items()}, folder / "model.partial")
    (folder / "model.partial").replace(folder / WEIGHTS_FILE)


def with_weights[T: Trunk](model: T, folder: Path) -> T:
    try:
        model.load_state_dict(load_file(folder / WEIGHTS_FILE))
    except (OSError, SafetensorError, RuntimeError) as error:
        raise ModelError(
            f"{folder / WEIGHTS_FILE} is missing, damaged or not the model that its config describes."
        ) from error
    return model.eval()
