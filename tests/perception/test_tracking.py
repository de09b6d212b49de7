"""The whole tracker on drawn clips, with a detector that finds flat colours."""

import os
import pickle
from pathlib import Path

import av
import cv2
import numpy as np
import pytest
import supervision as sv

from roadscribe.core.backends.detectors import load_detector
from roadscribe.core.errors import ClipError
from roadscribe.core.evaluation.tracking import evaluate_tracking
from roadscribe.core.perception.flow import measure_step, small_grey
from roadscribe.core.perception.linking import Linker
from roadscribe.core.perception.road_users import road_users
from roadscribe.core.perception.tracking import track_actors
from roadscribe.core.progress import finish
from roadscribe.core.scene.events import find_events
from roadscribe.core.scene.motion import Motion
from roadscribe.core.settings import load_settings
from roadscribe.core.video.clip import Clip
from roadscribe.core.video.probe import open_clip

WIDTH, HEIGHT, FPS = 320, 180, 12
COLOURS = {"person": (255, 0, 0), "motorcycle": (0, 255, 0), "car": (0, 0, 255), "dog": (255, 255, 0)}


def scenery(seed, low=60, high=200):
    blotches = np.random.default_rng(seed).integers(low, high, (18, 32, 1), np.uint8).repeat(3, axis=2)
    return cv2.resize(blotches, (WIDTH, HEIGHT), interpolation=cv2.INTER_CUBIC)


STREET = scenery(0)


class ColourDetector:
    name = "colours"
    calls = 0

    def detect(self, picture):
        self.calls += 1
        boxes, names = [], []
        for name, colour in COLOURS.items():
            mask = cv2.inRange(picture, np.subtract(colour, 50).clip(0), np.add(colour, 50).clip(0, 255))
            for x, y, width, height, size in cv2.connectedComponentsWithStats(mask)[2][1:]:
                if size > 20:
                    # A rider's legs reach down over the bike.
                    boxes.append((x, y, x + width, y + height + 3 * (name == "person")))
                    names.append(name)
        xyxy = np.array(boxes, np.float32).reshape(-1, 4)
        return sv.Detections(xyxy, confidence=np.full(len(names), 0.99), data={"class_name": np.array(names)})


def film(path, seconds, things, background=lambda time: STREET):
    """`things` gives (name, x, y, width, height) for each thing in view at a time."""
    with av.open(path, "w") as file:
        stream = file.add_stream("libx264", FPS, {"preset": "ultrafast", "qp": "0"}, width=WIDTH, height=HEIGHT)
        for time in np.arange(seconds * FPS) / FPS:
            picture = background(time).copy()
            for name, *box in things(time):
                cv2.rectangle(picture, [round(value) for value in box], COLOURS[name], -1)
            file.mux(stream.encode(av.VideoFrame.from_ndarray(picture, format="rgb24")))
        file.mux(stream.encode())
    return open_clip(path)


@pytest.fixture
def track(tmp_path):
    return lambda *how: finish(track_actors(film(tmp_path / "clip.mp4", *how), ColourDetector()))


def test_actors_are_numbered_by_kind_in_order_of_appearance(track):
    def things(time):
        yield "car", 20 + 20 * time, 100, 60, 30
        if time >= 1:
            yield "person", 250, 70, 20, 60
            yield "dog", 180, 140, 24, 16

    tracks = track(3, things)
    found = [(actor.id, actor.kind, actor.subtype) for actor in tracks.actors]
    assert found == [("V1", "car", None), ("A1", "animal", "dog"), ("P1", "pedestrian", None)]
    assert tracks.actors[0].box_at(1.25) == pytest.approx((45, 100, 105, 130), abs=3)
    assert tracks.camera == "fixed" and not tracks.travelling_at(1)
    assert pickle.loads(pickle.dumps(tracks)) == tracks


def test_a_rider_stays_a_rider_when_the_bike_is_hidden(track):
    def things(time):
        yield "person", 60 + 30 * time, 60, 22, 44
        if time < 1.2:
            yield "motorcycle", 52 + 30 * time, 104, 38, 18

    (rider,) = track(3, things).actors
    assert rider.kind == "motorcyclist" and rider.end > 2.5
    assert rider.box_at(0.5)[3] == pytest.approx(122, abs=2)


def test_a_crosser_whose_boxes_never_overlap_is_one_track(track):
    (actor,) = track(2, lambda time: [("person", 220 * time - 30, 60, 22, 60)]).actors
    assert actor.end - actor.start > 1


@pytest.mark.parametrize(("company", "lengths"), [(True, [6, 6, 12]), (False, [12])])
def test_in_company_a_track_does_not_pass_to_someone_in_other_dark_clothes(company, lengths):
    linker = Linker(Motion(()), Clip(Path("street.mp4"), 2.0, WIDTH, HEIGHT, FPS))
    boxes = np.array([(40, 40, 70, 140), (200, 40, 230, 140)][: 1 + company], np.float32)
    found = sv.Detections(boxes, confidence=np.ones(len(boxes)), data={"class_name": np.array(["person"] * len(boxes))})
    for look in range(12):
        picture = STREET.copy()
        picture[40:140, 40:70] = (10, 15, 55) if look < 6 else (50, 25, 10)
        linker.push(look / 6, road_users(found, picture, look / 6, (WIDTH, HEIGHT)))
    assert sorted(map(len, finish(linker.tracks()))) == lengths


