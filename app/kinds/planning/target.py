"""The size that a target needs."""

import math

from app.kinds.planning.blocks import TargetOutcome, TargetPlan
from app.kinds.planning.fields import PlanningFields
from app.kinds.planning.terms import Terms, groups_for
from app.stats.forecast import VALIDATED_TIMES, Curve, Forecast
from app.stats.forecast.trend import Trend
from app.stats.test_size import cases_for_width

CONVINCING = 0.8
"""The least probability that counts as met already, or as reachable past the validated sizes."""
HOPELESS = 0.05
HOPELESS_TIMES = 256
"""A target is unreachable if the median never gets there and so many times the data has less than that chance."""
TEST_CONFIDENCE = 0.95


def plan_target(
    curve: Curve, forecast: Forecast, trend: Trend, fields: PlanningFields, terms: Terms
) -> TargetPlan | None:
    if (goal := fields.target_loss) is None:
        return None
    outcome = target_outcome(curve, forecast, trend, goal, fields.assurance)
    has_sizes = outcome != "unreachable" and trend is not Trend.TOO_SMALL
    size, low, high, assured = (
        forecast.size_for(goal, level) if has_sizes else None
        for level in (0.5, *fields.interval_levels, fields.assurance)
    )
    margin = min(goal, 1 - goal) / 4
    test_cases = cases_for_width(goal, 2 * margin, TEST_CONFIDENCE) if margin > 1e-12 else None
    return TargetPlan(
        outcome=outcome,
        error=goal,
        size=size,
        size_low=low,
        size_high=high,
        assured_size=assured,
        more_rows=size and max(size - curve.rows, 0),
        assured_more_rows=assured and max(assured - curve.rows, 0),
        budget_probability=fields.budget and forecast.probability(goal, fields.budget),
        groups=groups_for(curve, size),
        groups_low=groups_for(curve, low),
        groups_high=groups_for(curve, high),
        assured_groups=groups_for(curve, assured),
        test_size=test_cases and math.ceil(test_cases / terms.case_share),
        test_margin=margin,
    )


def target_outcome(curve: Curve, forecast: Forecast, trend: Trend, goal: float, assurance: float) -> TargetOutcome:
    if trend is Trend.TOO_SMALL:
        return "undetermined"
    if forecast.probability(goal, curve.rows) >= max(assurance, CONVINCING):
        return "already_met"
    size = forecast.size_for(goal, 0.5)
    if size is None:
        is_hopeless = forecast.probability(goal, HOPELESS_TIMES * curve.rows) < HOPELESS
        return "unreachable" if is_hopeless and trend is not Trend.TOO_FEW_MISTAKES else "undetermined"
    if trend not in (Trend.FALLING, Trend.LEVEL):
        return "undetermined"
    is_near = trend is Trend.FALLING and size <= VALIDATED_TIMES * curve.rows
    return "reachable" if is_near or forecast.size_for(goal, CONVINCING) else "undetermined"
