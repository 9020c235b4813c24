"""The predictive distribution of the loss at every size. Each planning figure is read from it, so they all agree."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri

from samplewise.forecast.scale import to_logit, to_loss
from samplewise.metrics.link import Link

LARGEST_SIZE = 10**9
VALIDATED_TIMES = 16
"""Forecasts were checked up to this multiple of the largest measured size."""

_LEAST_DOUBT_OF_FALL = 0.5
"""A standard deviation, as a share of the fall."""

_EQUALLY_LIKELY = (np.arange(40) + 0.5) / 40


@dataclass(frozen=True)
class Forecast:
    """Quantile paths that neither rise nor cross: `logits[i, j]` at normal score `scores[i]` and `log_sizes[j]`.

    Between the knots the logit is linear in both. Methods take and give losses in the metric's own unit.
    """

    scores: np.ndarray
    log_sizes: np.ndarray
    logits: np.ndarray
    link: Link = Link()

    def _paths(self, levels: ArrayLike) -> np.ndarray:
        return _between(self.logits, np.interp(ndtri(levels), self.scores, np.arange(len(self.scores))))

    @cached_property
    def _known_paths(self) -> dict[float, np.ndarray]:
        return {}

    def _path(self, level: float) -> np.ndarray:
        """A plan reads the same few levels many times."""
        if level not in self._known_paths:
            self._known_paths[level] = self._paths(level)
        return self._known_paths[level]

    def _logit(self, level: float, sizes: ArrayLike) -> np.ndarray:
        return np.interp(np.log2(sizes), self.log_sizes, self._path(level))

    def _loss(self, logits: ArrayLike) -> np.ndarray:
        return self.link.to_loss(to_loss(logits))

    def quantile(self, level: float, sizes: ArrayLike) -> np.ndarray:
        """The loss that is not exceeded with probability `level`."""
        return self._loss(self._logit(level, sizes))

    def quantiles(self, levels: Sequence[float], sizes: ArrayLike) -> np.ndarray:
        """By level, and then by size."""
        return self._loss([self._logit(level, sizes) for level in levels])

    def mean(self, sizes: ArrayLike) -> np.ndarray:
        return np.interp(np.log2(sizes), self.log_sizes, self._loss(self._paths(_EQUALLY_LIKELY)).mean(axis=0))

    def fall(self, level: float, start: float, end: float) -> float:
        """The fall of the loss between two sizes that is not exceeded with probability `level`.

        The pilot's luck shifts both sizes alike, so only the spread that is added between them counts.
        """
        (now, then), (edge_now, edge) = self._logit(0.5, [start, end]), self._logit(1 - level, [start, end])
        added = max((edge - then) ** 2 - (edge_now - now) ** 2, 0)
        spread = math.sqrt(added + (_LEAST_DOUBT_OF_FALL * ndtri(level) * (now - then)) ** 2)
        return float(self._loss(now) - self._loss(min(then - math.copysign(spread, level - 0.5), now)))

    def probability(self, loss: float, size: float) -> float:
        """That the loss at this size is at most `loss`."""
        logits = _between(self.logits.T, np.interp(math.log2(size), self.log_sizes, np.arange(len(self.log_sizes))))
        return float(ndtr(np.interp(to_logit(self.link.to_rate(loss)), logits, self.scores)))

    def size_for(self, loss: float, level: float) -> int | None:
        """The smallest size that reaches `loss` with probability `level`, if there is one."""
        path, goal = self._path(level), to_logit(self.link.to_rate(loss))
        first = int((path <= goal).argmax())
        if path[first] > goal:
            return None
        around = slice(max(first - 1, 0), first + 1)
        return min(math.ceil(2 ** np.interp(-goal, -path[around], self.log_sizes[around])), LARGEST_SIZE)


def _between(rows: np.ndarray, position: np.ndarray | np.float64) -> np.ndarray:
    """The row at each position, which need not be whole."""
    below = np.minimum(position.astype(int), len(rows) - 2)
    return rows[below] + (position - below)[..., None] * (rows[below + 1] - rows[below])


def lowest_of(forecasts: Sequence[Forecast]) -> Forecast:
    """The lowest of each quantile, at the first one's knots. The best of several learners is no worse than this."""
    first = forecasts[0]
    paths = [[np.interp(first.log_sizes, one.log_sizes, path) for path in one.logits] for one in forecasts]
    return replace(first, logits=np.min(paths, axis=0))
