"""From a received batch to a study's next round."""

import asyncio
from functools import partial
from weakref import WeakValueDictionary

from app.api import intake
from app.api.submission import Order, Submissions
from app.jobs.backend import Backend
from app.jobs.job import Job
from app.storage.disk import new_id
from app.studies.record import StoredStudy
from app.studies.repository import Studies
from samplewise.data_file import DataFile


class Batches:
    """A process takes one study's batches one at a time. If another process changes the study, it tries again."""

    def __init__(self, backend: Backend, studies: Studies, submissions: Submissions) -> None:
        self._backend, self._studies, self._submissions = backend, studies, submissions
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def add(self, study_id: str, order: Order, file: DataFile) -> Job:
        """The job that measures all rows so far, which is the last round's if the file brings no new row."""
        read_study = partial(asyncio.to_thread, self._studies.get, study_id, order.owner)
        job = None
        async with self._locks.setdefault(study_id, asyncio.Lock()):
            while job is None:
                study = await read_study()
                try:
                    job = await self._try(study, order, file)
                except Exception:
                    if (await read_study()).dataset_id == study.dataset_id:  # Else its rows were replaced meanwhile.
                        raise
        order.spool.clear()
        return job

    async def _try(self, study: StoredStudy, order: Order, file: DataFile) -> Job | None:
        """None if the study changed before the round could be added."""
        backend, spool = self._backend, order.spool
        known, known_bytes = None, 0
        if study.dataset_id:
            known_bytes = (await asyncio.to_thread(backend.datasets.get, study.dataset_id, order.owner)).bytes
            known = await asyncio.to_thread(backend.datasets.folder, study.dataset_id)
        join = partial(intake.join_batch, study, known, file, spool.dataset_folder)
        joined = await self._submissions.read_file(order.owner, file, join, known_bytes)
        if joined is None:
            return await asyncio.to_thread(backend.jobs.get, study.rounds[-1].job_id or "", order.owner)
        spool.dataset_id = new_id()
        planned = intake.Planned.of(joined.workload, dataset_id=spool.dataset_id)
        job = self._submissions.new_job(order, new_id(), planned, study_id=study.id, findings=joined.round.findings)

        def keep() -> Job | None:
            self._submissions.store_job(job, spool, known_bytes)
            backend.flush(job.dataset_id)
            return job if self._studies.add_round(study, joined, job) else None

        return await asyncio.to_thread(keep)
