"""Roadscribe: true captions for road clips, in the voice you ask for."""

import importlib
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

# In a checkout without symlinks (a Space, Windows), core, ui and assets lie beside this folder.
if not (Path(__file__).parent / "core").is_dir():
    __path__.append(str(Path(__file__).parent.parent))

# Each library reads its switch when imported, so these are set before any of them loads.
for _name, _value in {
    "GRADIO_ANALYTICS_ENABLED": "False",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "OPENVINO_TELEMETRY_OPTOUT": "1",
    "USE_HUB_KERNELS": "NO",  # On a GPU, transformers would fetch and run code from the hub.
    "YOLO_AUTOINSTALL": "false",
    "YOLO_OFFLINE": "1",
    # Not analytics: spinning OpenMP threads slow to a crawl beside any other busy process.
    "OMP_WAIT_POLICY": "PASSIVE",
}.items():
    os.environ.setdefault(_name, _value)

if TYPE_CHECKING:
    from roadscribe.core.public import *  # noqa: F403
else:

    def __getattr__(name: str) -> Any:
        """The public names load on first use, which keeps `roadscribe --help` quick."""
        if name in ("core", "ui", "assets") or (name.startswith("_") and name != "__all__"):
            raise AttributeError(f"module 'roadscribe' has no attribute {name!r}")
        return getattr(importlib.import_module("roadscribe.core.public"), name)

    def __dir__() -> list[str]:
        return __getattr__("__all__")
