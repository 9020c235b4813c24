"""What finished jobs leave with their data set, so that another metric or cost needs no fit."""

from collections.abc import Collection

from app.jobs.datasets import Datasets
from samplewise.packing import pack, unpack
from samplewise.questions.base import ShardOutput


class WorkLost(Exception):
    """The job counted on a file that is gone or spoilt, and so must be divided again."""


class StoredWork:
    """`keys` are those that the data set had when the job was divided into shards."""

    def __init__(self, datasets: Datasets, dataset_id: str, keys: Collection[str]) -> None:
        self._datasets, self._dataset_id, self._keys = datasets, dataset_id, keys

    def __contains__(self, key: str) -> bool:
        return key in self._keys

    def __getitem__(self, key: str) -> ShardOutput:
        if (output := unpack(self._datasets.read_work(self._dataset_id, key))) is None:
            self._datasets.forget_work(self._dataset_id, key)
            raise WorkLost
        return output

    def __setitem__(self, key: str, output: ShardOutput) -> None:
        self._datasets.keep_work(self._dataset_id, key, pack(output))
