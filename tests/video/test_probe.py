import math
import pickle
import socket
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import TypeAdapter

from roadscribe.core.errors import ClipError
from roadscribe.core.video.clip import Clip
from roadscribe.core.video.decode import read_frames
from roadscribe.core.video.probe import open_clip


def refusal(*arguments):
    with pytest.raises(ClipError) as caught:
        open_clip(*arguments)
    message = str(caught.value)
    assert message.endswith(".") and ". " not in message and "\n" not in message
    return message


def test_a_clip_survives_json_and_pickling(card):
    clip, adapter = open_clip(str(card.path), 0.5, 99), TypeAdapter(Clip)
    assert clip == Clip(card.path, duration=2.5, width=160, height=96, fps=30, offset=0.5, has_audio=True)
    assert adapter.validate_json(adapter.dump_json(clip)) == pickle.loads(pickle.dumps(clip)) == clip


def test_the_first_camera_is_read_and_cover_art_is_not(card, tmp_path):
    cover, path = card.convert("cover.jpg", "-frames:v 1 -update 1"), tmp_path / "two.mp4"
    rear = card.convert("rear.mp4", "-vf negate,scale=320:-2 -an -preset ultrafast")
    card.ffmpeg("-i", card.path, "-i", rear, "-map 0:v -map 1:v -c copy", path)
    assert card.colour_error(next(read_frames(open_clip(path), 1))) <= 4
    card.ffmpeg("-i", card.path, "-i", cover, "-map 0:a -map 1 -c copy -disposition:v attached_pic", path)
    assert "sound but no video" in refusal(path)


def test_a_title_that_is_not_utf8_is_no_obstacle(card):
    path = card.convert("title.avi", "-t 0.2 -an -metadata title=Strasse")
    path.write_bytes(path.read_bytes().replace(b"Strasse", b"Stra\xdfe!"))
    assert open_clip(path).duration == pytest.approx(0.2)


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "is empty"), (b"Notes from the drive.", "is text"), (bytes(9000), "zeros"), (b"\1\0" * 900, "format")],
    ids=["empty", "text", "zeros", "binary"],
)
def test_what_is_no_video_is_refused_with_its_cause(tmp_path, content, cause):
    (tmp_path / "ride.mp4").write_bytes(content)
    assert cause in refusal(tmp_path / "ride.mp4")


def test_missing_files_folders_and_lost_indexes(card, tmp_path):
    assert "no file at" in refusal(tmp_path / "ride.mp4")
    assert "a folder" in refusal(tmp_path)
    (tmp_path / "cut.mp4").write_bytes(card.form("plain.mp4").read_bytes()[:3000])
    assert "index is missing" in refusal(tmp_path / "cut.mp4")


@pytest.mark.parametrize(("start", "end"), [(-1, None), (math.nan, 2), (2, 2), (2, 1), (0, math.nan), (3, None)])
def test_a_bad_trim_is_refused(card, start, end):
    assert refusal(card.path, start, end).startswith("The trim")


@pytest.mark.parametrize(("name", "value", "unit"), [("MEGABYTES", "0.001", "MB"), ("SIDE", "150", "160×96")])
def test_limits(card, monkeypatch, name, value, unit):
    path = card.form("non-square.mp4")
    monkeypatch.setenv(f"ROADSCRIBE_MAX_{name}", value)
    assert unit in refusal(path)


@pytest.mark.parametrize("name", ["plain.mp4", "no-index.mkv", "clock-restarts.ts"])
def test_a_long_file_is_fine_once_trimmed(card, monkeypatch, name):
    monkeypatch.setenv("ROADSCRIBE_MAX_MINUTES", str(1 / 60))
    assert "runs for 3 s, and the limit is 1 s" in refusal(card.form(name))
    assert open_clip(card.form(name), 1.5, 2.5).duration == 1


