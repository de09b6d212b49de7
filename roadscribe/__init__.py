"""Roadscribe: true captions for road clips, in the voice you ask for."""

import os
from pathlib import Path

# In a checkout without symlinks (a Space, Windows), core, ui and assets lie beside this folder.
if not (Path(__file__).parent / "core").is_dir():
    __path__.append(str(Path(__file__).parent.parent))
