from dataclasses import replace

import pytest


def trimmed(scene, start):
    """As a fresh analysis would find it: on another clock, and with the people numbered the other way round."""
    ids, actors = {"P1": "P2", "P2": "P1", "V1": "V1"}, {}
    for actor in scene.actors:
        if track := tuple(replace(one, time=one.time - start) for one in actor.track if one.time >= start):
            actors[actor.id] = replace(actor, id=ids[actor.id], track=track)
    events = tuple(
        replace(one, actor=actors[one.actor.id], start=one.start - start, peak=one.peak - start + 0.2)
        for one in scene.events
        if one.peak >= start
    )
    clip = replace(scene.clip, offset=start, duration=scene.clip.duration - start)
    return replace(scene, clip=clip, actors=tuple(actors.values()), events=events, facts=()).recomposed()


@pytest.fixture
def edited(made_scene):
    scene = made_scene.correct(made_scene.facts[0].key, "At 0:04 a scooter pulls out.").drop("light")
    return scene.rename("P2", "Ada").add("My light was green.").with_details(place="Leeds", role="driver")


def test_every_edit_follows_its_actor_and_event_into_another_trim(made_scene, edited):
    scene = trimmed(made_scene, 2).with_edits_of(edited)
    texts = [fact.text for fact in scene.facts]
    assert texts[0] == "At 0:02 a scooter pulls out." and "My light was green." in texts
    assert "It is night." not in texts and not any("crosses" in text for text in texts)
    assert {actor.id: actor.name for actor in scene.actors} == {"P1": "Ada", "P2": None, "V1": None}
    assert (scene.place, scene.role) == ("Leeds", "driver")


def test_a_correction_is_left_behind_only_with_its_moment(made_scene, edited):
    def told(scene):
        return any("scooter" in fact.text for fact in scene.with_edits_of(edited).facts)

    assert told(replace(trimmed(made_scene, 2), events=()).recomposed())
    assert not told(trimmed(made_scene, 6))


def test_a_track_that_passes_to_someone_else_gets_no_name(made_scene, edited):
    fresh = trimmed(made_scene, 0)
    walker = fresh.actor("P1")
    strayed = tuple(one if one.time < 6 else replace(one, box=(0, 0, 50, 150)) for one in walker.track)
    fresh = fresh.with_actors([replace(walker, track=strayed) if one is walker else one for one in fresh.actors])
    assert not any(actor.name for actor in fresh.with_edits_of(edited).actors)


def test_dropped_facts_can_be_brought_back(made_scene):
    assert made_scene.drop("light").drop(made_scene.facts[0].key).restore().facts == made_scene.facts
