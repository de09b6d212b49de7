"""Quick stages for batches. A clip's name decides its severity and how it misbehaves; video and files are real.

Run it with a folder and an output folder for a batch in a process of its own.
"""

import os
import signal
import sys

import roadscribe as rs
from roadscribe.core.scene.actors import Sighting
from roadscribe.core.scene.facts import View


def analyzing(clip, grounding):
    name = clip.path.name
    if log := os.environ.get("SEEN_LOG"):
        with open(log, "a", errors="replace") as seen:  # noqa: PTH123
            print(name, file=seen)
    yield rs.Progress("Looking", 0.5)
    if "fatal" in name:
        os.kill(os.getpid(), signal.SIGKILL)
    if "bug" in name:
        raise KeyError(name)
    if "no-model" in name:
        raise rs.ModelError("The detector cannot be fetched.")
    car = rs.Actor("V1", "car", tuple(Sighting(time / 10, (10, 10, 50, 40), 0.99) for time in range(5)))
    severity = next((one for one in ("incident", "notable") if one in name), None)
    events = (rs.Event("cuts_in", car, "left", 0.1, 0.2, 0.4, severity, 0.9),) if severity else ()
    models = {"detector": f"none in {os.getpid()} at {rs.load_settings().max_side}"}
    return rs.Scene(clip, "moving", (car,), events, (View((0.2,), True),), (), grounding, models).recomposed()


def writing(scene, tone, seed):
    text = f"{tone.place or ''} {tone.words} words on {scene.facts[0].text}".strip()
    yield rs.Draft("style", text)
    facts = tuple(fact.text for fact in scene.facts)
    yield rs.Caption(text, (), "", (), (), False, facts, 1, tone, None, seed, scene.models)


STAGES = rs.Stages(analyzing, writing)

if __name__ == "__main__":
    rs.finish(rs.batching(*sys.argv[1:], stages=STAGES))
