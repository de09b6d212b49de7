"""A body is a bar of noise with a white head, and the stand-in detector knows it only with the head on top."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import supervision as sv

import roadscribe as rs
from roadscribe.core.export import fallen
from roadscribe.core.export.privacy import Search, hide
from roadscribe.core.scene.actors import Actor, Sighting
from roadscribe.core.video.decode import Frame, read_frames
from roadscribe.core.video.encode import write_video

FPS = 10
BODY = 400, 240, 490, 270
FALL = rs.Event("brakes", None, None, 1, 1.5, 2, "incident", 0.9)


class Upright:
    calls, confidence = 0, 1.0

    def detect(self, picture):
        self.calls += 1
        rows, columns = np.nonzero(picture[..., 0] > 40)
        if not len(rows) or np.ptp(rows) < 80 or picture[rows.min() + 3, int(columns.mean()), 0] < 230:
            return sv.Detections.empty()
        box = np.array([[columns.min(), rows.min(), columns.max(), rows.max()]], float)
        return sv.Detections(box, confidence=np.array([self.confidence]), data={"class_name": np.array(["person"])})


def road(head_left=True):
    body = np.random.default_rng(0).integers(50, 200, (30, 90, 1), np.uint8)
    body[:, :10] = 255
    picture = np.zeros((300, 640, 3), np.uint8)
    picture[240:270, 400:490] = body if head_left else body[:, ::-1]
    return picture


def sharp_frames(folder, events, kept=(), *, head_left=True):
    frames = (Frame(number / FPS, road(head_left)) for number in range(30))
    clip = rs.open_clip(rs.finish(write_video(frames, folder / "road.mp4", fps=FPS, sound_from=None)))
    no_faces = SimpleNamespace(find=lambda picture: sv.Detections.empty())
    covers = rs.finish(Search(clip, kept, kept, Upright(), no_faces, events).covers(FPS, 0, clip.duration))
    hidden = (hide(frame.picture, cover, 1) for frame, cover in zip(read_frames(clip, FPS), covers, strict=True))
    return [np.abs(np.diff(one[240:270, 400:490].astype(int), axis=1)).mean() > 5 for one in hidden]


@pytest.mark.parametrize("head_left", [True, False])
def test_someone_lying_after_an_incident_is_hidden_in_every_frame(tmp_path, head_left):
    sharp = sharp_frames(tmp_path, [FALL], head_left=head_left)
    assert sharp[0] and not any(sharp[5:])


def test_a_calm_clip_is_not_searched_and_a_kept_person_is_spared(tmp_path):
    assert all(sharp_frames(tmp_path, [replace(FALL, severity="routine")]))
    friend = Actor("P1", "pedestrian", tuple(Sighting(time / 2, BODY, 1) for time in range(7)))
    assert all(sharp_frames(tmp_path, [FALL], [friend]))


@pytest.mark.parametrize(("picture", "start", "end"), [(road(), 0, 61), (0 * road(), 0, 7), (0 * road(), 30, 36)])
def test_the_search_goes_on_while_someone_is_found_for_a_minute_at_most(made_scene, picture, start, end):
    detector, searched = Upright(), []
    search = fallen.FallenSearch(replace(made_scene.clip, width=640, height=300), detector, [FALL], start)
    for second in range(start, 70):
        before = detector.calls
        search.look(Frame(second, picture), None, [], last=False)
        searched += [second] * (detector.calls > before)
    assert searched == list(range(max(start, 2), end + 1))


@pytest.mark.parametrize(("first", "found_again"), [(0.9, True), (0.4, False)])
def test_an_unsure_sighting_counts_only_where_someone_lay(made_scene, first, found_again):
    detector = Upright()
    search = fallen.FallenSearch(replace(made_scene.clip, width=640, height=300), detector, [FALL], 0)
    detector.confidence = first
    search.look(Frame(2, road()), None, [], last=False)
    detector.confidence = 0.4
    assert bool(search.look(Frame(4, road()), None, [], last=False)) == found_again
