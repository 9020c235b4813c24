"""Whether a study should go on or stop, and what to collect next."""

from typing import Literal

from pydantic import Field

from samplewise.findings import Finding
from samplewise.models import ResultPart
from samplewise.planning import Terms
from samplewise.planning.target import CONVINCING
from samplewise.planning.terms import level
from samplewise.questions.learning_curve.answer import answer
from samplewise.questions.learning_curve.measurement import Measurement
from samplewise.questions.learning_curve.parameters import LearningCurveParameters
from samplewise.questions.learning_curve.result import LearningCurveResult
from samplewise.questions.learning_curve.wording import terms_for
from samplewise.tables.reading import listed, quoted

Reason = Literal[
    "more_rows_help", "too_early_to_tell", "target_met", "out_of_reach", "budget_spent", "not_worth_it", "no_gain"
]

STRICTER = "looked_several_times"
MOST_LOOKS_COUNTED = 2
CLEAR_GAIN = 2
"""A class is worth favouring if its rows gain this many times what the average class's do."""

_WHY_STOP: dict[Reason, str] = {
    "out_of_reach": "more rows are unlikely to reach the target. Better features, labels or models may.",
    "budget_spent": "the budget is spent, and the target has not been shown to be met.",
    "not_worth_it": "more labels would cost more than they save.",
    "no_gain": "more rows like these are not expected to help.",
}


class Advice(ResultPart):
    action: Literal["continue", "stop"]
    reason: Reason
    next_batch: int = Field(description="Rows to add, within the `budget`. 0 when the study should stop.")
    next_batch_groups: int | None = Field(description="With groups: `next_batch` in groups.")
    classes: list[str] = Field(description="Those that gain most from more rows of their own, if any stand out.")
    message: str


def assurance_to_stop(assurance: float, looks: int) -> float:
    """Each look is one more chance for a lucky measurement to end the study, so later looks ask for more.

    Looks share most of their rows, so their chances add up to far less than their number.
    """
    return round(1 - (1 - max(assurance, CONVINCING)) / min(looks, MOST_LOOKS_COUNTED), 12)


def advise(
    parameters: LearningCurveParameters, measurement: Measurement, looks: int
) -> tuple[LearningCurveResult, Advice]:
    """`looks` counts the measured rounds. A target that is met only by the standard of one look is planned strictly."""
    result, stricter = answer(parameters, measurement), _stricter(parameters, looks)
    if _is_met(result) and looks > 1 and not _is_met(cautious := answer(stricter, measurement)):
        message = (
            f"A single measurement like this would count as meeting the target. This study has looked {looks} "
            f"times, and each look could have been lucky, so it stops only when {level(stricter.assurance)} sure."
        )
        result = cautious
        result.findings.append(Finding(STRICTER, message))
    return result, _advice(parameters, result, terms_for(parameters, result.data))


def planned_with(
    parameters: LearningCurveParameters, result: LearningCurveResult, looks: int
) -> LearningCurveParameters:
    """The parameters that a result of `advise` answers."""
    return _stricter(parameters, looks) if any(found.code == STRICTER for found in result.findings) else parameters


def _stricter(parameters: LearningCurveParameters, looks: int) -> LearningCurveParameters:
    return parameters.model_copy(update={"assurance": assurance_to_stop(parameters.assurance, looks)})


def _is_met(result: LearningCurveResult) -> bool:
    return result.target is not None and result.target.outcome == "already_met"


def _advice(parameters: LearningCurveParameters, result: LearningCurveResult, terms: Terms) -> Advice:
    rows, groups, wanted = result.data.rows, result.data.groups, result.verdict.next_batch
    batch = min(wanted, max(parameters.budget - rows, 0)) if parameters.budget else wanted
    if _is_met(result) or not batch:
        reason = _reason_to_stop(result)
        message = f"Stop collecting: {_WHY_STOP.get(reason) or _target_met(result, terms, parameters.assurance)}"
        return Advice(action="stop", reason=reason, next_batch=0, next_batch_groups=None, classes=[], message=message)
    batch_groups, classes = groups and -(-batch * groups // rows), _classes_to_favour(result)
    message = f"Go on: collect {terms.more(batch, batch_groups)}"
    message += ", which is the rest of the budget." if batch < wanted else ", and add them to the study."
    if classes:
        message += f" Rows of {listed(map(quoted, classes))} gain most."
    is_clear = result.verdict.outcome == "more_data_helps"
    return Advice(
        action="continue",
        reason="more_rows_help" if is_clear else "too_early_to_tell",
        next_batch=batch,
        next_batch_groups=batch_groups,
        classes=classes,
        message=message,
    )


def _reason_to_stop(result: LearningCurveResult) -> Reason:
    if _is_met(result):
        return "target_met"
    if result.verdict.next_batch:
        return "budget_spent"
    if result.target and result.target.outcome == "unreachable":
        return "out_of_reach"
    return "not_worth_it" if result.costs and not result.costs.more_rows else "no_gain"


def _target_met(result: LearningCurveResult, terms: Terms, assurance: float) -> str:
    assert result.target is not None
    met = f"the target of {terms.phrase(result.target.error)} is met, with {level(assurance)} assurance."
    size = result.target.test_size
    return f"{met} Confirm it on a separate test set of {terms.rounded(size, result.held)}." if size else met


def _classes_to_favour(result: LearningCurveResult) -> list[str]:
    gains = [max(figures.recall_gain, 0) for figures in result.classes]
    enough = CLEAR_GAIN * sum(gains) / max(len(gains), 1)
    return [figures.name for figures in result.classes[:3] if figures.recall_gain > enough]
