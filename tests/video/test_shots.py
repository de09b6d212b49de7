import cv2
import numpy as np
import pytest

from roadscribe.core.video.decode import Frame, read_frames
from roadscribe.core.video.probe import open_clip
from roadscribe.core.video.shots import ShotSplitter


def view(seed, lefts, darkest=30, lightest=160):
    blobs = np.random.default_rng(seed).integers(darkest, lightest, (9, 60, 3), np.uint8)
    scenery = cv2.resize(blobs, (1200, 180), interpolation=cv2.INTER_CUBIC)
    return [scenery[:, left : left + 320].copy() for left in lefts]


def cuts(pictures):
    splitter = ShotSplitter()
    return [index for index, picture in enumerate(pictures) if splitter.push(Frame(index / 5, picture))]


@pytest.mark.parametrize("bar", [0, 320])
def test_a_cut_is_reported_on_the_frame_after_it(bar):
    pictures = view(0, range(5)) + view(1, range(5), darkest=110, lightest=255) + view(0, range(5))
    assert cuts(np.pad(picture, ((0, 0), (bar, bar), (0, 0))) for picture in pictures) == [5, 10]


def test_motion_a_jolt_glare_and_a_wiper_are_not_cuts():
    assert cuts(view(0, range(0, 800, 80))) == []
    assert cuts(view(0, [0, 1, 2, 3, 60, 10, 11])) == []
    glare, wiped = view(0, range(8)), view(0, range(8))
    glare[4] += 80
    cv2.line(wiped[4], (100, 180), (220, 0), (10, 10, 10), 30)
    assert cuts(glare) == cuts(wiped) == []


def test_darkness_has_no_cuts():
    assert cuts([np.zeros((18, 32, 3), np.uint8)] * 5) == []


def cut_times(path, fps):
    splitter = ShotSplitter()
    return [frame.time for frame in read_frames(open_clip(path), fps, max_side=320) if splitter.push(frame)]


def test_real_cuts_are_found(real_clips):
    assert cut_times(real_clips / "roadtones/truck-turn-motorcycle.mp4", 4) == [17.5, 29.0]


def test_real_collisions_are_not_cuts(real_clips):
    assert [cut_times(path, 5) for path in (real_clips / "incidents").glob("*.mp4")] == [[]] * 18
