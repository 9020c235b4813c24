"""From a received request to a stored data set or job."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeVar

from app.api import intake
from app.api.fair_queue import FairQueue
from app.api.spool import Spool
from app.api.subprocesses import Subprocesses
from app.jobs.backend import Backend
from app.jobs.datasets import StoredDataset
from app.jobs.job import Job
from app.jobs.outputs import new_partials_id
from app.storage.disk import new_id, size_of
from samplewise import __version__
from samplewise.data_file import DataFile
from samplewise.errors import InvalidInput, LimitExceeded, Unavailable
from samplewise.limits import MEBIBYTE, Limits
from samplewise.models import Parameters
from samplewise.questions.registry import question
from samplewise.tables.formats import needs_own_process
from samplewise.validation import validate

SMALL_BYTES = MEBIBYTE // 4
SMALL_FILE = {"unpacked_bytes": 2 * MEBIBYTE, "cells": 250_000}
SMALL_DATASET = {"cells": 4_000_000}
SMALL_DATASET_BYTES = 16 * MEBIBYTE

T = TypeVar("T")


@dataclass(frozen=True)
class Order:
    """Who asks for which kind of job."""

    kind: str
    owner: str
    request_id: str
    idempotency_key: str | None
    spool: Spool


class Submissions:
    """Small inputs are read in threads, which saves the hop to a subprocess. The keys share both fairly."""

    def __init__(self, backend: Backend, subprocesses: Subprocesses) -> None:
        self._backend, self._subprocesses, self._limits = backend, subprocesses, backend.settings.limits
        self._threads = FairQueue("small-input", threads=4)

    async def read_file(self, owner: str, file: DataFile, read: Callable[[Limits], T], other_bytes: int = 0) -> T:
        """`other_bytes` are those of stored rows that `read` works on too."""
        return await self._run(owner, read, other_bytes <= SMALL_BYTES and _is_small(file.path), SMALL_FILE)

    async def store_rows(self, model: type[Parameters], spool: Spool) -> bytes:
        """Make a data set of the rows in the spool's JSON, and return the rest of that JSON."""
        work = partial(intake.store_rows_of_json, model, spool.body_path, spool.dataset_folder, spool.dataset_id)
        return await self._run(spool.owner, work, _is_small(spool.body_path), SMALL_FILE)

    async def add_dataset(self, spool: Spool, file: DataFile) -> StoredDataset:
        await self._read_table(spool, file)
        return await asyncio.to_thread(self._keep_dataset, spool)

    async def submit_json(self, order: Order, parameters: Parameters, sent: bytes | Path) -> Job:
        spool = order.spool

        async def read() -> Parameters:
            if getattr(parameters, "X", None) is None:
                return parameters
            work = partial(intake.store_rows, parameters, spool.dataset_folder, spool.dataset_id)
            return await self._run(order.owner, work, True, SMALL_FILE)

        runner = self._threads if _is_small(sent) else self._subprocesses
        return await self._submit(order, read, lambda: runner.run(order.owner, intake.json_digest, sent))

    async def submit_upload(self, order: Order, file: DataFile, fields: dict[str, Any]) -> Job:
        async def read() -> Parameters:
            parameters = validate(question(order.kind).parameters, fields | {"dataset_id": order.spool.dataset_id})
            await self._read_table(order.spool, file)
            return parameters

        return await self._submit(
            order, read, lambda: self._threads.run(order.owner, intake.upload_digest, file, fields)
        )

    async def _read_table(self, spool: Spool, file: DataFile) -> None:
        read = partial(intake.read_upload, file, spool.dataset_folder)
        problem = await self.read_file(spool.owner, file, read)
        if problem and _is_small(file.path):  # The tight limits may be the only problem.
            await self._subprocesses.run(spool.owner, read, self._limits)

    def _keep_dataset(self, spool: Spool) -> StoredDataset:
        record = self._backend.datasets.add(spool.dataset_id, spool.owner, spool.dataset_folder)
        self._backend.flush(record.id)
        return record

    async def _submit(
        self, order: Order, read: Callable[[], Awaitable[Parameters]], digest: Callable[[], Awaitable[str]]
    ) -> Job:
        """The id follows from the Idempotency-Key, so the store's atomic insert settles a race between retries."""
        if order.idempotency_key is None:
            job_id, fingerprint, job = new_id(), None, None
        else:
            job_id = sha256(f"{order.owner}\n{order.idempotency_key}".encode()).hexdigest()[:32]
            fingerprint = f"{order.kind}:{await digest()}"
            job = await asyncio.to_thread(self._backend.jobs.find, job_id)
        if not job:
            parameters = await read()
            dataset_id = getattr(parameters, "dataset_id", None)
            planned = await self._plan(order, parameters, dataset_id)
            new_job = self.new_job(order, job_id, planned, fingerprint=fingerprint)
            job = await asyncio.to_thread(self.store_job, new_job, order.spool)
        if job.fingerprint != fingerprint:
            detail = "This Idempotency-Key was used with a different request. Use a new key."
            raise InvalidInput("idempotency_key_reused", detail, field="Idempotency-Key")
        await asyncio.to_thread(self._backend.flush, job.dataset_id if job.owns_dataset else None)
        order.spool.clear()  # The reply may yet wait minutes for the job.
        return job

    def new_job(self, order: Order, job_id: str, planned: intake.Planned, **others: Any) -> Job:
        now, dataset_id = time.time(), planned.parameters.get("dataset_id")
        return Job(
            id=job_id,
            kind=order.kind,
            owner=order.owner,
            parameters=planned.parameters,
            version=__version__,
            request_id=order.request_id,
            dataset_id=dataset_id,
            owns_dataset=dataset_id == order.spool.dataset_id,
            created_at=now,
            retention_seconds=self._backend.settings.retention_seconds,
            partials_id=new_partials_id(job_id),
            shards=planned.shards,
            shard_seconds=planned.seconds / planned.shards,
            kept_work=list(planned.kept_work),
            turn=now,
            **others,
        )

    def store_job(self, job: Job, spool: Spool, replaced_bytes: int = 0) -> Job:
        """With the spool's rows, if they are its own. Returns the job that has its id."""
        backend, own_id = self._backend, spool.dataset_id
        if job.owns_dataset:
            backend.datasets.add(own_id, job.owner, spool.dataset_folder, replaced_bytes)
        stored = None
        try:
            stored = backend.dispatcher.submit(job)
        finally:
            if job.owns_dataset and stored is not job:
                with suppress(Unavailable):
                    backend.datasets.remove_if_unused(own_id)
        return stored

    async def _plan(self, order: Order, parameters: Parameters, dataset_id: str | None) -> intake.Planned:
        datasets, plan = self._backend.datasets, partial(intake.plan, order.kind, parameters)
        if dataset_id is None:
            return await self._threads.run(order.owner, plan, None, self._limits)
        is_own = dataset_id == order.spool.dataset_id
        if is_own:
            folder, size = order.spool.dataset_folder, size_of(order.spool.dataset_folder)
        else:
            record = await asyncio.to_thread(datasets.get, dataset_id, order.owner)
            folder, size = await asyncio.to_thread(datasets.folder, dataset_id), record.bytes
            plan = partial(plan, kept_work=list(record.kept_work))
        try:
            return await self._run(order.owner, partial(plan, folder), size <= SMALL_DATASET_BYTES, SMALL_DATASET)
        except Exception:
            if not is_own:
                await asyncio.to_thread(datasets.get, dataset_id, order.owner)  # It may have been deleted meanwhile.
            raise

    async def _run(self, owner: str, work: Callable[[Limits], T], is_small: bool, tight: dict[str, int]) -> T:
        """A few bytes can unpack to a great many, so work that looks small is tried here only under tight limits."""
        if is_small:
            limits = {name: min(value, getattr(self._limits, name)) for name, value in tight.items()}
            with suppress(LimitExceeded):
                return await self._threads.run(owner, work, self._limits.model_copy(update=limits))
        return await self._subprocesses.run(owner, work, self._limits)


def _is_small(body: bytes | Path) -> bool:
    if isinstance(body, bytes):
        return len(body) <= SMALL_BYTES
    return body.stat().st_size <= SMALL_BYTES and not needs_own_process(body)
