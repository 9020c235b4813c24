"""The scale on which losses are forecast: a logit, shifted so that a loss of 0 or 1 stays finite."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit

MARGIN = 0.004


def to_logit(loss: ArrayLike) -> np.ndarray:
    loss = np.asarray(loss, dtype=float)
    return np.log((loss + MARGIN) / (1 + MARGIN - loss))


def to_loss(logit: ArrayLike) -> np.ndarray:
    return np.minimum(np.maximum((1 + 2 * MARGIN) * expit(logit) - MARGIN, 0), 1)  # quicker than np.clip


def loss_per_logit(loss: ArrayLike) -> np.ndarray:
    """The slope of `to_loss`, which carries a standard error from one scale to the other."""
    loss = np.asarray(loss, dtype=float)
    return (loss + MARGIN) * (1 + MARGIN - loss) / (1 + 2 * MARGIN)
