"""Scenes as versioned JSON. Events name their actors by id."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from roadscribe.core.documents import read_document, write_document
from roadscribe.core.errors import SceneError
from roadscribe.core.grounding.strategies import grounding_named
from roadscribe.core.scene.scene import Scene

KIND, VERSION = "scene", 1
MAX_MEGABYTES = 200

_SCENE = TypeAdapter(Scene)


def scene_to_dict(scene: Scene) -> dict[str, Any]:
    bare = replace(scene, events=tuple(replace(event, actor=None, other=None) for event in scene.events))
    fields: dict[str, Any] = _SCENE.dump_python(bare, mode="json")
    for saved, event in zip(fields["events"], scene.events, strict=True):
        saved.update(actor=event.actor and event.actor.id, other=event.other and event.other.id)
    return {"format": f"roadscribe {KIND}", "version": VERSION, **fields, "dropped": sorted(scene.dropped)}


def save_scene(scene: Scene, path: Path) -> Path:
    if path.resolve() == scene.clip.path.resolve():
        raise SceneError(f"{path} is the clip itself; save the scene under another name.")
    return write_document(scene_to_dict(scene), path, SceneError)


def load_scene(path: str | Path) -> Scene:
    """Needs no model, and no clip until something is drawn."""
    scene = read_document(Path(path), KIND, VERSION, _from_dict, SceneError, MAX_MEGABYTES)
    beside = Path(path).parent / scene.clip.path.name
    if not scene.clip.path.exists() and beside.is_file():  # The two were moved together.
        return replace(scene, clip=replace(scene.clip, path=beside.resolve()))
    return scene


def _from_dict(fields: dict[str, Any]) -> Scene:
    # Actors join their events afterwards, or each event would hold a copy of a whole track.
    events = [{**event, "actor": None, "other": None} for event in fields["events"]]
    # JSON proper has no NaN or infinity, and writing it again finds any.
    scene = _SCENE.validate_json(json.dumps({**fields, "events": events}, allow_nan=False))
    if min(scene.clip.duration, scene.clip.width, scene.clip.height, scene.clip.fps) <= 0:
        raise ValueError("its clip has no length or size")
    grounding_named(scene.grounding)
    if not scene.views or not all(view.times for view in scene.views):
        raise ValueError("it has no view of the clip")
    actors: dict[str | None, Any] = {None: None, **{actor.id: actor for actor in scene.actors}}
    joined = (
        replace(event, actor=actors[saved["actor"]], other=actors[saved.get("other")])
        for event, saved in zip(scene.events, fields["events"], strict=True)
    )
    return replace(scene, events=tuple(joined))
