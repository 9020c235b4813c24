"""The parts of a plan. Each `error` is a loss: for a score such as sensitivity, it is one minus the score."""

from typing import Any, Literal

from pydantic import Field

from samplewise.forecast.kier_aach import CheckOutcome
from samplewise.models import Result, ResultPart

TargetOutcome = Literal["already_met", "reachable", "unreachable", "undetermined"]
VerdictOutcome = Literal["more_data_helps", "levelled_off", "no_signal", "cannot_tell"]


def where_it_applies(description: str) -> Any:
    """A field that is left out when it has no meaning, to keep the usual reply short."""
    return Field(None, description=description, exclude_if=lambda value: value is None)


class LossInterval(ResultPart):
    error: float = Field(description="The median forecast.")
    low: float = Field(description="The lower end of the interval at `confidence`.")
    high: float = Field(description="The upper end of the interval at `confidence`.")
    score: float | None = where_it_applies("For a metric that is a score: 1 − `error`.")
    score_low: float | None = where_it_applies("1 − `high`.")
    score_high: float | None = where_it_applies("1 − `low`.")


class _AtSize(ResultPart):
    size: int = Field(description="Training rows in all.")
    groups: int | None = where_it_applies("With groups: how many hold these rows.")


class ForecastPoint(LossInterval, _AtSize):
    """The expected error of a classifier that is trained on so many rows."""

    def groups_in(self, rows: int) -> int | None:
        """How many groups like these hold so many rows."""
        return self.groups and -(-rows * self.groups // self.size)

    def units_in(self, rows: int) -> int:
        """So many rows as a study counts them: in groups if it has any."""
        return self.groups_in(rows) or rows


class ErrorFloor(LossInterval):
    """Where the forecast ends with unlimited data."""

    validated: bool = Field(False, description="Always false: no forecast past 16 times the data was checked.")


class ForecastBand(ResultPart):
    """The forecast at evenly spread sizes, for drawing."""

    sizes: list[int]
    errors: list[float]
    low: list[float]
    high: list[float]


class TargetPlan(ResultPart):
    """Training rows in all. A size that does not exist, or lies too far off to name, is null."""

    outcome: TargetOutcome = Field(description="`undetermined` means that this curve cannot tell.")
    error: float = Field(description="The target, as an error.")
    size: int | None = Field(description="The median answer: as likely to be enough as not.")
    size_low: int | None = Field(description="The lower end of the range at `confidence`.")
    size_high: int | None = Field(description="The upper end of the range at `confidence`.")
    assured_size: int | None = Field(description="Reaches the target with probability `assurance`.")
    more_rows: int | None = Field(description="`size`, less the rows that you have.")
    assured_more_rows: int | None = Field(description="`assured_size`, less the rows that you have.")
    budget_probability: float | None = where_it_applies("That `budget` rows reach the target.")
    groups: int | None = where_it_applies("With groups: `size` in groups.")
    groups_low: int | None = where_it_applies("`size_low` in groups.")
    groups_high: int | None = where_it_applies("`size_high` in groups.")
    assured_groups: int | None = where_it_applies("`assured_size` in groups.")
    test_size: int | None = Field(
        description="Test rows, apart from the training rows, that measure the result to ± `test_margin` at 95% "
        "confidence. With groups, it allows for the likeness within each."
    )
    test_groups: int | None = where_it_applies("With groups: `test_size` in groups.")
    test_margin: float = Field(description="A quarter of the target error, or of its score if that is smaller.")
    met_probability: float | None = where_it_applies("If the target is within `present`'s range: that it is met now.")
    settling_test_size: int | None = where_it_applies(
        "Then: test rows that measure today's level to ± `settling_margin`."
    )
    settling_margin: float | None = where_it_applies("The distance to the target, or a small margin if that is less.")

    def size_beyond(self, rows: int) -> int | None:
        """The median size, if the target is reachable and takes more than these rows."""
        return self.size if self.outcome == "reachable" and self.size and self.size > rows else None


class CurvePoint(ResultPart):
    size: int = Field(description="Training rows; with groups, their mean number.")
    groups: int | None = where_it_applies("With groups: training groups.")
    error: float = Field(description="The metric as a loss, averaged over training sets of this size.")
    standard_error: float | None = where_it_applies(
        "For a pilot: how much that would differ between pilots of this size."
    )
    score: float | None = where_it_applies("For a metric that is a score: 1 − `error`.")
    k: int | None = where_it_applies("With `k=best`: the best k at this size.")


class LearnerPlan(ResultPart):
    """One learner on its own."""

    name: str = Field(description="`knn`, `linear`, `boosting`, `own` for a caller's estimator, or your series' name.")
    title: str
    curve: list[CurvePoint]
    forecast: list[ForecastPoint]
    target: TargetPlan | None
    band: ForecastBand
    code: str | None = Field(description="Python that builds it as `model`, for a frame of the columns used.")


class Verdict(ResultPart):
    """Whether more data is of use, and what to do next."""

    outcome: VerdictOutcome
    message: str
    next_batch: int = Field(description="Rows to add before asking again, or 0 if more are not advised.")
    next_batch_groups: int | None = where_it_applies("With groups: `next_batch` in groups.")


class CostPlan(ResultPart):
    """Expected costs of further labels and of mistakes. The rows that you have count as paid for."""

    best_size: int = Field(description="The training rows with the lowest expected total cost.")
    best_groups: int | None = where_it_applies("With groups: `best_size` in groups.")
    more_rows: int = Field(description="`best_size`, less the rows that you have.")
    cost_now: float = Field(description="Of the mistakes, if you collect no more.")
    cost_at_best: float = Field(description="Of the further labels and the mistakes, at `best_size`.")
    saving: float | None = Field(None, description="`cost_now` less `cost_at_best`.")
    saving_low: float | None = Field(
        None, description="The lower end of its range at `confidence`. It may be negative."
    )
    saving_high: float | None = Field(None, description="The upper end of that range.")
    batch: int = Field(description="The verdict's next batch or, where there is none, as many rows again as you have.")
    batch_cost: float = Field(description="Of labelling that batch.")
    batch_worth: float = Field(description="What that batch is expected to save in mistakes.")


class KierAachCheck(ResultPart):
    """The paper's self-check: the model is fitted to the sizes up to N/2, and compared with the measurement at N."""

    outcome: CheckOutcome
    verdict: str
    a: float
    e_inf: float
    size: int = Field(description="N, the largest measured size.")
    measured_error: float = Field(description="e(N).")
    model_error: float = Field(description="e_m(N), which may be negative.")
    model_size: int | None = Field(description="N̂, the size at which the model reaches e(N).")


class KierAachFit(ResultPart):
    """Kier and Aach's `e(n) = n^−a + e_inf` as published, for comparison. The plan does not rest on it."""

    a: float
    e_inf: float = Field(description="Unbounded, as in the paper. A negative value marks a poor fit.")
    size: int | None = Field(description="The model's size for the target, if there is one.")
    self_check: KierAachCheck | None = Field(description="Null unless two sizes are at most N/2.")


class PlanningResult(Result):
    verdict: Verdict
    target: TargetPlan | None = Field(description="Null without a target.")
    costs: CostPlan | None = Field(
        description="Null without costs, and for a pilot that is too small or has no signal."
    )
    present: ForecastPoint | None = Field(
        None, description="The level with the rows that you have, from the whole curve."
    )
    forecast: list[ForecastPoint] = Field(description="In the order of `at`.")
    floor: ErrorFloor
    kier_aach: KierAachFit | None = Field(description="Of your own curve or the k-NN curve, for a loss from 0 to 1.")
    band: ForecastBand

    def next_batch_passes(self, budget: int | None) -> bool:
        return budget is not None and self.held.size + self.verdict.next_batch > budget

    @property
    def held(self) -> ForecastPoint:
        """The level with the rows in hand. A result that 0.1.0 stored has no `present`, but its band starts there."""
        if self.present:
            return self.present
        band, largest = self.band, max(self.forecast, key=lambda point: point.size)
        groups = largest.groups and round(band.sizes[0] * largest.groups / largest.size)
        return ForecastPoint(
            size=band.sizes[0], groups=groups, error=band.errors[0], low=band.low[0], high=band.high[0]
        )
