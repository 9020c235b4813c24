"""What the routes work with, and the background work of an API process."""

import asyncio
import threading
import time
from collections.abc import AsyncIterator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, contextmanager

from starlette.requests import Request

from app.api import intake
from app.api.batches import Batches
from app.api.fair_queue import FairQueue
from app.api.metrics import Metrics
from app.api.spool import Spools
from app.api.submission import Submissions
from app.api.subprocesses import Subprocesses
from app.jobs.backend import Backend
from app.jobs.repository import JobEvent
from app.logs import surviving
from app.runtime import finish_loading
from app.settings import Settings
from app.studies.repository import Studies

SWEEP_SECONDS = 1.0
STORE_THREADS = 48


class Resources:
    def __init__(self, settings: Settings, metrics: Metrics, subprocesses: Subprocesses) -> None:
        self.settings, self.metrics = settings, metrics
        self.backend = Backend(settings)
        self.subprocesses = subprocesses
        self.spools = Spools(settings, self.backend.disk)
        self.submissions = Submissions(self.backend, subprocesses)
        self.studies = Studies(self.backend)
        self.batches = Batches(self.backend, self.studies, self.submissions)
        # Apart from the threads that wait on the store, so that estimates go on while it is down.
        self.slow_estimates = FairQueue("estimate", threads=3)
        self.listings = FairQueue("listing", threads=3)
        self.plans = FairQueue("plan", threads=3)
        self.is_closing = False
        self._watchers: dict[str, set[asyncio.Event]] = {}

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        loop, stop = asyncio.get_running_loop(), threading.Event()
        loop.set_default_executor(ThreadPoolExecutor(STORE_THREADS, "request"))
        await asyncio.to_thread(self._warm_up)
        for chore in (lambda: self._listen(loop, stop), lambda: self._sweep(stop)):
            threading.Thread(target=chore, daemon=True).start()
        try:
            yield
        finally:
            stop.set()
            self.subprocesses.stop()

    @contextmanager
    def watching(self, job_id: str) -> Iterator[asyncio.Event]:
        """An event that is set when the job ends, or one of its shards is retried."""
        watchers, event = self._watchers.setdefault(job_id, set()), asyncio.Event()
        watchers.add(event)
        try:
            yield event
        finally:
            watchers.remove(event)
            if not watchers:
                del self._watchers[job_id]

    def _warm_up(self) -> None:
        intake.warm_up()
        with surviving("warm-up"):
            self.backend.connect()
        finish_loading()

    def _listen(self, loop: asyncio.AbstractEventLoop, stop: threading.Event) -> None:
        while not stop.is_set():
            has_failed = True
            with surviving("listening"):
                if message := self.backend.store.listen(SWEEP_SECONDS):
                    loop.call_soon_threadsafe(self._on_event, JobEvent.model_validate_json(message))
                has_failed = False
            if has_failed:
                time.sleep(SWEEP_SECONDS / 4)

    def _on_event(self, event: JobEvent) -> None:
        for watcher in self._watchers.get(event.id, ()):
            watcher.set()
        self.metrics.count_job(event)

    def _sweep(self, stop: threading.Event) -> None:
        while not stop.wait(SWEEP_SECONDS):
            self.backend.sweep()


def resources_of(request: Request) -> Resources:
    return request.app.state.resources
