"""Roadscribe: true captions for road clips, in the voice you ask for."""

import os
from pathlib import Path

# In a checkout without symlinks (a Space, Windows), core, ui and assets lie beside this folder.
if not (Path(__file__).parent / "core").is_dir():
    __path__.append(str(Path(__file__).parent.parent))

# Each library reads its switch when imported, so these are set before any of them loads.
for _name, _value in {
    "GRADIO_ANALYTICS_ENABLED": "False",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "OPENVINO_TELEMETRY_OPTOUT": "1",
    "YOLO_AUTOINSTALL": "false",
    "YOLO_OFFLINE": "1",
}.items():
    os.environ.setdefault(_name, _value)
