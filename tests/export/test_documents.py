import base64
import hashlib
import json
import re
from dataclasses import replace

import cv2
import numpy as np
import pytest
from typer.testing import CliRunner

import roadscribe as rs
from roadscribe.core.cli.main import app


def test_the_report_holds_the_facts_the_hash_and_untouched_stills(filmed_scene, tmp_path):
    scene = filmed_scene.add("<script>alert(1)</script>").with_details(place="Rue de l’Église")
    page = rs.export(scene, tmp_path / "report.html", "A joke.").read_text(encoding="utf-8")
    assert hashlib.sha256(scene.clip.path.read_bytes()).hexdigest() in page
    assert "&lt;script&gt;" in page and "ride &lt;b&gt;.mp4" in page and "<script" not in page
    assert "Rue de l’Église" in page and "A joke." not in page and str(scene.clip.path.parent) not in page
    assert "0:04.2 into the recording: A cyclist in red crosses" in page
    jpeg = re.search(r'base64,([^"]+)" alt="The recording at 0:04.2"', page)[1]
    still = cv2.imdecode(np.frombuffer(base64.b64decode(jpeg), np.uint8), cv2.IMREAD_COLOR_RGB)
    (frame,) = rs.frames_at(scene.clip, [4.2])
    assert still.shape == (360, 640, 3) and cv2.absdiff(still, frame.picture).mean() < 3


def test_a_trimmed_clips_report_is_on_the_originals_clock(filmed_scene, tmp_path):
    scene = replace(filmed_scene, clip=rs.open_clip(filmed_scene.clip.path, start=1.5))
    page = rs.export(scene, tmp_path / "report.html").read_text(encoding="utf-8")
    assert "0:05.7 into the recording: A cyclist" in page and "At 0:04" not in page


def test_a_report_never_states_that_nothing_happened(filmed_scene, tmp_path):
    calm = replace(filmed_scene, events=()).recomposed()
    page = rs.export(calm, tmp_path / "report.html").read_text(encoding="utf-8")
    assert "nothing unusual" in calm.facts[0].text and "nothing unusual" not in page
    assert page.count("<figure>") == 6


def test_a_caption_is_made_again_from_its_json_alone(made_scene, tmp_path):
    scene = made_scene.rename("P1", "Zoë").with_details(place="Leeds")
    caption = rs.write(scene, rs.Tone(style={"advisory": 0.7}, words=14), seed=3)
    path = rs.export(made_scene, tmp_path / "caption.json", caption)  # The scene has changed since.
    assert rs.load_caption(path) == caption
    again = CliRunner().invoke(app, ["rewrite", str(path)])
    assert (again.exit_code, again.stdout) == (0, f"{caption.text}\n")

    fields = json.loads(path.read_text(encoding="utf-8"))
    assert fields["version"] == 1 and fields["scene"]["events"][0]["kind"] == "crosses"
    path.write_text(json.dumps(fields | {"caption": "Something else."}))
    assert CliRunner().invoke(app, ["rewrite", str(path)]).exit_code == 1
    for change, message in (({"version": 2}, "version 2"), ({"seed": "x"}, "seed")):
        path.write_text(json.dumps(fields | change))
        with pytest.raises(rs.ExportError, match=message):
            rs.load_caption(path)


def test_a_saved_scene_is_not_replaced_by_a_caption(made_scene, tmp_path):
    saved = made_scene.save(tmp_path / "ride.json")
    with pytest.raises(rs.ExportError, match="not an exported caption"):
        rs.export(made_scene, saved)
    assert rs.load_scene(saved).facts == made_scene.facts


def test_one_command_writes_a_clip_and_subtitles_that_keep_time(filmed_scene, tmp_path):
    scene = filmed_scene.save(tmp_path / "ride.json")
    clip, subtitles = tmp_path / "post.mp4", tmp_path / "post.vtt"
    flags = ["--text", "Ça va?", "--no-blur", "--no-sound", "--max-side", "320", "--json"]
    result = CliRunner().invoke(app, ["export", str(scene), str(clip), "-o", str(subtitles), *flags])
    assert json.loads(result.stdout)["files"] == [str(clip), str(subtitles)]
    assert (rs.open_clip(clip).width, rs.open_clip(clip).has_audio) == (320, False)
    assert subtitles.read_text() == rs.to_webvtt(filmed_scene, "event") != rs.to_webvtt(filmed_scene)
    assert CliRunner().invoke(app, ["export", str(scene), "--span", "soon"]).exit_code == 2


def test_a_time_that_the_user_corrected_holds_in_every_export(filmed_scene, tmp_path):
    key = filmed_scene.facts[0].key
    scene = filmed_scene.correct(key, "At 0:01 a van pulls out.")
    page = rs.export(scene, tmp_path / "report.html").read_text(encoding="utf-8")
    assert "0:01.0 into the recording: A van pulls out." in page and 'alt="The recording at 0:01.0"' in page
    assert "A van pulls out." in rs.to_webvtt(scene, (0, 2))
    assert rs.export_span(scene)[0] < rs.export_span(filmed_scene)[0]
    by_the_church_clock = filmed_scene.correct(key, "At 10:30 a van pulls out.")
    page = rs.export(by_the_church_clock, tmp_path / "report.html").read_text(encoding="utf-8")
    assert "0:04.2 into the recording: At 10:30 a van" in page


def test_a_report_on_a_span_keeps_the_events_own_still(filmed_scene, tmp_path):
    page = rs.export(filmed_scene, tmp_path / "report.html", span=(3, 6)).read_text(encoding="utf-8")
    assert re.search(r"<b>0:04.2</b> <span contenteditable>A cyclist", page) and "0:08.0</b>" not in page


def test_a_cut_off_file_is_never_called_uneventful(filmed_scene, tmp_path):
    scene = replace(filmed_scene, events=(), clip=replace(filmed_scene.clip, lost=5.0)).recomposed()
    assert "nothing unusual" not in scene.facts[0].text
    assert "the next 5.0 s are lost" in rs.export(scene, tmp_path / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("command", [["export", "--text", "", "--no-blur", "--span", "0-1"], ["overlay"]])
def test_a_wildcard_cannot_replace_a_recording(filmed_scene, tmp_path, command):
    def status(*destination):
        return CliRunner().invoke(app, [*command, str(scene), *destination]).exit_code

    scene, recording = filmed_scene.save(tmp_path / "ride.json"), filmed_scene.clip.path.read_bytes()
    (other := tmp_path / "other.mp4").write_bytes(recording)
    assert status(str(other)) == 2 and other.read_bytes() == recording
    assert status("--out", str(other)) == 0 and other.read_bytes() != recording
    assert status(str(other)) == 0  # It is now an export.
