"""Pages of an owner's records, the newest first. A cursor names a record's place, so no change shifts a later page."""

import math
import time
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Annotated, Protocol, TypeVar

from pydantic import Field

from app.api.parameters import KnownFields
from app.jobs.backend import Backend
from app.jobs.datasets import StoredDataset, sizes_of
from app.jobs.job import Job, listed_for
from app.jobs.store.base import R, Store
from samplewise.errors import NotFound

LARGEST_BATCH = 200

Place = tuple[float, str]
"""Where a record stands in a list: minus its time of creation, and then its id."""

NextCursor = Annotated[str | None, Field(description="The `cursor` of the next page, if there is one.")]


class Listable(Protocol):
    id: str
    created_at: float


L = TypeVar("L", bound=Listable)


class Paging(KnownFields):
    limit: int = Field(20, ge=1, le=100, description="The most to return.", examples=[20])
    cursor: str = Field(
        "", pattern=r"^([0-9]{1,12}\.[0-9]{1,20}_[0-9a-f]{32})?$", description="The last page's `next_cursor`."
    )

    @property
    def after(self) -> Place:
        created_at, _, id = self.cursor.partition("_")
        return -float(created_at or math.inf), id

    def records(self, store: Store, model: type[R], index: str) -> Iterator[R]:
        """From the cursor on, for an index whose scores are minus the times of creation."""
        # One read usually fills the page: it also holds the cursor's record, the next page's first, and one to spare.
        return walk(store, model, index, start=self.after[0], batch=self.limit + 3)

    def page(self, in_order: Iterable[L], keep: Callable[[L], bool] = lambda _: True) -> tuple[list[L], str | None]:
        """The records that pass `keep`, and the next page's cursor if any more do."""
        after = self.after
        found = list(islice((record for record in in_order if place(record) > after and keep(record)), self.limit + 1))
        if len(found) <= self.limit:
            return found, None
        last = found[self.limit - 1]
        return found[: self.limit], f"{last.created_at!r}_{last.id}"


def place(record: Listable) -> Place:
    return -record.created_at, record.id


def page_of_jobs(
    backend: Backend, owner: str, paging: Paging, keep: Callable[[Job], bool]
) -> tuple[list[Job], str | None]:
    now = time.time()
    jobs = paging.records(backend.store, Job, listed_for(owner))
    return paging.page(jobs, lambda job: (job.expires_at is None or job.expires_at > now) and keep(job))


def page_of_datasets(backend: Backend, owner: str, paging: Paging) -> tuple[list[StoredDataset], str | None]:
    def is_available(record: StoredDataset) -> bool:
        try:
            backend.datasets.get(record.id, owner)
        except NotFound:
            return False
        return True

    # The index by size is the one that has held an owner's data sets in every release.
    return paging.page(sorted(walk(backend.store, StoredDataset, sizes_of(owner)), key=place), is_available)


def walk(store: Store, model: type[R], index: str, start: float = -math.inf, batch: int = LARGEST_BATCH) -> Iterator[R]:
    """An index's records from the score `start` on, by score and then id."""

    def score(record: R) -> float:
        return record.indexes()[index]

    after = math.nextafter(start, -math.inf)
    while True:
        records = sorted(store.scan(model, index, after=after, limit=batch), key=lambda found: (score(found), found.id))
        if len(records) < batch:
            yield from records
            return
        # The batch may end among records of one score, so those are left to the next.
        if whole := [record for record in records if score(record) < score(records[-1])]:
            yield from whole
            after, batch = score(whole[-1]), min(2 * batch, LARGEST_BATCH)
        else:
            batch *= 2
