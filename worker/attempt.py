"""One try at one step of a job, in a child process."""

import math
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from pydantic_core import to_json

from app.jobs.backend import Backend
from app.jobs.job import MERGE, PREPARE, Job
from app.jobs.kept_work import WorkLost
from app.jobs.outputs import new_partials_id
from app.jobs.planning import INLINE_FIELDS
from app.logs import log, log_problem, trace
from samplewise import __version__
from samplewise.errors import NotFound, Unavailable
from samplewise.problem import Problem, explain
from samplewise.questions.base import ShardOutput
from worker.work import LastWork, Work

RETRY_SECONDS = 0.25
REPORT_SECONDS = 0.25
REST_SECONDS = 1.0
STORAGE_PATIENCE = 1 / 3
"""The share of its time limit for which a finished shard waits for the storage to come back, or to have room."""

T = TypeVar("T")

last_work = LastWork()


class JobFailed(Exception):
    """Shows the task as failed to Celery's tools. It holds the error's code alone, because messages quote data."""


class Revoked(BaseException):
    """The attempt has lost its lease. Not an Exception, so that no kernel takes it for a failure of its own."""


class Attempt:
    def __init__(self, backend: Backend, job_id: str, step: int, token: str) -> None:
        self._backend, self._job_id, self._step, self._token = backend, job_id, step, token
        self._reported_at = time.monotonic()

    def run(self) -> str:
        """Returns how it went, for Celery's tools to show."""
        try:
            if not (job := self._change(self._claim)):
                return "not needed"
            self._complete(job)
            return "done"
        except Revoked:
            return "stopped"
        except Exception as error:
            cause = explain(error)
            if isinstance(cause, Unavailable) and not self._is_shared_disk_full(cause):
                return self._hand_back(cause)
            problem = Problem.of(cause)
            if failed := self._change(lambda job: job.fail(self._token, time.time(), problem)):
                log.error("job failed", job_id=failed.id, request_id=failed.request_id, **trace(error))
        finally:
            self._backend.dispatcher.send_next()
        raise JobFailed(problem.code)

    def _claim(self, job: Job) -> bool:
        seconds = self._backend.settings.lease_seconds
        return job.version == __version__ and job.claim(self._step, self._token, time.time(), seconds)

    def _complete(self, job: Job) -> None:
        try:
            self._take_step(job)
        except FileNotFoundError:
            if job.dataset_id and not self._backend.datasets.folder(job.dataset_id).exists():
                self._backend.mark.check_afresh()
                raise NotFound("dataset_not_found", "The job's data set is no longer stored. Send it again.") from None
            self._take_step(job)  # Only this machine's copy had gone.
        except WorkLost:
            partials_id = new_partials_id(job.id)
            self._change(lambda job: self._token in job.leases and job.restart(job.version, partials_id, time.time()))

    def _take_step(self, job: Job) -> None:
        take = {PREPARE: self._prepare, MERGE: self._merge}.get(self._step, self._run_shard)
        with last_work.of(self._backend, job) as work:
            take(job, work)

    def _prepare(self, job: Job, work: Work) -> None:
        workload = work.prepare()
        parameters = workload.parameters.model_dump(mode="json", exclude=INLINE_FIELDS)
        shards, seconds, partials_id = workload.shards, workload.seconds / workload.shards, new_partials_id(job.id)
        self._change(lambda job: job.divide(self._token, parameters, shards, seconds, partials_id))

    def _run_shard(self, job: Job, work: Work) -> None:
        output = work.run_shard(self._step, self._report)
        patience = STORAGE_PATIENCE * self._backend.broker.time_limit(job, self._step)
        _persist(lambda: self._backend.outputs.write(job.partials_id, self._step, output), patience)
        if not self._change(lambda job: job.finish_shard(self._token, time.time())):
            self._remove_if_unwanted(job.partials_id)

    def _merge(self, job: Job, work: Work) -> None:
        def output_of(shard: int) -> ShardOutput:
            stored = self._backend.outputs.read(job.partials_id, shard)
            return work.run_shard(shard, self._report) if stored is None else stored

        result, measurement = work.merge([output_of(shard) for shard in range(job.shards)])
        jobs, size = self._backend.jobs, len(to_json(result)) + len(measurement)
        if measurement:
            _persist(lambda: jobs.measurements.put(job, measurement))
        if not self._change(lambda job: job.succeed(self._token, time.time(), result, size)) and not jobs.find(job.id):
            jobs.measurements.remove(job)  # The job was deleted meanwhile.

    def _report(self, progress: float) -> None:
        """Now and then, record the step's progress and learn whether it is still wanted."""
        if time.monotonic() > self._reported_at + REPORT_SECONDS:
            with suppress(Unavailable):
                if not self._backend.jobs.change(self._job_id, lambda job: job.report(self._token, float(progress))):
                    raise Revoked
            self._reported_at = time.monotonic()

    def _remove_if_unwanted(self, partials_id: str) -> None:
        """The job may have been deleted while its last output was on the way."""
        if self._backend.jobs.partials_id_of(self._job_id) != partials_id:
            self._backend.outputs.delete(partials_id)

    def _is_shared_disk_full(self, error: Unavailable) -> bool:
        """Then no other worker would do better. With a bucket, the full disk is this machine's own."""
        return error.code == "disk_full" and not self._backend.settings.storage_url

    def _hand_back(self, cause: Unavailable) -> str:
        """The job is not at fault, so this costs it no try. Resting lets a sound worker be the one to take it."""
        log_problem("a shard was handed back", cause.detail)
        self._change(lambda job: job.release(self._token, time.time()))
        time.sleep(REST_SECONDS)
        return "handed back"

    def _change(self, change: Callable[[Job], bool]) -> Job | None:
        return _persist(lambda: self._backend.jobs.change(self._job_id, change))


def _persist(action: Callable[[], T], seconds: float = math.inf) -> T:
    """Wait out an outage, so that finished work is not thrown away."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            return action()
        except Unavailable:
            if time.monotonic() > deadline:
                raise
        time.sleep(RETRY_SECONDS)
