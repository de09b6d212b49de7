"""Sightings linked into tracks: BoT-SORT frame to frame, then stitching across what it lost."""

import heapq
import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, islice, pairwise

import numpy as np
import supervision as sv
from numpy.typing import NDArray
from trackers import CMC, BIoU, BoTSORTTracker

from roadscribe.core.perception.outfits import alike
from roadscribe.core.perception.road_users import ANIMALS, BIKES, Seen
from roadscribe.core.perception.scan import STAGE
from roadscribe.core.progress import Progress, Work
from roadscribe.core.scene.motion import Motion, view_width
from roadscribe.core.video.clip import Clip

Track = list[Seen]

START_CONFIDENCE = 0.8
MAX_STITCH_SECONDS = 1.4
MAX_STITCH_COST = 1.0
# A join that costs less than this may come under the limit once its pieces have grown.
WORTH_PRICING = 1.5
GAP_COST = 0.5  # A second. It only orders the joins.
# The sightings at each end of a track that a join is judged by.
REMEMBERED = 3
SAME_OUTFIT, OUTFIT_SPAN = 0.9, 0.25
# Past this change in log height, legs may have come out from behind a car, and only the tops are compared.
SAME_VIEW = 0.3
SAME_COLOURS = 0.8
SAME_SIZE = 0.5  # Change in log height.


class Linker:
    """Links one shot's sightings of one family of road users, given in order of time."""

    def __init__(self, motion: Motion, clip: Clip) -> None:
        self._motion, self._clip = motion, clip
        self._view = view_width(clip.width, clip.height)
        self._time: float | None = None
        self._tracks: dict[int, Track] = defaultdict(list)
        self._tracker = BoTSORTTracker(
            # The filter's noise is set for video rate, and timestamps scale it to our uneven steps.
            frame_rate=30,
            lost_track_buffer=21,
            track_activation_threshold=START_CONFIDENCE,
            high_conf_det_threshold=START_CONFIDENCE,
            minimum_consecutive_frames=1,
            minimum_iou_threshold_first_assoc=0.25,
            minimum_iou_threshold_unconfirmed_assoc=0.25,
            enable_cmc=False,  # The flow has been measured already, at a higher rate.
            iou=BIoU(0.15),
        )

    def push(self, time: float, seen: Sequence[Seen]) -> None:
        if self._time is not None:
            right, down = np.multiply(self._motion.shift(self._time, time), self._view)
            CMC.apply_batch(np.array([[1, 0, right], [0, 1, down]]), self._tracker.tracks)
        self._time = time
        boxes = np.array([one.box for one in seen]).reshape(-1, 4)
        # A bike alone may carry on a rider's track, but never starts one: most are parked.
        confidence = np.array([min(one.confidence, 0.5 if one.label in BIKES else 1) for one in seen])
        detections = sv.Detections(boxes, confidence=confidence, data={"index": np.arange(len(seen))})
        tracked = self._tracker.update(detections, timestamp=time)
        assert tracked.tracker_id is not None
        for number, index in zip(tracked.tracker_id, tracked.data.get("index", ()), strict=True):
            if number >= 0:
                self._tracks[int(number)].append(seen[index])
            elif confidence[index] >= START_CONFIDENCE:
                # The tracker numbers a track only at its second sighting. Stitching restores the first.
                self._tracks[-1 - len(self._tracks)].append(seen[index])

    def tracks(self) -> Work[list[Track]]:
        """Joins each piece to its likeliest successor, surest joins first."""
        pieces = [piece for track in self._tracks.values() for piece in _split_at_swaps(track)]
        pieces.sort(key=lambda piece: piece[0].time)
        starts = [piece[0].time for piece in pieces]
        chains = _Chains(pieces)

        def priced(index: int, later: int) -> tuple[float, float, int, int]:
            cost = self._cost(chains.ending(index), chains.opening(later))
            return cost + GAP_COST * (starts[later] - pieces[index][-1].time), cost, index, later

        joins = []
        for index, piece in enumerate(pieces):
            yield Progress(STAGE, 1.0)
            end = piece[-1].time
            within_reach = range(bisect_right(starts, end), bisect_right(starts, end + MAX_STITCH_SECONDS))
            joins += [join for later in within_reach if (join := priced(index, later))[1] < WORTH_PRICING]
        heapq.heapify(joins)
        while joins:
            price, _, index, later = heapq.heappop(joins)
            if not chains.can_join(index, later):
                continue
            # Earlier joins have lengthened both sides, which now say more of who they are and where they head.
            if (join := priced(index, later))[0] > price:
                heapq.heappush(joins, join)
            elif join[1] < MAX_STITCH_COST:
                chains.join(index, later)
        return chains.tracks()

    def _cost(self, earlier: Track, later: Track) -> float:
        """Misfit in place, size and colour. Each term alone reaches 1 at the most that one road user shows."""
        last, first = earlier[-1], later[0]
        if (last.label in ANIMALS) != (first.label in ANIMALS) and last.likeness(first) < 0.9:
            return math.inf
        gap = first.time - last.time
        a, b = _state(last), _state(first)
        size = math.exp((a[2] + b[2]) / 2)
        change = b - a
        turned = np.array([*np.multiply(self._motion.shift(last.time, first.time), self._view), 0.0])
        rates = [_rate(part) for part in (earlier, later) if len(part) > 1]
        guesses = [rate * gap for rate in rates] or [turned]
        miss = min((change - guess for guess in (*guesses, turned)), key=lambda miss: math.hypot(*miss[:2]))
        across, down = miss[0] / size / (0.7 + 1.5 * min(gap, 0.7)), miss[1] / size / 0.7
        growth = min(abs(change[2] - guess[2]) for guess in (*guesses, turned)) / (0.6 + 0.6 * min(gap, 0.7))
        colour = (1 - max(x.likeness(y) for x in earlier[-2:] for y in later[:2])) / 0.35
        if (outfits := _outfits_alike(earlier, later)) is not None:
            colour = (1 - outfits) / OUTFIT_SPAN
        leaving = self._leaves(earlier) and gap > 0.7
        return math.hypot(across, down, growth, colour) + 0.25 * gap + leaving

    def _leaves(self, track: Track) -> bool:
        x1, _, x2, _ = track[-1].box
        heading = _rate(track)[0] if len(track) > 1 else 0.0
        return bool((x1 < 0.01 * self._clip.width and heading < 0) or (x2 > 0.99 * self._clip.width and heading > 0))


