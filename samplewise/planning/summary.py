"""A plan in a few plain sentences."""

from collections.abc import Iterator

from samplewise.planning.blocks import CostPlan, ForecastPoint, PlanningResult, TargetPlan
from samplewise.planning.fields import PlanningFields
from samplewise.planning.terms import Terms, chance, continued, level, money, rounded_up
from samplewise.report.formatting import count

FAIR_CHANCE = 1 / 3
"""From this probability that a target is met, it is worth testing."""
_OVERSHADOWING = {"pilot_too_small", "no_signal"}
"""Findings after which the verdict is the whole answer."""


def summarise(fields: PlanningFields, terms: Terms, plan: PlanningResult, instead: str = "", proviso: str = "") -> str:
    """`instead` is a way to meet the target without more rows. It goes first, and silences a gloomy forecast.

    `proviso` says when the advice to collect holds, as in "If that price is too high".
    """
    sentences = list(_answer(fields, terms, plan, instead))
    if plan.costs:
        sentences.append(_about_costs(terms, plan.costs, plan.held, has_target=plan.target is not None))
        proviso = proviso or ("If the target matters more" if plan.target and not plan.costs.more_rows else "")
    elif plan.target and plan.verdict.outcome == "levelled_off":
        proviso = proviso or "To be surer about the target"
    if plan.verdict.next_batch:
        if plan.next_batch_passes(fields.budget):
            proviso = f"{proviso}, and if the budget can grow" if proviso else "If the budget can grow"
        advice = f"Collect {terms.more(plan.verdict.next_batch, plan.verdict.next_batch_groups)}, then ask again."
        sentences.append(f"{proviso}, {continued(advice)}" if proviso else advice)
    text = " ".join(filter(None, sentences))
    return f"With {terms.learner}, {continued(text)}" if terms.learner else text


def _answer(fields: PlanningFields, terms: Terms, plan: PlanningResult, instead: str) -> Iterator[str]:
    target, now = plan.target, plan.held
    present = _about_present(fields, terms, now)
    is_open = target is None or target.outcome in ("unreachable", "undetermined")
    # A saving is reason enough to collect, however flat the curve looks.
    trend = "" if plan.costs and plan.costs.more_rows else plan.verdict.message
    if is_open and any(finding.code in _OVERSHADOWING for finding in plan.findings):
        yield from (plan.verdict.message, present)
    elif target is None:
        yield from (present, trend)
    elif instead:
        yield from (instead, f"At the present threshold, {continued(present)}")
        yield "" if is_open else _about_size(fields, terms, target, now, "the target that way")
    elif target.met_probability is not None:
        yield from _may_be_met(fields, terms, target, now, present)
        yield trend if is_open else ""
    else:
        yield from (_about_target(fields, terms, target, now), present, trend if is_open else "")
    if fields.budget and target and target.budget_probability is not None:
        yield about_budget(terms, fields.budget, target.budget_probability, now)


def about_budget(terms: Terms, budget: int, probability: float, now: ForecastPoint) -> str:
    return f"The chance that {terms.exact(budget, now)} reach the target is {chance(probability)}."


def _about_present(fields: PlanningFields, terms: Terms, now: ForecastPoint) -> str:
    low, high = (terms.figure(value) for value in terms.interval(now.low, now.high))
    sentence = (
        f"Your {terms.amount(now.size, now.groups)} give {terms.phrase(now.error, 'about')} "
        f"({level(fields.confidence)} range: {low} to {high}){terms.other_side}."
    )
    return f"{sentence} {terms.threshold}".strip()


def _may_be_met(
    fields: PlanningFields, terms: Terms, target: TargetPlan, now: ForecastPoint, present: str
) -> Iterator[str]:
    assert target.met_probability is not None
    link = ", though the chance is only" if target.met_probability < FAIR_CHANCE else ": the chance is"
    yield f"The target, {terms.phrase(target.error)}, may be met already{link} {chance(target.met_probability)}."
    yield present
    if target.settling_test_size and target.settling_margin:
        cases, margin = terms.rounded(target.settling_test_size, now), terms.difference(target.settling_margin)
        yield f"A separate test set of about {cases} would settle it, to within {margin}."
    if target.outcome == "reachable":
        yield _about_size(fields, terms, target, now, "the target")


def _about_target(fields: PlanningFields, terms: Terms, target: TargetPlan, now: ForecastPoint) -> str:
    goal = terms.phrase(target.error)
    if target.outcome == "already_met":
        return f"The target, {goal}, is already met."
    if target.outcome == "unreachable":
        return f"More data alone is not expected to reach {goal}."
    if target.outcome == "reachable":
        return _about_size(fields, terms, target, now, goal)
    if target.size_low and target.size_low > now.size:
        fewest = terms.rounded(target.size_low, now)
        return f"Reaching {goal} is unlikely with fewer than {fewest}, and may not be possible at all."
    return f"It is not yet clear whether {goal} can be reached."


def _about_size(fields: PlanningFields, terms: Terms, target: TargetPlan, now: ForecastPoint, goal: str) -> str:
    """Of a target that is within reach. Sizes that the caller has already are left unsaid."""
    sure, sentences = f"{level(fields.assurance)} sure", []
    if target.size and target.size > now.size:
        likely, spread = terms.rounded(target.size, now), _spread(fields, target, now)
        sentences.append(f"Reaching {goal} should take about {likely}, {spread}.")
    elif target.met_probability is None:
        sentences.append(f"Your rows probably reach {goal} already, though that could be luck.")
    if not target.assured_size:
        sentences.append(f"It is too early to name a size that is {sure}.")
    elif target.assured_size > now.size:
        sentences.append(f"Plan for {terms.rounded(target.assured_size, now)} to be {sure}.")
    return " ".join(sentences)


def _spread(fields: PlanningFields, target: TargetPlan, now: ForecastPoint) -> str:
    low, high = (
        count(rounded_up(end)) if end and end > now.size else "" for end in (target.size_low, target.size_high)
    )
    rows = " rows" if now.groups else ""
    if low and high:
        return f"with a {level(fields.confidence)} range of {low} to {high}{rows}"
    if high:
        return f"and possibly up to {high}{rows}"
    return f"but could take as few as {low}{rows}, or far more" if low else "but could take far more"


def _about_costs(terms: Terms, costs: CostPlan, now: ForecastPoint, has_target: bool) -> str:
    if not costs.more_rows:
        text = "More labels are not expected to pay for themselves."
    else:
        text = (
            f"The total cost is lowest at about {terms.rounded(costs.best_size, now)}, which should save "
            f"{money(costs.cost_now - costs.cost_at_best)} ({saving_range(costs)})."
        )
    return f"Target aside, {continued(text)}" if has_target else text


def saving_range(costs: CostPlan) -> str:
    low, high = costs.saving_low or 0, costs.saving_high or 0
    if low < 0:
        return f"between a loss of {money(-low)} and a saving of {money(high)}"
    return f"between {money(low)} and {money(high)}"
