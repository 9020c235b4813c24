"""Answers in this process, with no server."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from samplewise.data_file import DataFile
from samplewise.errors import InvalidInput, NotFound
from samplewise.interface.asker import Asker
from samplewise.interface.request import Request
from samplewise.limits import Limits
from samplewise.questions.base import Context
from samplewise.questions.registry import question
from samplewise.running import Answer, ShowProgress, replanning_of, run_question


class Local(Asker):
    """Answers in this process, on all cores. `samplewise.plan` and the other functions are methods of `Local()`.

    Parameters
    ----------
    limits
        How much input and work a call may bring, such as `Limits(job_seconds=36_000)`. By default a service's.
    """

    def __init__(self, limits: Limits | None = None) -> None:
        self.limits = limits or Limits()

    def _answer(self, request: Request, show: ShowProgress) -> Answer[Any, Any]:
        asked = question(request.name)
        if not asked.takes_rows:
            return run_question(asked, request.parameters, Context(self.limits), show)
        with TemporaryDirectory(prefix="samplewise-", ignore_cleanup_errors=True) as folder:
            return _run_pilot(request.name, *self._stored(request, Path(folder)), show)

    def _stored(self, request: Request, folder: Path) -> tuple[Any, Context]:
        """The parameters and the context of a job whose rows are stored in `folder`, as a service would store them."""
        from samplewise.tables.dataset import Dataset  # The table readers are slow to load.

        rows, limits = request.rows, self.limits
        if rows is None:
            raise NotFound("no_such_dataset", "`dataset_id` needs a service: use `Client`.", field="dataset_id")
        if isinstance(rows, DataFile):
            pilot, dataset = None, Dataset.from_file(folder, rows.path, rows.filename, rows.options, limits)
        else:
            pilot, dataset = rows, Dataset.from_table(folder, rows.table(request.reading, limits), limits)
        if request.estimator is None:
            return request.parameters, Context(limits, dataset)

        from samplewise.interface.estimator_inputs import EstimatorInputs
        from samplewise.learners.estimator import CallersEstimator

        # The estimator does its own encoding, so a column may have any number of categories.
        limits = limits.model_copy(update={"one_hot_width": limits.sparse_columns})
        parameters: Any = request.parameters
        columns = EstimatorInputs(request.estimator, pilot, dataset.table(), parameters)
        parameters = parameters.model_copy(update={"keep": columns.keep()})
        inputs = columns.inputs(dataset.sample(parameters, limits))
        estimator = CallersEstimator(request.estimator, inputs, is_from_file=pilot is None)
        return parameters, Context(limits, dataset, estimator=estimator)


def _run_pilot(name: str, parameters: Any, context: Context, show: ShowProgress) -> Answer[Any, Any]:
    from samplewise.questions.learning_curve.setup import setup_of

    answer = run_question(question(name), parameters, context, show)
    held = replace(context, dataset=None, sample=setup_of(answer.parameters, context).sample, memo={})
    return _Measured(name, replanning_of(name).keep(answer.result), held).finish(answer)


@dataclass(frozen=True)
class _Measured:
    """What a job on rows leaves, to be planned again. `context` holds its features and its fits' predictions."""

    name: str
    kept: str
    context: Context | None

    def finish(self, answer: Answer[Any, Any]) -> Answer[Any, Any]:
        shown = {"learner": "own", "scale": None} if answer.result.learner == "own" else {}
        replan = partial(self._replan, answer.parameters)
        return replace(answer, parameters=answer.parameters.model_copy(update=shown), replan=replan)

    def _replan(self, parameters: Any, changes: Mapping[str, Any]) -> Answer[Any, Any]:
        replanning = replanning_of(self.name)
        if again := replanning.rescore(parameters, changes):
            if self.context is None:
                raise InvalidInput("no_plan", "This copy of the result holds no rows to score again. Ask again.")
            return _run_pilot(self.name, again, replace(self.context, memo={}), lambda _: None)
        changed = replanning.change(parameters, changes)
        return self.finish(Answer(changed, replanning.answer(changed, self.kept)))

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickled result goes without the rows."""
        return _Measured, (self.name, self.kept, None)
