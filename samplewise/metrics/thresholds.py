"""Calling the positive class above a threshold that was chosen on other rows."""

from typing import NamedTuple

import numpy as np

from samplewise.metrics.base import Scoring, Threshold
from samplewise.metrics.predictions import Predictions, Weights, other_half

MOST_THRESHOLDS = 2_000
_ROUNDING = 1e-9


class Outcomes(NamedTuple):
    """Shares of all items. `passed` are the negatives that are called negative."""

    hits: np.ndarray
    misses: np.ndarray
    false_alarms: np.ndarray
    passed: np.ndarray


class Sweep(NamedTuple):
    """[weighting, threshold] as the threshold falls, from one that calls nothing positive to one that calls all."""

    thresholds: np.ndarray
    hits: np.ndarray
    false_alarms: np.ndarray

    def choose(self, threshold: Threshold) -> np.ndarray:
        """For each weighting, the position of the threshold that follows the rule."""
        hits, alarms, value = self.hits, self.false_alarms, threshold.value
        if threshold.rule == "cost":
            return (alarms - value * hits).argmin(axis=1)
        if threshold.rule == "sensitivity":
            return (hits >= (value - _ROUNDING) * hits[:, -1:]).argmax(axis=1)
        if threshold.rule == "specificity":
            is_allowed = alarms <= (1 - value + _ROUNDING) * alarms[:, -1:]
        else:
            is_allowed = hits >= (value - _ROUNDING) * (hits + alarms)
        # The best threshold on these rows sits just on a hit, where new rows would fall short of it.
        return hits.shape[1] - 1 - is_allowed[:, ::-1].argmax(axis=1)


def sweep(predictions: Predictions, positives: np.ndarray) -> Sweep:
    """`positives` says whether each class counts as positive."""
    scores = predictions.outputs @ positives
    order = np.argsort(-scores)
    scores, is_positive = scores[order], positives[predictions.truth[order]]
    ends = np.flatnonzero(np.diff(scores, append=-np.inf))
    if len(ends) > MOST_THRESHOLDS:
        # Evenly along the ROC curve, and closer together where false alarms are rare.
        way = sum(np.sqrt(side.cumsum()[ends] / max(side.sum(), 1)) for side in (is_positive, ~is_positive))
        ends = ends[np.flatnonzero(np.diff(np.ceil(way * MOST_THRESHOLDS / 2), append=np.inf))]
    steps = np.repeat(np.arange(1, len(ends) + 1), np.diff(ends, prepend=-1))
    alarms, hits = (side.cumsum(axis=0).T for side in weights_by_step(steps, is_positive, predictions.weights[order]))
    return Sweep(np.r_[1, scores[ends]], hits, alarms)


def weights_by_step(steps: np.ndarray, is_positive: np.ndarray, weights: Weights) -> np.ndarray:
    """[side, step, weighting], the negative side first. `steps` never decrease."""
    count = steps[-1] + 1
    return weights.by_code(steps + count * is_positive, 2 * count).reshape(2, count, -1)


def outcomes_at_threshold(predictions: Predictions, scoring: Scoring) -> Outcomes:
    """By weighting. Each half is called with its complement's threshold, and the whole is the mean of the halves."""
    assert scoring.threshold is not None
    swept = sweep(predictions, scoring.positives(predictions.outputs.shape[1]))
    halves, chosen = np.arange(1, len(swept.hits)), other_half(swept.choose(scoring.threshold))
    hits, alarms = swept.hits[halves, chosen], swept.false_alarms[halves, chosen]
    shares = hits, swept.hits[1:, -1] - hits, alarms, swept.false_alarms[1:, -1] - alarms
    return Outcomes(*(np.r_[share.mean(), share] for share in shares))
