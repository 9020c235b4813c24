"""Metrics of the order in which scores put the rows. With no class named, they are the mean over the classes."""

from collections.abc import Callable
from functools import partial

import numpy as np

from samplewise.metrics.base import Metric, Scoring
from samplewise.metrics.predictions import Predictions, Weights
from samplewise.metrics.thresholds import sweep, weights_by_step


def area_under_curve(scores: np.ndarray, is_positive: np.ndarray, fits: np.ndarray, weights: Weights) -> np.ndarray:
    """By weighting. Rows are compared within each fit only, since two fits' scores need not share a scale."""
    starts = np.flatnonzero(np.diff(fits, prepend=-1))
    by_fit = zip(starts, np.split(scores, starts[1:]), strict=True)
    order = np.concatenate([start + np.argsort(part) for start, part in by_fit])
    steps = _steps(scores[order], is_positive[order], starts)
    negative, positive = weights_by_step(steps, is_positive[order], weights[order])
    positives, negatives = (np.add.reduceat(side, steps[starts]) for side in (positive, negative))
    pairs = (positives * negatives).sum(axis=0)
    if not pairs[0] and len(starts) > 1:  # each fit was tested on one class, as with very few patients
        return area_under_curve(scores, is_positive, np.zeros_like(fits), weights)
    in_earlier_fits = (positives * (negatives.cumsum(axis=0) - negatives)).sum(axis=0)
    tied, at_or_below = (np.einsum("ij,ij->j", positive, side) for side in (negative, negative.cumsum(axis=0)))
    return (at_or_below - tied / 2 - in_earlier_fits) / pairs


def _steps(scores: np.ndarray, is_positive: np.ndarray, fit_starts: np.ndarray) -> np.ndarray:
    """Numbers the straight stretches of each fit's ROC curve: a tie of both sides, or a run of one side."""
    starts_tie = np.diff(scores, prepend=np.nan) != 0
    starts_tie[fit_starts] = True
    ties = starts_tie.cumsum() - 1
    positive_share = np.bincount(ties, is_positive) / np.bincount(ties)
    starts_step = np.diff(positive_share, prepend=np.nan) != 0
    starts_step |= (positive_share > 0) & (positive_share < 1)
    starts_step[ties[fit_starts]] = True
    return starts_step.cumsum()[ties] - 1


def _auc(predictions: Predictions, positives: np.ndarray) -> np.ndarray:
    scores = predictions.outputs @ positives
    return area_under_curve(scores, positives[predictions.truth], predictions.fits, predictions.weights)


def _average_precision(predictions: Predictions, positives: np.ndarray) -> np.ndarray:
    _, hits, false_alarms = sweep(predictions, positives)
    precision = hits / np.maximum(hits + false_alarms, 1e-300)
    return np.einsum("ij,ij->i", np.diff(hits), precision[:, 1:]) / hits[:, -1]


def _one_against_rest(
    score: Callable[[Predictions, np.ndarray], np.ndarray], predictions: Predictions, scoring: Scoring
) -> np.ndarray:
    classes = predictions.outputs.shape[1]
    if scoring.named is not None:
        return 1 - score(predictions, scoring.positives(classes))
    scores = np.array([score(predictions, positives) for positives in np.eye(classes, dtype=bool)])
    return 1 - np.nansum(scores, axis=0) / np.isfinite(scores).sum(axis=0)


_ranking = partial(Metric, family="ranking", is_score=True, is_one_against_rest=True)

AUC = _ranking(name="AUC", loss=partial(_one_against_rest, _auc), is_within_classes=True)
AVERAGE_PRECISION = _ranking(name="average precision", loss=partial(_one_against_rest, _average_precision))
