"""A curve as the quantile regression sees it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from samplewise.forecast.scale import to_logit


@dataclass(frozen=True)
class Description:
    """The features, the logit from which the paths are measured, and the stratum that is calibrated on its own."""

    anchor: float
    features: np.ndarray
    stratum: int = 0
    scale: float = 1
    """The unit in which the network gives its changes of the logit."""


def squash(values: ArrayLike, unit: float = 0.1) -> np.ndarray:
    """Linear near zero and logarithmic beyond `unit`, so that a wild curve does not drown the usual ones."""
    return np.arcsinh(np.ravel(values) / unit)


def smoothed_logit(losses: np.ndarray, cases: float) -> np.ndarray:
    """Half a case of each outcome keeps a pilot without mistakes from looking infinitely good."""
    return to_logit((losses * cases + 0.5) / (cases + 1))
