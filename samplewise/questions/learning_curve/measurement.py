"""All that was measured on a pilot, as plain data. Any target, budget or cost can be planned from it alone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from samplewise.findings import Finding
from samplewise.forecast import PilotCurve
from samplewise.forecast.curves import Floats
from samplewise.learners.base import LossCurve, Portrait, Results, Sides
from samplewise.learners.best import compared
from samplewise.metrics import Scoring
from samplewise.planning.blocks import CurvePoint
from samplewise.questions.learning_curve.scoring import cost_scoring
from samplewise.questions.learning_curve.screening import Scarcity, scarcity
from samplewise.questions.learning_curve.setup import Setup
from samplewise.report.formatting import count
from samplewise.tables.reading import SampleReading, listed, quoted


@dataclass(frozen=True)
class Curves:
    points: list[CurvePoint]
    """As they are reported."""
    loss: PilotCurve
    cost: PilotCurve | None
    """What money is counted on, where that is not `loss`."""


@dataclass(frozen=True)
class MeasuredLearner:
    name: str
    title: str
    recipe: str | None
    tested_rows: int
    curves: Curves
    portrait: Portrait


@dataclass(frozen=True)
class Measurement:
    learners: list[MeasuredLearner]
    best: Curves | None
    """With several learners."""
    scorer: tuple[str, Sides] | None
    """The title and the trade of a learner that stands in for a lone exact k-NN's scores."""
    baseline: float
    classes: tuple[str, ...]
    class_counts: Floats
    shares: Floats
    """Of the classes among real items."""
    positives: Floats | None
    """Whether each class counts as positive."""
    counted_share: float
    """Of real items, the share that the metric counts."""
    scarcity: Scarcity | None
    reading: SampleReading
    findings: list[Finding]

    @property
    def overall(self) -> Curves:
        return self.best or self.learners[0].curves

    @property
    def positive_share(self) -> float:
        assert self.positives is not None
        return float(self.shares @ self.positives)


def measure(setup: Setup, results: Sequence[Results]) -> Measurement:
    """`results` are those of `setup.all_learners`."""
    experiment, pilot, real = setup.experiment, setup.experiment.pilot, setup.scoring
    scoring, for_costs, own = experiment.scoring, cost_scoring(setup.parameters, real), results[: len(setup.learners)]
    losses = _curves(setup, own, scoring)
    is_same = for_costs is None or (for_costs.metric.confusion or for_costs.metric) == (
        scoring.metric.confusion or scoring.metric
    )
    costs = [None] * len(losses) if for_costs is None or is_same else _curves(setup, own, for_costs)
    curves = [
        Curves(_points(setup, loss), loss.for_forecast, cost.for_forecast if cost else None)
        for loss, cost in zip(losses, costs, strict=True)
    ]
    in_use = for_costs if for_costs and for_costs.threshold and not scoring.threshold else scoring
    shares = pilot.class_counts / pilot.rows if real.prevalence is None else real.prevalence
    trade = results[-1].portrait(scoring).trade if setup.scorer else None
    sample = setup.learners[0].as_seen(setup.sample)
    return Measurement(
        learners=[
            MeasuredLearner(
                one.name, one.title, one.recipe, one.tested_rows, its_curves, _portrait(its_results, scoring, in_use)
            )
            for one, its_curves, its_results in zip(setup.learners, curves, own, strict=False)
        ],
        best=curves[-1] if len(own) > 1 else None,
        scorer=(setup.scorer.title, trade) if setup.scorer and trade else None,
        baseline=real.baseline(pilot.labels),
        classes=setup.sample.classes,
        class_counts=pilot.class_counts,
        shares=shares,
        positives=None if real.named is None else real.positives(pilot.classes),
        counted_share=float(shares @ real.confusion_loss(pilot.classes).chosen(pilot.classes))
        if real.metric.confusion
        else 1.0,
        scarcity=None if real.prevalence is None else scarcity(pilot, real.prevalence, setup.sample.classes),
        reading=sample.reading,
        findings=[
            *sample.findings,
            *setup.findings,
            *(found for one in own for found in one.findings),
            *_findings(setup),
        ],
    )


def _curves(setup: Setup, results: Sequence[Results], scoring: Scoring) -> list[LossCurve]:
    """Each learner's and, with several, then the best one's."""
    curves = [one.curve(scoring) for one in results]
    return curves if len(curves) == 1 else compared(curves, setup.experiment.pilot)


def _portrait(results: Results, scoring: Scoring, in_use: Scoring) -> Portrait:
    portrait = results.portrait(scoring)
    return portrait if in_use is scoring else replace(portrait, sides=results.portrait(in_use).sides)


def _points(setup: Setup, curve: LossCurve) -> list[CurvePoint]:
    experiment, pilot = setup.experiment, setup.experiment.pilot
    reported = (
        experiment.asked_sizes
        if len(experiment.asked_sizes)
        else np.rint(curve.for_forecast.sizes * pilot.units / pilot.rows)
    )
    positions = np.minimum(np.searchsorted(curve.sizes, reported), len(curve.sizes) - 1)
    is_score, is_rate = experiment.scoring.metric.is_score, curve.for_forecast.link.unit is None

    def rounded(value: float, digits: int) -> float:
        return round(float(value), digits) if is_rate else float(f"{value:.{digits}g}")

    return [
        CurvePoint(
            size=round(pilot.in_rows(curve.sizes)[at]),
            groups=None if pilot.groups is None else curve.sizes[at],
            error=rounded(curve.losses[0, at], 7),
            standard_error=rounded(curve.standard_errors[at], 6),
            score=round(1 - curve.losses[0, at], 7) if is_score else None,
            k=curve.k[at] if experiment.k == "best" and curve.k is not None else None,
        )
        for at in positions
    ]


def _findings(setup: Setup) -> Iterator[Finding]:
    rows, parameters, scoring = setup.experiment.pilot.rows, setup.parameters, setup.scoring
    if sampled := [f"{count(one.tested_rows)} for {one.title}" for one in setup.learners if one.tested_rows < rows]:
        yield Finding(
            "rows_sampled",
            f"Training drew on all {count(rows)} rows, and a random part served as test cases: {listed(sampled)}. "
            "The standard errors and ranges count that.",
        )
    is_guessed = scoring.named is not None and not (parameters.positive_class or parameters.negative_class)
    if is_guessed and scoring.named is not None and not scoring.metric.is_within_classes:
        name = quoted(setup.sample.classes[scoring.named])
        message = f"Took {name}, the rarer class, as positive. `positive_class` chooses."
        yield Finding("positive_class_guessed", message)
    if setup.experiment.scoring.prevalence is not None:
        message = "Results are weighted to the given prevalence. Training sizes are for rows in the pilot's class mix."
        yield Finding("prevalence_applied", message)
    elif scoring.prevalence is not None:
        message = f"The prevalence sets the screening, costs and test size, but not the {scoring.metric.name}."
        yield Finding("prevalence_applied", f"{message} Training sizes are for rows in the pilot's class mix.")
