"""A study that is kept in a folder, and measured in this process."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Self
from uuid import uuid4

from filelock import FileLock
from pydantic import BaseModel

from samplewise.data_file import DataFile
from samplewise.errors import InvalidInput
from samplewise.interface.request import Request, as_path
from samplewise.interface.study import BaseStudy, checked_fields
from samplewise.limits import Limits
from samplewise.questions.base import Context
from samplewise.questions.learning_curve import QUESTION
from samplewise.questions.learning_curve.parameters import LearningCurveParameters
from samplewise.questions.learning_curve.replanning import keep, kept_measurement
from samplewise.running import ShowProgress, run_question
from samplewise.studies.batches import BatchOptions, NextRound, next_round
from samplewise.studies.rounds import measured_round
from samplewise.studies.study import StudyState
from samplewise.studies.view import Measured, StudyView, view_of
from samplewise.tables.dataset import Dataset, read_named_table
from samplewise.tables.table import Table

FORMAT = 1
STATE_FILE, LOCK_FILE, ROWS_PREFIX = "study.json", "study.lock", "rows-"


class _Version(BaseModel):
    format: int = FORMAT


class _LastRound(BaseModel):
    rows_folder: str
    parameters: LearningCurveParameters
    measurement: str


class _Saved(StudyState, _Version):
    last: _LastRound | None = None


class Study(BaseStudy):
    """Follows one growing data set from round to round. `Study.start` makes one, and `Study(folder)` opens it.

    A batch that is refused or interrupted changes nothing, and processes that add batches at once take turns.

    Parameters
    ----------
    folder
        Where the study keeps its rows and rounds.
    limits
        As for `Local`.
    """

    def __init__(self, folder: str | os.PathLike[str], limits: Limits | None = None) -> None:
        self.folder, self.limits = as_path(folder).absolute(), limits or Limits()
        self._read()

    @classmethod
    def start(cls, folder: str | os.PathLike[str], limits: Limits | None = None, **fields: Any) -> Self:
        """Makes a study in a new or empty folder, from a `name` and any fields of `samplewise.plan`."""
        path = as_path(folder).absolute()
        saved = _Saved().change(checked_fields({"name": path.stem or None} | fields))
        if path.exists() and not (path.is_dir() and not any(path.iterdir())):
            detail = f"'{folder}' is there already. A study needs a new or empty folder."
            raise InvalidInput("folder_in_use", detail)
        path.mkdir(parents=True, exist_ok=True)
        _write(saved, path)
        return cls(path, limits)

    def view(self) -> StudyView:
        saved = self._read()
        last = saved.last
        return view_of(saved, Measured(last.parameters, kept_measurement(last.measurement)) if last else None)

    def delete(self) -> None:
        """Deletes the study, with its rows. Other files in its folder stay."""
        with self._locked():
            self._remove_rows(but=None)
            (self.folder / STATE_FILE).unlink()
        (self.folder / LOCK_FILE).unlink(missing_ok=True)
        with suppress(OSError):
            self.folder.rmdir()

    def _change(self, changes: dict[str, Any]) -> None:
        with self._locked() as saved:
            _write(saved.change(changes), self.folder)

    def _add(self, request: Request, options: BatchOptions, show: ShowProgress) -> None:
        with self._locked() as saved:
            options, rows = options.for_study(saved), self.folder / f"{ROWS_PREFIX}{uuid4().hex}"
            known = Dataset(self.folder / saved.last.rows_folder) if saved.last else None
            try:
                if upcoming := next_round(saved, known, self._table(request, options), options, rows, self.limits):
                    _write(self._measured(saved, upcoming, rows, show), self.folder)
            finally:
                self._remove_rows(but=self._read().last)

    def _table(self, request: Request, options: BatchOptions) -> Table:
        assert request.rows is not None
        if isinstance(request.rows, DataFile):
            return read_named_table(request.rows.path, request.rows.filename, options, self.limits, self.folder)
        return request.rows.table(options, self.limits)

    def _measured(self, saved: _Saved, upcoming: NextRound, rows: Path, show: ShowProgress) -> _Saved:
        context = Context(self.limits, Dataset(rows), findings=upcoming.round.findings)
        answer = run_question(QUESTION, upcoming.workload.parameters, context, show)
        assert answer.result.present is not None
        before = kept_measurement(saved.last.measurement) if saved.last else None
        round = measured_round(upcoming.round, answer.parameters, answer.result.present, before)
        last = _LastRound(rows_folder=rows.name, parameters=answer.parameters, measurement=keep(answer.result))
        return _Saved(fields=saved.fields, roles=upcoming.roles, rounds=[*saved.rounds, round], last=last)

    @contextmanager
    def _locked(self) -> Iterator[_Saved]:
        self._read()  # The lock would make the folder of a deleted study again.
        with FileLock(self.folder / LOCK_FILE):
            yield self._read()

    def _read(self) -> _Saved:
        try:
            text = (self.folder / STATE_FILE).read_bytes()
        except (FileNotFoundError, NotADirectoryError):
            raise InvalidInput("study_not_found", f"There is no study in '{self.folder}'. Start one first.") from None
        if _Version.model_validate_json(text).format > FORMAT:
            raise InvalidInput("newer_format", "A later release wrote this study. Upgrade Samplewise.")
        return _Saved.model_validate_json(text)

    def _remove_rows(self, but: _LastRound | None) -> None:
        for rows in self.folder.glob(ROWS_PREFIX + "[0-9a-f]" * 32):
            if not (but and rows.name == but.rows_folder):
                shutil.rmtree(rows, ignore_errors=True)

    def __repr__(self) -> str:
        return f"Study({str(self.folder)!r})"


def _write(saved: _Saved, folder: Path) -> None:
    """One rename moves the study on. Its rows reach the disk first, since the older ones are removed next."""
    draft = folder / f"{STATE_FILE}.draft"
    draft.write_bytes(saved.model_dump_json().encode())
    for path in [draft, *((folder / saved.last.rows_folder).iterdir() if saved.last else ())]:
        with path.open("rb+") as file:
            os.fsync(file.fileno())
    draft.replace(folder / STATE_FILE)
