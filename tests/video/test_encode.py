import shutil
from contextlib import closing

import av
import numpy as np
import psutil
import pytest

from roadscribe.core.errors import ClipError
from roadscribe.core.progress import finish
from roadscribe.core.video.decode import Frame, read_frames
from roadscribe.core.video.encode import write_video
from roadscribe.core.video.probe import open_clip


def copy(clip, destination, **window):
    return write_video(read_frames(clip, 10, **window), destination, fps=10, sound_from=clip)


def test_sound_is_trimmed_with_the_picture(card, form, tmp_path):
    clip = open_clip(form, 0.7, 2.7)
    written = open_clip(finish(copy(clip, tmp_path / "out.mp4")))
    assert written.duration == pytest.approx(2)
    assert written.has_audio == (form.suffix != ".h264")
    if written.has_audio:
        assert card.beep(written.path) == pytest.approx(0.3, abs=0.025)


def test_a_window_gets_its_own_sound(card, tmp_path):
    path = finish(copy(open_clip(card.path, 0.2), tmp_path / "out.mp4", start=0.5))
    assert card.beep(path) == pytest.approx(0.3, abs=0.01)


def test_sound_stays_in_step_after_many_joins(card, tmp_path):
    (tmp_path / "joined.ts").write_bytes(card.convert("part.ts", "-c copy").read_bytes() * 12)
    for start in (0, 33.5):
        path = finish(copy(open_clip(tmp_path / "joined.ts", start), tmp_path / "out.mp4", max_side=32))
        card.ffmpeg("-ss", str(33.5 - start), "-i", path, "-vn", tmp_path / "last.m4a")
        assert card.beep(tmp_path / "last.m4a") == pytest.approx(0.5, abs=0.04)


def test_the_result_is_what_browsers_play_and_says_nothing_of_its_source(card, tmp_path):
    updates = []
    path = finish(copy(open_clip(card.path), tmp_path / "new" / "out 100%d.mp4"), updates.append)
    with av.open(str(card.path)) as source, av.open(str(path)) as result:
        assert "location" in source.metadata
        assert set(result.metadata) <= {"major_brand", "minor_version", "compatible_brands", "comment"}
        assert result.metadata["comment"] == "Written by Roadscribe"
        assert [stream.codec_context.name for stream in result.streams] == ["h264", "aac"]
        assert result.streams.video[0].codec_context.format.name == "yuv420p"
        assert result.duration / av.time_base == pytest.approx(3, abs=0.05)
    assert path.read_bytes().index(b"moov") < path.read_bytes().index(b"mdat")
    frames = list(read_frames(open_clip(path), 10))
    assert [card.number(frame) for frame in frames] == list(range(0, 90, 3))
    assert card.colour_error(frames[0]) <= 6
    fractions = [update.fraction for update in updates]
    assert fractions == sorted(fractions) and fractions[0] < 0.1 and fractions[-1] == 1
    assert list(path.parent.iterdir()) == [path]


def test_an_odd_size_is_made_even(card, tmp_path):
    frames = [Frame(0, card.picture(5)[:95, :159])]
    clip = open_clip(finish(write_video(frames, tmp_path / "out.mp4", fps=4, sound_from=None)))
    assert (clip.width, clip.height, clip.duration, clip.has_audio) == (158, 94, 0.25, False)


@pytest.mark.parametrize("ending", ["cancelled", "encoder dies", "decoder dies"])
def test_an_unfinished_run_leaves_no_trace(card, tmp_path, children, ending):
    destination = tmp_path / "out.mp4"
    destination.write_text("earlier")
    work = copy(open_clip(card.path), destination)
    next(work)
    decoder, encoder = children
    assert decoder.poll() is None and encoder.poll() is None
    if ending == "cancelled":
        work.close()
    else:
        (encoder if ending == "encoder dies" else decoder).kill()
        with pytest.raises(ClipError):
            finish(work)
    assert decoder.returncode is not None and encoder.returncode is not None
    assert list(tmp_path.iterdir()) == [destination]
    assert destination.read_text() == "earlier"


def test_destinations_that_are_refused(card, tmp_path):
    clip = open_clip(shutil.copy(card.path, tmp_path))
    (tmp_path / "link.mp4").hardlink_to(clip.path)
    causes = {
        clip.path: "is the clip being read",
        tmp_path / "link.mp4": "is the clip being read",
        tmp_path: "is a folder",
        clip.path / "out.mp4": "cannot be written",
    }
    for destination, cause in causes.items():
        with pytest.raises(ClipError, match=cause):
            finish(copy(clip, destination))
    assert clip.path.read_bytes() == card.path.read_bytes()


def test_no_frames_and_mismatched_frames(card, tmp_path):
    with pytest.raises(ClipError, match="no frames"):
        finish(write_video([], tmp_path / "out.mp4", fps=4, sound_from=None))
    frames = [Frame(0, card.picture(0)), Frame(0.25, card.picture(1)[:50])]
    with pytest.raises(ValueError, match="Every picture"):
        finish(write_video(frames, tmp_path / "out.mp4", fps=4, sound_from=None))
    assert not list(tmp_path.iterdir())


def test_the_encoder_gives_way_to_the_models(tmp_path):
    frames = (Frame(number, np.zeros((16, 16, 3), np.uint8)) for number in range(3))
    before = set(psutil.Process().children())
    with closing(write_video(frames, tmp_path / "out.mp4", fps=1, sound_from=None)) as work:
        next(work)
        (encoder,) = set(psutil.Process().children()) - before
        assert encoder.nice() > psutil.Process().nice()
