"""What a pilot's result holds besides the plan."""

from typing import Any, Literal, Self, cast

from pydantic import Field, PrivateAttr

from samplewise.errors import InvalidInput
from samplewise.models import ResultPart
from samplewise.planning import PlanningResult
from samplewise.planning.blocks import CurvePoint, LearnerPlan, where_it_applies
from samplewise.tables.reading import SampleReading

MAX_LISTED_CLASSES = 30


class ClassFigures(ResultPart):
    name: str
    rows: int
    recall: float = Field(description="Of the recommended learner, at the largest size measured.")
    recall_gain: float = Field(description="About how much that rises if this class alone gets twice its rows.")


class BayesErrorBounds(ResultPart):
    """Limits on the lowest error that the learners measured can reach with these features, after Cover and Hart."""

    nearest_neighbour_error: float = Field(description="The 1-NN error on the pilot.")
    lower: float = Field(description="For the learners measured only, up to 16 times the pilot. No guarantee.")
    upper: float = Field(description="The best measured error, plus its sampling error at `confidence`.")
    rules_out_target: bool | None = where_it_applies("For a target on the error: whether it is below `lower`.")
    message: str


class Screening(ResultPart):
    """Finding further rows in the pilot's class mix, when items come at the real prevalence."""

    more_rows: int = Field(description="The rows to add: the next batch.")
    classes: list[str] = Field(description="The class that takes longest to find, or several that take equally long.")
    unit: Literal["items", "groups"] = Field(description="What the counts below count: groups, if each has one class.")
    cases: int = Field(description="How many of those classes are to be added.")
    items: int = Field(description="Items to screen to find those, on average.")
    assured_items: int = Field(description="Items that are enough with probability `assurance`.")


class Baseline(ResultPart):
    """Always giving the commonest class, or the mean."""

    error: float
    score: float | None = where_it_applies("For a metric that is a score: 1 − `error`.")


class OperatingPoint(ResultPart):
    """A test for the positive class, as measured at the largest size."""

    threshold: float = Field(description="The positive class's probability from which it is called.")
    sensitivity: float
    specificity: float
    precision: float
    scorer: str | None = where_it_applies("The model whose probability it is, if not the learner's own.")


class LearningCurveResult(PlanningResult):
    """With several learners, `curve`, `forecast` and `target` are for the best at each size."""

    # The defaults are those of results that 0.1.0 stored.
    learner: str = Field(
        "knn", description="The one expected to reach the target first, or else to be best at four times the data."
    )
    learners: list[LearnerPlan] = Field([], description="Each learner that was measured, on its own.")
    baseline: Baseline | None = None
    operating_point: OperatingPoint | None = where_it_applies("For a metric about one class, or with `miss_cost`.")
    threshold_for_target: OperatingPoint | None = where_it_applies("Where another threshold meets the target today.")
    screening: Screening | None = where_it_applies("With `prevalence`, when more rows are advised.")
    bayes_error: BayesErrorBounds | None = Field(
        description="Only where k-NN's exact curve was measured, and without `prevalence`."
    )
    classes: list[ClassFigures] = Field(description=f"Up to {MAX_LISTED_CLASSES}, those with most to gain first.")
    curve: list[CurvePoint] = Field(description="In the order of `sizes`.")
    data: SampleReading

    _measurement: Any = PrivateAttr(None)
    """What this was planned from, while it is in the process that measured it."""

    def replan(self, **fields: Any) -> Self:
        """The plan for another target, budget, cost or metric, with no model fitted again.

        Parameters
        ----------
        **fields
            Any of `target_error`, `target_score`, `budget`, `at`, `confidence`, `assurance`, the costs, `metric`,
            `at_specificity`, `at_precision`, `positive_class`, `negative_class` and `prevalence`. The others keep their
            values, and None restores a default. Either target replaces the old one, and another metric drops it.
        """
        if self._reporter is None:
            raise InvalidInput("no_plan", "Only a result that a call returned can be planned again.")
        return cast(Self, self._reporter.replan(fields))
