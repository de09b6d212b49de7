"""The work on each clip, spread over a Ray cluster. Results come back here, so only the clips need be shared."""

import logging
import pickle
import socket
from collections.abc import Generator, Sequence
from contextlib import ExitStack
from functools import partial
from typing import Any
from urllib.parse import urlsplit

from roadscribe.core.batch.review import Outcome, Stages, Task, failure, reviewing
from roadscribe.core.errors import ModelError, RoadscribeError
from roadscribe.core.progress import finish
from roadscribe.core.settings import load_settings

CONNECT_SECONDS = 5
# Each worker process holds its own models, so memory can limit their number before cores do.
WORKER_BYTES = 3 * 2**30
RETRIES = 2
# These are each machine's own. Keys are among them, since Ray shows a job's variables to all who use the cluster.
LOCAL_SETTINGS = {"space_id", "zero_gpu", "threads", "cache", "runtime", "server_key", "judge_key", "judge_url"}


def outcomes_on_ray(address: str, tasks: Sequence[Task], stages: Stages) -> Generator[Outcome, None, None]:
    """One outcome for each task, as they end. A file that keeps ending its worker fails alone."""
    try:
        import ray
    except ImportError:
        raise RoadscribeError("A cluster needs the ray extra: in the checkout, run pip install '.[ray]'.") from None

    with ExitStack() as cleanup:
        if not ray.is_initialized():
            _check_address(address)
            try:
                ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
            except (ConnectionError, RuntimeError, ValueError) as error:
                raise RoadscribeError(f"Ray at {address} cannot be used: {str(error).splitlines()[0]}") from None
            cleanup.callback(ray.shutdown)
        logging.getLogger("ray.data").setLevel(logging.CRITICAL)
        rows = [{"task": pickle.dumps(task)} for task in tasks]
        dataset = ray.data.from_items(rows, override_num_blocks=len(rows))
        dataset.context.max_errored_blocks = -1
        dataset.context.enable_progress_bars = False
        nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]  # type: ignore[no-untyped-call]
        roomiest = max(node.get("memory", 0) for node in nodes)
        reviewed = dataset.map(
            partial(_review, stages=stages),
            num_cpus=1,
            num_gpus=int(any(node.get("GPU") for node in nodes)),
            memory=min(WORKER_BYTES, roomiest),
            max_retries=RETRIES,
            runtime_env={"env_vars": _shared_settings()},
        )
        missing = {task.item.key: task.item for task in tasks}
        for block in reviewed.iter_batches(batch_size=None, prefetch_batches=0):
            for outcome in map(pickle.loads, block["outcome"]):
                if isinstance(outcome, ModelError):
                    raise outcome
                del missing[outcome.item.key]
                yield outcome
        for item in missing.values():
            yield failure(item, "Its worker ended without a result: it may lack memory, or Roadscribe itself.")


def _review(row: dict[str, Any], stages: Stages) -> dict[str, bytes]:
    outcome: Outcome | ModelError
    try:
        outcome = finish(reviewing(pickle.loads(row["task"]), stages))
    except ModelError as error:
        outcome = error
    return {"outcome": pickle.dumps(outcome)}


def _check_address(address: str) -> None:
    """Ray would retry a wrong address for minutes, and would take "local" as an order to start a cluster."""
    if address == "auto":
        return
    try:
        place = urlsplit(f"//{address}")
        if not place.hostname or not place.port:
            raise ValueError(address)
        socket.create_connection((place.hostname, place.port), CONNECT_SECONDS).close()
    except ValueError:
        raise RoadscribeError(f"{address!r} is not a Ray address; give HOST:PORT of the head node, or auto.") from None
    except OSError:
        raise RoadscribeError(f"No Ray cluster answers at {address}.") from None


def _shared_settings() -> dict[str, str]:
    """A worker gets this process's limits and choice of models."""
    chosen = load_settings().model_dump(mode="json", exclude_unset=True, exclude=LOCAL_SETTINGS)
    return {**{f"ROADSCRIBE_{name.upper()}": str(value) for name, value in chosen.items()}, "ROADSCRIBE_THREADS": "1"}
