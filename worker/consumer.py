"""One worker process: a Celery consumer whose only task is to look for work."""

import gc
import os
import signal

from celery.platforms import set_pdeathsig

from app.jobs.backend import Backend
from app.jobs.broker import WAKE_UP
from app.jobs.planning import job_kinds
from app.logs import configure_logs
from app.runtime import yield_to_api
from app.settings import Settings
from worker.runner import run_until_idle
from worker.slot import Slot


def warm_up() -> None:
    """Load and compile everything that a job needs, so that the first is as quick as the rest."""
    import celery.worker.consumer  # noqa: F401

    for kind in job_kinds().values():
        kind.warm_up()
    gc.freeze()


def consume(settings: Settings, slot: Slot, pool_pid: int) -> None:
    # Only the pool stops a worker, so that a signal to the whole process group costs no job a try.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)
    set_pdeathsig("SIGKILL")
    if os.getppid() != pool_pid:
        return
    configure_logs(settings.log_level)
    warm_up()
    yield_to_api(settings.memory_bytes)

    backend = Backend(settings)
    celery = backend.broker.celery
    # Unlike a publisher, a consumer waits for the broker for as long as it takes.
    celery.conf.broker_transport_options.pop("max_retries", None)

    @celery.task(name=WAKE_UP)
    def work() -> None:
        run_until_idle(backend, slot)

    def on_ready(_consumer: object) -> None:
        slot.is_ready = True

    celery.WorkController(
        pool_cls="solo",
        concurrency=1,
        ready_callback=on_ready,
        without_gossip=True,
        without_heartbeat=True,
        without_mingle=True,
    ).start()
