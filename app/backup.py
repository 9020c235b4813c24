"""A backup: one zip file of every record and data set, the same whichever store and storage they come from."""

import shutil
import time
from collections import Counter
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from app.jobs.backend import Backend
from app.jobs.datasets import WORK_SUFFIX, StoredDataset
from app.jobs.job import Job
from app.jobs.measurements import StoredMeasurement
from app.jobs.outputs import new_partials_id
from app.jobs.store import Record
from app.storage.disk import flush_path, new_id
from app.studies.record import StoredStudy
from samplewise import __version__
from samplewise.errors import InvalidInput

LABEL = "samplewise-backup"
"""A member that marks the file as a backup, and holds the release that made it."""

CACHE_SUFFIXES = (".sample", ".draft", WORK_SUFFIX)
JOBS, DATASETS, STUDIES, LOST = "jobs", "data sets", "studies", "lost data sets"


def back_up(backend: Backend, path: Path) -> Counter[str]:
    """Safe while the service runs. Jobs are read first, so the data set of each has been stored by then."""
    backend.mark.check()
    counts: Counter[str] = Counter()
    draft = path.with_name(f"{path.name}.{new_id()}.draft")
    try:
        with ZipFile(draft, "w", strict_timestamps=False) as archive:
            archive.writestr(LABEL, __version__)
            saved = set()
            for study in backend.store.every(StoredStudy):
                if current := _add_study(backend, archive, study):
                    saved.add(current.dataset_id)
                    counts.update({STUDIES: 1, DATASETS: int(bool(current.dataset_id))})
            for job in backend.store.every(Job):
                _add_record(archive, job)
                if measurement := backend.store.get(StoredMeasurement, job.id):
                    _add_record(archive, measurement)
                counts[JOBS] += 1
            for dataset in backend.store.every(StoredDataset):
                if dataset.id in saved:
                    continue
                if _add_dataset(backend, archive, dataset):
                    counts[DATASETS] += 1
                elif backend.datasets.exists(dataset.id):
                    counts[LOST] += 1
        flush_path(draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    return counts


def restore(backend: Backend, path: Path) -> Counter[str]:
    """Adds what the service lacks and changes nothing that it has, so it can be run again after a failure."""
    counts: Counter[str] = Counter()
    try:
        with ZipFile(path) as archive:
            members = _members_by_folder(archive)
            if LABEL not in members.get("", ()):
                raise BadZipFile("`samplewise backup` did not make it")
            for member in members.get(StoredStudy.prefix, ()):  # First, since a study keeps its rows from expiring.
                counts[STUDIES] += backend.store.insert(StoredStudy.model_validate_json(archive.read(member)))
            for member in members.get(StoredMeasurement.prefix, ()):
                backend.store.insert(StoredMeasurement.model_validate_json(archive.read(member)))
            for member in members.get(StoredDataset.prefix, ()):
                dataset = StoredDataset.model_validate_json(archive.read(member))
                if not backend.datasets.exists(dataset.id):
                    _restore_dataset(backend, archive, dataset, members[_files_of(dataset.id)])
                    counts[DATASETS] += 1
            for member in members.get(Job.prefix, ()):
                job = Job.model_validate_json(archive.read(member))
                job.restart(job.version, new_partials_id(job.id), time.time())  # Shards' outputs are not backed up.
                counts[JOBS] += backend.store.insert(job)
    except BadZipFile as error:
        raise InvalidInput("damaged_backup", f"{path} is damaged, or is not a backup: {error}.") from None
    backend.store.flush()
    return counts


def in_words(counts: Counter[str]) -> str:
    return " ".join(f"{kind.capitalize()}: {counts[kind]:,}." for kind in (JOBS, DATASETS, STUDIES))


def _add_record(archive: ZipFile, record: Record) -> None:
    archive.writestr(f"{record.prefix}/{record.id}.json", record.model_dump_json())


def _add_study(backend: Backend, archive: ZipFile, study: StoredStudy) -> StoredStudy | None:
    """Together with its rows. A batch may replace those meanwhile, and the study is then read again."""
    while study.dataset_id:
        dataset = backend.store.get(StoredDataset, study.dataset_id)
        if dataset and _add_dataset(backend, archive, dataset):
            break
        current = backend.store.get(StoredStudy, study.id)
        if not current or current.dataset_id == study.dataset_id:
            return None
        study = current
    _add_record(archive, study)
    return study


def _add_dataset(backend: Backend, archive: ZipFile, dataset: StoredDataset) -> bool:
    if is_whole := _add_files(backend, archive, dataset.id):
        _add_record(archive, dataset)
    return is_whole


def _add_files(backend: Backend, archive: ZipFile, id: str) -> bool:
    """False if they are gone. Samples and fits are left out, since jobs can make them again."""
    try:
        files = [file for file in backend.datasets.folder(id).iterdir() if file.suffix not in CACHE_SUFFIXES]
        for file in files:
            archive.write(file, f"{_files_of(id)}/{file.name}")
    except FileNotFoundError:
        return False
    backend.storage.trim_copies(lambda name: name != id)
    return bool(files) and backend.datasets.exists(id)  # Else it was being deleted, and some files may be missing.


def _restore_dataset(backend: Backend, archive: ZipFile, dataset: StoredDataset, members: list[str]) -> None:
    with backend.disk.scratch() as folder:
        folder.mkdir()
        for member in members:
            with archive.open(member) as packed, (folder / Path(member).name).open("wb") as file:
                shutil.copyfileobj(packed, file)
        backend.datasets.restore(dataset, folder)
    backend.storage.trim_copies(lambda name: name != dataset.id)


def _files_of(dataset_id: str) -> str:
    return f"files/{dataset_id}"


def _members_by_folder(archive: ZipFile) -> dict[str, list[str]]:
    members: dict[str, list[str]] = {}
    for name in archive.namelist():
        members.setdefault(name.rpartition("/")[0], []).append(name)
    return members
