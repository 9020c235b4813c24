"""From what the k-NN engine measured to a learner's curve, and to what the forecaster reads."""

import math
from collections.abc import Sequence

import numpy as np

from samplewise.forecast.curves import Neighbours, PilotCurve, SignalTest, Trace, pilot_sizes
from samplewise.learners.base import Arrays, LossCurve, Portrait, Results, Sides
from samplewise.learners.experiment import Experiment
from samplewise.learners.knn.curve import KnnCurve, combine
from samplewise.learners.knn.design import Design
from samplewise.learners.knn.neighbourhoods import distance_growth, softened_errors
from samplewise.learners.likeness import design_effect
from samplewise.metrics import Scoring
from samplewise.metrics.confusion import ConfusionLoss
from samplewise.metrics.predictions import sum_by

_WIDE_DOUBLINGS = -4
_WIDE_NOISE = 0.3
"""Among a sixteenth of the rows, the nearest is any of many. That mean has this share of the noise."""


class ExactResults(Results):
    def __init__(self, experiment: Experiment, design: Design, tallies: Sequence[Arrays]) -> None:
        self._experiment, self._design, self._tallies = experiment, design, tallies
        self._own = self._combine(experiment.scoring)

    def _combine(self, scoring: Scoring) -> KnnCurve:
        return combine(self._design, scoring.confusion_loss(len(self._design.class_counts)), self._tallies)

    def curve(self, scoring: Scoring) -> LossCurve:
        """Any but the experiment's own metric must rest on the classes' recalls alone, as the plain error does."""
        design = self._design
        curve = self._own if scoring is self._experiment.scoring else self._combine(scoring)
        first_rows = design.tested[np.flatnonzero(np.diff(design.tested_units, prepend=-1))]
        blocks, signs = self._experiment.halves(first_rows)
        shifts = signs.T @ sum_by(blocks, curve.influence, len(signs))
        losses = curve.loss + np.vstack([np.zeros_like(curve.loss), shifts, -shifts])
        for_forecast = pilot_curve(curve, design, scoring, self._experiment.pilot.width)
        return LossCurve(design.sizes, losses, curve.standard_error, for_forecast, curve.k)

    def portrait(self, scoring: Scoring) -> Portrait:
        design, curve = self._design, self._own
        loss = scoring.confusion_loss(len(design.class_counts))
        counted = loss.chosen(len(design.class_counts))[design.labels[design.tested]]
        likeness = design_effect(curve.right[counted], None if design.groups is None else design.tested_units[counted])
        sides = None if scoring.named is None else self._sides(scoring, loss.shares(design.class_counts))
        return Portrait(curve.recall[:, -1], curve.recall_gain, likeness, sides)

    def _sides(self, scoring: Scoring, shares: np.ndarray) -> Sides:
        named, curve = scoring.named, self._own
        assert named is not None
        right, claimed = shares[named] * curve.recall[named, -1], curve.claimed[named]
        if len(shares) == 2:
            claimed = (shares * (1 - curve.recall[:, -1])).sum() - (shares[named] - right)
        if scoring.side == "positive":
            return Sides.of(right, claimed, shares[named], np.array(0.5))
        return Sides.of(1 - shares[named] - claimed, shares[named] - right, 1 - shares[named], np.array(0.5))


def pilot_curve(curve: KnnCurve, design: Design, scoring: Scoring, width: int) -> PilotCurve:
    """`curve` must include the `pilot_sizes` that hold k rows. Its other sizes have no say in the plan."""
    rows, counts = len(design.labels), design.class_counts
    kept = np.isin(curve.sizes, pilot_sizes(design.units, math.ceil(min(design.ks) * design.units / rows)))
    loss, sizes = scoring.confusion_loss(len(counts)), curve.sizes[kept] * rows / design.units
    by_row = (scoring.importance(counts) / design.tested_counts)[design.labels[design.tested]]
    neighbours = Neighbours(
        k=int(curve.k[-1]),
        errors=curve.error[kept],
        nearest_errors=curve.nearest_error[kept],
        chance_error=ConfusionLoss(prevalence=scoring.prevalence).chance(counts),
        softened_errors=softened_errors(curve.neighbourhoods, by_row),
        distance_growth=distance_growth(curve.neighbourhoods),
    )
    smooth, unknown = neighbours.nearest_errors / neighbours.chance_error, np.zeros(len(sizes))
    tests = _tests(sizes, curve.nearest_recall[:, kept], design)
    return PilotCurve(
        sizes=sizes,
        losses=curve.loss[kept],
        standard_errors=curve.standard_error[kept],
        learner="knn",
        metric=loss.name,
        family=scoring.family,
        chance=loss.chance(counts),
        cases=scoring.cases(counts, design.tested_counts),
        rows=rows,
        groups=None if design.groups is None else design.units,
        classes=len(counts),
        width=width,
        traces=(Trace("knn", sizes, curve.loss[kept], smooth, unknown, unknown, tests),),
        neighbours=neighbours,
    )


def _tests(sizes: np.ndarray, recall: np.ndarray, design: Design) -> tuple[SignalTest, ...]:
    """Without signal, the recalls of 1-NN sum to 1 at every size and class mix, which is not so for k-NN."""
    doublings, others = np.log2(sizes / sizes[-1]), len(recall) - 1
    agreement, noise = (recall.sum(axis=0) - 1) / math.sqrt(others), 1 / math.sqrt(design.tested_units[-1] + 1)
    tests = [SignalTest(float(agreement[doublings >= -1.1].mean()), noise)]
    if doublings[0] <= _WIDE_DOUBLINGS:
        tests.append(SignalTest(float(np.interp(_WIDE_DOUBLINGS, doublings, agreement)), _WIDE_NOISE * noise))
    return tuple(tests)
