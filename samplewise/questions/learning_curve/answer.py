"""From what was measured to the result. Nothing here needs the pilot's rows, so a new target is answered at once."""

from dataclasses import replace

import numpy as np

from samplewise.findings import Finding
from samplewise.forecast import PilotCurve
from samplewise.forecast.costs import CostModel
from samplewise.forecast.outlook import Outlook, most_promising
from samplewise.forecast.trend import LOOK_AHEAD, Trend
from samplewise.metrics import METRICS
from samplewise.planning import Terms, make_plan, plain_cost_model
from samplewise.planning.learners import Candidate, learner_phrase, learner_plan
from samplewise.planning.summary import summarise
from samplewise.planning.target import HORIZON_TIMES, check_target, target_outcome
from samplewise.planning.test_set import Scatter, TestSet
from samplewise.questions.learning_curve import wording
from samplewise.questions.learning_curve.bayes_error import bayes_error_bounds
from samplewise.questions.learning_curve.measurement import Curves, MeasuredLearner, Measurement
from samplewise.questions.learning_curve.operating_point import best_trade, operating_point
from samplewise.questions.learning_curve.parameters import LearningCurveParameters
from samplewise.questions.learning_curve.result import (
    MAX_LISTED_CLASSES,
    Baseline,
    ClassFigures,
    LearningCurveResult,
)
from samplewise.tables.sample import LEADING_FINDINGS

_HAS_SIGNAL = (Trend.FALLING, Trend.LEVEL, Trend.AT_BASELINE, Trend.UNCLEAR, Trend.TOO_FEW_MISTAKES)


def outlooks_of(measurement: Measurement, *, of_costs: bool = False) -> tuple[Outlook, list[Outlook]]:
    """That of the best learner at each size, and each learner's own."""
    baseline = None if of_costs else measurement.baseline

    def curve_of(curves: Curves) -> PilotCurve:
        return (of_costs and curves.cost) or curves.loss

    outlooks = [Outlook.of(curve_of(learner.curves), baseline) for learner in measurement.learners]
    if not measurement.best:
        return outlooks[0], outlooks
    return Outlook.of_best(curve_of(measurement.best), outlooks, baseline), outlooks


def answer(parameters: LearningCurveParameters, measurement: Measurement) -> LearningCurveResult:
    """`parameters` may differ from those that it was measured with in `PlanningFields` only."""
    metric, terms = METRICS[parameters.metric_name], wording.terms_for(parameters, measurement.reading)
    check_target(parameters, Terms.of(metric), measurement.baseline)
    overall, outlooks = outlooks_of(measurement)
    cost_model, cost_outlooks = _cost_model(parameters, measurement, overall)
    judged_by = cost_outlooks if cost_outlooks and parameters.miss_ratio and not parameters.target_loss else outlooks
    # A far-off crossing of one learner's forecast counts only where the plan itself rests on one.
    is_reachable = (
        parameters.target_loss and target_outcome(overall, parameters.target_loss, parameters.assurance) == "reachable"
    )
    farthest = (HORIZON_TIMES if is_reachable else LOOK_AHEAD) * overall.curve.rows
    learner = measurement.learners[most_promising(judged_by, parameters.target_loss, farthest)]

    goal, trade = parameters.target_loss, None
    if goal and metric.about and not terms.condition and _is_short_of(overall, goal):
        trade = best_trade(measurement, metric, goal)
        learner = trade.learner if trade else learner

    now = None
    if learner.portrait.sides and (metric.about or parameters.miss_ratio):
        now = operating_point(learner.portrait.sides, measurement.positive_share)
    terms = replace(terms, learner=learner_phrase(learner.title, len(outlooks)))
    terms = wording.with_sides(terms, parameters, now) if now else terms
    test_set = _test_set(parameters, measurement, learner)
    knn_curve = next((one.curves.loss for one in measurement.learners if one.name == "knn"), None)
    plan = make_plan(overall, parameters, terms, test_set=test_set, cost_model=cost_model, kier_aach_curve=knn_curve)
    if trade and now and plan.target:
        plan.target.outcome = "undetermined" if plan.target.outcome == "unreachable" else plan.target.outcome
        instead = wording.about_threshold(parameters, terms, now, trade)
        plan.summary = summarise(parameters, terms, plan, instead, "If that price is too high")
    baseline = wording.about_baseline(parameters, measurement, terms, plan.held.error)
    if baseline and baseline.code == "target_at_baseline":
        plan.summary = summarise(parameters, terms, plan, proviso="If you keep this target")

    batch, scarcity = plan.verdict.next_batch, measurement.scarcity
    screening = scarcity.screening(batch, parameters.assurance) if scarcity and batch else None
    bounds = bayes_error_bounds(parameters, measurement, overall.forecast)
    findings = [*(wording.in_own_words(found, terms) for found in measurement.findings), *plan.findings]
    if bounds and bounds.rules_out_target:
        findings.append(Finding("features_limit", bounds.message))
    findings += filter(None, [baseline])
    sentences = [
        *(found.message for found in findings if found.code in LEADING_FINDINGS or found.code == "target_at_baseline"),
        plan.summary,
        *(found.message for found in findings if found.code in ("near_baseline", "no_signal")),
        wording.about_screening(screening, terms) if screening else "",
    ]
    result = LearningCurveResult(
        **dict(plan) | {"summary": " ".join(filter(None, sentences)), "findings": findings},
        learner=learner.name,
        learners=[
            learner_plan(
                Candidate(one.name, one.title, one.curves.points, outlook, one.recipe),
                plan,
                parameters,
                terms,
                test_set if measurement.best else None,
            )
            for one, outlook in zip(measurement.learners, outlooks, strict=True)
        ],
        baseline=Baseline(error=measurement.baseline, score=1 - measurement.baseline if terms.is_score else None),
        operating_point=now,
        threshold_for_target=trade.point.model_copy(update={"scorer": trade.scorer}) if trade else None,
        screening=screening,
        bayes_error=bounds,
        classes=_class_figures(measurement, learner),
        curve=measurement.overall.points,
        data=measurement.reading,
    )
    result._measurement = measurement
    return result


