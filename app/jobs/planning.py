"""The kinds of job, and the data that each runs on."""

from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import Any, cast

from samplewise.limits import Limits
from samplewise.questions.base import Context, JobQuestion, P, Workload
from samplewise.questions.data_parameters import DataParameters
from samplewise.questions.registry import TITLES, question
from samplewise.tables.dataset import Dataset

INLINE_FIELDS = {"X", "y"}


@cache
def job_questions() -> dict[str, JobQuestion[Any, Any]]:
    return {name: kind for name in TITLES if isinstance(kind := question(name), JobQuestion)}


def job_context(dataset_folder: Path | None, limits: Limits, kept_work: Collection[str] = ()) -> Context:
    """For dividing a job, which needs only the keys of the work that is kept."""
    return Context(limits, Dataset(dataset_folder) if dataset_folder else None, kept={key: {} for key in kept_work})


def store_inline(parameters: P, folder: Path, dataset_id: str, limits: Limits) -> P:
    """Inline rows are written to `folder`, and the parameters then name them as `dataset_id`."""
    if not isinstance(parameters, DataParameters) or parameters.X is None or parameters.y is None:
        return parameters
    Dataset.from_arrays(folder, parameters.X, parameters.y, limits)
    return cast(P, parameters.model_copy(update={"dataset_id": dataset_id} | dict.fromkeys(INLINE_FIELDS)))


def plan_example(kind: JobQuestion[P, Any], folder: Path) -> tuple[Workload[P], Context]:
    parameters = store_inline(kind.parameters.model_validate(kind.example), folder, "example", Limits())
    context = job_context(folder, Limits())
    return kind.prepare(parameters, context), context
