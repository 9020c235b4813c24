"""A stored table, and the samples that jobs draw from it."""

import hashlib
import operator
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import scipy
from pydantic import BaseModel

from samplewise import __version__
from samplewise.errors import InvalidInput, LimitExceeded
from samplewise.limits import Limits
from samplewise.tables.cells import tidy
from samplewise.tables.formats import read_table
from samplewise.tables.formats.arrays import read_inline
from samplewise.tables.options import ColumnOptions, FileOptions
from samplewise.tables.reading import DatasetReading, FileReading
from samplewise.tables.sample import Sample
from samplewise.tables.sampling.build import build_sample
from samplewise.tables.sampling.cache import read_sample, write_sample
from samplewise.tables.sampling.description import describe
from samplewise.tables.steps import CELLS_PER_TASK, in_threads
from samplewise.tables.table import Table, Words

FORMAT_VERSION = 1
SAMPLE_VERSION = 3
READING_FILE = "reading.json"
MOST_OTHER_SAMPLES = 4
COLUMN_FIELDS = set(ColumnOptions.model_fields)
NAMING_FIELDS = ("label", "group", "leave_out", "keep", "categories", "text")


class _Version(BaseModel):
    format_version: int


class _Header(_Version):
    names: list[str]
    words: dict[int, Words]
    file: FileReading


def read_named_table(path: Path, filename: str | None, options: FileOptions, limits: Limits, scratch: Path) -> Table:
    table = read_table(path, options, limits, scratch=scratch)
    table.file.filename = filename and tidy(filename.encode(errors="replace").decode())
    return table


@dataclass(frozen=True)
class Dataset:
    """A folder whose table never changes. Its `*.sample` files are a cache, and are rebuilt when missing."""

    folder: Path

    @classmethod
    def from_file(
        cls, folder: Path, path: Path, filename: str | None, options: FileOptions, limits: Limits
    ) -> "Dataset":
        folder.parent.mkdir(parents=True, exist_ok=True)
        return cls(folder)._store(read_named_table(path, filename, options, limits, folder.parent), limits)

    @classmethod
    def from_arrays(
        cls, folder: Path, X: Sequence[Sequence[float]] | np.ndarray, y: Sequence[object] | np.ndarray, limits: Limits
    ) -> "Dataset":
        return cls(folder)._store(read_inline(X, y, limits), limits)

    @classmethod
    def from_table(cls, folder: Path, table: Table, limits: Limits) -> "Dataset":
        return cls(folder)._store(table, limits)

    def describe(self) -> DatasetReading:
        return DatasetReading.model_validate_json((self.folder / READING_FILE).read_bytes())

    def note_problem(self, problem: str) -> None:
        """Records a refusal of the default job that only its question could see."""
        self._save_reading(self.describe().model_copy(update={"problem": problem}))

    def sample(self, options: ColumnOptions, limits: Limits) -> Sample:
        """Features are encoded only once they are used, so this is quick for a sample that was drawn before."""
        default = read_sample(self._sample_path(ColumnOptions()), self.table)
        if default and self._changes_nothing(options, default):
            is_settled = {"label_guessed": options.label is not None, "task_guessed": options.task != "auto"}
            return replace(
                default, findings=tuple(found for found in default.findings if not is_settled.get(found.code))
            )
        path = self._sample_path(options)
        if sample := read_sample(path, self.table):
            return sample
        sample = build_sample(self.table(), options, limits)
        self._make_room()
        write_sample(sample, path)
        return sample

    def _changes_nothing(self, options: ColumnOptions, default: Sample) -> bool:
        """Whether the options only ask for what the defaults give."""
        reading = default.reading
        if options.model_dump(include=COLUMN_FIELDS - {"label", "task", "text"}, exclude_defaults=True):
            return False
        if options.task not in ("auto", reading.task) or options.text not in (None, reading.text_columns):
            return False
        if options.label is None or options.label == reading.label:
            return True
        table = self.table()
        return table.names[table.find(options.label, "label")] == reading.label

    def _make_room(self) -> None:
        """Removes the oldest samples, but never the default one."""
        with suppress(FileNotFoundError):  # another process is at it
            others = set(self.folder.glob("*.sample")) - {self._sample_path(ColumnOptions())}
            for path in sorted(others, key=lambda path: -path.stat().st_mtime)[MOST_OTHER_SAMPLES - 1 :]:
                path.unlink()

    def _sample_path(self, options: ColumnOptions) -> Path:
        """Columns go into the name by position, so that all spellings of the same options share a file."""
        chosen = options.model_dump(include=COLUMN_FIELDS, exclude_defaults=True)
        if named := [field for field in NAMING_FIELDS if chosen.get(field) not in (None, [])]:
            table = self.table()
            for field in named:
                references = [chosen[field]] if isinstance(chosen[field], str) else chosen[field]
                chosen[field] = sorted(set(table.find_all(references, field)))
        key = f"{__version__} {SAMPLE_VERSION} {sorted(chosen.items())}"
        return self.folder / f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.sample"

    def table(self) -> Table:
        text = (self.folder / "table.json").read_bytes()
        if _Version.model_validate_json(text).format_version > FORMAT_VERSION:
            raise InvalidInput("newer_format", "A later release stored this data set. Upload the file again.")
        header = _Header.model_validate_json(text)
        values = np.asarray(np.load(self.folder / "values.npy", mmap_mode="r"))
        row_numbers, matrix = np.load(self.folder / "row_numbers.npy"), self.folder / "sparse.npz"
        sparse = scipy.sparse.load_npz(matrix) if matrix.exists() else None
        return Table(header.names, values, header.words, row_numbers, header.file, sparse=sparse)

    def _store(self, table: Table, limits: Limits) -> "Dataset":
        self.folder.mkdir(parents=True, exist_ok=True)
        steps = [partial(self._save_table, table), partial(self._prepare_default, table, limits)]
        is_large = table.values.size > CELLS_PER_TASK
        list((in_threads if is_large else map)(operator.call, steps))
        return self

    def _save_table(self, table: Table) -> None:
        header = _Header(format_version=FORMAT_VERSION, names=table.names, words=table.words, file=table.file)
        (self.folder / "table.json").write_bytes(header.model_dump_json().encode())
        np.save(self.folder / "values.npy", table.values)
        np.save(self.folder / "row_numbers.npy", table.row_numbers)
        if table.sparse is not None:
            scipy.sparse.save_npz(self.folder / "sparse.npz", table.sparse, compressed=False)

    def _prepare_default(self, table: Table, limits: Limits) -> None:
        """A job can still succeed with other options, so a problem with the defaults is reported and not raised."""
        sample = problem = None
        try:
            sample = build_sample(table, ColumnOptions(), limits)
            write_sample(sample, self._sample_path(ColumnOptions()))
        except (InvalidInput, LimitExceeded) as error:
            problem = error.detail
        self._save_reading(describe(table, sample, problem))

    def _save_reading(self, reading: DatasetReading) -> None:
        (self.folder / READING_FILE).write_bytes(reading.model_dump_json().encode())
