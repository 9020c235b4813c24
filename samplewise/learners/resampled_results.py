"""From a resampled learner's out-of-sample predictions to its curve, in any metric."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby

import numpy as np

from samplewise.forecast.curves import PilotCurve, SignalTest, Trace
from samplewise.learners.base import Arrays, LossCurve, Portrait, Results, Sides
from samplewise.learners.experiment import Experiment
from samplewise.learners.likeness import design_effect
from samplewise.learners.splits import Split, Splits, forecast_sizes
from samplewise.metrics import METRICS, Scoring
from samplewise.metrics.predictions import Halves, Predictions, Weights, standard_error, sum_by
from samplewise.metrics.ranking import area_under_curve
from samplewise.metrics.thresholds import outcomes_at_threshold, sweep

TRADE_POINTS = 200
MOST_RANKED_CLASSES = 10
_BOTH_WAYS = 1.35
"""Each pair of rows counts as a test case and as a training case, which adds to a cross-validated AUC's noise."""


@dataclass(frozen=True)
class AtSize:
    """The predictions of all fits of one size. Their only weighting is the pilot's own."""

    rows: np.ndarray
    predictions: Predictions

    @classmethod
    def of(cls, experiment: Experiment, fits: Sequence[tuple[np.ndarray, Arrays]]) -> "AtSize":
        """From each fit's test rows and what it said of them."""
        pilot, rows = experiment.pilot, np.concatenate([test for test, _ in fits])
        truth, outputs = pilot.labels[rows], np.concatenate([said["outputs"] for _, said in fits])
        if "calls" in fits[0][1]:
            calls = np.concatenate([said["calls"] for _, said in fits])
        else:
            calls = outputs if pilot.is_regression else outputs.argmax(axis=1)
        strata, shares = pilot.strata[rows], pilot.class_counts / pilot.rows
        tested = np.bincount(strata, minlength=pilot.classes)
        weights = Weights(strata, (shares / np.maximum(tested, 1) / shares[tested > 0].sum())[:, None])
        numbers = np.repeat(np.arange(len(fits)), [len(test) for test, _ in fits])
        return cls(rows, Predictions(truth, outputs, calls, numbers, weights, shares))

    def weighted(self, scoring: Scoring, halves: Halves) -> Predictions:
        plain = self.predictions
        return replace(plain, weights=scoring.weights(plain.truth, plain.training_shares, halves))


