"""Reference photos, and the names that they give."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageOps

import roadscribe as rs
from roadscribe.core.api import models
from roadscribe.core.evaluation.identity_faces import measure
from roadscribe.core.perception import identity
from roadscribe.core.perception.photos import face_in, photos_by_name
from roadscribe.core.scene.actors import Sighting

ORIENTATION = 0x0112


@pytest.fixture(scope="module")
def portrait(example):
    (frame,) = rs.frames_at(rs.open_clip(example), [1.0])
    x1, y1, x2, y2 = models().face_finder.find(frame.picture).xyxy[0].astype(int)
    return Image.fromarray(frame.picture[max(0, y1 - 40) : y2 + 60, max(0, x1 - 30) : x2 + 30])


@pytest.mark.parametrize("tag", [3, 5, 6, 8])
def test_a_phone_photo_is_turned_upright(portrait, tmp_path, tag):
    undo = portrait.copy()
    undo.getexif()[ORIENTATION] = {6: 8, 8: 6}.get(tag, tag)
    exif = Image.Exif()
    exif[ORIENTATION] = tag
    ImageOps.exif_transpose(undo).save(tmp_path / "phone.jpg", exif=exif, quality=95)
    portrait.save(tmp_path / "upright.png")
    (turned, _), (upright, _) = (
        face_in(tmp_path / f, "Ada", models().face_finder) for f in ("phone.jpg", "upright.png")
    )
    assert np.abs(turned.astype(int) - upright).mean() < 4


def test_a_photo_that_cannot_be_used_names_its_fault(example, tmp_path):
    Image.new("RGB", (200, 200), "grey").save(tmp_path / "wall.jpg")
    (tmp_path / "notes.jpg").write_text("hello")
    causes = {
        "wall.jpg": "No face",
        example: "2 faces",
        "notes.jpg": "not a photo",
        "x.HEIC": "JPEG",
        "y.jpg": "no file",
    }
    for file, cause in causes.items():
        with pytest.raises(rs.SceneError, match=cause):
            face_in(tmp_path / file, "Ada", models().face_finder)


def test_a_folder_gives_photos_by_name(tmp_path):
    files = ["Ada.jpg", "Ada_2.JPG", "Ada (3).png", "Bo Lee/IMG_1.jpg", "Zoe\u0308.jpg", "._Ada.jpg", "Thumbs.db"]
    for file in files:
        (tmp_path / file).parent.mkdir(exist_ok=True)
        (tmp_path / file).touch()
    assert {name: len(photos) for name, photos in photos_by_name(tmp_path).items()} == {"Ada": 3, "Bo Lee": 1, "Zoë": 1}
    (tmp_path / "IMG_2041.jpg").touch()
    with pytest.raises(rs.SceneError, match="does not say who"):
        photos_by_name(tmp_path)


class Matcher:
    suggest_from, name_from = 0.5, 0.9


def matched(scene, likeness, monkeypatch, face=60, matcher=Matcher):
    """Each actor's (name, suggestions), where `likeness` is each one's cosine with Ada's photo."""
    vectors = {actor: [np.array([cosine, (1 - cosine**2) ** 0.5])] for actor, cosine in likeness.items()}
    monkeypatch.setattr(identity, "_embeddings", lambda clip, actor, *_: vectors.get(actor.id, []))
    actors = [replace(actor, faces=(Sighting(actor.start, (0, 0, face, face), 1),)) for actor in scene.actors]
    found = rs.finish(identity.match_faces(scene.clip, actors, {"Ada": np.array([[1.0, 0]])}, None, matcher))
    return {actor.id: (actor.name, actor.suggestions) for actor in found if actor.name or actor.suggestions}


def test_only_a_sure_match_of_a_clear_face_sets_a_name(made_scene, monkeypatch):
    assert matched(made_scene, {"P1": 0.95, "P2": 0.2}, monkeypatch) == {"P1": ("Ada", ())}
    suggested = {"P1": (None, ("Ada",))}
    assert matched(made_scene, {"P1": 0.8}, monkeypatch) == suggested
    assert matched(made_scene, {"P1": 0.95}, monkeypatch, face=20) == suggested
    unmeasured = type("Unmeasured", (Matcher,), {"name_from": None})
    assert matched(made_scene, {"P1": 1.0}, monkeypatch, matcher=unmeasured) == suggested
    assert matched(made_scene.rename("P1", "Bo"), {"P1": 1.0}, monkeypatch) == {"P1": ("Bo", ())}


def test_a_name_holds_across_shots_but_not_in_two_places_at_once(made_scene, monkeypatch):
    found = matched(made_scene.split("P1", 4), {"P1": 0.99, "P2": 0.92, "P3": 0.95}, monkeypatch)
    assert found == {"P1": ("Ada", ()), "P3": ("Ada", ())}


def test_two_names_as_likely_as_each_other_set_neither():
    assert identity.sure_name({"Ada": 0.95, "Bo": 0.94}, 0.9) is None


def test_the_threshold_is_judged_on_people_who_did_not_set_it():
    chance = np.random.default_rng(0)
    faces = {f"s{n}": chance.normal(size=64) + 0.2 * chance.normal(size=(3, 64)) for n in range(40)}
    table = measure({n: f / np.linalg.norm(f, axis=1, keepdims=True) for n, f in faces.items()}, -1.0, 0.5, seed=0)
    rates = {column: float(rows["strangers named"].split("%")[0]) for column, rows in table.items()}
    assert rates["other people"] < 5 < 50 < rates["other people, as shipped"]
    assert table["other people"]["known people named"].startswith("100%")


def test_the_stills_find_their_people_and_name_no_stranger(real_data):
    folder = real_data / "people"
    people = {name: sorted(folder.glob(f"person_{key}_*.jpg")) for name, key in (("Ada", "a"), ("Bo", "b"))}
    both = rs.analyze(folder / "two_people.mp4", people=people)
    left_to_right = sorted(both.actors, key=lambda actor: actor.track[0].box)
    assert [actor.name or actor.suggestions[0] for actor in left_to_right] == ["Ada", "Bo"]
    assert not any(actor.name for actor in rs.analyze(folder / "two_walking.mp4", people=people).actors)
