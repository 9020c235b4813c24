"""What the API and the workers share, put together from the settings."""

import time
from typing import ClassVar

from app.jobs.broker import Broker
from app.jobs.datasets import Datasets
from app.jobs.disk import Disk, remove, untouched
from app.jobs.jobs import Jobs
from app.jobs.store import Record, open_store
from app.jobs.store.base import Indexes
from app.settings import Settings

POOLS = "pools"
ABANDONED_SECONDS = 3600


class Heartbeat(Record):
    """A pool's sign of life."""

    prefix: ClassVar[str] = "pool"

    workers: int
    expires_at: float

    def indexes(self) -> Indexes:
        return {POOLS: self.expires_at}


class Probe(Record):
    prefix: ClassVar[str] = "probe"

    written_at: float


class Backend:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.disk = Disk(settings)
        self.store = open_store(settings)
        self.broker = Broker(settings)
        self.datasets = Datasets(settings, self.store, self.disk)
        self.jobs = Jobs(settings, self.store, self.disk, self.datasets)
        self._workers_seen = 0

    def require_writable(self) -> None:
        self.disk.require_room()
        self.store.put(Probe(id="ready", written_at=time.time()))

    def flush(self, dataset_id: str | None) -> None:
        """Make what has been accepted safe from a power cut. Workers need not wait for this, but the reply must."""
        if dataset_id:
            self.disk.flush_dataset(dataset_id)
        self.store.flush()

    def count_workers(self) -> int:
        pools = self.store.scan(Heartbeat, POOLS, after=time.time(), limit=1000)
        self._workers_seen = sum(pool.workers for pool in pools)
        return self._workers_seen

    def wake_workers(self, shards: int) -> None:
        """A worker that is awake goes on until no shard is left, so one wake-up each is enough."""
        self.broker.wake(min(shards, max(self._workers_seen, 2)))

    def expire(self) -> None:
        self.jobs.release_expired_leases()
        if self.jobs.expire() + self.datasets.expire():
            self.store.scrub()

    def remove_leftovers(self) -> None:
        self.jobs.remove_orphans()
        self.datasets.remove_orphans()
        for folder in untouched(self.disk.incoming, ABANDONED_SECONDS + 2 * self.settings.read_seconds):
            remove(folder)
        for pool in self.store.scan(Heartbeat, POOLS, until=time.time()):
            self.store.remove(Heartbeat, pool.id)
