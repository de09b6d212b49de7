"""Quick stand-ins for the models. Video, overlays and the fact sheet are the real ones. Run it to serve the page."""

import time
from dataclasses import replace

from roadscribe.core import public as core
from roadscribe.core.scene.actors import Sighting
from roadscribe.core.scene.facts import View


def scene_of(clip, grounding="auto"):
    def actor(actor_id, kind, left):
        times = [clip.duration * step / 8 for step in range(9)]
        return core.Actor(actor_id, kind, tuple(Sighting(t, (left, 20, left + 40, 80), 0.99) for t in times))

    walker, car = actor("P1", "pedestrian", 10), actor("V1", "car", 90)
    events = (
        core.Event("crosses", walker, "left", 1.0, 1.5, 1.8, "incident", 0.9),
        core.Event("passes_close", car, "right", 0.2, 0.5, 0.8, "notable", 0.7),
    )
    views = (View((0.2, 1.2), travelling=True),)
    return core.Scene(clip, "moving", (walker, car), events, views, (), grounding, {"detector": "none"}).recomposed()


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

    def analyzing(self, source, grounding):
        again = isinstance(source, core.Scene)
        yield from self._steps("reground" if again else "detect", [core.Progress("Looking", 0.5)] * 5)
        return replace(source, grounding=grounding) if again else scene_of(source, grounding)

    def writing(self, scene, tone, seed):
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
            models={**scene.models, "writer": "none"},
        )

    def install(self, assign=setattr):
        for name in ("preparing", "analyzing", "writing"):
            assign(core, name, getattr(self, name))
        return self


if __name__ == "__main__":
    from roadscribe.ui.server import serve

    StandIns(pause=0.05).install()
    serve()
