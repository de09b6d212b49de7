"""Which large model the settings and the hardware call for, and what visitors should know of it."""

from dataclasses import dataclass

from roadscribe.core.backends.client import Client
from roadscribe.core.backends.detectors import has_gpu
from roadscribe.core.backends.hub import adapter_base, fetch, fetch_adapter
from roadscribe.core.backends.seams import LargeModel
from roadscribe.core.backends.served import Served
from roadscribe.core.settings import Settings

# The free GiB that each needs: two bytes a weight, and about three for frames, the detector and the small writer.
QWEN = {"Qwen/Qwen3-VL-8B-Instruct": 20, "Qwen/Qwen3-VL-4B-Instruct": 11.5, "Qwen/Qwen3-VL-2B-Instruct": 7}


@dataclass(frozen=True)
class Backends:
    # The name of the writer that `writer="large"` picks; None if there is none on offer.
    large_writer: str | None
    # What `writer="auto"` picks: "small" or "large".
    default_writer: str
    frames_leave: bool
    # A sentence on what goes to a model server; None if nothing does.
    notice: str | None


def large_names(settings: Settings) -> list[str]:
    """The large models worth trying, best first. None is loaded."""
    if named := settings.server_model or settings.large_model:
        return [named]
    if settings.runtime == "openvino" or settings.vision == settings.writer == "small" or not has_gpu():
        return []
    from roadscribe.core.backends.torch_models import free_gibibytes

    free = free_gibibytes()
    fitting = [name for name, needed in QWEN.items() if needed <= free]
    if not settings.vision_adapter or settings.vision == "small":
        return fitting
    # An adapter fits one model only, which it names by hub name or by path.
    base = adapter_base(fetch_adapter(settings.vision_adapter))
    return [name for name in fitting if name.split("/")[1].lower() in base.lower()]


def load_large(name: str, settings: Settings) -> LargeModel:
    if settings.server_url:
        client = Client("The model server", settings.server_url, settings.server_key, name, settings.server_timeout)
        return Served(f"{name} (served)", client)
    from roadscribe.core.backends.qwen import Qwen

    if settings.vision_adapter and settings.vision != "small":
        return Qwen(f"{name} + {settings.vision_adapter} adapter", fetch(name), fetch_adapter(settings.vision_adapter))
    return Qwen(name, fetch(name))
