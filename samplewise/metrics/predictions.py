"""Out-of-sample predictions, and the weightings under which every metric is taken.

A loss is worked out for the whole pilot, and for many halves of it and their complements (balanced half-samples). How
far complementary halves differ gives the standard error of any metric. A choice that is made on one half and scored on
the other, of a threshold or of a learner, has no optimism in it.
"""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.linalg import hadamard
from scipy.sparse import coo_array, csr_array


class Halves(NamedTuple):
    """Units are dealt into a power of two of blocks, and each half is made of whole blocks."""

    blocks: np.ndarray
    """Of each row."""
    signs: np.ndarray
    """[block, half]: 1 inside the half and −1 in its complement."""

    @classmethod
    def of(cls, units: np.ndarray, blocks: int) -> "Halves":
        return cls(units % blocks, _signs(blocks))


@cache
def _signs(blocks: int) -> np.ndarray:
    return hadamard(blocks, np.int8)[:, 1:]


@dataclass(frozen=True)
class Weights:
    """Of each prediction under each weighting: the whole pilot, then some halves, then their complements.

    The predictions of one class and block weigh the same, so they share a cell of a small table.
    """

    cells: np.ndarray
    """Of each prediction."""
    table: np.ndarray
    """[cell, weighting]. Under each weighting, the weights of all predictions sum to 1."""

    def __getitem__(self, chosen: np.ndarray) -> "Weights":
        return Weights(self.cells[chosen], self.table)

    @property
    def whole(self) -> np.ndarray:
        """Each prediction's weight in the whole pilot."""
        return self.table[:, 0][self.cells]

    def mean(self, values: np.ndarray) -> np.ndarray:
        """By weighting, from one value for each prediction."""
        return np.bincount(self.cells, values, len(self.table)) @ self.table

    def by_code(self, codes: np.ndarray, length: int) -> np.ndarray:
        """[code, weighting]: the weight of the predictions that have each code."""
        cells = len(self.table)
        if length * cells <= len(codes):
            return np.bincount(codes * cells + self.cells, minlength=length * cells).reshape(length, -1) @ self.table
        return coo_array((np.ones(len(codes)), (codes, self.cells)), shape=(length, cells)) @ self.table


@dataclass(frozen=True)
class Predictions:
    """What several fits, all of one training size, said about rows that they were not trained on."""

    truth: np.ndarray
    """Class codes, or quantities."""
    outputs: np.ndarray
    """[prediction, class] probabilities, or quantities."""
    calls: np.ndarray
    """The class that was given, or the quantity."""
    fits: np.ndarray
    """The number of the fit that made each prediction, never decreasing."""
    weights: Weights
    training_shares: np.ndarray
    """Of the classes in the pilot."""


def other_half(by_weighting: np.ndarray) -> np.ndarray:
    """For each half and each complement, the entry of its opposite."""
    return np.roll(by_weighting[1:], len(by_weighting) // 2, axis=0)


def standard_error(losses: np.ndarray) -> np.ndarray:
    """From the loss under each weighting."""
    return np.sqrt(np.mean((losses[1:] - other_half(losses)) ** 2, axis=0)) / 2


def sum_by(codes: np.ndarray, values: np.ndarray, length: int | None = None) -> np.ndarray:
    """The sum of the rows of `values` for each code."""
    entries = np.ones(len(codes), values.dtype), codes, np.arange(len(codes) + 1)
    return csr_array(entries, shape=length and (len(codes), length)).T @ values
