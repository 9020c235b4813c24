"""gaussian-estimation-error: simulates E(e) over dimensions and sizes (Duin's figures 4 and 5)."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from math import ceil, sqrt
from typing import Annotated

import numpy as np
from pydantic import Field

from app.errors import InvalidInput, LimitExceeded
from app.kinds import guarantees
from app.kinds.base import (
    MAX_LIST_LENGTH,
    Block,
    Context,
    JobKind,
    Parameters,
    Partial,
    Plan,
    Progress,
    Result,
    Seed,
    Size,
)
from app.kinds.density_models import GAUSSIAN_METHOD, Dimensions
from app.kinds.simulations import SE_DESCRIPTION, shard_count, simulated_series, stream
from app.report.formatting import number, percent
from app.report.model import Chart, Column, Presentation, Table
from app.stats import gaussian_table
from app.stats.gaussian_simulation import expected_draws, simulate

MAX_POINTS = 2_000
_SECONDS_PER_DRAW = 1.5e-7
_MAX_SERIES = 8


class GaussianEstimationErrorParameters(Parameters):
    dimensions: list[Dimensions] = Field(min_length=1, max_length=MAX_LIST_LENGTH, description="Numbers of features.")
    n_per_class: list[Size] = Field(
        [], max_length=MAX_LIST_LENGTH, description="Sample sizes, each simulated in each number of dimensions."
    )
    target_estimation_errors: list[Annotated[float, Field(ge=0.001, le=0.9)]] = Field(
        [], max_length=MAX_LIST_LENGTH, description="Values of E(e) whose sample size is sought, in each dimension."
    )
    standard_error: float = Field(0.001, ge=1e-6, le=0.1, description="The standard error to reach at every point.")
    seed: Seed = 0


class EstimationErrorPoint(Block):
    dimensions: int
    n_per_class: int
    estimation_error_per_class: float = Field(description="The expected estimation error E(e) of one class.")
    standard_error: float = Field(description=SE_DESCRIPTION)


class EstimationErrorSize(Block):
    dimensions: int
    estimation_error_per_class: float = Field(description="The target for E(e).")
    n_per_class: int = Field(description="The sample size that reaches it.")
    standard_error: float = Field(description="The Monte Carlo standard error of that size, in samples.")


class GaussianEstimationErrorResult(Result):
    points: list[EstimationErrorPoint] = Field(description="For each of `dimensions`, each of `n_per_class`.")
    sizes: list[EstimationErrorSize] = Field(description="For each of `dimensions`, each target.")


@dataclass(frozen=True)
class _Work:
    """The grid's points, then one near each target. A long point is cut into pieces; shards take pieces in turn."""

    points: list[tuple[int, int]]
    pieces: np.ndarray
    shards: int
    seconds: float

    @classmethod
    def of(cls, parameters: GaussianEstimationErrorParameters) -> "_Work":
        points = list(product(parameters.dimensions, parameters.n_per_class))
        points += [(k, gaussian_table.size_for_error(k, target)) for k, target in _targets(parameters)]
        seconds = [_SECONDS_PER_DRAW * expected_draws(k, n, parameters.standard_error) for k, n in points]
        total = sum(seconds)
        shards = shard_count(total)
        pieces = [max(1, ceil(shards * each / total)) if each else 1 for each in seconds]
        return cls(points, np.array(pieces), shards, total)

    @property
    def point_of_piece(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.points)), self.pieces)


def _targets(parameters: GaussianEstimationErrorParameters) -> list[tuple[int, float]]:
    return list(product(parameters.dimensions, parameters.target_estimation_errors))


def plan(parameters: GaussianEstimationErrorParameters, _: Context) -> Plan[GaussianEstimationErrorParameters]:
    points = len(parameters.dimensions) * (len(parameters.n_per_class) + len(parameters.target_estimation_errors))
    if not points:
        raise InvalidInput("missing_field", "Give `n_per_class`, or `target_estimation_errors`.", field="n_per_class")
    if points > MAX_POINTS:
        detail = f"The lists cross in {points:,} points, and the limit is {MAX_POINTS:,}."
        raise LimitExceeded("too_many_points", detail, field="dimensions")
    work = _Work.of(parameters)
    return Plan(parameters, work.shards, work.seconds)


def run_shard(parameters: GaussianEstimationErrorParameters, _: Context, shard: int, progress: Progress) -> Partial:
    work, rng = _Work.of(parameters), stream(parameters.seed, shard)
    mine = work.point_of_piece[shard :: work.shards]
    values: list[tuple[float, float]] = []
    for point in mine:
        precision = parameters.standard_error * sqrt(work.pieces[point])
        piece = simulate(*work.points[point], precision, rng, lambda done: progress((len(values) + done) / len(mine)))
        values.append((piece.value, piece.standard_error**2))
        progress(len(values) / len(mine))
    return {"points": mine, "values": np.array(values)}


