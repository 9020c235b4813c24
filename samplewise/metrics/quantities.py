"""Metrics for regression."""

from functools import partial

import numpy as np

from samplewise.metrics.base import Metric, Scoring
from samplewise.metrics.predictions import Predictions


def _squared_error(predictions: Predictions) -> np.ndarray:
    return predictions.weights.mean((predictions.outputs - predictions.truth) ** 2)


def _unexplained(predictions: Predictions, _: Scoring) -> np.ndarray:
    centred, mean = predictions.truth - predictions.truth.mean(), predictions.weights.mean
    return _squared_error(predictions) / (mean(centred**2) - mean(centred) ** 2)


def _root_mean_square(predictions: Predictions, _: Scoring) -> np.ndarray:
    return np.sqrt(_squared_error(predictions))


def _mean_absolute(predictions: Predictions, _: Scoring) -> np.ndarray:
    return predictions.weights.mean(np.abs(predictions.outputs - predictions.truth))


_quantity = partial(Metric, family="quantities", task="regression")

R2 = _quantity(name="R²", loss=_unexplained, is_score=True, link_power=1)
RMSE = _quantity(name="RMSE", loss=_root_mean_square, link_power=2)
MAE = _quantity(name="MAE", loss=_mean_absolute, link_power=2)