PLAYLISTS = {
    "m3u8": "#EXTM3U\n#EXT-X-TARGETDURATION:3\n#EXTINF:3,\n{}\n#EXT-X-ENDLIST\n",
    "ffconcat": "ffconcat version 1.0\nfile '{}'\n",
    "mpd": '<MPD profiles="urn:mpeg:dash:profile:isoff-on-demand:2011" type="static"><Period><AdaptationSet '
    'mimeType="video/mp4"><Representation id="1"><BaseURL>{}</BaseURL></Representation></AdaptationSet></Period></MPD>',
}


@pytest.mark.parametrize("kind", PLAYLISTS)
def test_a_playlist_leads_to_no_other_file_or_address(card, kind):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        for target in (card.form("clock-wraps.ts").name, f"http://127.0.0.1:{server.getsockname()[1]}/ride.ts"):
            for path in (card.folder / f"list.{kind}", card.folder / "list.mp4"):
                path.write_text(PLAYLISTS[kind].format(target))
                assert "is a playlist" in refusal(path)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_a_name_is_never_a_pattern(card, tmp_path):
    card.ffmpeg("-i", card.path, "-frames:v 3", tmp_path / "%d.png")
    own = card.convert("own.png", "-ss 2 -frames:v 1 -update 1").rename(tmp_path / "%d.png")
    assert [card.number(frame) for frame in read_frames(open_clip(own), 25)] == [60]


@settings(max_examples=25, deadline=None, derandomize=True)
@given(name=st.sampled_from(["card.mp4", "clock-wraps.ts"]), at=st.integers(0, 5000), noise=st.binary(min_size=8))
def test_damage_gives_frames_or_a_sentence(card, tmp_path_factory, name, at, noise):
    data, path = card.form(name).read_bytes(), tmp_path_factory.mktemp("damaged") / name
    path.write_bytes(data[:at] + noise + data[at + len(noise) :])
    try:
        assert list(read_frames(open_clip(path), 2, max_side=32))
    except ClipError as error:
        assert str(error).startswith(name)


def test_no_whole_file_is_taken_for_a_cut_off_one(form):
    assert open_clip(form).damage is None


@pytest.mark.parametrize("suffix", ["mp4", "mkv"])
def test_a_file_that_an_editor_trimmed_or_whose_sound_runs_on_is_whole(card, tmp_path, suffix):
    source = card.convert(f"one-keyframe.{suffix}", "-preset ultrafast -g 900")
    card.ffmpeg("-ss 2 -i", source, "-c copy", late := tmp_path / f"late.{suffix}")
    card.ffmpeg("-i", source, "-t 0.5 -c copy -live 1", early := tmp_path / f"early.{suffix}")
    silent_film = card.convert(f"sound-runs-on.{suffix}", "-vf trim=end=0.5 -preset ultrafast")
    assert [open_clip(path).lost for path in (late, early, silent_film)] == [0, 0, 0]


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "avi"])
def test_a_cut_off_file_says_how_much_is_lost(card, tmp_path, suffix):
    whole = card.convert(f"whole.{suffix}", "-c:v mjpeg -q:v 2 -an -movflags +faststart").read_bytes()
    (path := tmp_path / f"cut.{suffix}").write_bytes(whole[: len(whole) // 3])
    clip = open_clip(path)
    assert clip.duration + clip.lost == pytest.approx(3, abs=0.11) and "breaks off" in clip.damage
    assert open_clip(path, 0, 0.5).damage is None


def test_another_recording_under_the_same_name_is_not_read(card, tmp_path):
    (path := tmp_path / "ride.mp4").write_bytes(card.path.read_bytes())
    clip = open_clip(path)
    path.write_bytes(card.path.read_bytes())
    assert next(read_frames(clip, 1))
    for changed, known in (("-vf negate", clip), ("-t 1", replace(clip, fingerprint=None))):
        card.ffmpeg("-i", card.path, changed, "-preset ultrafast", path)
        with pytest.raises(ClipError, match="changed since it was analysed"):
            next(read_frames(known, 1))
