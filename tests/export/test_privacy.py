"""Figures are squares of noise on a flat ground, so a stand-in can find them and blur shows as lost contrast."""

from dataclasses import replace
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
import supervision as sv

import roadscribe as rs
from roadscribe.core.evaluation.blur import evaluate_blur, score
from roadscribe.core.export.options import kept_people
from roadscribe.core.export.privacy import Cover, Search, hide
from roadscribe.core.scene.actors import Actor, Sighting
from roadscribe.core.video.decode import Frame, read_frames
from roadscribe.core.video.encode import write_video

FPS, FRAMES = 10, 16
NO_FACES = SimpleNamespace(find=lambda picture: sv.Detections.empty())


def walker(number):
    return 20 + 10 * number, 60, 80 + 10 * number, 220


FRIEND, CAR = (300, 60, 360, 220), (420, 120, 600, 260)


@pytest.fixture(scope="module")
def street(tmp_path_factory):
    texture = cv2.resize(np.random.default_rng(0).integers(0, 256, (60, 60, 3), np.uint8), (180, 180))

    def picture(number):
        canvas = np.full((300, 640, 3), 128, np.uint8)
        for x1, y1, x2, y2 in (walker(number), FRIEND, CAR):
            canvas[y1:y2, x1:x2] = texture[: y2 - y1, : x2 - x1]
        return Frame(number / FPS, canvas)

    path = tmp_path_factory.mktemp("street") / "street.mp4"
    return rs.open_clip(rs.finish(write_video(map(picture, range(FRAMES)), path, fps=FPS, sound_from=None)))


def seeing(sightings):
    """A detector that reports `sightings(n)`, each a box and a label, in the nth frame."""

    def detect(picture):
        left = np.argmax(picture[60:220].std(axis=(0, 2)) > 20)
        boxes, labels = zip(*sightings(round((left - walker(0)[0]) / 10)), strict=True)
        return sv.Detections(
            np.array(boxes, float), confidence=np.ones(len(boxes)), data={"class_name": np.array(labels)}
        )

    return SimpleNamespace(detect=detect)


def blurred(clip, detector, actors=(), kept=(), finder=NO_FACES):
    covers = rs.finish(Search(clip, actors, kept, detector, finder).covers(FPS, 0, clip.duration))
    return [hide(frame.picture, cover, 1) for frame, cover in zip(read_frames(clip, FPS), covers, strict=True)]


def detail(picture, box):
    x1, y1, x2, y2 = box
    return np.abs(np.diff(picture[y1:y2, x1:x2].astype(int), axis=1)).mean()


def head(box):
    return box[0] + 15, box[1] + 2, box[2] - 15, box[1] + 26


def standing(actor_id, box):
    return Actor(actor_id, "pedestrian", tuple(Sighting(time, box, 1) for time in (0, 0.8, 1.6)))


def test_an_untracked_head_stays_hidden_through_missed_detections(street):
    pictures = blurred(street, seeing(lambda n: [(CAR, "car"), *[(walker(n), "person")] * (n in (3, 10, 13))]))
    assert all(detail(picture, head(walker(number))) < 3 for number, picture in enumerate(pictures))
    assert all(
        detail(picture, (420, 170, 600, 250)) < 3 < detail(picture, (420, 122, 600, 150)) for picture in pictures
    )
    assert detail(pictures[5], (480, 256, 540, 260)) < 3  # Where a plate is, from above.
    assert detail(pictures[5], head(FRIEND)) > 8 and detail(pictures[5], (70, 150, 130, 220)) > 8


def test_a_kept_person_stays_sharp_until_a_stranger_overlaps_them(street):
    friend = standing("P1", FRIEND)
    in_front = (310, 62, 374, 240)

    def sightings(number):
        return [(FRIEND, "person"), (walker(number), "person"), *[(in_front, "person")] * (number >= 12)]

    pictures = blurred(street, seeing(sightings), [friend], [friend])
    assert all(detail(picture, head(FRIEND)) > 8 for picture in pictures[:8])
    assert all(detail(picture, head(walker(number))) < 3 for number, picture in enumerate(pictures))
    assert all(detail(picture, (326, 64, 358, 86)) < 3 for picture in pictures[12:])


def test_tracks_and_lone_faces_are_hidden_but_not_our_own_cabin(street):
    face = SimpleNamespace(find=lambda picture: sv.Detections(np.array([[480.0, 130, 510, 165]])))
    pictures = blurred(street, seeing(lambda _: [((0, 0, 640, 300), "car")]), [standing("P1", FRIEND)], finder=face)
    assert detail(pictures[5], head(FRIEND)) < 3 and detail(pictures[5], (480, 130, 510, 165)) < 3
    assert detail(pictures[5], (420, 200, 600, 260)) > 8


def test_a_name_keeps_every_track_that_has_it(made_scene):
    scene = made_scene.rename("P1", "Ada").rename("P2", "Ada")
    assert [actor.id for actor in kept_people(scene, "ada")] == ["P1", "P2"]
    assert [actor.id for actor in kept_people(scene, ["p2"])] == ["P2"]


def test_real_faces_are_gone_by_default_even_where_the_scene_has_no_tracks(example_scene, tmp_path):
    def detail_of_faces(scene, **options):
        path = rs.export(scene, tmp_path / "post.mp4", "", span=(1, 1.2), **options)
        (frame,) = rs.frames_at(clip := rs.open_clip(path), [0])
        scale = clip.width / scene.clip.width
        return {name: detail(frame.picture, np.multiply(box, scale).astype(int)) for name, box in faces.items()}

    faces = {actor.id: face for actor in example_scene.actors if (face := actor.face_at(1))}
    first, second, *_ = faces
    plain = detail_of_faces(example_scene, blur=False)
    hidden = detail_of_faces(replace(example_scene, actors=(), events=()))
    one_kept = detail_of_faces(example_scene, keep=first)
    assert all(hidden[name] < 0.4 * plain[name] for name in faces)
    assert one_kept[first] > 0.9 * plain[first] and one_kept[second] < 0.4 * plain[second]


def test_the_score_counts_bare_heads_and_needless_blur(street):
    truth = np.array([(frame, 1, 301, 61, 60, 160, 1) for frame in (1, 2, 3, 4)], float)
    on_head, whole, half = (
        Cover(np.array([(*box, 4, 1)], np.float32), ())
        for box in ((310, 55, 350, 95), (0, 0, 640, 300), (310, 55, 325, 95))
    )
    figures = rs.finish(score([on_head, half, on_head, whole], FPS, truth, street, ())).figures()
    assert figures["heads covered to the last pixel"] == "75.0% (3/4)"
    assert figures["dips below 90% within a track"] == "1"
    assert float(figures["blurred outside people"].rstrip("%")) == pytest.approx(25, abs=0.3)


def test_the_documented_figures_on_real_streets_hold(real_data):
    from roadscribe.core.api import models

    figures = rs.finish(evaluate_blur(real_data / "tracking", models().detector, models().face_finder))["all"]
    assert float(figures["heads covered to the last pixel"].partition("%")[0]) >= 98
    assert float(figures["blurred outside people and vehicles"].rstrip("%")) < 5
