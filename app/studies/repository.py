"""Stored studies: making, changing and deleting them, and taking in what their rounds' jobs found."""

import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from app.jobs.backend import Backend
from app.jobs.job import Job, rounds_of
from app.storage.disk import new_id
from app.studies.record import StoredStudy
from samplewise.errors import NotFound, Unavailable
from samplewise.planning.blocks import LossInterval
from samplewise.questions.learning_curve.measurement import Measurement
from samplewise.questions.learning_curve.parameters import LearningCurveParameters
from samplewise.questions.learning_curve.replanning import kept_measurement
from samplewise.studies.batches import NextRound
from samplewise.studies.rounds import measured_round
from samplewise.studies.study import Round
from samplewise.studies.view import Measured, StudyView, view_of


class Studies:
    def __init__(self, backend: Backend) -> None:
        self._store, self._jobs, self._datasets = backend.store, backend.jobs, backend.datasets

    def create(self, owner: str, fields: Mapping[str, Any]) -> StoredStudy:
        study = _changed(StoredStudy(id=new_id(), owner=owner, created_at=time.time()), fields)
        self._datasets.require_quota(owner, study.bytes)
        self._jobs.require_room()
        self._store.insert(study)
        self._store.flush()
        return study

    def get(self, id: str, owner: str) -> StoredStudy:
        return self.caught_up(self._stored(id, owner))

    def change(self, id: str, owner: str, changes: Mapping[str, Any]) -> StoredStudy:
        before = self.get(id, owner).bytes

        def change(study: StoredStudy) -> bool:
            if (more := _changed(study, changes).bytes - before) > 0:
                self._datasets.require_quota(owner, more)
            return True

        self._store.update(StoredStudy, id, change)
        self._store.flush()
        return self.get(id, owner)

    def add_round(self, before: StoredStudy, joined: NextRound, job: Job) -> bool:
        """False if the study is no longer as it was `before`. The job and its rows are then deleted."""

        def append(study: StoredStudy) -> bool:
            if (study.dataset_id, study.fields) != (before.dataset_id, before.fields):
                return False
            study.roles, study.dataset_id = joined.roles, job.dataset_id
            study.rounds.append(joined.round.model_copy(update={"job_id": job.id}))
            return True

        if not self._store.update(StoredStudy, before.id, append):
            with suppress(NotFound):  # The study's deletion took it.
                self._jobs.delete(job.id, job.owner)
            return False
        self._store.flush()
        with suppress(Unavailable):  # The old rows then go when their time is up.
            self._drop_rows(before.dataset_id)
        return True

    def delete(self, id: str, owner: str) -> None:
        """Its jobs go first, so that a deletion that was cut short can be repeated."""
        self._stored(id, owner)
        self._delete_jobs(id, owner)
        with self._store.making_room():
            removed = self._store.remove(StoredStudy, id)
        self._delete_jobs(id, owner)  # A batch may have come in between.
        with self._store.making_room():
            self._drop_rows(removed.dataset_id if removed else None)
            self._store.scrub()
        self._store.flush()

    def has_round(self, job: Job) -> bool:
        study = self._store.get(StoredStudy, job.study_id) if job.study_id else None
        return study is not None and any(round.job_id == job.id for round in study.rounds)

    def view(self, study: StoredStudy) -> StudyView:
        job = self._last_measured(study.rounds)
        if job and (measurement := self._measurement(job)):
            return view_of(study, Measured(LearningCurveParameters.model_validate(job.parameters), measurement))
        return view_of(study, None)

    def caught_up(self, study: StoredStudy) -> StoredStudy:
        """Adds what its jobs have found, and stores that, so a later release cannot change what was forecast."""
        ended: dict[int, Round] = {}
        for at, round in enumerate(study.rounds):
            if not round.is_over:
                study.rounds[at] = round = self._with_outcome(round, study.rounds[:at])
                if round.is_over:
                    ended[at] = round

        def keep_ended(stored: StoredStudy) -> bool:
            stored.rounds = [ended.get(at, round) for at, round in enumerate(stored.rounds)]
            return True

        if ended:
            with suppress(Unavailable):
                self._store.update(StoredStudy, study.id, keep_ended)
        return study

    def _stored(self, id: str, owner: str) -> StoredStudy:
        study = self._store.get(StoredStudy, id)
        if not study or study.owner != owner:
            raise NotFound("study_not_found", "No study has this id.")
        return study

    def _with_outcome(self, round: Round, earlier: list[Round]) -> Round:
        job = self._jobs.find(round.job_id or "")
        if not (job and job.result):
            return round.model_copy(update={"status": job.status if job else "canceled"})
        if not all(one.is_over for one in earlier):  # Its forecast is still to come.
            return round.model_copy(update={"status": "running"})
        before = self._last_measured(earlier)
        parameters = LearningCurveParameters.model_validate(job.parameters)
        present = LossInterval.model_validate(job.result["present"])
        return measured_round(round, parameters, present, self._measurement(before) if before else None)

    def _last_measured(self, rounds: list[Round]) -> Job | None:
        measured = [round.job_id for round in rounds if round.measured and round.job_id]
        return self._jobs.find(measured[-1]) if measured else None

    def _measurement(self, job: Job) -> Measurement | None:
        kept = self._jobs.measurements.find(job)
        return kept_measurement(kept) if kept else None

    def _delete_jobs(self, id: str, owner: str) -> None:
        while jobs := self._store.scan(Job, rounds_of(id)):
            for job in jobs:
                with suppress(NotFound):
                    self._jobs.delete(job.id, owner)

    def _drop_rows(self, dataset_id: str | None) -> None:
        if dataset_id:
            self._datasets.expire_now(dataset_id)
            self._datasets.remove_if_expired(dataset_id)


def _changed(study: StoredStudy, changes: Mapping[str, Any]) -> StoredStudy:
    study.bytes = len(study.change(changes).model_dump_json(exclude={"rounds", "roles", "bytes"}))
    return study
