from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from roadscribe.core import public as core
from roadscribe.core.backends.models import Models
from roadscribe.ui.page import build_page
from roadscribe.ui.panels import (
    ask,
    backends,
    batch,
    caption,
    drafts,
    export,
    facts,
    first_look,
    measures,
    people,
    player,
    seen,
    source,
    status,
    timeline,
)
from roadscribe.ui.preparation import Preparation
from roadscribe.ui.records import Exchange, Guess, Photo, Pile, Still
from roadscribe.ui.state import Footage, Look, State, Written
from roadscribe.ui.visitors import Visitors

MARKUP = '"></textarea><blink x="'


def test_text_from_users_and_models_stays_text_in_every_panel(scene, models):
    scene = replace(scene.rename("P1", MARKUP).with_details(place=MARKUP, date=MARKUP), models={MARKUP: MARKUP})
    scene = replace(scene, facts=(*scene.facts, core.Fact(MARKUP, MARKUP, "user", 1)))
    *_, written = models.writing(scene, core.Tone(), 0)
    order, walker, car = State(scene=scene).order, *scene.actors
    scene = scene.with_actors([walker, replace(car, suggestions=(MARKUP,))])
    answer, still = core.Answer(MARKUP, walker, 1, method="scoring"), Still(Path(MARKUP), 0, (0, 0, 1, 1))
    exchanges = (Exchange(MARKUP, MARKUP), Exchange(MARKUP, problem=MARKUP), Exchange(MARKUP, "", answer, still))
    row = core.Row(MARKUP, Path(), "done", event=MARKUP, caption=MARKUP, notes=(MARKUP,), thumbnail=Path(MARKUP))
    state = State(scene=scene, clip=scene.clip, photos=(Photo(MARKUP, Path()),), photo_problems=(MARKUP,))
    offer = core.Backends(MARKUP, "small", True, MARKUP)
    for markup in (
        caption.render(written, "ready"),
        drafts.render(written.drafts, False, written.reason),
        measures.render(written),
        facts.render(scene, True),
        people.render(people.cast_of(replace(state, mending="P1"))),
        people.render_gallery(people.gallery_of(state)),
        ask.render(scene, True, exchanges, False, True),
        export.render(export.bench_of(state)),
        batch.render(Pile((), Path(), batch=core.Batch(Path(), (row,))), False, False, None),
        first_look.render(Guess(0, {0: (core.Glimpse(0, 0, 1, 0, 1, MARKUP, ""),)}), True, False, True),
        first_look.render(Guess(problem=MARKUP), True, False, True),
        backends.render_notice(offer),
        backends.render_writers(offer, "auto"),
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


def test_a_servers_notice_and_writer_are_on_the_page_before_any_model_loads(tmp_path, monkeypatch):
    def shown():
        monkeypatch.setattr(core, "backends", Models(core.load_settings()).backends)
        page = build_page(Visitors(tmp_path), Preparation(), core.load_settings())
        return {block.elem_id: block.value for block in page.blocks.values() if block.elem_id in ("notice", "writers")}

    assert not any(shown().values())
    monkeypatch.setenv("ROADSCRIBE_SERVER_URL", "https://models.invalid/v1")  # Named only; nothing is sent.
    monkeypatch.setenv("ROADSCRIBE_SERVER_MODEL", "big-one")
    notice, writers = shown().values()
    assert "leave this machine for the server at models.invalid" in notice and "big-one" in writers


def test_fvb_without_a_face_is_explained(scene):
    assert "No face is visible" in player.render_note("fvb", False, scene)
    assert "No face is visible" not in player.render_note("pvb", False, scene)
    assert "could not be fetched" in player.render_note("fvb", False, replace(scene, models={"faces": "none"}))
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
