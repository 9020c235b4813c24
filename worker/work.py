"""A job's parameters and data, which a process keeps from one step to the next."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from app.jobs.backend import Backend
from app.jobs.job import Job
from app.jobs.kept_work import StoredWork
from app.jobs.planning import job_context, job_questions
from samplewise.questions.base import Progress, ShardOutput, Workload
from samplewise.running import check_job

IDLE_SECONDS = 2.0


class Work:
    def __init__(self, backend: Backend, job: Job) -> None:
        self._kind = job_questions()[job.kind]
        self._parameters = self._kind.parameters.model_validate(job.parameters)
        folder = backend.datasets.folder(job.dataset_id) if job.dataset_id else None
        self._context = replace(job_context(folder, backend.settings.limits), findings=job.findings)
        if job.dataset_id:
            self._context = replace(self._context, kept=StoredWork(backend.datasets, job.dataset_id, job.kept_work))

    def prepare(self) -> Workload[Any]:
        return check_job(self._kind, self._parameters, self._context)

    def run_shard(self, shard: int, progress: Progress) -> ShardOutput:
        return self._kind.run_shard(self._parameters, self._context, shard, progress)

    def merge(self, outputs: list[ShardOutput]) -> tuple[dict[str, Any], str]:
        """The result, and the measurement that new plans are made from, if its kind has one."""
        result, replanning = self._kind.merge(self._parameters, self._context, outputs), self._kind.replanning
        return result.model_dump(mode="json"), replanning.keep(result) if replanning else ""


class LastWork:
    """The same `Work` for consecutive steps of one job, since its data set caches the encoded features.

    An idle process lets go of it, which frees its memory, and the disk space of a data set that has been deleted.
    """

    def __init__(self) -> None:
        self._kept: dict[str, Work] = {}
        self._timer = threading.Timer(0, self._kept.clear)

    @contextmanager
    def of(self, backend: Backend, job: Job) -> Iterator[Work]:
        self._timer.cancel()
        work = self._kept.pop(job.partials_id, None)
        self._kept.clear()
        yield (work := work or Work(backend, job))
        self._kept[job.partials_id] = work
        self._timer = threading.Timer(IDLE_SECONDS, self._kept.clear)
        self._timer.daemon = True
        self._timer.start()
