from dataclasses import replace

import numpy as np
import pytest
import supervision as sv

import roadscribe as rs
from roadscribe.core.grounding.drawing import draw
from roadscribe.core.grounding.strategies import Marker
from roadscribe.core.perception.faces import assign, find_faces
from roadscribe.core.scene.actors import Actor, Sighting, area
from roadscribe.core.video.decode import frames_at


def actor(actor_id, kind, box, face=None):
    return Actor(actor_id, kind, (Sighting(0, box, 1),), (Sighting(0, face, 1),) if face else ())


ACTORS = [
    actor("P1", "pedestrian", (0, 50, 200, 400), face=(60, 60, 130, 130)),
    actor("P2", "pedestrian", (300, 50, 400, 400), face=(330, 60, 370, 100)),
    actor("P3", "cyclist", (500, 50, 600, 400)),
    actor("V1", "car", (650, 50, 900, 400)),
]


@pytest.mark.parametrize(
    ("grounding", "on_face"),
    [
        ("auto", {"P1": True, "P2": False, "P3": False, "V1": False}),
        ("fvb", {"P1": True, "P2": True, "V1": False}),
        ("pvb", {"P1": False, "P2": False, "P3": False, "V1": False}),
        ("none", {}),
    ],
)
def test_each_strategy_boxes_what_it_should(grounding, on_face):
    assert {mark.actor.id: mark.on_face for mark in Marker(ACTORS, grounding).marks_at(0)} == on_face


def test_a_box_has_the_colour_that_the_legend_names_and_the_source_is_untouched():
    blank = np.zeros((500, 1000, 3), np.uint8)
    drawn = draw(blank, Marker(ACTORS, "pvb").marks_at(0), 1.0)
    assert tuple(drawn[200, 300]) == sv.Color.from_hex(rs.COLOURS[rs.colour_of(ACTORS[1])]).as_rgb()
    assert not blank.any()


@pytest.mark.parametrize(
    ("grounding", "drawn", "coordinates"),
    [
        ("fvb", True, False),
        ("pvb", True, False),
        ("ftc", False, True),
        ("fvb+ftc", True, True),
        ("pvb+ptc", True, True),
    ],
)
def test_frames_and_legend(example_scene, grounding, drawn, coordinates):
    (plain,), (frames,) = (rs.grounded_frames(replace(example_scene, grounding=name)) for name in ("none", grounding))
    assert plain.legend == ""
    assert (frames.pictures[0] != plain.pictures[0]).any() == drawn
    assert ("[ymin, xmin, ymax, xmax]" in frames.legend) == coordinates


def test_the_example_has_real_faces_on_its_people(example_scene):
    faced = [one for one in example_scene.actors if one.face_at(1)]
    assert len(faced) >= 2
    for person in faced:
        face, body = person.face_at(1), person.box_at(1)
        assert area(face) < area(body) / 8
        assert body[0] < face[0] < face[2] < body[2] and face[3] < (body[1] + body[3]) / 2
    assert "bus" in {one.kind for one in example_scene.actors}


def test_overlapping_people_each_get_their_own_face():
    people = [(0, 0, 200, 600), (80, 100, 260, 600)]
    assert assign([(150, 110, 190, 160), (80, 10, 130, 70), (900, 0, 950, 50)], people) == {0: 1, 1: 0}


def test_a_face_with_no_person_gets_the_papers_person_box(example):
    class OneFace:
        def find(self, picture):
            return sv.Detections(np.array([[400.0, 100, 440, 160]]), confidence=np.array([0.95]))

    (person,) = rs.finish(find_faces(rs.open_clip(example, end=2), [], OneFace()))
    assert (person.id, person.box_at(1)) == ("P1", (370, 91, 470, 481))


def test_side_by_side_shows_both(example_scene, tmp_path):
    both = rs.open_clip(rs.overlay(example_scene, tmp_path / "both.mp4", ["fvb", "pvb"], max_side=480))
    assert (both.width, both.height, round(both.duration, 1)) == (960, 360, 2)
    (frame,) = frames_at(both, [1.0])
    left, right = np.hsplit(frame.picture.astype(int), 2)
    assert (abs(left - right).max(axis=2) > 80).sum() > 500
