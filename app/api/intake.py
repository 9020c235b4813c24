"""Work on callers' bytes. It runs in a thread of the API when the input is small, and else in a subprocess."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cache
from hashlib import file_digest, sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pydantic import BaseModel

from app.jobs.planning import INLINE_FIELDS, job_context, job_questions, plan_example, store_inline
from app.logs import surviving
from app.storage.disk import remove
from samplewise import __version__
from samplewise.data_file import DataFile
from samplewise.errors import SamplewiseError
from samplewise.findings import Finding
from samplewise.limits import Limits
from samplewise.models import Parameters, Result
from samplewise.questions.base import LABELLED_ROWS, Estimate, Workload
from samplewise.questions.registry import TITLES, question
from samplewise.report.document import Report
from samplewise.report.files import FILES
from samplewise.running import check_job
from samplewise.studies.batches import BatchOptions, NextRound, next_round
from samplewise.studies.study import StudyState
from samplewise.tables.dataset import Dataset, read_named_table
from samplewise.tables.options import FileOptions
from samplewise.validation import validate


@dataclass(frozen=True)
class Planned:
    parameters: dict[str, Any]
    shards: int
    seconds: float
    kept_work: Sequence[str] = ()

    @classmethod
    def of(cls, workload: Workload[Any], **changes: Any) -> "Planned":
        parameters = workload.parameters.model_dump(mode="json", exclude=INLINE_FIELDS)
        return cls(parameters | changes, workload.shards, workload.seconds)


@dataclass(slots=True)
class Asked:
    """An estimate's input, with what there is to say about the file that it came from."""

    name: str
    parameters: Parameters
    findings: Sequence[Finding] = ()

    def result(self) -> Result:
        result = estimates()[self.name].answer(self.parameters)
        return result.model_copy(update={"findings": [*self.findings, *result.findings]}) if self.findings else result


@cache
def estimates() -> dict[str, Estimate[Any, Any]]:
    return {name: estimate for name in TITLES if isinstance(estimate := question(name), Estimate)}


def check_json(model: type[Parameters], body: bytes) -> None:
    validate(model, body)


def estimate_file(asked: Asked, filename: str) -> bytes:
    return _render(asked.name, asked.parameters, asked.result(), __version__, filename)


def job_file(
    name: str, parameters: dict[str, Any], result: Any, version: str, filename: str, day: date | None = None
) -> bytes:
    kind = question(name)
    return _render(
        name, kind.parameters.model_validate(parameters), kind.result.model_validate(result), version, filename, day
    )


def store_rows(parameters: Parameters, folder: Path, dataset_id: str, limits: Limits) -> Parameters:
    remove(folder)
    return store_inline(parameters, folder, dataset_id, limits)


def store_rows_of_json(model: type[Parameters], body: Path, folder: Path, dataset_id: str, limits: Limits) -> bytes:
    """Returns the JSON with `dataset_id` in place of the rows."""
    parameters = store_rows(validate(model, body.read_bytes()), folder, dataset_id, limits)
    return parameters.model_dump_json(exclude_unset=True).encode()


def read_upload(upload: DataFile, folder: Path, limits: Limits) -> str | None:
    """Returns why a job with the default options would be refused, if it would be."""
    remove(folder)
    dataset = Dataset.from_file(folder, upload.path, upload.filename, upload.options, limits)
    if problem := dataset.describe().problem:
        return problem
    try:
        plan("learning-curve", job_questions()["learning-curve"].parameters(dataset_id="new"), folder, limits)
    except SamplewiseError as error:
        dataset.note_problem(error.detail)
        return error.detail
    return None


def plan(
    name: str, parameters: Parameters, dataset_folder: Path | None, limits: Limits, kept_work: Sequence[str] = ()
) -> Planned:
    workload = check_job(job_questions()[name], parameters, job_context(dataset_folder, limits, kept_work))
    return replace(Planned.of(workload), kept_work=kept_work)


def join_batch(study: StudyState, known: Path | None, file: DataFile, folder: Path, limits: Limits) -> NextRound | None:
    assert isinstance(file.options, BatchOptions)
    remove(folder)
    options = file.options.for_study(study)
    batch = read_named_table(file.path, file.filename, options, limits, scratch=folder.parent)
    return next_round(study, Dataset(known) if known else None, batch, options, folder, limits)


def render(report: Report, filename: str) -> bytes:
    return FILES[filename].render(report)


def json_digest(body: bytes | Path) -> str:
    """The same for any spacing and order of keys."""
    content = body if isinstance(body, bytes) else body.read_bytes()
    return sha256(json.dumps(json.loads(content), sort_keys=True).encode()).hexdigest()


def upload_digest(upload: DataFile, fields: dict[str, Any]) -> str:
    with upload.path.open("rb") as file:
        content = file_digest(file, "sha256").hexdigest()
    return json_digest(json.dumps([content, upload.options.model_dump(mode="json"), fields]).encode())


def warm_up() -> None:
    """Take every question's example as far as the API takes it, so that no caller waits for a first import."""
    for name, estimate in estimates().items():
        with surviving("warm-up"):
            Asked(name, validate(estimate.parameters, estimate.example)).result().model_dump_json()
    with surviving("warm-up"), TemporaryDirectory() as scratch:
        for name, kind in job_questions().items():
            plan_example(kind, Path(scratch, name))
        (table := Path(scratch, "table.csv")).write_text(LABELLED_ROWS.example)
        read_upload(DataFile(table, table.name, FileOptions()), Path(scratch, "table"), Limits())


def _render(
    name: str, parameters: BaseModel, result: BaseModel, version: str, filename: str, day: date | None = None
) -> bytes:
    return FILES[filename].render(Report.of(TITLES[name], parameters, result, question(name).present, version, day))