def merge(
    parameters: GaussianEstimationErrorParameters, _: Context, partials: Sequence[Partial]
) -> GaussianEstimationErrorResult:
    work = _Work.of(parameters)
    sums = np.zeros((len(work.points), 2))
    for partial in partials:
        np.add.at(sums, partial["points"], partial["values"])
    simulated = [
        EstimationErrorPoint(
            dimensions=k, n_per_class=n, estimation_error_per_class=total / pieces, standard_error=sqrt(spread) / pieces
        )
        for (k, n), (total, spread), pieces in zip(work.points, sums, work.pieces, strict=True)
    ]
    on_grid = len(parameters.dimensions) * len(parameters.n_per_class)
    points = simulated[:on_grid]
    sizes = [_size(target, near) for (_, target), near in zip(_targets(parameters), simulated[on_grid:], strict=True)]
    singular = [point.dimensions for point in points if point.n_per_class <= point.dimensions]
    return GaussianEstimationErrorResult(
        summary=_summary(points, sizes),
        findings=[guarantees.singular_finding(max(singular))] if singular else [],
        points=points,
        sizes=sizes,
    )


def _size(target: float, near: EstimationErrorPoint) -> EstimationErrorSize:
    """The simulation fixes the level of E(e) near the answer; the table lends only its slope."""
    k = near.dimensions
    offset = gaussian_table.estimation_error(k, near.n_per_class) / near.estimation_error_per_class
    n, above = (gaussian_table.fractional_size(k, error * offset) for error in (target, target + near.standard_error))
    return EstimationErrorSize(
        dimensions=k, estimation_error_per_class=target, n_per_class=ceil(n), standard_error=n - above
    )


def _summary(points: Sequence[EstimationErrorPoint], sizes: Sequence[EstimationErrorSize]) -> str:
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


def present(_: GaussianEstimationErrorParameters, result: GaussianEstimationErrorResult) -> Presentation:
    k, n, error = Column("Dimensions", "count"), Column("Samples per class", "count"), Column("E(e)", "percent")
    tables = [
        Table(title, columns, [list(row.model_dump().values()) for row in rows])
        for title, columns, rows in (
            ("Estimation error", [k, n, error, Column("Standard error", "percent")], result.points),
            ("Samples for a target", [k, error, n, Column("Standard error of the size", "number")], result.sizes),
        )
        if rows
    ]
    return Presentation(
        chart=_error_chart(result.points) if result.points else _size_chart(result.sizes),
        tables=tables,
        methods=f"{GAUSSIAN_METHOD} It was simulated from the sampling distributions of the two estimates, with the "
        "log density ratio as a control variate, until the requested standard error was reached.",
        references=[guarantees.DUIN],
    )


def _error_chart(points: Sequence[EstimationErrorPoint]) -> Chart:
    series = [
        simulated_series(
            f"k = {k:,}",
            [(p.n_per_class, p.estimation_error_per_class, p.standard_error) for p in points if p.dimensions == k],
        )
        for k in _spread_out({point.dimensions for point in points})
    ]
    return Chart("Estimation error of a normal class in k dimensions", "Samples per class", "E(e)", series)


def _size_chart(sizes: Sequence[EstimationErrorSize]) -> Chart:
    series = [
        simulated_series(
            f"E(e) = {percent(target)}",
            [(s.dimensions, s.n_per_class, s.standard_error) for s in sizes if s.estimation_error_per_class == target],
        )
        for target in _spread_out({size.estimation_error_per_class for size in sizes})
    ]
    title = "Samples that a normal class needs"
    return Chart(title, "Dimensions", "Samples per class", series, log_y=True, percent_y=False)


def _spread_out(values: set[float]) -> list[float]:
    """As many as one chart can tell apart. The tables have them all."""
    ordered = sorted(values)
    return [ordered[round(place)] for place in np.linspace(0, len(ordered) - 1, min(len(ordered), _MAX_SERIES))]


QUESTION = JobKind(
    description="Simulates how far an estimated normal density lies from the true one, over a grid of dimensions and "
    "sample sizes, and finds the sizes that reach given estimation errors. The cost does not grow with the size.",
    parameters=GaussianEstimationErrorParameters,
    result=GaussianEstimationErrorResult,
    example={"dimensions": [1, 2, 5, 10], "n_per_class": [20, 50, 100, 200, 500], "standard_error": 0.001},
    plan=plan,
    run_shard=run_shard,
    merge=merge,
    present=present,
)
