"""The result of gaussian-estimation-error, and how it reads."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np
from pydantic import Field

from samplewise.models import Parameters, Result, ResultPart
from samplewise.questions import guarantees
from samplewise.questions.normal_problems import GAUSSIAN_METHOD
from samplewise.questions.simulations import SE_DESCRIPTION, simulated_series
from samplewise.report.formatting import number, percent
from samplewise.report.model import Chart, Column, Presentation, ReportTable
from samplewise.tables.reading import counted

Number = TypeVar("Number", int, float)

_MAX_SERIES = 8


class EstimationErrorPoint(ResultPart):
    dimensions: int
    n_per_class: int
    estimation_error_per_class: float = Field(description="The expected estimation error E(e) of one class.")
    standard_error: float = Field(description=SE_DESCRIPTION)


class EstimationErrorSize(ResultPart):
    dimensions: int
    estimation_error_per_class: float = Field(description="The target for E(e).")
    n_per_class: int = Field(description="The sample size that reaches it.")
    standard_error: float = Field(description="The Monte Carlo standard error of that size, in samples.")


class GaussianEstimationErrorResult(Result):
    points: list[EstimationErrorPoint] = Field(description="For each of `dimensions`, each of `n_per_class`.")
    sizes: list[EstimationErrorSize] = Field(description="For each of `dimensions`, each target.")


def summary(points: Sequence[EstimationErrorPoint], sizes: Sequence[EstimationErrorSize]) -> str:
    def span(low: str, high: str) -> str:
        return low if low == high else f"{low} to {high}"

    sentences = []
    if points:
        errors = [point.estimation_error_per_class for point in points]
        sentences.append(
            f"The expected estimation error of one normal class is {span(percent(min(errors)), percent(max(errors)))}, "
            f"with a standard error of at most {number(max(point.standard_error for point in points), 2)}."
        )
    if sizes:
        needed = [size.n_per_class for size in sizes]
        sentences.append(f"The targets take {span(f'{min(needed):,}', f'{max(needed):,}')} samples per class.")
    sentences.append("Twice the estimation error bounds how far the expected error lies above the Bayes error.")
    return " ".join([*sentences, guarantees.CAUTION])


def present(_: Parameters, result: GaussianEstimationErrorResult) -> Presentation:
    k, n = Column("Dimensions", "count"), Column("Samples per class", "count")
    error = Column("Estimation error", "percent")
    tables = [
        ReportTable(title, columns, [list(row.model_dump().values()) for row in rows])
        for title, columns, rows in (
            ("Estimation error", [k, n, error, Column("Standard error", "percent")], result.points),
            ("Samples for a target", [k, error, n, Column("Standard error of the size", "count")], result.sizes),
        )
        if rows
    ]
    return Presentation(
        chart=chart_of(result),
        tables=tables,
        methods=f"{GAUSSIAN_METHOD} It was simulated from the sampling distributions of the two estimates, with the "
        "log density ratio as a control variate, until the requested standard error was reached.",
        references=[guarantees.DUIN],
    )


def chart_of(result: GaussianEstimationErrorResult) -> Chart:
    return _error_chart(result.points) if result.points else _size_chart(result.sizes)


def _error_chart(points: Sequence[EstimationErrorPoint]) -> Chart:
    series = [
        simulated_series(
            counted(k, "dimension"),
            [(p.n_per_class, p.estimation_error_per_class, p.standard_error) for p in points if p.dimensions == k],
        )
        for k in _spread_out({point.dimensions for point in points})
    ]
    return Chart("Estimation error of a normal class", "Samples per class", "Estimation error E(e)", series)


def _size_chart(sizes: Sequence[EstimationErrorSize]) -> Chart:
    series = [
        simulated_series(
            f"Estimation error {percent(target)}",
            [(s.dimensions, s.n_per_class, s.standard_error) for s in sizes if s.estimation_error_per_class == target],
        )
        for target in _spread_out({size.estimation_error_per_class for size in sizes})
    ]
    title = "Samples that a normal class needs"
    return Chart(title, "Dimensions", "Samples per class", series, log_y=True, percent_y=False)


def _spread_out(values: set[Number]) -> list[Number]:
    """As many as one chart can tell apart. The tables have them all."""
    ordered = sorted(values)
    return [ordered[round(place)] for place in np.linspace(0, len(ordered) - 1, min(len(ordered), _MAX_SERIES))]
