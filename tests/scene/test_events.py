"""Events from exact tracks: road users move in metres, and a pinhole camera makes the boxes."""

import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from roadscribe.core.perception.tracking import Tracks
from roadscribe.core.scene.actors import Actor, Sighting
from roadscribe.core.scene.events import find_events
from roadscribe.core.scene.motion import Motion, Step, camera_of
from roadscribe.core.video.clip import Clip

CLIP = Clip(Path("unused.mp4"), 8.0, 1280, 720, 30.0)
FOCAL, CAMERA_HEIGHT, SCENERY_METRES = 640, 1.3, 30


def actor(kind, place, *, width, height=1.65, start=0.0, end=8.0, id="P1"):
    """`place` gives metres to the right and ahead at a time."""
    track = []
    for time in np.arange(start, end, 1 / 6):
        x, z = place(time)
        corners = np.array([x - width / 2, CAMERA_HEIGHT - height, x + width / 2, CAMERA_HEIGHT])
        box = (corners * FOCAL / max(z, 0.1) + [640, 360] * 2).clip(0, [1280, 720] * 2)
        if z > 1 and box[2] - box[0] > 8:
            track.append(Sighting(float(time), tuple(map(float, box)), 0.99))
    return Actor(id, kind, tuple(track))


def ride(speed, *, jolt_at=None, pan=lambda time: 0.0):
    steps = []
    for time in np.arange(1, 96) / 12:
        tilt = 0.02 if jolt_at and abs(time - jolt_at) < 0.04 else 0.0
        zoom = speed(time) / SCENERY_METRES / 12
        steps.append(Step(float(time), 1 / 12, pan(time) / 12, tilt, 0.0, zoom, float(zoom == 0)))
    return Motion(tuple(steps))


CRUISE, WAIT = ride(lambda time: 8), ride(lambda time: 0)


def events_of(*actors, motion=CRUISE, camera="moving"):
    return find_events(Tracks(actors, ((0.0, 8.0),), camera, motion), CLIP)


def crosser(way=-1, id="P1"):
    return actor("motorcyclist", lambda t: (way * 4 * (3 - t), 2.5 + 8 * (3 - t)), width=1.8, end=3.1, id=id)


def test_an_empty_road_has_no_events():
    assert events_of() == ()


@pytest.mark.parametrize(("way", "side"), [(-1, "left"), (1, "right")])
def test_a_rider_who_crosses_into_us_is_one_incident(way, side):
    (event,) = events_of(crosser(way), motion=ride(lambda t: 8 * (t < 3.6), jolt_at=3.0))
    assert (event.kind, event.side, event.severity, event.actor.id) == ("crosses", side, "incident", "P1")
    assert event.peak == pytest.approx(3, abs=0.3)
    assert event.very_close and event.jolt and event.then_stops and event.possible_collision
    assert pickle.loads(pickle.dumps(event)) == event


def test_flags_are_off_without_a_jolt_or_a_stop():
    (event,) = events_of(crosser())
    assert not (event.jolt or event.then_stops or event.possible_collision)


def test_a_rider_and_their_passenger_are_one_event():
    assert len(events_of(crosser(), crosser(id="P2"))) == 1


def test_passing_parked_cars_is_no_event():
    cars = [actor("car", lambda t, n=n: (3, 9 * n - 8 * t), width=1.8, height=1.5, id=f"V{n}") for n in range(1, 8)]
    assert events_of(*cars) == ()


@pytest.mark.parametrize(("braking", "incident"), [(1.5, False), (8, True)])
def test_stopping_behind_a_car_is_an_incident_only_when_abrupt(braking, incident):
    car = actor("car", lambda t: (0, 3.5 + braking * max(5 - t, 0) ** 2 / 2), width=1.8, height=1.5, start=2, id="V1")
    events = events_of(car, motion=ride(lambda t: min(14, braking * max(5 - t, 0))))
    assert [event.kind for event in events if event.severity == "incident"] == ["closes_fast"] * incident


