"""Celery carries wake-ups, and nothing else. The job record says what is owed, so a lost message costs only time."""

import os
import ssl
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from queue import Empty
from typing import Any

from celery import Celery
from kombu.exceptions import OperationalError
from kombu.transport import virtual
from kombu.utils.json import dumps, loads

from app.jobs.pipe import Pipe
from app.jobs.store.base import TIMEOUT_SECONDS
from app.settings import Settings

WAKE_UP = "samplewise.work"
QUEUE = "samplewise.wake-ups"


class PipeChannel(virtual.Channel):
    """The embedded broker's one queue. kombu's own transports for a single machine all poll."""

    @cached_property
    def _pipe(self) -> Pipe:
        return Pipe(Path(self.connection.client.transport_options["path"]))

    def _put(self, queue: str, message: dict[str, Any], **_: Any) -> None:
        self._pipe.write(dumps(message).encode())

    def _get_many(self, queues: list[str], timeout: float | None = None) -> None:
        if not (message := self._pipe.read(timeout)):
            raise Empty
        self.connection._deliver(loads(message), QUEUE)


class PipeTransport(virtual.Transport):
    Channel = PipeChannel
    driver_type = driver_name = "pipe"
    polling_interval = 0


class Broker:
    def __init__(self, settings: Settings) -> None:
        # Celery would prefer variables such as CELERY_BROKER_URL, meant for another program, to its settings.
        for name in [name for name in os.environ if name.startswith("CELERY_")]:
            del os.environ[name]
        self.celery = Celery("samplewise", set_as_current=False, fixups=[])
        self.celery.conf.update(
            accept_content=["json"],
            task_default_queue=QUEUE,
            task_ignore_result=True,
            broker_connection_retry_on_startup=True,
            worker_enable_remote_control=False,
            # A worker runs its task in the thread that reads the queue, so it takes no message while it is busy.
            worker_prefetch_multiplier=0,
            **_transport(settings),
        )

    def wake(self, workers: int) -> None:
        with suppress(OperationalError), self.celery.producer_or_acquire() as producer:
            for _ in range(workers):
                self.celery.send_task(WAKE_UP, producer=producer, ignore_result=True, retry=False)


def _transport(settings: Settings) -> dict[str, Any]:
    if not settings.redis_url:
        options: dict[str, Any] = {"path": str(settings.data_dir / "wake-ups.pipe")}
        transport = f"{__name__}:PipeTransport"
        return {"broker_url": "pipe://localhost", "broker_transport": transport, "broker_transport_options": options}
    options = {
        "ack_emulation": False,
        "socket_timeout": TIMEOUT_SECONDS,
        "socket_connect_timeout": TIMEOUT_SECONDS,
        "max_retries": 0,
    }
    url = settings.redis_url.get_secret_value()
    # Left to itself, kombu would not check the server's certificate.
    tls = {"ssl_cert_reqs": ssl.CERT_REQUIRED} if url.startswith("rediss:") else False
    return {"broker_url": url, "broker_transport_options": options, "broker_use_ssl": tls}