def test_stepping_out_from_behind_a_car_is_no_change_of_outfit():
    linker = Linker(Motion(()), Clip(Path("street.mp4"), 2.0, WIDTH, HEIGHT, FPS))
    picture = STREET.copy()
    picture[40:92, 40:70], picture[92:140, 40:70] = (200, 20, 20), (15, 15, 25)
    for look in range(12):
        boxes = np.array([(40, 40, 70, 105 if look < 6 else 140), (200, 40, 230, 140)], np.float32)
        found = sv.Detections(boxes, confidence=np.ones(2), data={"class_name": np.array(["person"] * 2)})
        linker.push(look / 6, road_users(found, picture, look / 6, (WIDTH, HEIGHT)))
    assert list(map(len, finish(linker.tracks()))) == [12, 12]


def test_a_parked_bike_and_our_bonnet_are_no_actors(track):
    tracks = track(2, lambda time: [("motorcycle", 40, 90, 40, 30), ("car", 0, 150, 320, 30)])
    assert tracks.actors == () and tracks.camera == "moving"


def test_a_glimpse_as_large_as_the_picture_is_nobody(track):
    assert not track(3, lambda time: [("person", 0, 0, WIDTH, HEIGHT)] * bool(0.95 < time < 1.1)).actors


def test_no_track_crosses_a_cut(track):
    night = scenery(1, 20, 70) + np.uint8([0, 0, 30])
    tracks = track(4, lambda time: [("person", 150, 60, 20, 60)], lambda time: STREET if time < 2 else night)
    assert tracks.shots == ((0, 2), (2, 4))
    assert [(actor.start, actor.end < 2) for actor in tracks.actors] == [(0, True), (2, False)]


def test_a_one_second_event_in_three_minutes_is_found_cheaply(tmp_path):
    def things(time):
        yield "car", 0, 165, 320, 15
        yield "car", 150 + 12 * np.sin(time * 2), 88, 16, 12
        if 0 <= (since := time - 107.25) < 1:
            scale = 160 / (10 - 8 * since)
            yield "person", 160 + (4 * since - 4) * scale, 90 - 0.8 * scale, 0.6 * scale, 1.65 * scale

    clip, detector = film(tmp_path / "long.mp4", 180, things), ColourDetector()
    tracks = finish(track_actors(clip, detector))
    (event,) = find_events(tracks, clip)
    assert (event.kind, event.side, event.severity) == ("crosses", "left", "incident")
    assert event.peak == pytest.approx(108.2, abs=0.4)
    assert len(event.actor.track) >= 5 and detector.calls < 2 * clip.duration


def test_a_picture_that_does_not_change_is_detected_once(tmp_path):
    detector = ColourDetector()
    clip = film(tmp_path / "still.mp4", 5, lambda time: [("car", 100, 100, 60, 30)])
    (car,) = finish(track_actors(clip, detector)).actors
    assert detector.calls == 1 and car.end > 4.5


def test_a_single_frame_works(track):
    assert [actor.kind for actor in track(1 / FPS, lambda time: [("car", 100, 100, 60, 30)]).actors] == ["car"]


def test_flow_measures_pan_and_zoom():
    warp = cv2.getRotationMatrix2D((WIDTH / 2, HEIGHT / 2), 0, 1.02) + np.array([[0, 0, 3.2], [0, 0, 0]])
    after = cv2.warpAffine(STREET, warp, (WIDTH, HEIGHT), borderMode=cv2.BORDER_REFLECT)
    step = measure_step(small_grey(STREET), small_grey(after), 1, 1 / FPS)
    assert (step.pan, step.tilt, step.zoom) == pytest.approx((0.01, 0, 0.02), abs=0.002)
    assert measure_step(small_grey(STREET * 0), small_grey(STREET * 0), 1, 1 / FPS) is None


@pytest.mark.parametrize(("labelled_x", "recall"), [(40, 1), (200, 0)])
def test_evaluation_scores_against_ground_truth(tmp_path, labelled_x, recall):
    film(tmp_path / "walk.mp4", 2, lambda time: [("person", 40 + 12 * time, 60, 24, 60)])
    (tmp_path / "walk.txt").write_text("".join(f"{n + 1},1,{labelled_x + n},60,24,60,1,4.5,5.5,0\n" for n in range(24)))
    scores = finish(evaluate_tracking(tmp_path, ColourDetector()))
    assert scores["walk"]["recall"] == scores["all"]["idf1"] == recall


def test_evaluation_with_nobody_found_or_nothing_to_score(tmp_path):
    with pytest.raises(ClipError, match="holds no"):
        finish(evaluate_tracking(tmp_path, ColourDetector()))
    film(tmp_path / "empty.mp4", 1, lambda time: [])
    (tmp_path / "empty.txt").write_text("1,1,10,10,20,40,1\n")
    assert finish(evaluate_tracking(tmp_path, ColourDetector()))["all"]["recall"] == 0


@pytest.mark.skipif("ROADSCRIBE_TEST_DATA" not in os.environ, reason="needs ROADSCRIBE_TEST_DATA")
@pytest.mark.parametrize(("name", "people"), [("two_people", 2), ("three_people", 3), ("classroom", 4)])
def test_indoors_each_person_is_one_steady_track(name, people):
    clip = open_clip(Path(os.environ["ROADSCRIBE_TEST_DATA"], "people", f"{name}.mp4"))
    tracks = finish(track_actors(clip, load_detector(load_settings())))
    assert [actor.kind for actor in tracks.actors] == ["pedestrian"] * people
    assert all(actor.end - actor.start > clip.duration - 0.5 for actor in tracks.actors)
    assert find_events(tracks, clip) == ()
