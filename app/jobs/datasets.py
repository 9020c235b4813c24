"""Stored data sets: who owns each, and how long it lives."""

import time
from contextlib import suppress
from pathlib import Path
from typing import ClassVar

from pydantic import Field

from app.jobs.job import readers_of, study_sizes_of
from app.jobs.mark import StorageMark
from app.jobs.store.base import Indexes, Record, Store
from app.settings import Settings
from app.storage import Storage
from app.storage.base import DATASETS
from app.storage.disk import size_of
from samplewise.errors import Conflict, NotFound, QuotaExceeded, Unavailable
from samplewise.tables.dataset import READING_FILE
from samplewise.tables.reading import DatasetReading

EXPIRING = "expiring-datasets"
WORK_SUFFIX = ".work"
MOST_KEPT_WORK = 16


def sizes_of(owner: str) -> str:
    return f"bytes-of:{owner}"


def studies_on(dataset_id: str) -> str:
    return f"studies-on:{dataset_id}"


class StoredDataset(Record):
    prefix: ClassVar[str] = "dataset"

    owner: str
    bytes: int
    created_at: float
    expires_at: float
    kept_work: dict[str, int] = Field(default_factory=dict)
    """The bytes of each file of fits that jobs have left with it, by key."""

    def indexes(self) -> Indexes:
        return {EXPIRING: self.expires_at, sizes_of(self.owner): self.bytes + sum(self.kept_work.values())}


def no_such_dataset() -> NotFound:
    return NotFound("dataset_not_found", "No data set has this id. It may have expired.", field="dataset_id")