def test_someone_crossing_while_we_wait_is_no_incident():
    (event,) = events_of(actor("pedestrian", lambda t: (1.4 * (t - 4), 4), width=0.6), motion=WAIT)
    assert (event.kind, event.side, event.severity) == ("crosses", "left", "routine")


def test_a_lane_change_is_a_cut_in():
    place = lambda t: (float(np.interp(t, [2, 4], [3.2, 0])), 7)  # noqa: E731
    (event,) = events_of(actor("car", place, width=1.9, height=1.5, id="V1"))
    assert (event.kind, event.side) == ("cuts_in", "right")


def test_overtaking():
    (event,) = events_of(actor("car", lambda t: (-3, 3 * t - 1), width=1.8, height=1.5, id="V1"))
    assert (event.kind, event.side, event.severity) == ("overtakes", "left", "routine")


def test_oncoming_needs_more_than_our_own_speed():
    def first(closing):
        car = actor("car", lambda t: (0, 3 + closing * (3 - t)), width=1.8, height=1.5, end=3.1, id="V1")
        return events_of(car, motion=ride(lambda t: 3))[0].kind

    assert (first(3), first(22)) == ("closes_fast", "oncoming")


def test_a_hard_stop_is_an_event_and_a_gentle_one_is_not():
    assert [event.kind for event in events_of(motion=ride(lambda t: np.clip(7 * (5 - t), 0, 14)))] == ["brakes"]
    assert events_of(motion=ride(lambda t: np.clip(1.5 * (6 - t), 0, 14))) == ()


def test_a_swerve_is_an_event_and_a_corner_is_not():
    swerve = ride(lambda t: 10, pan=lambda t: 0.15 * ((3 < t <= 4) - 1.0 * (4 < t <= 5)))
    assert [event.kind for event in events_of(motion=swerve)] == ["swerves"]
    assert events_of(motion=ride(lambda t: 10, pan=lambda t: 0.2 * (2 < t < 6))) == ()


@pytest.mark.parametrize("carries_on", [False, True])
def test_two_others_collide_only_if_they_do_not_carry_on(carries_on):
    standing = actor("car", lambda t: (2, 12), width=1.8, height=1.5, id="V1")
    mover = actor(
        "car", lambda t: (-1 + 6 * (t - 3 if carries_on else min(t - 3, 0)), 12), width=4.2, height=1.5, id="V2"
    )
    events = events_of(standing, mover, motion=WAIT, camera="fixed")
    expected = (
        ("on_road", "routine", "V2", None, None)
        if carries_on
        else ("possible_collision", "incident", "V2", standing, "left")
    )
    assert [(event.kind, event.severity, event.actor.id, event.other, event.side) for event in events] == [expected]


def meeting_at_right_angles(halts=True):
    until = lambda t: min(t - 3, 0) if halts else t - 3  # noqa: E731
    ahead = actor("car", lambda t: (-1, 12 + 4 * until(t)), width=1.8, height=1.5, start=1, id="V1")
    across = actor("car", lambda t: (2 - 1.2 * until(t), 12), width=4.2, height=1.5, start=1, id="V2")
    return ahead, across


@pytest.mark.parametrize("halts", [False, True])
def test_a_car_that_drives_into_the_side_of_another(halts):
    events = events_of(*meeting_at_right_angles(halts), motion=WAIT, camera="fixed")
    assert [event.peak for event in events if event.possible_collision] == [pytest.approx(3, abs=0.4)] * halts


def test_a_meeting_behind_someone_nearer_is_not_believed():
    near = actor("pedestrian", lambda t: (-0.3, 4), width=0.6)
    events = events_of(*meeting_at_right_angles(), near, motion=WAIT, camera="fixed")
    assert not any(event.other for event in events)


def test_calm_traffic_gets_one_routine_event_for_the_nearest():
    near, far = (actor("car", lambda t, z=z: (0, z), width=1.8, height=1.5, id=f"V{z}") for z in (9, 20))
    assert [(event.kind, event.severity, event.actor) for event in events_of(far, near)] == [
        ("on_road", "routine", near)
    ]


