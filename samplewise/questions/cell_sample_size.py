"""cell-sample-size: the size that guarantees an accuracy for discrete features, beside Duin's (figures 1 to 3)."""

from pydantic import Field

from samplewise.bounds import cell_model
from samplewise.bounds.cell_guarantee import CellProblem
from samplewise.models import Parameters
from samplewise.questions import cell_problems, guarantees
from samplewise.questions.base import Estimate
from samplewise.questions.guarantee_chart import Guarantee, guarantee_chart
from samplewise.report.model import Presentation


class CellSampleSizeParameters(Parameters):
    cells: cell_problems.Cells = Field(description=cell_problems.CELLS_DESCRIPTION)
    max_excess_error: guarantees.MaxExcessError
    bayes_error: guarantees.BayesError = None
    classes: guarantees.Classes = 2


class CellSampleSizeResult(guarantees.SizeResult):
    sharp_n_per_class: int = Field(
        description="Training samples of each class that give the guarantee in the true worst case: the size to use. "
        "For more than two classes it is enough, but may be more than is needed."
    )
    sharp_n_total: int = Field(description="The same for all classes together.")


def answer(parameters: CellSampleSizeParameters) -> CellSampleSizeResult:
    problem, excess = _problem(parameters), parameters.max_excess_error
    n, worst = problem.size(excess), _duin_worst_case(problem)
    duin = guarantees.duin_sizes(lambda error: cell_model.size_for_error(worst, error), problem.classes, excess)
    sentence = guarantees.size_sentence(n, problem.classes, excess, cell_problems.assumptions(problem))
    comparison = cell_problems.comparison(problem, "asks for", f"{duin['n_per_class']:,}")
    return CellSampleSizeResult(
        summary=f"{sentence} {comparison} {guarantees.CAUTION}",
        findings=guarantees.size_findings(n),
        sharp_n_per_class=n,
        sharp_n_total=n * problem.classes,
        **duin,
    )


def _problem(parameters: CellSampleSizeParameters) -> CellProblem:
    return cell_problems.checked_problem(parameters.cells, parameters.classes, parameters.bayes_error)


def _duin_worst_case(problem: CellProblem) -> cell_model.Distribution:
    return cell_model.worst_case(problem.cells, problem.classes, problem.bayes_error)


def present(parameters: CellSampleSizeParameters, result: CellSampleSizeResult) -> Presentation:
    problem = _problem(parameters)
    sharp = Guarantee(cell_problems.guarantee_label(problem), problem.excess, result.sharp_n_per_class)
    worst = _duin_worst_case(problem)
    duin = Guarantee(guarantees.DUIN_LABEL, lambda n: 2 * cell_model.approximate_error(worst, n), result.n_per_class)
    chart = guarantee_chart([sharp, duin], problem.classes, problem.bayes_error, parameters.max_excess_error)
    rows = [(sharp.label, result.sharp_n_per_class, result.sharp_n_total), *guarantees.size_rows(result)]
    return guarantees.present_sizes(rows, cell_problems.METHOD, chart)


QUESTION = Estimate(
    description="The training samples that keep the expected error within a margin of the Bayes error when the "
    "features are discrete, whatever their distribution.",
    parameters=CellSampleSizeParameters,
    result=CellSampleSizeResult,
    example={"cells": 100, "max_excess_error": 0.1, "bayes_error": 0.1},
    answer=answer,
    is_slow=lambda parameters: parameters.classes > 2,
    present=present,
    has_chart=True,
)
