"""A plan as a budget holder signs it: one recommendation, and a paragraph for the study's protocol."""

import math
from fractions import Fraction

from samplewise.planning.blocks import PlanningResult
from samplewise.planning.fields import PlanningFields
from samplewise.planning.summary import FAIR_CHANCE, about_budget
from samplewise.planning.terms import Terms, continued, level, rounded_up
from samplewise.planning.test_set import CONFIDENCE
from samplewise.report.formatting import count
from samplewise.report.model import Proposal

WARNING_FIRST = "Settle the warning below before you spend anything: it puts every figure here in doubt."


def propose(result: PlanningResult, fields: PlanningFields, terms: Terms) -> Proposal:
    size, reason = _training_size(result, fields, terms)
    paragraph = protocol(result, fields, terms, size, reason, is_met=_may_be_met(result))
    return Proposal(_recommendation(result, fields, terms), paragraph)


def protocol(
    result: PlanningResult, fields: PlanningFields, terms: Terms, size: int, reason: str, *, is_met: bool = False
) -> str:
    """`size` is the training rows in all that are proposed, and `reason` says why, after "Judged by a learning curve,".

    A target that `is_met` needs its test set collected, even with no more rows to train on.
    """
    target, now = result.target, result.held
    without_target = "lower the total cost" if result.costs else f"improve on {terms.phrase(now.error, 'about')}"
    goal = f"reach {terms.phrase(target.error)}" if target else without_target
    sentences = [
        f"The goal is to {goal}{terms.subject}, with {terms.learner or 'the model whose curve was measured'}.",
        f"Judged by a learning curve on {terms.amount(now.size, now.groups)}, {reason}.",
    ]
    test_size = _test_size(result)
    if target and test_size:
        margin = target.settling_margin if test_size != target.test_size else target.test_margin
        sentences.append(
            f"A separate test set of {terms.rounded(test_size, now)} measures the result to within "
            f"{terms.difference(margin or 0)} at {level(CONFIDENCE)} confidence."
        )
    elif not target:
        sentences.append("A test set can be sized once there is a target.")
    if size > now.size or is_met:
        sentences.append(_allowance(result, fields, terms, size - now.size, rounded_up(test_size) if test_size else 0))
    return " ".join(filter(None, sentences))


def _may_be_met(result: PlanningResult) -> bool:
    target = result.target
    return target is not None and (target.outcome == "already_met" or (target.met_probability or 0) >= FAIR_CHANCE)


def _test_size(result: PlanningResult) -> int | None:
    """Where no rows are added and the target may be met, the test must be large enough to settle that."""
    if not result.target:
        return None
    settling = None if result.verdict.next_batch else result.target.settling_test_size
    return max(result.target.test_size or 0, settling or 0) or None


def _assured_size(result: PlanningResult) -> int | None:
    target = result.target
    if target and target.outcome == "reachable" and (target.assured_size or 0) > result.held.size:
        return target.assured_size
    return None


def _cheapest_size(result: PlanningResult) -> int | None:
    """A target within reach goes before costs, as it does in the verdict."""
    is_for_target = result.target is not None and result.target.outcome == "reachable"
    return result.costs.best_size if result.costs and result.costs.more_rows and not is_for_target else None


def _recommendation(result: PlanningResult, fields: PlanningFields, terms: Terms) -> str:
    verdict, target, now = result.verdict, result.target, result.held
    if verdict.next_batch:
        batch = terms.more(verdict.next_batch, verdict.next_batch_groups)
        total = _assured_size(result) or _cheapest_size(result)
        if fields.budget and target and (odds := target.budget_probability) is not None and odds < fields.assurance:
            shortfall = continued(about_budget(terms, fields.budget, odds, now))
            if result.next_batch_passes(fields.budget):
                return f"Raise the budget or ease the target: {shortfall}"
            return f"Collect {batch}, then review the budget: {shortfall}"
        if total and rounded_up(total) > now.size + verdict.next_batch:
            return f"Aim for {terms.rounded(total, now)} of training data in all. Collect {batch} first, then review."
        return f"Collect {batch}, then review this plan{'' if total else ' before you fix the budget'}."
    if _may_be_met(result) and (test_size := _test_size(result)):
        return f"Collect no more training data. Check the result on a test set of {terms.rounded(test_size, now)}."
    if verdict.outcome == "no_signal":
        return "Collect no more data yet. First find out why the predictions are no better than chance."
    if target and target.outcome == "unreachable":
        return "Do not buy more data for this target. Improve the features, labels or model, or ease the target."
    if result.costs and not result.costs.more_rows:
        return "Collect no more training data: it is not expected to pay for itself."
    return f"Collect no more training data for now. {verdict.message}"


def _training_size(result: PlanningResult, fields: PlanningFields, terms: Terms) -> tuple[int, str]:
    target, now, batch = result.target, result.held, result.verdict.next_batch
    assurance = f"{level(fields.assurance)} assurance"
    if batch and (size := _assured_size(result)):
        total = max(rounded_up(size), now.size + batch)
        return total, f"training on {terms.exact(total, now)} reaches it with {assurance}"
    if batch and (size := _cheapest_size(result)):
        return rounded_up(size), f"training on {terms.rounded(size, now)} has the lowest expected total cost"
    if target and target.outcome == "already_met":
        return now.size, f"the data in hand reach it with {assurance}"
    total = now.size + batch
    next_stage = f"the next stage brings the training set to {terms.exact(total, now)}, followed by a review"
    step = next_stage if batch else "no more training data is proposed"
    if target is None:
        return total, step
    if size := target.size_beyond(now.size):
        likely = terms.rounded(size, now)
        return total, f"about {likely} are as likely as not to reach it. As no size has {assurance} yet, {step}"
    return total, f"no size is known to reach it with {assurance}, so {step}"


def _allowance(result: PlanningResult, fields: PlanningFields, terms: Terms, training: int, test: int) -> str:
    """Only what is still to be collected can drop out."""
    now, kept = result.held, 1 - Fraction(str(fields.dropout))
    training, test = (math.ceil(now.units_in(rows) / kept) for rows in (training, test))
    if not training + test:
        return ""
    allowance = f"Allowing for {level(fields.dropout)} dropout" if fields.dropout else "With no allowance for dropout"
    if not (training and test):
        purpose = "training" if training else "the test"
        return f"{allowance}, that takes {count(training + test)} new {terms.unit(now)} for {purpose}."
    return (
        f"{allowance}, that takes {count(training)} new {terms.unit(now)} for training and {count(test)} for the "
        f"test, or {count(training + test)} in all."
    )
