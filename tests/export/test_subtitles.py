from dataclasses import replace
from itertools import pairwise

import pysubs2
import pytest
import webvtt
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import roadscribe as rs
from roadscribe.core.export.subtitles import cues, to_srt


def said(scene, span="whole"):
    return " ".join(line for cue in cues(scene, span) for line in cue.lines)


def test_both_formats_parse_and_tell_the_event_as_it_happens(made_scene, tmp_path):
    srt = pysubs2.load(rs.export(made_scene, tmp_path / "ride.SRT"), format_="srt")
    vtt = webvtt.read(str(rs.export(made_scene, tmp_path / "ride.vtt")))
    assert [cue.plaintext for cue in srt] == [cue.text for cue in vtt]
    assert (tmp_path / "ride.vtt").read_text(encoding="utf-8") == rs.to_webvtt(made_scene)
    (crossing,) = (cue for cue in srt if cue.text.startswith("A cyclist in red crosses"))
    assert crossing.start < 4200 < crossing.end
    assert "We stop." in said(made_scene) and "0:04" not in said(made_scene)


def test_a_span_restarts_the_clock_and_leaves_other_events_out(made_scene):
    (cut_in,) = (cue for cue in cues(made_scene, (6, 10)) if "cuts" in " ".join(cue.lines))
    assert cut_in.start < 2 < cut_in.end
    assert "cyclist" not in said(made_scene, (6, 10))


def test_the_users_edits_hold(made_scene):
    crossing, cut_in = (next(f.key for f in made_scene.facts if word in f.text) for word in ("crosses", "cuts"))
    text = said(made_scene.correct(crossing, "A scooter rolls by.").drop(cut_in).add("I was late."))
    assert "A scooter rolls by." in text
    assert not any(word in text for word in ("crosses", "cuts", "late"))


def test_markup_stays_text(made_scene):
    scene = made_scene.correct(made_scene.facts[0].key, r"<i>Ada</i> {\an8} & --> go")
    assert r"&lt;i&gt;Ada&lt;/i&gt; {\an8} &amp; --&gt; go" in rs.to_webvtt(scene)
    assert "‹i›Ada‹/i› ｛＼an8｝ & --› go" in [cue.plaintext for cue in pysubs2.SSAFile.from_string(to_srt(scene))]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text(max_size=400), st.floats(0, 4.1), st.floats(4.3, 10))
def test_cues_always_fit_and_never_overlap(made_scene, text, start, end):
    scene = made_scene.correct(made_scene.facts[0].key, f"Key {text}")
    found = cues(scene, (start, end))
    assert any(cue.lines[0].startswith("Key") for cue in found)
    assert all(1 <= len(cue.lines) <= 2 and all(0 < len(line) <= 42 for line in cue.lines) for cue in found)
    assert all(0 <= cue.start < cue.end <= end - start + 1e-5 for cue in found)
    assert all(first.end <= second.start + 1e-9 for first, second in pairwise(found))
    assert len(webvtt.from_string(rs.to_webvtt(scene, (start, end)))) == len(found)


@pytest.mark.parametrize("peak", [0.5, 300, 599.5])
def test_a_long_clip_is_trimmed_around_its_event(made_scene, peak):
    event = replace(made_scene.events[0], start=max(0, peak - 40), peak=peak, end=min(600, peak + 40))
    start, end = rs.export_span(replace(made_scene, clip=replace(made_scene.clip, duration=600), events=(event,)))
    assert 0 <= start <= peak <= end <= 600 and 8 <= end - start <= 15
