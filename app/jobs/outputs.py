"""The outputs of shards, which wait in the storage for their job's merge."""

import time
from collections.abc import Callable

from app.storage import Storage
from app.storage.base import PARTIALS
from samplewise.packing import pack, unpack
from samplewise.questions.base import ShardOutput

ORPHAN_SECONDS = 10


def new_partials_id(job_id: str) -> str:
    """Names the outputs of one start of a job. Never the same twice, even when a job's id is."""
    return f"{job_id}.{time.time_ns():x}"


class Outputs:
    def __init__(self, storage: Storage) -> None:
        self._storage = storage

    def write(self, partials_id: str, shard: int, output: ShardOutput) -> None:
        self._storage.write(f"{PARTIALS}/{partials_id}/{shard}.arrays", pack(output))

    def read(self, partials_id: str, shard: int) -> ShardOutput | None:
        """None if it is missing or spoilt."""
        return unpack(self._storage.read(f"{PARTIALS}/{partials_id}/{shard}.arrays"))

    def delete(self, partials_id: str) -> None:
        self._storage.delete_folder(f"{PARTIALS}/{partials_id}")

    def remove_orphans(self, current_id: Callable[[str], str | None]) -> None:
        """What a crash, or an attempt that had lost its lease, left. `current_id` gives a job's `partials_id`."""
        for name in self._storage.untouched_folders(PARTIALS, ORPHAN_SECONDS):
            if current_id(name.partition(".")[0]) != name:
                self.delete(name)
