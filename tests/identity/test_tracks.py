"""Naming, merging and splitting, and what each does to the facts."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import roadscribe as rs
from roadscribe.core.perception.clothes import shade_of
from roadscribe.core.scene.actors import Actor, Sighting
from roadscribe.core.scene.facts import View
from roadscribe.core.scene.sheet import event_key


def texts(scene):
    return [fact.text for fact in scene.facts]


def test_a_name_stands_in_one_fact_however_often_its_owner_is_seen(made_scene):
    again = replace(made_scene.events[1], actor=made_scene.actor("P1"))
    scene = replace(made_scene, events=(made_scene.events[0], again)).rename("P1", "Ada").rename("P2", "Ada")
    assert " ".join(texts(scene)).count("Ada") == 1
    assert "At 0:08 the cyclist in red cuts in from the right." in texts(scene)


def test_a_named_person_has_a_trait_and_their_own_action(made_scene):
    walker = replace(made_scene.actor("P1"), kind="pedestrian", colour=None, clothes=((3.0, "dark"),))
    sitter = replace(made_scene.actor("P2"), colour="blue", posture="sitting")
    indoors = replace(made_scene, camera="fixed", events=(), views=(View((3.0,), False, False),))
    scene = indoors.with_actors([walker, sitter]).rename("P1", "bell").rename("P2", "Bo")
    assert texts(scene)[:2] == [
        "bell, in a dark top, moves from left to right.",
        "Bo, in a blue top, sits on the right.",
    ]


def test_a_vehicle_takes_a_name_too(made_scene):
    assert "At 0:08 our car, in white, cuts in from the right." in texts(made_scene.rename("V1", "our car"))


def test_a_name_outlasts_the_fact_that_held_it(made_scene):
    named = made_scene.rename("P1", "Ada")
    assert "Ada, a cyclist in red, is riding in view." in texts(named.correct(named.facts[0].key, "Someone crosses."))
    assert texts(named.correct(named.facts[0].key, "Ada waves.").rename("P1", "Bo"))[0] == "Bo waves."


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(seconds=st.floats(2.01, 6))
def test_merging_undoes_a_split_and_keeps_the_users_words(made_scene, seconds):
    edited = (
        made_scene.rename("P1", "Ada").correct(made_scene.facts[0].key, "Ada wobbles.").drop(made_scene.facts[1].key)
    )
    split = edited.split("P1", seconds)
    assert (split.actor("P1").name, split.actors[-1].id, split.actors[-1].name) == ("Ada", "P3", None)
    assert split.events[0].actor.id == ("P3" if seconds <= 4.2 else "P1")
    assert split.facts[0].key == event_key(split.events[0])
    merged = split.merge("P1", "P3")
    assert merged.actor("P1").track == edited.actor("P1").track
    assert texts(merged) == texts(edited)


def test_a_duplicate_track_merges_without_doubled_sightings(made_scene):
    twin = Actor("P3", "pedestrian", (Sighting(9, (1000, 210, 1100, 500), 0.9),), name="Bo")
    merged = made_scene.with_actors([*made_scene.actors, twin]).merge("P2", "P3")
    assert (merged.actor("P2").name, merged.actor("P2").track) == ("Bo", made_scene.actor("P2").track)


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda s: s.merge("P1", "P1"), "itself"),
        (lambda s: s.merge("P1", "V1"), "own sort"),
        (lambda s: s.merge("P1", "P2"), "in view together"),
        (lambda s: s.rename("P1", "Ada").rename("P2", "Bo").merge("P1", "P2"), "different names"),
        (lambda s: s.split("P1", 2), "from 2.0 to 6.0 s"),
        (lambda s: s.split("P1", float("nan")), "from 2.0 to 6.0 s"),
        (lambda s: s.rename("P1", "NOBODY"), "cannot be a name"),
    ],
)
def test_impossible_edits_name_their_cause(made_scene, edit, cause):
    with pytest.raises(rs.SceneError, match=cause):
        edit(made_scene)


@pytest.mark.parametrize(
    ("top", "around", "shade"),
    [((200, 20, 30), 150, "red"), ((20, 20, 25), 150, "dark"), ((230, 230, 225), 150, "light"), ((20, 20, 25), 30, "")],
)
def test_a_top_has_a_shade_unless_it_is_night(top, around, shade):
    picture = np.full((400, 400, 3), around, np.uint8)
    picture[100:200, 150:250] = top
    assert shade_of(picture, (150, 50, 250, 350)) == shade


def test_each_actor_has_a_thumbnail_of_its_own(example_scene):
    pictures = rs.thumbnails(example_scene, side=64)
    assert list(pictures) == [actor.id for actor in example_scene.actors]
    assert {picture.shape for picture in pictures.values()} == {(64, 64, 3)}
    assert len({picture.tobytes() for picture in pictures.values()}) == len(pictures)
