import shutil
from dataclasses import replace

import pytest

from roadscribe.core import public as core
from roadscribe.core.scene.facts import Answer
from roadscribe.ui.state import Footage
from roadscribe.ui.visitors import Visitors


@pytest.fixture
def visitors(tmp_path, models):
    everyone = Visitors(tmp_path / "server")
    yield everyone
    everyone.close()


@pytest.fixture
def upload(tmp_path, video):
    def send(visitor, name="ride.mp4"):
        (folder := tmp_path / "uploads").mkdir(exist_ok=True)
        path = visitor.files.keep(shutil.copy(video, folder / name))
        return settled(visitor, visitor.open, Footage(name, path))

    return send


@pytest.fixture
def visitor(visitors, upload, models):
    ready = visitors.of("first")
    upload(ready)
    models.log.clear()
    return ready


def do(visitor, action, *arguments):
    with visitor.lock:
        action(*arguments)
        return visitor.state


def settled(visitor, action, *arguments):
    do(visitor, action, *arguments)
    visitor.worker.wait(60)
    assert not visitor.state.problem and not visitor.state.jobs
    return visitor.state


def test_words_come_before_the_overlay(visitors, models, video, until):
    visitor, models.held = visitors.of("first"), {"write"}
    do(visitor, visitor.open, Footage("ride", video))
    until(lambda: visitor.state.drafts)
    assert not visitor.state.overlays
    state = settled(visitor, models.held.clear)
    assert state.written and state.overlays[state.playing].is_file() and not state.unfinished


def test_the_last_change_wins_and_the_run_before_is_closed(visitor, models, until):
    models.held.add("write")
    do(visitor, visitor.set_tone, core.Tone(words=10))
    until(lambda: models.log == ["write"])
    do(visitor, visitor.set_tone, core.Tone(words=40))
    until(lambda: models.log == ["write", "write closed", "write"])
    assert settled(visitor, models.held.clear).written.caption.tone.words == 40


def test_stop_closes_the_work_and_carry_on_finishes_it(visitor, models, until):
    models.held.add("write")
    do(visitor, visitor.another_take)
    until(lambda: models.log == ["write"])
    assert settled(visitor, visitor.worker.stop).unfinished
    assert models.log == ["write", "write closed"]
    assert not do(visitor, visitor.set_tone, visitor.state.tone).jobs
    models.held.clear()
    assert settled(visitor, visitor.carry_on).written.caption.seed == 1


def test_the_toggle_switches_the_video_first_and_neither_detects_nor_writes(visitor, models, until):
    first, models.held = visitor.state, {"reground"}
    do(visitor, visitor.show, "pvb", False)
    until(lambda: models.log == ["reground"])
    assert visitor.state.playing.groundings == ("pvb",)
    assert settled(visitor, models.held.clear).looks[0].grounding == "pvb"
    assert models.log == ["reground"]
    back = do(visitor, visitor.show, "auto", False)
    assert back.overlays[back.playing] == first.overlays[first.playing] and "draw" not in back.jobs


def test_new_answers_rewrite_the_caption_and_keep_an_edit_made_meanwhile(visitor, models, monkeypatch, until):
    def at_night(scene, grounding):
        seen = yield from models.analyzing(scene, grounding)
        return replace(seen, views=(replace(seen.views[0], answers={"light": Answer("night", 0.9)}),)).recomposed()

    monkeypatch.setattr(core, "analyzing", at_night)
    models.held.add("reground")
    do(visitor, visitor.show, "pvb", False)
    until(lambda: "reground" in models.log)
    do(visitor, visitor.edit, lambda scene: scene.add("The lights were red."))
    assert {"It is night.", "The lights were red."} <= set(settled(visitor, models.held.clear).written.order.facts)


def test_a_name_redraws_and_rewrites_without_a_model_looking(visitor, models):
    state = settled(visitor, visitor.edit, lambda scene: scene.rename("P1", "Ada"))
    assert "Ada" in state.written.caption.text and "Ada" in state.playing.names
    assert models.log == ["write"]


def test_each_event_gets_its_own_caption(visitor):
    captions = settled(visitor, visitor.caption_events, [1, 0]).event_captions
    assert list(captions) == [1, 0]
    assert "car" in captions[1].caption.text and "crosses" in captions[0].caption.text


def test_a_bad_trim_keeps_the_scene_and_a_good_one_starts_afresh(visitor):
    with pytest.raises(core.ClipError, match=r"only 2\.00 s long"):
        do(visitor, visitor.trim, 5, None)
    assert visitor.state.written
    clip = settled(visitor, visitor.trim, 0.5, 1.5).scene.clip
    assert (clip.offset, clip.duration) == (0.5, 1.0)


def test_a_scene_file_never_opens_the_clip_that_it_names(visitors, scene, tmp_path, upload, models):
    visitor, saved = visitors.of("first"), scene.save(tmp_path / "scene.json")
    state = settled(visitor, visitor.load_scene, saved)
    assert scene.clip.path.is_file() and state.written
    state = settled(visitor, visitor.show, "pvb", True)
    assert not (state.clip or state.overlays or state.looks or state.scene.clip.path.is_absolute())

    state = upload(visitor)
    assert state.scene.clip.path.is_relative_to(visitor.files.private) and state.playing
    assert "detect" not in models.log


@pytest.mark.parametrize(("change", "pairs"), [({}, True), ({"width": 200}, False), ({"duration": 9.0}, False)])
def test_a_scene_file_pairs_only_with_a_matching_upload(visitor, scene, tmp_path, change, pairs):
    saved = replace(scene, clip=replace(scene.clip, **change)).save(tmp_path / "scene.json")
    assert bool(settled(visitor, visitor.load_scene, saved).playing) == pairs


def test_a_scene_file_with_an_impossible_time_is_refused(visitor, scene, tmp_path):
    saved = replace(scene, clip=replace(scene.clip, duration=0.0)).save(tmp_path / "scene.json")
    with pytest.raises(core.SceneError, match="not a usable scene"):
        do(visitor, visitor.load_scene, saved)


def test_leaving_closes_the_work_and_deletes_only_that_visitors_files(visitors, visitor, upload, models, until):
    other = visitors.of("second")
    assert other.state.scene is None
    theirs = upload(other)
    models.log.clear()
    models.held.add("write")
    do(visitor, visitor.another_take)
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
