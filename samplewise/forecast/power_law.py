"""The inverse power law, fitted by weighted least squares as in Figueroa et al. (2012)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

_STEPS = np.linspace(0, 1, 96)


def best_exponent(misfit: Callable[[np.ndarray], np.ndarray], *, largest: float, rounds: int) -> float:
    """Minimise over a grid that closes in each round. It needs no starting value and cannot fail to converge.

    `misfit` takes a column of exponents and returns a value for each.
    """
    low, high = 0.001, largest
    for _ in range(rounds):
        exponents = low * (high / low) ** _STEPS
        misfits = misfit(exponents[:, None])
        best = int(misfits.argmin())
        low, high = exponents[max(best - 1, 0)], exponents[min(best + 1, len(exponents) - 1)]
    if not 0 < best < len(exponents) - 1:
        return float(exponents[best])
    # The lowest point of the parabola through the best and its neighbours.
    before, after = misfits[best - 1] - misfits[best], misfits[best + 1] - misfits[best]
    return float(exponents[best] * (high / low) ** ((before - after) / (before + after) / 4))


@dataclass(frozen=True)
class PowerLaw:
    """`floor + excess * 2**(-exponent * doublings)`, with doublings counted from the largest measured size."""

    floor: float
    excess: float
    exponent: float
    residual: float

    def at(self, doublings: np.ndarray) -> np.ndarray:
        return np.minimum(self.floor + self.excess * 2 ** (-self.exponent * doublings), 1)


def fit_power_law(doublings: np.ndarray, losses: np.ndarray) -> PowerLaw:
    """Point j of m has weight j/m, and neither the floor nor the excess may be negative."""
    weights = np.arange(1.0, len(losses) + 1)
    weights /= weights.sum()
    weighted, mean_loss = weights * losses, weights @ losses

    def solve(exponents: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        shapes = np.exp2(-exponents * doublings)
        mean_shape = shapes @ weights
        centred = shapes - mean_shape[:, None]
        excess = np.maximum(centred @ weighted / np.maximum(centred**2 @ weights, 1e-300), 0)
        floor = mean_loss - excess * mean_shape
        excess = np.where(floor < 0, shapes @ weighted / (shapes**2 @ weights), excess)
        floor = np.maximum(floor, 0)
        return floor, excess, (floor[:, None] + excess[:, None] * shapes - losses) ** 2 @ weights

    exponent = best_exponent(lambda exponents: solve(exponents)[2], largest=3, rounds=2)
    floor, excess, misfit = (float(value[0]) for value in solve(np.array([[exponent]])))
    return PowerLaw(floor, excess, exponent, misfit**0.5)
