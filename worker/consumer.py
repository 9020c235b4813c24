"""One worker process: a Celery consumer whose only task is to look for work."""

import os
import signal

from celery.platforms import set_pdeathsig

from app.jobs.backend import Backend
from app.jobs.broker import WAKE_UP
from app.jobs.disk import Disk
from app.jobs.planning import job_kinds, plan_example
from app.logs import configure_logs, surviving
from app.runtime import finish_loading, yield_to_api
from app.settings import Settings
from worker.runner import run_until_idle
from worker.slot import Slot

QUICK_SECONDS = 0.05


def warm_up(settings: Settings) -> None:
    """Load and compile what jobs need, and run the examples that are quick, so that the first job is like the rest."""
    import celery.worker.consumer  # noqa: F401

    for kind in job_kinds().values():
        kind.warm_up()
        with surviving("warm-up"), Disk(settings).scratch() as scratch:
            plan, context = plan_example(kind, scratch)
            if plan.seconds < QUICK_SECONDS:
                partials = [
                    kind.run_shard(plan.parameters, context, shard, lambda _: None) for shard in range(plan.shards)
                ]
                kind.merge(plan.parameters, context, partials).model_dump(mode="json")
    finish_loading()


def consume(settings: Settings, slot: Slot, pool_pid: int) -> None:
    # Only the pool stops a worker, so that a signal to the whole process group costs no job a try.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)
    set_pdeathsig("SIGKILL")
    if os.getppid() != pool_pid:
        return
    configure_logs(settings.log_level)
    warm_up(settings)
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