class Datasets:
    def __init__(self, settings: Settings, store: Store, storage: Storage, mark: StorageMark) -> None:
        self._settings, self._store, self._storage, self._mark = settings, store, storage, mark

    def folder(self, id: str) -> Path:
        """Its files on this machine, which are fetched if they are in a bucket."""
        return self._storage.local_folder(_key(id))

    def describe(self, id: str) -> DatasetReading | None:
        """How its file was read, without fetching its rows. None if its files are gone."""
        content = self._storage.read(f"{_key(id)}/{READING_FILE}")
        return DatasetReading.model_validate_json(content) if content else None

    def flush(self, id: str) -> None:
        self._storage.flush(_key(id))

    def add(self, id: str, owner: str, folder: Path, replaced_bytes: int = 0) -> StoredDataset:
        """Take over a finished folder. `replaced_bytes` are those of a data set that goes in its turn."""
        now, size = time.time(), size_of(folder)
        self.require_quota(owner, size - replaced_bytes)
        expires_at = now + self._settings.retention_seconds
        record = StoredDataset(id=id, owner=owner, bytes=size, created_at=now, expires_at=expires_at)
        self._insert(record, folder)
        return record

    def require_quota(self, owner: str, more_bytes: int) -> None:
        quota, indexes = self._settings.key_bytes, (sizes_of(owner), study_sizes_of(owner))
        if self._settings.api_keys and sum(map(self._store.total, indexes)) + more_bytes > quota:
            detail = f"This key's data sets and studies would pass its quota `key_bytes` of {quota:,}. Delete some."
            raise QuotaExceeded("storage_quota", detail)

    def keep_work(self, id: str, key: str, content: bytes) -> None:
        """Only where there is room: it saves time, and no job needs it."""

        def note(record: StoredDataset) -> bool:
            record.kept_work = record.kept_work | {key: len(content)}
            return True

        record = self._store.get(StoredDataset, id)
        if record and len(record.kept_work) < MOST_KEPT_WORK:
            with suppress(QuotaExceeded, Unavailable):
                self.require_quota(record.owner, len(content))
                self._storage.write(f"{_key(id)}/{key}{WORK_SUFFIX}", content)
                if not self._store.update(StoredDataset, id, note):  # It was deleted meanwhile.
                    self._storage.delete_folder(_key(id))

    def read_work(self, id: str, key: str) -> bytes | None:
        return self._storage.read(f"{_key(id)}/{key}{WORK_SUFFIX}")

    def forget_work(self, id: str, key: str) -> None:
        self._store.update(StoredDataset, id, lambda record: record.kept_work.pop(key, None) is not None)

    def is_in_study(self, id: str) -> bool:
        return self._store.count(studies_on(id)) > 0

    def restore(self, record: StoredDataset, folder: Path) -> None:
        self._storage.delete_folder(_key(record.id))  # Its files may have outlived the store.
        self._insert(record.model_copy(update={"kept_work": {}}), folder)
        self.flush(record.id)

    def get(self, id: str, owner: str) -> StoredDataset:
        record = self._store.get(StoredDataset, id)
        if not record or record.owner != owner or (record.expires_at <= time.time() and not self._is_read(id)):
            raise no_such_dataset()
        return record

    def exists(self, id: str) -> bool:
        return self._store.get(StoredDataset, id) is not None

    def delete(self, id: str, owner: str) -> None:
        self.get(id, owner)
        if self.is_in_study(id):
            raise Conflict("dataset_in_use", "These are a study's rows. Delete the study, and they go with it.")
        with self._store.making_room():
            if not self.remove_if_unused(id):
                raise Conflict("dataset_in_use", "An unfinished job reads this data set. Cancel it, or wait for it.")
            self._store.scrub()

    def expire_now(self, id: str) -> None:
        """It goes as soon as no unfinished job reads it."""

        def end_life(record: StoredDataset) -> bool:
            record.expires_at = min(record.expires_at, time.time())
            return True

        self._store.update(StoredDataset, id, end_life)

    def remove_if_expired(self, id: str) -> None:
        if (record := self._store.get(StoredDataset, id)) and record.expires_at <= time.time():
            self.remove_if_unused(id)

    def remove_if_unused(self, id: str) -> bool:
        """A submission stores its job and then looks for the data set. This does the reverse, so one sees the other."""
        if self._is_read(id):
            return False
        if record := self._store.remove(StoredDataset, id):
            if self._is_read(id):
                self._store.insert(record)
                return False
            try:
                self._storage.delete_folder(_key(id))
            except Unavailable:
                self._store.insert(record)  # Without its record, nobody would come back for the rows.
                raise
        return True

    def any_expired(self, now: float) -> bool:
        return bool(self._store.scan(StoredDataset, EXPIRING, until=now, limit=1))

    def expire(self) -> int:
        removed, after = 0, 0.0
        while due := self._store.scan(StoredDataset, EXPIRING, after=after, until=time.time()):
            for record in due:
                if self.is_in_study(record.id):
                    self._store.update(StoredDataset, record.id, self._prolong)
                else:
                    removed += self.remove_if_unused(record.id)
            after = due[-1].expires_at
        return removed

    def remove_orphans(self) -> None:
        """Folders that a crash left without a record. They get their full time, in case the store is the wrong one."""
        for id in self._storage.untouched_folders(DATASETS, self._settings.retention_seconds):
            if id.isalnum() and not self.exists(id) and not self._is_read(id):
                self._storage.delete_folder(_key(id))

    def _insert(self, record: StoredDataset, folder: Path) -> None:
        self._mark.keep()  # Rows that no worker could see are refused.
        try:
            self._storage.put_folder(_key(record.id), folder)
            self._store.insert(record)
        except Exception:
            with suppress(Unavailable):
                self._storage.delete_folder(_key(record.id))
            raise

    def _prolong(self, record: StoredDataset) -> bool:
        """Rather than for ever, so that the rows still go if a crash cuts the study's deletion short."""
        record.expires_at = time.time() + self._settings.retention_seconds
        return self.is_in_study(record.id)

    def _is_read(self, id: str) -> bool:
        return self._store.count(readers_of(id)) > 0 or self.is_in_study(id)


def _key(id: str) -> str:
    if not id.isalnum():  # An id comes from a caller, and must not lead to another folder.
        raise no_such_dataset()
    return f"{DATASETS}/{id}"