def _cost_model(
    parameters: LearningCurveParameters, measurement: Measurement, overall: Outlook
) -> tuple[CostModel | None, list[Outlook]]:
    """Also each learner's outlook for costs, where that is not the metric's own."""
    if not (parameters.label_cost and parameters.predictions):
        return None, []
    if not measurement.overall.cost:
        return plain_cost_model(overall, parameters, measurement.counted_share), []
    outlook, outlooks = outlooks_of(measurement, of_costs=True)
    if not (parameters.miss_cost and parameters.false_alarm_cost):
        return plain_cost_model(outlook, parameters), outlooks
    share = measurement.positive_share
    stake = parameters.predictions * (parameters.miss_cost * share + parameters.false_alarm_cost * (1 - share))
    return CostModel(outlook.forecast, outlook.curve.rows, parameters.label_cost, stake), outlooks


def _test_set(parameters: LearningCurveParameters, measurement: Measurement, learner: MeasuredLearner) -> TestSet:
    curve, metric = learner.curves.loss, METRICS[parameters.metric_name]
    test_set = TestSet(likeness=learner.portrait.likeness, rows_per_group=curve.groups and curve.rows / curve.groups)
    if metric.confusion in ("error", "recall") and curve.family != "threshold":
        return replace(test_set, share=measurement.counted_share)
    if metric is METRICS["auc"] and measurement.positives is not None:
        return replace(test_set, formula="auc", share=measurement.positive_share)
    loss, rate, error = float(curve.link.to_loss(curve.losses[-1])), curve.losses[-1], curve.standard_errors[-1]
    # The pilot's scatter is for its own class mix. Real items hold the scarcest class more thinly.
    thinning = float((measurement.class_counts / curve.rows / measurement.shares).max())
    scatter = Scatter(
        loss - float(curve.link.to_loss(max(rate - error, 0))), loss, round(learner.tested_rows * thinning)
    )
    formula = "proportion" if metric.confusion else None
    return replace(test_set, formula=formula, share=measurement.counted_share, scatter=scatter)  # type: ignore[arg-type]


def _is_short_of(outlook: Outlook, goal: float) -> bool:
    """Whether a pilot with some signal probably misses the goal at the usual threshold."""
    return outlook.trend in _HAS_SIGNAL and outlook.forecast.probability(goal, outlook.curve.rows) < 0.5


def _class_figures(measurement: Measurement, learner: MeasuredLearner) -> list[ClassFigures]:
    recall, gain = learner.portrait.recall, learner.portrait.recall_gain
    return [
        ClassFigures(
            name=measurement.classes[code],
            rows=measurement.class_counts[code],
            recall=round(recall[code], 4),
            recall_gain=round(gain[code], 4),
        )
        for code in np.lexsort((recall, -gain))[:MAX_LISTED_CLASSES]
    ]
