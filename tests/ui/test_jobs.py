"""People, questions, exports, batches and the first look, without a browser."""

import json
from dataclasses import replace

import pytest

from roadscribe.core import public as core
from roadscribe.ui.jobs import batches, exports, naming
from roadscribe.ui.jobs.editing import edit
from roadscribe.ui.jobs.questions import ask
from roadscribe.ui.records import Guess
from roadscribe.ui.state import Footage, State


def test_a_name_typed_during_a_match_holds(visitor, kept, models, until):
    models.held.add("match")
    visitor.do(naming.add_photos, visitor, "Ada", [kept(visitor, "sure.jpg")])
    until(lambda: "match" in models.log)
    visitor.do(naming.rename, visitor, "P1", "Bo")
    assert visitor.settled(models.held.clear).scene.actor("P1").name == "Bo"


def test_a_cleared_match_does_not_come_back_with_more_photos(visitor, kept):
    assert "Ada" in visitor.settled(naming.add_photos, visitor, "Ada", [kept(visitor, "sure.jpg")]).caption.text
    visitor.settled(naming.rename, visitor, "P1", "")
    state = visitor.settled(naming.add_photos, visitor, "Bo", [kept(visitor, "bo.jpg")])
    assert state.scene.actor("P1").name is None and not state.unfinished


def test_photos_serve_the_next_clip_until_they_are_removed(visitor, kept, upload):
    good, bad = kept(visitor, "sure.jpg"), kept(visitor, "crowd.jpg")
    assert visitor.settled(naming.add_photos, visitor, "Ada", [bad, good]).photo_problems and not bad.exists()
    assert upload(visitor, "next.mp4").scene.actor("P1").name == "Ada"
    state = visitor.settled(naming.remove_photos, visitor, "Ada")
    assert not (good.exists() or state.scene.actor("P1").suggestions or state.unfinished)


def test_a_split_is_matched_again_and_can_be_undone_until_the_next_edit(visitor, kept):
    whole = visitor.settled(naming.add_photos, visitor, "Ada", [kept(visitor, "ada.jpg")])
    parted = visitor.settled(naming.split, visitor, "P1", 1.0)
    assert parted.scene.actor("P1").suggestions == ("Ada",) and parted.playing != whole.playing
    assert visitor.settled(naming.undo_mend, visitor).scene.actors == whole.scene.actors
    visitor.settled(naming.split, visitor, "P1", 1.0)
    assert not visitor.settled(edit, visitor, lambda scene: scene.add("It was loud.")).undoable


def test_the_first_look_neither_waits_for_the_analysis_nor_can_fail_it(visitors, kept, upload, models, until):
    visitor = visitors.of("first")
    state = upload(visitor, "unglanced.mp4")
    assert state.guess == Guess(problem="DiffVC is missing.") and not state.unfinished

    models.held.add("detect")
    visitor.do(visitor.open, Footage("ride", kept(visitor, "ride.mp4")))
    until(lambda: visitor.state.guess.shots and visitor.state.jobs == {"analyze"})
    state = visitor.settled(models.held.clear)
    assert state.guess.shots[1][-1].final and not any("sample" in fact for fact in state.order.facts)


def test_an_export_never_holds_an_outdated_caption(visitor):
    def rename_and_export():
        naming.rename(visitor, "P1", "Ada")
        exports.make_document(visitor, "json")

    state = visitor.settled(rename_and_export)
    assert json.loads(state.downloads[0].read_text())["caption"] == state.caption.text and "Ada" in state.caption.text


def test_a_new_clip_is_blurred_again(visitor, upload):
    visitor.do(lambda: visitor.update(posting=replace(visitor.state.posting, blur=False)))
    assert upload(visitor, "next.mp4").posting.blur


def test_a_scene_file_alone_gives_subtitles_but_no_pictures(visitors, scene, tmp_path):
    visitor = visitors.of("first")
    visitor.settled(visitor.load_scene, scene.save(tmp_path / "scene.json"))
    assert "crosses" in visitor.settled(exports.make_document, visitor, "srt").downloads[0].read_text()
    for refused in ((ask, visitor, "Who?"), (exports.make_clip, visitor), (exports.make_document, visitor, "report")):
        with pytest.raises(core.SceneError, match=r"upload ride\.mp4 first"):
            visitor.do(*refused)


def test_stop_closes_a_match_a_question_and_an_export(visitor, kept, models, until):
    models.held = {"match", "ask"}
    visitor.do(naming.add_photos, visitor, "Ada", [kept(visitor, "sure.jpg")])
    until(lambda: "match" in models.log)
    visitor.do(ask, visitor, "What is there?")
    until(lambda: "ask" in models.log)
    state = visitor.settled(lambda: (exports.make_clip(visitor), visitor.stop()))
    assert {"match closed", "ask closed"} <= set(models.log) and not state.post and state.unfinished
    models.held.clear()
    assert "Ada" in visitor.settled(visitor.carry_on).caption.text


def test_a_batch_outlasts_stop_and_a_change_of_clip(visitor, kept, upload, models, until):
    clips, models.held = [kept(visitor, name) for name in ("calm.mp4", "crash.mp4")], {"write"}
    visitor.do(batches.add_clips, visitor, clips)
    until(lambda: "write" in models.log)
    assert visitor.settled(visitor.stop).unfinished
    models.held.clear()
    assert [row.file for row in visitor.settled(visitor.carry_on).pile.rows] == ["crash.mp4", "calm.mp4"]

    models.log.clear()
    assert visitor.settled(visitor.open_row, "calm.mp4").playing
    visitor.settled(visitor.open_row, "crash.mp4")
    visitor.settled(visitor.set_tone, core.Tone(words=11))
    assert all("words=11" in row.caption for row in visitor.settled(batches.review, visitor).pile.rows)
    assert "detect" not in models.log
    out = visitor.state.pile.out
    visitor.settled(batches.clear, visitor)
    assert [path.exists() for path in (*clips, out)] == [False, True, False]


def test_the_large_writer_is_used_once_chosen(visitor):
    assert visitor.settled(visitor.set_writer, "large").caption.models["writer"] == "large"


def test_leaving_drops_everything(visitor, kept, tmp_path):
    visitor.do(visitor.set_tone, replace(visitor.state.tone, place="Leeds"))
    visitor.do(naming.add_photos, visitor, "Ada", [kept(visitor, "sure.jpg")])
    visitor.do(batches.add_clips, visitor, [kept(visitor, "calm.mp4")])
    visitor.do(exports.make_document, visitor, "vtt")
    visitor.settled(ask, visitor, "Who is there?")
    assert visitor.settled(visitor.leave) == State(deleted=True)
    assert not [path for path in (tmp_path / "server").rglob("*") if path.is_file()]
