"""A pilot's own words: its terms, and what its summary says besides the plan."""

import re
from dataclasses import replace

from samplewise.findings import Finding
from samplewise.forecast.trend import NEAR_BASELINE
from samplewise.metrics import METRICS, Metric
from samplewise.planning import Terms
from samplewise.planning.nouns import group_noun
from samplewise.planning.terms import level
from samplewise.questions.learning_curve.measurement import Measurement
from samplewise.questions.learning_curve.operating_point import Trade, other_side
from samplewise.questions.learning_curve.parameters import LearningCurveParameters
from samplewise.questions.learning_curve.result import OperatingPoint, Screening
from samplewise.report.formatting import count, number
from samplewise.tables.reading import SampleReading, listed, quoted

HELD_WITHIN = 0.02
_SCORES = {
    "error": "accuracy",
    "balanced_error": "balanced_accuracy",
    "escape_rate": "sensitivity",
    "false_reject_rate": "specificity",
}


def spoken_metric(parameters: LearningCurveParameters) -> Metric:
    """A goal that was given as a score is spoken of as one: accuracy, and not its error."""
    metric = METRICS[parameters.metric_name]
    if parameters.target_score is None or metric.is_score:
        return metric
    return METRICS[_SCORES.get(parameters.metric_name, parameters.metric_name)]


def terms_for(parameters: LearningCurveParameters, reading: SampleReading | None = None) -> Terms:
    """Groups get their name from the `reading`, which knows the column even if it was guessed."""
    terms = replace(Terms.of(spoken_metric(parameters)), group_name=group_noun(reading.group if reading else None))
    if parameters.at_specificity:
        return replace(terms, condition=f" at {level(parameters.at_specificity)} specificity")
    if parameters.at_precision:
        return replace(terms, condition=f" at {level(parameters.at_precision)} precision")
    return terms


def error_terms(parameters: LearningCurveParameters) -> Terms:
    """For figures that are about all mistakes, whatever the metric."""
    return Terms.of(METRICS["accuracy" if spoken_metric(parameters).is_score else "error"])


def in_own_words(finding: Finding, terms: Terms) -> Finding:
    """The table's findings count "groups", where the user counts patients or lots."""
    if finding.code not in ("group_detected", "scarce_class"):
        return finding
    return replace(finding, message=re.sub(r"(?<=\d )groups\b", terms.group_name, finding.message))


def baseline_answer(measurement: Measurement) -> str:
    return quoted(measurement.classes[int(measurement.shares.argmax())]) if measurement.classes else "the mean"


def about_baseline(
    parameters: LearningCurveParameters, measurement: Measurement, terms: Terms, now: float
) -> Finding | None:
    """Says so if the target, or else the present error, is no better than an answer that needs no model."""
    metric, baseline, goal = METRICS[parameters.metric_name], measurement.baseline, parameters.target_loss
    if metric.family == "probabilities":
        always = f"Always giving each class's share as its probability has {terms.phrase(baseline)}"
    else:
        always = f"Always answering {baseline_answer(measurement)} gives {terms.phrase(baseline)}"
    if metric.family == "one class":
        cure = "Plan for sensitivity at a fixed specificity (`at_specificity`), which holds both sides."
    elif metric.confusion == "error":
        cure = "To judge how well the rarer classes are found, plan for AUC or balanced accuracy (`metric=auc`)."
    else:
        cure = "Choose a stricter target."
    if goal is not None and goal >= baseline - 1e-12:
        return Finding("target_at_baseline", f"{always}, so meeting this target shows nothing. {cure}")
    if metric.confusion == "error" and now > NEAR_BASELINE * baseline and measurement.shares.max() > 2 / 3:
        return Finding("near_baseline", f"{always}, and the model does little or no better. {cure}")
    return None


def with_sides(terms: Terms, parameters: LearningCurveParameters, point: OperatingPoint) -> Terms:
    """A metric about one class never stands without its other side, unless that is held where it was asked to be."""
    metric, rate = spoken_metric(parameters), Terms().figure
    if asked := parameters.at_specificity or parameters.at_precision:
        found = point.specificity if parameters.at_specificity else point.precision
        remark = f"; on unseen rows, the threshold chosen for that gave {other_side(parameters, metric, point)}"
        return replace(terms, other_side=remark) if abs(asked - found) > HELD_WITHIN else terms
    cheapest = f"the cheapest threshold, a probability of about {number(point.threshold, 2)}"
    if metric.about:
        threshold = f"That is at {cheapest}." if parameters.miss_ratio else ""
        return replace(terms, other_side=f", with {other_side(parameters, metric, point)}", threshold=threshold)
    sides = f"{rate(point.sensitivity)} sensitivity and {rate(point.specificity)} specificity"
    return replace(terms, threshold=f"Costs are counted at {cheapest}, with {sides}.")


def about_threshold(parameters: LearningCurveParameters, terms: Terms, now: OperatingPoint, trade: Trade) -> str:
    assert parameters.target_loss is not None
    metric, on_votes = spoken_metric(parameters), f" on the votes of {trade.scorer}" * bool(trade.scorer)
    price, before = other_side(parameters, metric, trade.point), other_side(parameters, metric, now).partition(" ")[0]
    return (
        f"Moving the threshold to {number(trade.point.threshold, 2)}{on_votes} gives "
        f"{terms.phrase(parameters.target_loss)} today, at the price of {price} in place of {before}."
    )


def screened_unit(screening: Screening, terms: Terms) -> str:
    return terms.group_name if screening.unit == "groups" else screening.unit


def about_screening(screening: Screening, terms: Terms) -> str:
    return (
        f"To keep the pilot's class mix, that means screening about {count(screening.items)} "
        f"{screened_unit(screening, terms)} to find {count(screening.cases)} of "
        f"{listed(map(quoted, screening.classes), 2)}."
    )
