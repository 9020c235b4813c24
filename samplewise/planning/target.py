"""The size that a target needs."""

from samplewise.errors import InvalidInput
from samplewise.forecast import VALIDATED_TIMES, Curve
from samplewise.forecast.outlook import Outlook
from samplewise.forecast.trend import Trend
from samplewise.planning.blocks import TargetOutcome, TargetPlan
from samplewise.planning.fields import PlanningFields
from samplewise.planning.terms import Terms, groups_for
from samplewise.planning.test_set import TestSet, usual_margin

CONVINCING = 0.8
"""The least probability that counts as met already, or as reachable past the validated sizes."""

HOPELESS = 0.05
"""A target is unreachable if the median never gets there, and it has less than this chance at the horizon."""

HORIZON_TIMES = 256
"""Sizes past this multiple of the data are not given, unless the forecast is sharp even there."""

_CANNOT_RULE_OUT = (Trend.TOO_FEW_MISTAKES, Trend.RISING)
"""Trends that say too little to call a target unreachable."""


def check_target(fields: PlanningFields, terms: Terms, baseline: float) -> None:
    """Refuses a score given as an error, or the reverse. `baseline` is a loss that nobody would aim for."""
    error, score, name = fields.target_error or 0, fields.target_score, terms.name
    if not terms.has_score:
        if score is not None:
            detail = f"A lower {name} is better, so give the {name} to reach as `target_error`."
            raise InvalidInput("error_as_score", detail, field="target_score")
    elif error >= 1:
        detail = f"`target_error` is a fraction below 1: write {error:g}% as {error / 100:g}."
        raise InvalidInput("invalid_field", detail, field="target_error")
    elif error > 0.5 and (error > baseline or (terms.is_score and terms.is_percent)):
        meant = name if terms.is_score else "accuracy or other score"
        detail = (
            f"`target_error` is a loss, for which {error:g} is no goal. For {meant} of {error:g}, give `target_score`."
        )
        raise InvalidInput("score_as_error", detail, field="target_error")
    elif score is not None and score < 0.5 and not terms.is_score:
        detail = f"`target_score` is 1 minus the {name}. To bring it down to {score:g}, give that as `target_error`."
        raise InvalidInput("error_as_score", detail, field="target_score")


def plan_target(outlook: Outlook, fields: PlanningFields, test_set: TestSet) -> TargetPlan | None:
    if (goal := fields.target_loss) is None:
        return None
    curve, forecast = outlook.curve, outlook.forecast
    outcome = target_outcome(outlook, goal, fields.assurance)
    sizes = [forecast.size_for(goal, level) for level in (0.5, *fields.interval_levels, fields.assurance)]
    if outcome == "unreachable" or outlook.trend is Trend.TOO_SMALL:
        horizon = 0
    else:
        horizon = _horizon(curve, sizes[0] if outcome == "reachable" else None)
    size, low, high, assured = (size if size and size <= horizon else None for size in sizes)
    margin = usual_margin(goal, curve.link)
    test_size = test_set.size(goal, margin, curve.link)
    now, now_low, now_high = forecast.quantiles((0.5, *fields.interval_levels), curve.rows).tolist()
    may_be_met = now_low <= goal <= now_high and outlook.trend is not Trend.TOO_SMALL
    settling_margin = max(abs(now - goal), min(margin, (now_high - now_low) / 4))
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
        test_size=test_size,
        test_groups=groups_for(curve, test_size),
        test_margin=margin,
        met_probability=forecast.probability(goal, curve.rows) if may_be_met else None,
        settling_test_size=test_set.size(now, settling_margin, curve.link) if may_be_met else None,
        settling_margin=settling_margin if may_be_met else None,
    )


def target_outcome(outlook: Outlook, goal: float, assurance: float) -> TargetOutcome:
    curve, forecast, trend = outlook.curve, outlook.forecast, outlook.trend
    if trend is Trend.TOO_SMALL:
        return "undetermined"
    if forecast.probability(goal, curve.rows) >= max(assurance, CONVINCING):
        return "already_met"
    size = forecast.size_for(goal, 0.5)
    if size is None:
        is_hopeless = forecast.probability(goal, _horizon(curve)) < HOPELESS
        return "unreachable" if is_hopeless and trend not in _CANNOT_RULE_OUT else "undetermined"
    if trend not in (Trend.FALLING, Trend.LEVEL):
        return "undetermined"
    is_near = trend is Trend.FALLING and size <= VALIDATED_TIMES * curve.rows
    return "reachable" if is_near or forecast.probability(goal, _horizon(curve, size)) >= CONVINCING else "undetermined"


def _horizon(curve: Curve, likely_size: int | None = None) -> int:
    return max(HORIZON_TIMES * curve.rows, 4 * (likely_size or 0))
