"""Questions about the clip, one at a time."""

from dataclasses import replace

from roadscribe.core import public as core
from roadscribe.ui.files import Files
from roadscribe.ui.gpu import on_gpu
from roadscribe.ui.jobs.desk import Desk
from roadscribe.ui.records import Exchange, Still
from roadscribe.ui.worker import Job

MAX_EXCHANGES = 20
STILL_SIDE = 640


def ask(desk: Desk, question: str) -> None:
    """A new question stops the one before."""
    scene, exchange = desk.filmed_scene, Exchange(question[: core.MAX_QUESTION_CHARACTERS])
    earlier = [one for one in desk.state.exchanges if one.answer or one.question != exchange.question]
    for still in (one.still for one in earlier[MAX_EXCHANGES - 1 :] if one.still):
        desk.files.forget(still.path)

    def show(latest: Exchange) -> None:
        desk.update(exchanges=(latest, *earlier[: MAX_EXCHANGES - 1]))

    def grown(step: core.Progress) -> None:
        if isinstance(step, core.AnswerSoFar):
            show(replace(exchange, so_far=step.text))

    show(exchange)
    answering = _answering(scene, question, exchange, desk.files)
    desk.worker.start("ask", Job(answering, core.Progress("Answering", 0), on_done=show, on_update=grown))


def _answering(scene: core.Scene, question: str, exchange: Exchange, files: Files) -> core.Work[Exchange]:
    try:
        answer = yield from on_gpu(core.asking, scene, question)
    except core.RoadscribeError as error:
        return replace(exchange, problem=str(error))
    if not (actor := answer.actor):
        return replace(exchange, answer=answer)
    wanted = (actor.start + actor.end) / 2 if answer.time is None else answer.time
    seen = min(actor.track, key=lambda sighting: abs(sighting.time - wanted))
    (frame,) = core.frames_at(scene.clip, [seen.time], max_side=STILL_SIDE)
    still = Still(files.picture("answer.jpg", frame.picture), seen.time, seen.box)
    return replace(exchange, answer=answer, still=still)
