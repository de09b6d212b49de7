import json
import pickle
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from typing import get_args

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import roadscribe as rs
from roadscribe.core.scene.attributes import checked_description
from roadscribe.core.scene.happenings import EventKind


def texts(scene):
    return [fact.text for fact in scene.facts]


def test_the_sheet_reads_like_a_witness(made_scene):
    assert texts(made_scene) == [
        "At 0:04 a cyclist in red crosses from the left, directly in front of us.",
        "We stop.",
        "The setting is a town street.",
        "It is night.",
        "At 0:08 a white car cuts in from the right.",
        "A pedestrian is also in view.",
    ]


def test_calm_is_not_vouched_for_when_someone_came_near(made_scene):
    near = replace(made_scene.events[0], severity="routine")
    assert texts(replace(made_scene, events=(near,)).recomposed())[0] == "We travel along a town street."


def test_a_weak_alarm_beside_the_key_event_is_no_fact(made_scene):
    lead, other = made_scene.events
    assert "cuts in" not in str(texts(replace(made_scene, events=(lead, replace(other, confidence=0.3))).recomposed()))


def test_a_calm_clip_still_gets_a_description(made_scene):
    assert texts(replace(made_scene, events=()).recomposed()) == [
        "We travel along a town street, and nothing unusual happens.",
        "A cyclist in red is in view.",
        "A white car is on the right.",
        "A pedestrian is also in view.",
        "It is night.",
    ]


@pytest.mark.parametrize("kind", get_args(EventKind))
def test_a_fixed_camera_is_not_a_road_user(made_scene, kind):
    scene = replace(made_scene, camera="fixed", events=(replace(made_scene.events[0], kind=kind),)).recomposed()
    assert not {"we", "us", "our"} & set(" ".join(texts(scene)).lower().replace(".", "").split())


def test_renaming_reaches_facts_and_events_and_can_be_undone(made_scene):
    named = made_scene.rename("P1", "Ada").rename("p2", "Bo")
    assert named.facts[0].text.startswith("At 0:04 Ada, a cyclist in red, crosses")
    assert "Bo, a pedestrian, is on the right." in texts(named)
    assert named.events[0].actor.name == "Ada"
    assert named.rename("P1", None).rename("P2", "") == made_scene


def test_the_users_word_outlasts_later_changes(made_scene):
    first, second = made_scene.facts[:2]
    edited = made_scene.correct(first.key, "A unicyclist crosses.").drop(second.key).add("The light was green.")
    edited = edited.with_details(place="Leeds", role="driver").rename("V1", "our van")
    assert texts(edited)[:3] == ["A unicyclist crosses.", "The light was green.", "I was driving."]
    assert "We stop." not in texts(edited)
    assert (edited.place, edited.role, edited.facts[0].source) == ("Leeds", "driver", "user")


def test_each_event_can_lead(made_scene):
    edited = made_scene.correct(made_scene.facts[0].key, "A unicyclist crosses.")
    focused = texts(edited.focus(edited.events[1]))
    assert focused[0] == "At 0:08 a white car cuts in from the right."
    assert not {"A unicyclist crosses.", "We stop."} & set(focused)


@pytest.mark.parametrize(
    "edit",
    [lambda s: s.rename("P9", "Ada"), lambda s: s.drop("x"), lambda s: s.add(" "), lambda s: s.with_details(role="x")],
)
def test_bad_edits_are_refused(made_scene, edit):
    with pytest.raises(rs.SceneError):
        edit(made_scene)


def test_boxes_are_interpolated_and_end_with_the_track(made_scene):
    assert made_scene.actor("P1").box_at(2.5) == (350, 200, 450, 500)
    assert made_scene.actor("P1").box_at(9) is None


@pytest.mark.parametrize(
    ("said", "kept"),
    [
        ("The image shows a woman walking.", "A woman walking."),
        ("A man walks a dog.", None),
        ("A person in a yellow box.", None),
        ("A person is injured.", None),
    ],
)
def test_free_description_must_agree_with_the_tracks(made_scene, said, kept):
    assert checked_description(said, made_scene.actors) == kept


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(note=st.text(max_size=50))
def test_a_scene_survives_saving_and_pickling(made_scene, tmp_path, note):
    scene = made_scene.rename("P1", "Zoë").add(f"x{note}").drop("light")
    assert rs.load_scene(scene.save(tmp_path / "scene.json")) == scene == pickle.loads(pickle.dumps(scene))


def test_a_version_1_scene_opens_whole_without_the_models():
    file = Path(__file__).with_name("scene-v1.json")
    saved = json.loads(file.read_text(encoding="utf-8"))
    assert rs.load_scene(file).to_dict() == saved | {"clip": saved["clip"] | {"fingerprint": None, "lost": 0}}
    code = "import sys, roadscribe as rs; rs.load_scene(sys.argv[1]); print({'torch', 'openvino'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code, file], text=True).strip() == "set()"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 99}, "version 99"),
        ({"format": "other"}, "not a Roadscribe scene"),
        ({"actors": []}, "'P1' is missing"),
        ({"camera": 3}, "camera"),
        ({"views": []}, "no view"),
        ({"shots": [[0, float("nan")]]}, "Out of range"),
        ({"grounding": "x"}, "not a grounding"),
    ],
)
def test_a_spoilt_file_names_its_fault(made_scene, tmp_path, change, message):
    (tmp_path / "scene.json").write_text(json.dumps(made_scene.to_dict() | change))
    with pytest.raises(rs.SceneError, match=message):
        rs.load_scene(tmp_path / "scene.json")
