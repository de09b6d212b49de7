"""Quick stand-ins for the models. Video, overlays, facts, exports and batches are the real ones.

Run it to serve the page. A file's name says what a stand-in makes of it.
"""

import time
from dataclasses import replace

import numpy as np
import supervision as sv

from roadscribe.core import public as core
from roadscribe.core.backends.models import Models
from roadscribe.core.scene.actors import Sighting
from roadscribe.core.scene.facts import View
from roadscribe.ui.jobs import first_look

NOISE = ("cooking a a guitar", "a man a a road", "a car on a road")


def scene_of(clip, grounding="auto"):
    def actor(actor_id, kind, left):
        times = [clip.duration * step / 8 for step in range(9)]
        return core.Actor(actor_id, kind, tuple(Sighting(t, (left, 20, left + 40, 80), 0.99) for t in times))

    walker, car = actor("P1", "pedestrian", 10), actor("V1", "car", 90)
    events = (
        core.Event("crosses", walker, "left", 1.0, 1.5, 1.8, "incident", 0.9),
        core.Event("passes_close", car, "right", 0.2, 0.5, 0.8, "notable", 0.7),
    )
    events = () if "calm" in clip.path.name else events
    views = (View((0.2, 1.2), travelling=True),)
    return core.Scene(clip, "moving", (walker, car), events, views, (), grounding, {"detector": "none"}).recomposed()


class Eyes:
    """The privacy blur's detector and face finder. It sees P1 in a picture 160 wide."""

    def detect(self, picture):
        box = np.array([[10.0, 20, 50, 80]]) * picture.shape[1] / 160
        return sv.Detections(box, confidence=np.array([0.99]), data={"class_name": np.array(["person"])})

    def find(self, picture):
        return sv.Detections.empty()


class StandIns:
    """Work waits, yielding, while its name is in `held`; `log` says what began and what was closed early."""

    def __init__(self, pause=0.002):
        self.pause, self.held, self.log = pause, set(), []

    def _steps(self, name, updates):
        self.log.append(name)
        try:
            for update in updates:
                yield update
                time.sleep(self.pause)
                while name in self.held:
                    time.sleep(self.pause)
                    yield update
        except GeneratorExit:
            self.log.append(f"{name} closed")
            raise

    def preparing(self):
        yield core.Progress("Loading", 0)

    def analyzing(self, source, grounding, people=None):
        if people:
            return (yield from self._matching(source, people))
        again = isinstance(source, core.Scene)
        steps = 10_000 if not again and "endless" in source.path.name else 5
        yield from self._steps("reground" if again else "detect", [core.Progress("Looking", 0.5)] * steps)
        return replace(source, grounding=grounding) if again else scene_of(source, grounding)

    def _matching(self, scene, people):
        yield from self._steps("match", [core.Progress("Matching faces", 0.5)])
        walker, *others = scene.actors
        sure = next((name for name, photos in people.items() if any("sure" in one.name for one in photos)), None)
        return scene.with_actors([replace(walker, name=walker.name or sure, suggestions=tuple(people)), *others])

    def check_photo(self, name, photo):
        if "crowd" in photo.name:
            raise core.SceneError(f"{photo.name} shows 3 faces.")
        return name

    def asking(self, scene, question):
        if "blame" in question:
            raise core.SceneError("Pictures cannot show blame.")
        words = ["The", "road", "is", *["very"] * (2000 if "endless" in question else 1), "dry."]
        counts = range(0 if question.startswith("Who") else len(words))
        yield from self._steps("ask", [core.AnswerSoFar("Answering", 0.5, " ".join(words[:n])) for n in counts])
        if counts:
            return core.Answer(" ".join(words), None, 0.5)
        actor = None if "hat" in question else scene.actors[0]
        return core.Answer((actor.name or core.UNIDENTIFIED) if actor else core.NOBODY, actor, 0.9, 1.0, "scoring")

    def glancing(self, clip, seed):
        if "unglanced" in str(clip):
            raise core.ModelError("DiffVC is missing.")
        for shot in range(2):
            for step, text in enumerate([*NOISE, f"Shot {shot}, sample {seed}."]):
                yield core.Glimpse(shot, shot, shot + 1, step, len(NOISE), text, "none")

    def writing(self, scene, tone, seed, writer="auto"):
        voice = " ".join(f"{name}={value:g}" for name, value in {**tone.personality, **tone.style}.items())
        text = f"{scene.facts[0].text} {voice} words={tone.words} emoji={tone.emojis} {tone.place} seed={seed}"
        words = text.split()
        drafts = [core.Draft("style", " ".join(words[:count])) for count in range(1, len(words) + 1)]
        yield from self._steps("write", drafts)
        yield core.Caption(
            text=text,
            drafts=(drafts[-1],),
            reason=f"Chosen: {text}",
            alternatives=(text,),
            notes=(f"Note: {text}",),
            plain=False,
            facts=(scene.facts[0].text,),
            facts_used=1,
            tone=tone,
            measured=core.read_tone(text),
            seed=seed,
            models={**scene.models, "writer": writer},
        )

    def install(self, assign=setattr):
        for name in ("preparing", "analyzing", "writing", "check_photo", "asking", "glancing"):
            assign(core, name, getattr(self, name))
        for role in ("detector", "face_finder"):
            assign(Models, role, Eyes())
        assign(first_look, "EMERGE_SECONDS", 12 * self.pause)
        return self


if __name__ == "__main__":
    from roadscribe.ui.server import serve

    StandIns(pause=0.05).install()
    serve()
