"""Kier and Aach's model of a learning curve and their check of it, exactly as published.

C. Kier and T. Aach, "Predicting the benefit of sample size extension in multiclass k-NN classification".
"""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from samplewise.forecast.distribution import LARGEST_SIZE
from samplewise.forecast.power_law import best_exponent

AGREEMENT = 0.1
"""The paper asks that model and measurement be equal. Here that means within this share of the measurement."""

CheckOutcome = Literal["model_holds", "enough_samples", "model_fails"]


@dataclass(frozen=True)
class Model:
    """`e(n) = n**-a + e_inf`. As in the paper, nothing keeps `e_inf` from being negative."""

    a: float
    e_inf: float

    def error(self, size: float) -> float:
        return size**-self.a + self.e_inf

    def size_for(self, error: float) -> int | None:
        """The paper's inversion, rounded up. There is none at or below `e_inf`, or past `LARGEST_SIZE`."""
        if error <= self.e_inf:
            return None
        log_size = -math.log(error - self.e_inf) / self.a
        # The slack keeps rounding noise in an exact answer from adding a row.
        return max(math.ceil(math.exp(log_size) * (1 - 1e-7)), 1) if log_size < math.log(LARGEST_SIZE) else None


@dataclass(frozen=True)
class SelfCheck:
    """The model of the sizes up to N/2, beside the error that was measured at N."""

    model: Model
    size: int
    error: float

    @property
    def outcome(self) -> CheckOutcome:
        needed = self.model.size_for(self.error)
        if needed is None:
            return "enough_samples" if self.error <= self.model.e_inf else "model_fails"
        if (
            abs(needed - self.size) <= AGREEMENT * self.size
            and abs(self.model.error(self.size) - self.error) <= AGREEMENT * self.error
        ):
            return "model_holds"
        return "enough_samples" if needed < self.size else "model_fails"


def fit(sizes: np.ndarray, errors: np.ndarray) -> Model:
    """Unweighted least squares. For a given `a`, the best `e_inf` is the mean residual."""
    logs, evenly = np.log(sizes), np.full(len(sizes), 1 / len(sizes))

    def variance(exponents: np.ndarray) -> np.ndarray:
        residuals = errors - np.exp(-exponents * logs)
        return (residuals - (residuals @ evenly)[:, None]) ** 2 @ evenly

    a = best_exponent(variance, largest=10, rounds=3)
    return Model(a, float((errors - np.exp(-a * logs)) @ evenly))


def self_check(sizes: np.ndarray, errors: np.ndarray) -> SelfCheck | None:
    """Takes ascending sizes. There is no check unless two of them are at most half the largest."""
    half = sizes <= math.ceil(sizes[-1] / 2)
    if half.sum() < 2:
        return None
    return SelfCheck(fit(sizes[half], errors[half]), round(sizes[-1]), float(errors[-1]))
