import threading

from roadscribe.core import public as core
from roadscribe.ui.preparation import Preparation
from roadscribe.ui.worker import Job, Worker

BEGIN = core.Progress("Working", 0)


def test_a_job_replaced_in_mid_step_is_closed_and_never_heard_from():
    inside, release, log = threading.Event(), threading.Event(), []

    def slow():
        try:
            inside.set()
            release.wait(10)
            yield "old words"
        finally:
            log.append("old closed")

    def quick():
        yield "new words"
        return "new caption"

    worker = Worker(log.append)
    worker.start("write", Job(slow(), BEGIN, on_done=log.append, on_update=log.append))
    inside.wait(10)
    worker.start("write", Job(quick(), BEGIN, on_done=log.append, on_update=log.append))
    release.set()
    worker.wait(10)
    assert log == ["old closed", "new words", "new caption"]


def test_the_newest_job_runs_first_and_the_other_goes_on_where_it_was():
    log = []
    worker = Worker(log.append)

    def heard(update):
        log.append(update)
        if update == "a":
            worker.start("write", Job((letter for letter in "xy"), BEGIN, on_update=heard))

    with worker.lock:
        worker.start("draw", Job((letter for letter in "abc"), BEGIN, on_update=heard))
    worker.wait(10)
    assert "".join(log) == "axybc"


def test_a_failure_is_one_sentence_and_spares_the_other_jobs():
    def failing(error):
        yield BEGIN
        raise error

    log = []
    worker = Worker(log.append)
    with worker.lock:
        worker.start("draw", Job(failing(KeyError("/a/private/path")), BEGIN))
        worker.start("write", Job(failing(core.ModelError("The writer cannot be fetched.")), BEGIN))
    worker.wait(10)
    assert log == [
        "The writer cannot be fetched.",
        "Something went wrong (KeyError); the server's log has the details.",
    ]
    assert not worker.names


def test_models_that_cannot_load_end_the_wait_with_a_sentence(monkeypatch):
    def preparing():
        yield BEGIN
        raise core.ModelError("The detector cannot be fetched.")

    monkeypatch.setattr(core, "preparing", preparing)
    preparation = Preparation()
    preparation.run()
    assert (preparation.progress, preparation.problem) == (None, "The detector cannot be fetched.")
