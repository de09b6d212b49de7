"""The contracts of face finders and matchers, for each whose weights can be had."""

import numpy as np
import pytest

import roadscribe as rs
from roadscribe.core.api import models
from roadscribe.core.backends.face_matchers import Dino, SFace
from roadscribe.core.backends.faces import YUNET_FILE
from roadscribe.core.backends.hub import fetch
from roadscribe.core.backends.models import DINO, SFACE, Models
from roadscribe.core.video.decode import frames_at

LOADERS = {
    "sface": lambda: SFace("sface", fetch(SFACE[0], SFACE[1:]) / SFACE[1]),
    "dino": lambda: Dino("dino", fetch(DINO)),
}


def load(name):
    try:
        return LOADERS[name]()
    except rs.ModelError as error:
        pytest.skip(str(error))


def test_yunet_finds_the_faces_and_no_others(example):
    finder, (frame,) = models().yunet, frames_at(rs.open_clip(example), [1.0])
    faces = finder.find(frame.picture)
    assert len(faces) == 2
    noses = faces.data["landmarks"][:, 2]
    assert ((faces.xyxy[:, :2] < noses) & (noses < faces.xyxy[:, 2:])).all()
    assert [len(finder.find(np.zeros((side, side, 3), np.uint8))) for side in (18, 300)] == [0, 0]


@pytest.mark.parametrize("content", [None, b"", b"not a network"])
def test_a_named_folder_without_the_weights_is_refused(content, tmp_path):
    if content is not None:
        (tmp_path / YUNET_FILE).write_bytes(content)
    with pytest.raises(rs.ModelError, match=YUNET_FILE):
        Models(rs.Settings(faces=str(tmp_path))).face_finder  # noqa: B018


def test_without_yunet_a_clip_is_analysed_and_blurred_but_photos_are_refused(example, monkeypatch, tmp_path):
    def unreachable(name, files):
        raise rs.ModelError(f"The model {name} could not be fetched.")

    loaded = {role: getattr(models(), role) for role in ("detector", "vision")}
    monkeypatch.setattr(models(), "_loaded", loaded)
    monkeypatch.setattr(models(), "settings", models().settings.model_copy(update={"faces": None}))
    monkeypatch.setattr("roadscribe.core.backends.models.fetch", unreachable)
    scene = rs.analyze(rs.open_clip(example, end=1))
    assert scene.models["faces"] == "none" and scene.actors and not any(actor.faces for actor in scene.actors)
    with pytest.raises(rs.ModelError, match="yunet"):
        rs.analyze(scene, people={"Ada": [example]})
    posted = rs.export(scene, tmp_path / "post.mp4", caption="")
    monkeypatch.undo()
    (frame,) = frames_at(rs.open_clip(posted), [0.5])
    assert not len(models().yunet.find(frame.picture))


@pytest.mark.parametrize("name", ["sface", "dino"])
def test_a_face_is_most_like_itself_later(name, example):
    matcher, vectors = load(name), []
    for frame in frames_at(rs.open_clip(example), [1.0, 4.0]):
        faces = models().face_finder.find(frame.picture)
        vectors.append(np.stack([matcher.embed(frame.picture, faces[int(n)]) for n in faces.xyxy[:, 0].argsort()]))
    likeness = vectors[0] @ vectors[1].T
    assert likeness.argmax(axis=1).tolist() == [0, 1]
    assert likeness.diagonal().min() >= matcher.suggest_from
