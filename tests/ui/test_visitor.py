from dataclasses import replace
from pathlib import Path

import pytest

from roadscribe.core import public as core
from roadscribe.core.scene.facts import Answer
from roadscribe.ui.jobs.captions import caption_events
from roadscribe.ui.jobs.editing import edit
from roadscribe.ui.jobs.exports import make_document
from roadscribe.ui.state import Footage


def test_words_come_before_the_overlay(visitors, models, video, until):
    visitor, models.held = visitors.of("first"), {"write"}
    visitor.do(visitor.open, Footage("ride", video))
    until(lambda: visitor.state.drafts)
    assert not visitor.state.overlays
    state = visitor.settled(models.held.clear)
    assert state.written and state.overlays[state.playing].is_file() and not state.unfinished


def test_the_last_change_wins_and_the_run_before_is_closed(visitor, models, until):
    models.held.add("write")
    visitor.do(visitor.set_tone, core.Tone(words=10))
    until(lambda: models.log == ["write"])
    visitor.do(visitor.set_tone, core.Tone(words=40))
    until(lambda: models.log == ["write", "write closed", "write"])
    assert visitor.settled(models.held.clear).written.caption.tone.words == 40


def test_stop_closes_the_work_and_carry_on_finishes_it(visitor, models, until):
    models.held.add("write")
    visitor.do(visitor.another_take)
    until(lambda: models.log == ["write"])
    assert visitor.settled(visitor.stop).unfinished
    assert models.log == ["write", "write closed"]
    assert not visitor.do(visitor.set_tone, visitor.state.tone).jobs
    models.held.clear()
    assert visitor.settled(visitor.carry_on).written.caption.seed == 1


def test_the_toggle_switches_the_video_first_and_neither_detects_nor_writes(visitor, models, until):
    first, models.held = visitor.state, {"reground"}
    visitor.do(visitor.show, "pvb", False)
    until(lambda: models.log == ["reground"])
    assert visitor.state.playing.groundings == ("pvb",)
    assert visitor.settled(models.held.clear).looks[0].grounding == "pvb"
    assert models.log == ["reground"]
    back = visitor.do(visitor.show, "auto", False)
    assert back.overlays[back.playing] == first.overlays[first.playing] and "draw" not in back.jobs


def test_new_answers_rewrite_the_caption_and_keep_an_edit_made_meanwhile(visitor, models, monkeypatch, until):
    def at_night(scene, grounding):
        seen = yield from models.analyzing(scene, grounding)
        return replace(seen, views=(replace(seen.views[0], answers={"light": Answer("night", 0.9)}),)).recomposed()

    monkeypatch.setattr(core, "analyzing", at_night)
    models.held.add("reground")
    visitor.do(visitor.show, "pvb", False)
    until(lambda: "reground" in models.log)
    visitor.do(edit, visitor, lambda scene: scene.add("The lights were red."))
    assert {"It is night.", "The lights were red."} <= set(visitor.settled(models.held.clear).written.order.facts)


def test_a_name_redraws_and_rewrites_without_a_model_looking(visitor, models):
    state = visitor.settled(edit, visitor, lambda scene: scene.rename("P1", "Ada"))
    assert "Ada" in state.written.caption.text and "Ada" in state.playing.names
    assert models.log == ["write"]


def test_each_event_gets_its_own_caption(visitor):
    captions = visitor.settled(caption_events, visitor, [1, 0]).event_captions
    assert list(captions) == [1, 0]
    assert "car" in captions[1].caption.text and "crosses" in captions[0].caption.text


def test_a_bad_trim_keeps_the_scene_and_a_good_one_starts_afresh(visitor):
    with pytest.raises(core.ClipError, match=r"only 2\.00 s long"):
        visitor.do(visitor.trim, 5, None)
    assert visitor.state.written
    clip = visitor.settled(visitor.trim, 0.5, 1.5).scene.clip
    assert (clip.offset, clip.duration) == (0.5, 1.0)


def test_a_scene_file_never_opens_the_clip_that_it_names(visitors, scene, tmp_path, upload, models):
    visitor, saved = visitors.of("first"), scene.save(tmp_path / "scene.json")
    state = visitor.settled(visitor.load_scene, saved)
    assert scene.clip.path.is_file() and state.written
    state = visitor.settled(visitor.show, "pvb", True)
    assert not (state.clip or state.overlays or state.looks or state.scene.clip.path.is_absolute())

    state = upload(visitor)
    assert state.scene.clip.path.is_relative_to(visitor.files.private) and state.playing
    assert "detect" not in models.log


@pytest.mark.parametrize(("change", "pairs"), [({}, True), ({"width": 200}, False), ({"duration": 9.0}, False)])
def test_a_scene_file_pairs_only_with_a_matching_upload(visitor, scene, tmp_path, change, pairs):
    saved = replace(scene, clip=replace(scene.clip, **change)).save(tmp_path / "scene.json")
    assert bool(visitor.settled(visitor.load_scene, saved).playing) == pairs


def test_a_scene_file_with_an_impossible_time_is_refused(visitor, scene, tmp_path):
    saved = replace(scene, clip=replace(scene.clip, duration=0.0)).save(tmp_path / "scene.json")
    with pytest.raises(core.SceneError, match="not a usable scene"):
        visitor.do(visitor.load_scene, saved)


def test_leaving_closes_the_work_and_deletes_only_that_visitors_files(visitors, visitor, upload, models, until):
    other = visitors.of("second")
    assert other.state.scene is None
    theirs = upload(other)
    models.log.clear()
    models.held.add("write")
    visitor.do(visitor.another_take)
    until(lambda: models.log)
    visitors.leave("first")
    visitor.worker.wait(10)
    assert models.log == ["write", "write closed"]
    assert not visitor.files.private.exists() and not visitor.files.served.exists()
    assert theirs.clip.path.is_file() and theirs.overlays[theirs.playing].is_file() and other.state.seed == 0


def test_a_new_clip_deletes_the_last_ones_files(visitor, upload):
    old = visitor.state
    upload(visitor, "next.mp4")
    assert not old.clip.path.exists() and not old.overlays[old.playing].exists()


def test_neither_a_bad_upload_nor_a_trim_costs_what_was_typed(visitor, kept):
    visitor.settled(edit, visitor, lambda scene: scene.add("The lights were red.").with_details(place="Leeds"))
    (notes := kept(visitor, "notes.txt")).write_text("Not a video.")
    with pytest.raises(core.ClipError, match="is text"):
        visitor.do(visitor.open, Footage("notes.txt", notes))
    scene = visitor.settled(visitor.trim, 0.5, None).scene
    assert scene.place == "Leeds" and "The lights were red." in [fact.text for fact in scene.facts]


@pytest.mark.parametrize(
    ("change", "pairs"),
    [({"fingerprint": "another"}, False), ({"path": Path("renamed.mp4")}, True), ({"fingerprint": None}, True)],
)
def test_a_scene_file_knows_its_recording_by_its_bytes(visitor, scene, tmp_path, change, pairs):
    saved = replace(scene, clip=replace(scene.clip, **change)).save(tmp_path / "scene.json")
    assert bool(visitor.settled(visitor.load_scene, saved).playing) == pairs


def test_the_report_takes_the_place_typed_beside_the_voice(visitor):
    visitor.settled(visitor.set_tone, core.Tone(place="Leeds"))
    (report,) = visitor.settled(make_document, visitor, "report").downloads
    assert "Leeds" in report.read_text(encoding="utf-8")