class ResampledResults(Results):
    def __init__(self, name: str, experiment: Experiment, splits: Splits, fits: Sequence[tuple[Split, Arrays]]) -> None:
        self._name, self._experiment, self._pilot, self._tested = name, experiment, experiment.pilot, splits.tested
        self._at = {
            size: AtSize.of(experiment, [(splits.tested_by(split), said) for split, said in same_size])
            for size, same_size in groupby(fits, key=lambda fit: fit[0].size)
        }
        self._sizes = np.array(list(self._at))
        self._is_read = np.isin(self._sizes, forecast_sizes(self._pilot.units))
        self._read = [self._at[size] for size in self._sizes[self._is_read]]

    def _weighted(self, at: AtSize, scoring: Scoring) -> Predictions:
        return at.weighted(scoring, self._experiment.halves(at.rows))

    def curve(self, scoring: Scoring) -> LossCurve:
        pilot, read = self._pilot, self._is_read
        losses = np.column_stack([scoring.losses(self._weighted(at, scoring)) for at in self._at.values()])
        link, sizes = scoring.link(pilot.labels), pilot.in_rows(self._sizes[read])
        rates = link.to_rate(losses[:, read])
        smooth, doubt, scatter = self._evidence
        trace = Trace(self._name, sizes, rates[0], smooth, doubt, scatter, self._signal_tests(scoring))
        for_forecast = PilotCurve(
            sizes=sizes,
            losses=rates[0],
            link=link,
            standard_errors=standard_error(rates),
            learner=self._name,
            metric=scoring.metric.confusion or scoring.metric.name,
            family=scoring.family,
            chance=float(link.to_rate(scoring.baseline(pilot.labels))),
            cases=scoring.cases(pilot.class_counts, np.bincount(pilot.strata[self._tested], minlength=pilot.classes)),
            rows=pilot.rows,
            groups=None if pilot.groups is None else pilot.units,
            classes=pilot.classes,
            width=pilot.width if pilot.is_dense else None,
            traces=(trace,),
        )
        return LossCurve(self._sizes, losses, standard_error(losses), for_forecast)

    @cached_property
    def _evidence(self) -> np.ndarray:
        """[kind, size]: the `smooth`, `doubt` and `scatter` of a `Trace`."""
        return np.column_stack([self._evidence_at(at) for at in self._read])

    def _evidence_at(self, at: AtSize) -> list[float]:
        labels, said, weights = self._pilot.labels, at.predictions, at.predictions.weights.whole
        if self._pilot.is_regression:
            outputs, variance = (said.outputs - labels.mean())[:, None] / labels.std(), 1.0
            smooth_metric, doubt, power = "mae", max(1 - weights @ outputs[:, 0] ** 2, 0), 2
        else:
            outputs, variance = said.outputs.astype(float), 1 - said.training_shares @ said.training_shares
            highest = np.ascontiguousarray(said.outputs.T).max(axis=0)  # NumPy is slow along short rows.
            smooth_metric, doubt, power = "brier", weights @ (1 - highest) / variance, 1
        smooth = Scoring(METRICS[smooth_metric])
        rows = np.searchsorted(self._tested, at.rows)
        times = np.maximum(np.bincount(rows), 1)
        about_mean = outputs - (sum_by(rows, outputs) / times[:, None]).take(rows, axis=0)
        repeats = weights @ (1 - 1 / times[rows])
        scatter = weights @ np.einsum("ij,ij->i", about_mean, about_mean) / max(repeats, 1e-9) / variance
        return [float(smooth.losses(said)[0] / smooth.baseline(labels)) ** power, doubt, scatter]

    def _signal_tests(self, scoring: Scoring) -> tuple[SignalTest, ...]:
        """Whether the scores rank each large class, the named class, or the upper half of a quantity above the rest."""
        pilot, at = self._pilot, self._read[-1]
        said, tested = self._weighted(at, Scoring(scoring.metric)), len(self._tested)
        if pilot.is_regression:
            tasks = [
                (said.outputs, said.truth > np.median(pilot.labels)),
                (said.outputs, said.truth > said.truth.mean()),
            ]
        else:
            largest = np.argsort(-pilot.class_counts, kind="stable")[: 1 if pilot.classes == 2 else MOST_RANKED_CLASSES]
            named = [] if scoring.named is None or pilot.classes == 2 else [scoring.named]
            tasks = [(said.outputs[:, code], said.truth == code) for code in dict.fromkeys([*largest, *named])]
        tests = []
        for scores, is_positive in tasks:
            if 0 < (share := is_positive.mean()) < 1:
                with np.errstate(invalid="ignore", divide="ignore"):
                    areas = area_under_curve(scores, is_positive, said.fits, said.weights)
                areas = np.where(np.isfinite(areas), areas, areas[0])
                noise = max((12 * tested * share * (1 - share)) ** -0.5, float(standard_error(areas)))
                tests.append(SignalTest(float(2 * areas[0] - 1), 2 * _BOTH_WAYS * noise))
        return tuple(tests)

    def portrait(self, scoring: Scoring) -> Portrait:
        pilot, at = self._pilot, self._read[-1]
        said = at.predictions
        if pilot.is_regression:
            return Portrait(np.empty(0), np.empty(0), self._likeness(at, (said.outputs - said.truth) ** 2))
        own = said.outputs[np.arange(len(said.truth)), said.truth]
        is_right, counts = said.calls == said.truth, np.maximum(np.bincount(said.truth, minlength=pilot.classes), 1)
        # Twice the rows of one class double its odds.
        is_turned = ~is_right & (2 * own > said.outputs.max(axis=1))
        recall, gain = (np.bincount(said.truth, hits, pilot.classes) / counts for hits in (is_right, is_turned))
        if scoring.metric.confusion:
            counted = scoring.confusion_loss(pilot.classes).chosen(pilot.classes)[said.truth]
            likeness = self._likeness(at, is_right, counted)
        else:
            likeness = self._likeness(at, own - (np.bincount(said.truth, own, pilot.classes) / counts)[said.truth])
        if scoring.named is None:
            return Portrait(recall, gain, likeness)
        return Portrait(recall, gain, likeness, *self._sides(at, scoring))

    def _likeness(self, at: AtSize, residuals: np.ndarray, counted: np.ndarray | bool = True) -> float:
        """From the first fit to test each row, as a real test set meets one model."""
        first = np.unique(at.rows, return_index=True)[1]
        first = first[np.broadcast_to(counted, len(at.rows))[first]]
        groups = self._pilot.groups
        return design_effect(residuals[first].astype(float), None if groups is None else groups[at.rows[first]])

    def _sides(self, at: AtSize, scoring: Scoring) -> tuple[Sides, Sides]:
        said, positives = self._weighted(at, scoring), scoring.positives(self._pilot.classes)
        swept = sweep(said, positives)
        hits, alarms, share = swept.hits[0], swept.false_alarms[0], float(swept.hits[0, -1])
        if scoring.threshold:
            found = outcomes_at_threshold(said, scoring)
            threshold = np.median(swept.thresholds[swept.choose(scoring.threshold)])
            now = Sides.of(found.hits[0], found.false_alarms[0], share, threshold)
        else:
            called, is_positive = said.weights.whole * positives[said.calls], positives[said.truth]
            now = Sides.of(called @ is_positive, called @ ~is_positive, share, np.array(0.5))
        kept = np.unique(np.searchsorted(hits / max(share, 1e-12) + alarms / max(1 - share, 1e-12), _TRADE_STEPS))
        kept = np.minimum(kept, len(hits) - 1)
        return now, Sides.of(hits[kept], alarms[kept], share, swept.thresholds[kept])


_TRADE_STEPS = np.linspace(1e-9, 2, TRADE_POINTS)
"""Evenly along the ROC curve."""
