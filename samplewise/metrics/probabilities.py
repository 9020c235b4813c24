"""Metrics of the predicted probabilities, as scikit-learn defines them."""

import numpy as np

from samplewise.metrics.base import Metric, Scoring
from samplewise.metrics.predictions import Predictions

_LEAST_PROBABILITY = np.finfo(float).eps


def _at_prevalence(predictions: Predictions, scoring: Scoring) -> np.ndarray:
    """A model learns the pilot's class shares. Bayes' rule moves its probabilities to the real ones."""
    probabilities = predictions.outputs.astype(float)
    if scoring.prevalence is not None:
        probabilities *= scoring.prevalence / predictions.training_shares
        probabilities /= probabilities.sum(axis=1, keepdims=True)
    return probabilities


def _log_loss(predictions: Predictions, scoring: Scoring) -> np.ndarray:
    of_truth = _at_prevalence(predictions, scoring)[np.arange(len(predictions.truth)), predictions.truth]
    return predictions.weights.mean(-np.log(np.maximum(of_truth, _LEAST_PROBABILITY)))


def _brier(predictions: Predictions, scoring: Scoring) -> np.ndarray:
    misses = _at_prevalence(predictions, scoring)
    misses[np.arange(len(misses)), predictions.truth] -= 1
    return predictions.weights.mean(np.einsum("ij,ij->i", misses, misses)) / (2 if misses.shape[1] == 2 else 1)


LOG_LOSS = Metric(name="log loss", loss=_log_loss, family="probabilities", link_power=1)
BRIER = Metric(name="Brier score", loss=_brier, family="probabilities", link_power=1)
