"""Whether more data is of use, and how much to collect next."""

from samplewise.forecast import VALIDATED_TIMES, PilotCurve
from samplewise.forecast.outlook import Outlook
from samplewise.forecast.trend import LOOK_AHEAD, WORTHWHILE_FALL, Trend, rows_to_judge
from samplewise.planning.blocks import TargetPlan, Verdict, VerdictOutcome
from samplewise.planning.terms import Terms, groups_for, rounded_up

WORTH_A_TRY = 0.2
"""The least chance of reaching a target for which a level curve gets more rows."""

_OUTCOMES: dict[Trend, VerdictOutcome] = {
    Trend.FALLING: "more_data_helps",
    Trend.LEVEL: "levelled_off",
    Trend.NO_SIGNAL: "no_signal",
}
_MESSAGES = {
    Trend.FALLING: "The curve is still improving: {more} should give {then}.",
    Trend.LEVEL: "The curve has levelled off: better features, labels or models should help more than extra rows.",
    Trend.NO_SIGNAL: "The predictions show no signal: they are no better than chance.",
    Trend.AT_BASELINE: "The {name} stays near that of a fixed answer, so it cannot show what more data brings.",
    Trend.TOO_SMALL: "This pilot is too small to tell what more data would bring.",
    Trend.TOO_FEW_MISTAKES: "There are too few mistakes to tell what more data would bring.",
    Trend.RISING: "The {name} gets worse with more data, so this curve cannot tell what more would bring.",
    Trend.UNCLEAR: "The curve does not yet show whether more data will help.",
}


def give_verdict(outlook: Outlook, terms: Terms, target: TargetPlan | None, cheapest_size: int | None) -> Verdict:
    curve, forecast, trend = outlook.curve, outlook.forecast, outlook.trend
    ahead = LOOK_AHEAD * curve.rows
    then, more = float(forecast.quantile(0.5, ahead)), terms.amount(ahead, groups_for(curve, ahead))
    message = _MESSAGES[trend].format(name=terms.name, then=terms.phrase(then, "about"), more=more)
    batch = _next_batch(outlook, target, cheapest_size)
    return Verdict(
        outcome=_OUTCOMES.get(trend, "cannot_tell"),
        message=message,
        next_batch=batch,
        next_batch_groups=groups_for(curve, batch),
    )


def _next_batch(outlook: Outlook, target: TargetPlan | None, cheapest_size: int | None) -> int:
    """Towards the target or else the cheapest size, in a step large enough to show and small enough to trust."""
    curve, trend = outlook.curve, outlook.trend

    def towards(size: int) -> int:
        return rounded_up(min(max(size - curve.rows, curve.rows // 4, 1), (LOOK_AHEAD - 1) * curve.rows))

    if trend is Trend.TOO_SMALL and isinstance(curve, PilotCurve):
        return 2 * rows_to_judge(curve) - curve.rows
    if trend in (Trend.NO_SIGNAL, Trend.RISING):
        return 0
    if target and target.outcome == "reachable" and target.size:
        # At the median size, the target is as likely missed as met, so a study could not stop there.
        twice = 2 * max(target.size, curve.rows)
        return towards(min(target.assured_size or twice, twice))
    if cheapest_size is not None and trend in (Trend.FALLING, Trend.LEVEL, Trend.AT_BASELINE):
        return towards(cheapest_size) if cheapest_size > curve.rows else 0
    if target and target.outcome in ("already_met", "unreachable"):
        return 0
    is_flat = trend in (Trend.LEVEL, Trend.AT_BASELINE)
    return curve.rows if not is_flat or (target and _is_worth_settling(outlook, target.error)) else 0


def _is_worth_settling(outlook: Outlook, goal: float) -> bool:
    """On a level curve, a pilot's luck can hide that the target is in reach, and more rows take that luck away."""
    rows, forecast = outlook.curve.rows, outlook.forecast
    low, high = forecast.quantiles((0.05, 0.95), rows)
    is_vague = isinstance(outlook.curve, PilotCurve) and high - low > 2 * WORTHWHILE_FALL * goal
    return is_vague and forecast.probability(goal, VALIDATED_TIMES * rows) >= WORTH_A_TRY
