"""The contracts of face finders and matchers, for each whose weights can be had."""

import numpy as np
import pytest

import roadscribe as rs
from roadscribe.core.api import models
from roadscribe.core.backends.face_matchers import Dino, SFace
from roadscribe.core.backends.faces import YuFace, YuNet
from roadscribe.core.backends.hub import fetch
from roadscribe.core.backends.models import DINO, SFACE, YUNET
from roadscribe.core.video.decode import frames_at

LOADERS = {
    "yunet": lambda: YuNet("yunet", fetch(YUNET[0], YUNET[1:]) / YUNET[1]),
    "yuface": YuFace,
    "sface": lambda: SFace("sface", fetch(SFACE[0], SFACE[1:]) / SFACE[1]),
    "dino": lambda: Dino("dino", fetch(DINO)),
}


def load(name):
    try:
        return LOADERS[name]()
    except rs.ModelError as error:
        pytest.skip(str(error))


@pytest.mark.parametrize("name", ["yunet", "yuface"])
def test_a_finder_finds_the_faces_and_no_others(name, example):
    finder, (frame,) = load(name), frames_at(rs.open_clip(example), [1.0])
    faces = finder.find(frame.picture)
    assert len(faces) == 2
    noses = faces.data["landmarks"][:, 2]
    assert ((faces.xyxy[:, :2] < noses) & (noses < faces.xyxy[:, 2:])).all()
    assert [len(finder.find(np.zeros((side, side, 3), np.uint8))) for side in (18, 300)] == [0, 0]


@pytest.mark.parametrize("name", ["sface", "dino"])
def test_a_face_is_most_like_itself_later(name, example):
    matcher, vectors = load(name), []
    for frame in frames_at(rs.open_clip(example), [1.0, 4.0]):
        faces = models().face_finder.find(frame.picture)
        vectors.append(np.stack([matcher.embed(frame.picture, faces[int(n)]) for n in faces.xyxy[:, 0].argsort()]))
    likeness = vectors[0] @ vectors[1].T
    assert likeness.argmax(axis=1).tolist() == [0, 1]
    assert likeness.diagonal().min() >= matcher.suggest_from
