"""The colour of everyone's top, from the pixels, so that naming someone later needs no model."""

from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace

import cv2
import numpy as np

from roadscribe.core.backends.seams import Picture
from roadscribe.core.grounding.crops import clearest, in_frames
from roadscribe.core.progress import Progress, Work
from roadscribe.core.scene.actors import PEOPLE, Actor, Box, Presence
from roadscribe.core.video.clip import Clip

SAMPLES = 3
MIN_HEIGHT = 40
# In a picture darker than this, all clothes look dark.
MIN_BRIGHTNESS = 60
SURE_SHARE = 0.55
# Degrees of hue. Orange and brown are left out, as skin, wood and lamplight share them.
HUES = {"red": (345, 372), "yellow": (48, 68), "green": (80, 165), "blue": (200, 245)}


def read_clothes(clip: Clip, actors: Sequence[Actor]) -> Work[tuple[Actor, ...]]:
    presence = Presence(actors)
    samples = {
        actor.id: [one for one in clearest(actor, clip, presence, SAMPLES) if one.box[3] - one.box[1] >= MIN_HEIGHT]
        for actor in actors
        if actor.kind in PEOPLE
    }
    shades = {}
    with closing(in_frames(clip, (one for of_actor in samples.values() for one in of_actor))) as views:
        for one, picture, box in views:
            yield Progress("Looking at the road users", one.time / clip.duration)
            shades[one] = shade_of(picture, box)
    return tuple(
        replace(actor, clothes=tuple(sorted((one.time, shades[one]) for one in samples.get(actor.id, ()))))
        for actor in actors
    )


def shade_of(picture: Picture, box: Box) -> str:
    """A colour, "dark" or "light"; empty where the chest is of no one shade."""
    width, height = box[2] - box[0], box[3] - box[1]
    # A squat box is of someone seated or seen from the waist up, whose head takes more of it.
    top, bottom = (0.22, 0.45) if height > 2 * width else (0.55, 0.85) if box[3] > 0.97 * len(picture) else (0.35, 0.6)
    rows = slice(max(0, int(box[1] + top * height)), max(0, int(box[1] + bottom * height)))
    chest = picture[rows, max(0, int(box[0] + 0.3 * width)) : max(0, int(box[2] - 0.3 * width))]
    if not chest.size or picture[::8, ::8].mean() < MIN_BRIGHTNESS:
        return ""
    hsv = cv2.cvtColor(cv2.resize(chest, (12, 12), interpolation=cv2.INTER_AREA) / np.float32(255), cv2.COLOR_RGB2HSV)
    shades = Counter(_shade(*pixel) for pixel in hsv.reshape(-1, 3).tolist())
    shade, count = shades.most_common(1)[0]
    return shade if count >= SURE_SHARE * shades.total() else ""


def _shade(hue: float, saturation: float, value: float) -> str:
    if saturation > 0.55 and value > 0.3:
        return next((name for name, (low, high) in HUES.items() if (hue - low) % 360 < high - low), "")
    # A white shirt in shadow can be as dim as 0.3.
    return "dark" if value < 0.22 else "light" if value > 0.5 and saturation < 0.3 else ""