def test_we_do_not_close_in_while_we_stand():
    truck = actor("truck", lambda t: (0, 3 + 3 * (3 - t)), width=2.5, height=2.3, end=3.1, id="V1")
    (event,) = events_of(truck, motion=WAIT)
    assert (event.kind, event.side, event.very_close) == ("on_road", "ahead", True)


def test_a_hard_stop_is_for_the_person_glimpsed_just_before():
    glimpse = actor("pedestrian", lambda t: (2, 9), width=0.6, start=3, end=3.1)
    assert events_of(glimpse) == ()
    (event,) = events_of(glimpse, motion=ride(lambda t: np.clip(9 * (5 - t), 0, 14)))
    assert (event.actor, event.side, event.severity, event.then_stops) == (glimpse, "right", "incident", True)


def test_a_violent_jolt_is_a_blow_only_if_we_stand_after_it():
    (event,) = events_of(motion=ride(lambda t: 0, jolt_at=3.0))
    assert (event.kind, event.actor, event.severity) == ("possible_collision", None, "incident")
    assert events_of(motion=ride(lambda t: 8, jolt_at=3.0)) == ()


def test_a_dashcam_in_a_slow_turn_is_no_hand():
    def camera(tilt):
        steps = (
            Step(n / 12, 1 / 12, 0.008, tilt * (-1) ** n, 0, 0.006 if n % 36 < 22 else -0.006, 0) for n in range(1, 72)
        )
        return camera_of(Motion(tuple(steps)), shows_bonnet=False, shows_traffic=True)

    assert (camera(0.0002), camera(0.003)) == ("moving", "handheld")


def test_a_fixed_camera_knows_the_road_by_its_traffic():
    walker = actor("pedestrian", lambda t: (0.3 * (t - 4), 8), width=0.6)
    assert events_of(walker, motion=WAIT, camera="fixed") == ()
    car = actor("car", lambda t: (5 * (t - 1), 8), width=4.2, height=1.5, end=2.5, id="V1")
    assert [event.kind for event in events_of(walker, car, motion=WAIT, camera="fixed")] == ["on_road"]


def test_nothing_is_in_front_of_a_rear_camera():
    assert events_of(crosser(), motion=ride(lambda t: -8)) == ()


def test_a_dashcam_that_waits_is_still_a_dashcam():
    motion = ride(lambda t: 8 * (t < 3))
    assert camera_of(motion, shows_bonnet=False, shows_traffic=True) == "moving"
    assert motion.travelling_at(1) and not motion.travelling_at(6)
    assert camera_of(WAIT, shows_bonnet=False, shows_traffic=True) == "fixed"
    assert camera_of(ride(lambda t: 0, pan=np.sin), shows_bonnet=False, shows_traffic=True) == "handheld"


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.sampled_from([("pedestrian", 0.6), ("cyclist", 1.6), ("car", 1.9), ("truck", 6.0)]),
    st.integers(-40, 40),
    st.integers(-60, 60),
    st.integers(0, 12),
)
def test_a_mirrored_clip_gives_mirrored_events(shape, offset, sideways, closing):
    def found(way):
        place = lambda t: (way * (offset + 0.13 + (sideways + 0.27) * (t - 4)) / 10, 3.1 + closing * (4 - t))  # noqa: E731
        one = actor(shape[0], place, width=shape[1], end=4.1)
        return events_of(one) if one.track else ()

    other = {"left": "right", "right": "left", "ahead": "ahead"}
    for event, mirrored in zip(found(1), found(-1), strict=True):
        assert 0 <= event.start <= event.peak <= event.end <= CLIP.duration and 0 <= event.confidence <= 1
        assert mirrored.confidence == pytest.approx(event.confidence)
        assert replace(mirrored, actor=event.actor, side=other[mirrored.side], confidence=event.confidence) == event
