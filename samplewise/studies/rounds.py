"""What a round measured, beside what the round before had forecast."""

import math

from samplewise.findings import Finding
from samplewise.planning import Terms
from samplewise.planning.blocks import LossInterval
from samplewise.planning.plan import forecast_points
from samplewise.planning.terms import level
from samplewise.questions.learning_curve.answer import outlooks_of
from samplewise.questions.learning_curve.measurement import Measurement
from samplewise.questions.learning_curve.parameters import LearningCurveParameters
from samplewise.questions.learning_curve.wording import terms_for
from samplewise.studies.study import Round


def measured_round(
    round: Round, parameters: LearningCurveParameters, present: LossInterval, before: Measurement | None
) -> Round:
    terms, measured = terms_for(parameters), _interval(present)
    size = terms.amount(round.rows, None)
    changes: dict[str, object] = {"status": "succeeded", "measured": measured}
    if before is None:
        return round.model_copy(update=changes | {"message": f"{size} gave {terms.phrase(measured.error)}."})
    expected = _interval(forecast_points(outlooks_of(before)[0], [round.rows], parameters, terms)[0])
    agrees = as_forecast(measured, expected)
    message = f"{size} gave {terms.phrase(measured.error)}, {_comparison(measured, expected, parameters, terms)}"
    findings = [*round.findings, *([] if agrees else [Finding("forecast_missed", message)])]
    return round.model_copy(
        update=changes | {"expected": expected, "as_forecast": agrees, "message": message, "findings": findings}
    )


def as_forecast(measured: LossInterval, expected: LossInterval) -> bool:
    """Whether the gap is within both margins, each on the side that faces the other, added as independent errors."""
    lower, higher = sorted([measured, expected], key=lambda interval: interval.error)
    return higher.error - lower.error <= math.hypot(lower.high - lower.error, higher.error - higher.low)


def _comparison(
    measured: LossInterval, expected: LossInterval, parameters: LearningCurveParameters, terms: Terms
) -> str:
    low, high = map(terms.figure, terms.interval(expected.low, expected.high))
    forecast = f"{terms.rate(expected.error)}, with a {level(parameters.confidence)} range of {low} to {high}"
    if not as_forecast(measured, expected):
        way = "worse" if measured.error > expected.error else "better"
        return f"so the forecast missed: that is {way} than the {forecast}, by more than the measurement's noise."
    if expected.low <= measured.error <= expected.high:
        return f"as forecast: {forecast}."
    return f"which is within the measurement's own noise of the forecast: {forecast}."


def _interval(point: LossInterval) -> LossInterval:
    """Without the further fields of a subclass."""
    return LossInterval(**point.model_dump(include=set(LossInterval.model_fields)))