class _Chains:
    """Pieces, by index, joined end to start."""

    def __init__(self, pieces: Sequence[Track]) -> None:
        self._pieces = pieces
        self._next: dict[int, int] = {}
        self._previous: dict[int, int] = {}

    def can_join(self, index: int, later: int) -> bool:
        return index not in self._next and later not in self._previous

    def join(self, index: int, later: int) -> None:
        self._next[index], self._previous[later] = later, index

    def opening(self, index: int) -> Track:
        return list(islice(chain.from_iterable(self._walk(index, self._next)), REMEMBERED))

    def ending(self, index: int) -> Track:
        return list(islice(chain.from_iterable(map(reversed, self._walk(index, self._previous))), REMEMBERED))[::-1]

    def tracks(self) -> list[Track]:
        firsts = (index for index in range(len(self._pieces)) if index not in self._previous)
        return [list(chain.from_iterable(self._walk(index, self._next))) for index in firsts]

    def _walk(self, index: int | None, links: dict[int, int]) -> Iterator[Track]:
        while index is not None:
            yield self._pieces[index]
            index = links.get(index)


def _outfits_alike(earlier: Track, later: Track) -> float | None:
    first, second = ([one.outfit for one in track if one.outfit is not None] for track in (earlier, later))
    if not first or not second:
        return None
    return alike(first, second, legs=abs(_state(later[0])[2] - _state(earlier[-1])[2]) < SAME_VIEW)


def _split_at_swaps(track: Track) -> list[Track]:
    """The tracker knows only overlap. Where colour or size jumps, stitching decides afresh who is who."""
    pieces = [[track[0]]]
    for before, after in pairwise(track):
        outfits = _outfits_alike([before], [after])
        recoloured = before.likeness(after) < SAME_COLOURS or (outfits is not None and outfits < SAME_OUTFIT)
        if recoloured or abs(_state(after)[2] - _state(before)[2]) > SAME_SIZE:
            pieces.append([])
        pieces[-1].append(after)
    return pieces


def _state(one: Seen) -> NDArray[np.float64]:
    """Centre and log height."""
    x1, y1, x2, y2 = one.box
    return np.array([(x1 + x2) / 2, (y1 + y2) / 2, math.log(y2 - y1)])


def _rate(track: Track) -> NDArray[np.float64]:
    return (_state(track[-1]) - _state(track[0])) / (track[-1].time - track[0].time)
