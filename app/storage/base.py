"""Files that every process can reach, by keys such as `datasets/ID/table.json`."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path

from app.logs import log_problem
from samplewise.errors import Unavailable

DATASETS, PARTIALS = "datasets", "partials"
PROBE = "storage-probe"


class Storage(ABC):
    """Every method raises `Unavailable` while the storage is out of reach. Threads may share a storage.

    The files under one key form a folder, which is stored, fetched and deleted whole. A file that is written into it
    later must be got with `read`.
    """

    @abstractmethod
    def write(self, key: str, content: bytes) -> None:
        """A reader gets all of it or none."""

    @abstractmethod
    def read(self, key: str) -> bytes | None: ...

    @abstractmethod
    def put_folder(self, key: str, folder: Path) -> None:
        """Take over a local folder, which is no longer at its path afterwards."""

    @abstractmethod
    def local_folder(self, key: str) -> Path:
        """Where this machine can read the folder. Nothing is there if nothing is stored."""

    @abstractmethod
    def delete_folder(self, key: str) -> None: ...

    @abstractmethod
    def untouched_folders(self, parent: str, seconds: float) -> list[str]:
        """The names of the folders in `parent` that have not been written for so long."""

    @abstractmethod
    def flush(self, key: str) -> None:
        """Make a folder safe from a power cut."""

    @abstractmethod
    def probe(self, key: str) -> bool:
        """Whether the file is there. Raises, and quickly, unless this process can also write."""

    @abstractmethod
    def trim_copies(self, is_stored: Callable[[str], bool]) -> None:
        """Drop this machine's copies of the folders that are gone, by name, and of those that it has no room for."""


def out_of_reach(place: str, kind: str, cause: object) -> Unavailable:
    """Callers learn the kind of failure. The whole cause, which names hosts and paths, is for the operator's log."""
    log_problem("the storage is unavailable", str(cause))
    return Unavailable("storage_unavailable", f"The storage ({place}) is unavailable: {kind}. Try again shortly.")
