from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from roadscribe.core import public as core
from roadscribe.ui.page import build_page
from roadscribe.ui.panels import caption, drafts, facts, measures, people, player, seen, source, status, timeline
from roadscribe.ui.preparation import Preparation
from roadscribe.ui.state import Footage, Look, State, Written
from roadscribe.ui.visitors import Visitors

MARKUP = '"></textarea><blink x="'


def test_text_from_users_and_models_stays_text_in_every_panel(scene, models):
    scene = replace(scene.rename("P1", MARKUP).with_details(place=MARKUP, date=MARKUP), models={MARKUP: MARKUP})
    scene = replace(scene, facts=(*scene.facts, core.Fact(MARKUP, MARKUP, "user", 1)))
    *_, written = models.writing(scene, core.Tone(), 0)
    order = State(scene=scene).order
    for markup in (
        caption.render(written, "ready"),
        drafts.render(written.drafts, False, written.reason),
        measures.render(written),
        facts.render(scene, True),
        people.render(scene, True),
        timeline.render(scene, {0: Written(order, written)}, order, frozenset(), True),
        seen.render((Look("auto", ((0, Path(MARKUP)),), MARKUP),), False, True),
        status.render(core.Progress(MARKUP, 0.5), None, False, MARKUP, None),
        player.render(player.screen_of(State(footage=Footage(MARKUP)))),
    ):
        assert "&lt;blink" in markup
        assert "<blink" not in markup and ' x="' not in markup


def test_no_listener_is_a_public_endpoint(tmp_path):
    page = build_page(Visitors(tmp_path), Preparation(), core.load_settings())
    assert page.fns and page.get_api_info()["named_endpoints"] == {}


def test_fvb_without_a_face_is_explained(scene):
    assert "No face is visible" in player.render_note("fvb", False, scene)
    assert "No face is visible" not in player.render_note("pvb", False, scene)
    with_face = scene.with_actors([replace(actor, faces=actor.track) for actor in scene.actors])
    assert "No face is visible" not in player.render_note("fvb", False, with_face)


def test_every_grounding_is_offered():
    assert set(player.GROUNDINGS) == set(core.GROUNDINGS)


def test_only_new_words_are_marked():
    runs = drafts.changes("A car cuts in.", "Wow, a car cuts in, again")
    assert runs == [("Wow,", True), ("a car cuts in,", False), ("again", True)]


@settings(derandomize=True, deadline=None)
@given(st.text("ab .", max_size=30), st.text("ab .", max_size=30))
def test_marking_keeps_every_word(before, after):
    assert " ".join(words for words, _ in drafts.changes(before, after)) == " ".join(after.split())


@pytest.mark.parametrize(("text", "seconds"), [(" ", None), ("75", 75), ("1:15.5", 75.5), ("1:00:02", 3602)])
def test_trim_times(text, seconds):
    assert source.seconds_in(text) == seconds


@pytest.mark.parametrize("text", ["soon", "-1", "nan", "inf", "1:", "1:2:3:4"])
def test_what_is_not_a_time_is_refused(text):
    with pytest.raises(core.ClipError, match="is not a time"):
        source.seconds_in(text)
