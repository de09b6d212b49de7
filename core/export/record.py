"""A caption as versioned JSON, with all that it takes to write it again."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from roadscribe.core.documents import read_document, write_document
from roadscribe.core.errors import ExportError
from roadscribe.core.export.timeline import happenings
from roadscribe.core.scene.scene import Scene
from roadscribe.core.writing.results import KIND, VERSION, Caption

MAX_MEGABYTES = 5

_CAPTION = TypeAdapter(Caption)


def save_record(scene: Scene, caption: Caption, path: Path) -> Path:
    """The caption's own fields, then the scene's for other programs to read. The clip's folder is left out."""
    events = [
        {
            **{name: getattr(one.event, name) for name in ("kind", "severity", "start", "peak", "end")},
            "actor": one.event.actor and one.event.actor.id,
            "text": " ".join(one.sentences),
        }
        for one in happenings(scene)
    ]
    clip = {**asdict(scene.clip), "path": scene.clip.path.name}
    seen = {"clip": clip, "events": events, "facts": [asdict(fact) for fact in scene.facts]}
    return write_document({**caption.to_dict(), "scene": seen}, path, ExportError)


def load_caption(path: str | Path) -> Caption:
    """From an exported .json, or the output of `roadscribe caption --json`. Needs no model and no clip."""
    return read_document(Path(path), KIND, VERSION, _from_dict, ExportError, MAX_MEGABYTES)


def check_replaceable(path: Path) -> None:
    """Scenes and presets are .json too, and may hold a user's work."""
    try:
        if path.exists() and path.stat().st_size:
            load_caption(path)
    except ExportError:
        raise ExportError(f"{path.name} exists and is not an exported caption, so choose another name.") from None


def _from_dict(fields: dict[str, Any]) -> Caption:
    return _CAPTION.validate_json(json.dumps({**fields, "text": fields["caption"]}, allow_nan=False))
