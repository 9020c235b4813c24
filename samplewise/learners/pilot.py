"""A pilot's rows as learners take them. A unit is what is drawn and held out whole: a group, or else a row."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from math import ceil
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
from scipy import sparse

from samplewise.learners.text import count_words, tf_idf

if TYPE_CHECKING:
    from samplewise.tables.sampling.features import Features

Matrix: TypeAlias = np.ndarray | sparse.csr_array

TEXT_WEIGHT = 10**0.5
"""TF-IDF rows have length 1, which a linear model's usual penalty would shrink too far. This is like C = 10."""

SPARSE_CELLS_PER_ROW = 100
"""A typical number, for estimating work before the features are read."""


@dataclass(frozen=True)
class ColumnNames:
    """Of the features that are not numbers."""

    categories: tuple[str, ...] = ()
    texts: tuple[str, ...] = ()


@dataclass(frozen=True)
class Pilot:
    """Units stand in random order. `labels` are class codes from 0, or quantities; `groups` never decrease."""

    labels: np.ndarray
    groups: np.ndarray | None
    width: int
    """Of the dense features."""
    load_features: Callable[[], "Features"]
    columns: ColumnNames = ColumnNames()
    has_sparse: bool = False

    @property
    def text_columns(self) -> int:
        return len(self.columns.texts)

    @property
    def rows(self) -> int:
        return len(self.labels)

    @property
    def units(self) -> int:
        return self.rows if self.groups is None else int(self.groups[-1]) + 1

    @cached_property
    def unit_of_row(self) -> np.ndarray:
        return np.arange(self.rows) if self.groups is None else self.groups

    @property
    def is_regression(self) -> bool:
        return self.labels.dtype.kind == "f"

    @cached_property
    def strata(self) -> np.ndarray:
        """Each row's class. Quantities make one stratum."""
        return np.zeros(self.rows, np.int32) if self.is_regression else self.labels

    @cached_property
    def class_counts(self) -> np.ndarray:
        return np.bincount(self.strata)

    @property
    def classes(self) -> int:
        """1 for regression."""
        return len(self.class_counts)

    @property
    def is_dense(self) -> bool:
        return not (self.text_columns or self.has_sparse)

    @property
    def is_text_alone(self) -> bool:
        return bool(self.text_columns) and not self.width

    @property
    def cells_per_row(self) -> int:
        return self.width + SPARSE_CELLS_PER_ROW * (self.text_columns + self.has_sparse)

    def in_rows(self, units: np.ndarray) -> np.ndarray:
        """The mean number of rows in so many units."""
        return units * self.rows / self.units

    def by_class_code(self, probabilities: np.ndarray, seen_classes: np.ndarray) -> np.ndarray:
        """A class that training lacked has no chance."""
        full = np.zeros((len(probabilities), self.classes))
        full[:, seen_classes] = probabilities
        return full

    @cached_property
    def _with_ones(self) -> np.ndarray:
        """A column of ones, and then the dense features with unit variance."""
        features, scaled = self.load_features(), np.ones((self.rows, 1 + self.width), np.float32)
        np.divide(features.values, features.spread.astype(np.float32), out=scaled[:, 1:])
        return scaled

    @cached_property
    def _word_counts(self) -> list[sparse.csr_array]:
        return [count_words(texts) for texts in self.load_features().texts]

    @cached_property
    def _scaled_sparse(self) -> sparse.csr_array:
        from sklearn.preprocessing import maxabs_scale

        return sparse.csr_array(maxabs_scale(self._filled_sparse))

    @cached_property
    def _filled_sparse(self) -> sparse.csr_array:
        """Hashed features have millions of empty columns, each of which a model would keep a weight for."""
        cells = self.load_features().sparse
        assert cells is not None
        filled, columns = np.unique(cells.indices, return_inverse=True)
        entries = cells.data, columns.astype(np.int32), cells.indptr.astype(np.int32)
        return sparse.csr_array(entries, shape=(self.rows, max(len(filled), 1)))

    def matrices(
        self, train: np.ndarray, test: np.ndarray, *, scaled: bool = True, intercept: bool = False
    ) -> tuple[Matrix, Matrix]:
        """The features of both sets of rows, in single precision. With `intercept`, a column of ones comes first.

        Words are weighted by the training rows alone, and stay sparse.
        """
        dense = self._with_ones if intercept else self._with_ones[:, 1:] if scaled else self.load_features().values
        if self.is_dense:
            return dense[train], dense[test]
        parts = [(sparse.csr_array(dense[train]), sparse.csr_array(dense[test]))] if dense.size else []
        parts += [tf_idf(counts[train], counts[test], TEXT_WEIGHT) for counts in self._word_counts]
        if self.has_sparse:
            cells = self._scaled_sparse if scaled else self._filled_sparse
            parts.append((cells[train], cells[test]))
        training, testing = (sparse.hstack(side, format="csr", dtype=np.float32) for side in zip(*parts, strict=True))
        return training, testing


def spread_over_classes(labels: np.ndarray, most: int) -> np.ndarray:
    """The positions of all rows, or of about `most`, evenly spread in each class. Rare ones get over their share."""
    if len(labels) <= most:
        return np.arange(len(labels))
    counts = np.bincount(labels)
    quotas = np.maximum(counts / counts.sum(), 1 / (4 * len(counts))) * most
    by_class = np.split(np.argsort(labels.astype(np.uint16), kind="stable"), np.cumsum(counts)[:-1])
    picks = [
        rows[np.linspace(0, len(rows), min(len(rows), ceil(quota)), endpoint=False).astype(int)]
        for rows, quota in zip(by_class, quotas, strict=True)
    ]
    return np.sort(np.concatenate(picks))
