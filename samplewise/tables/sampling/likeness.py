"""Whether rows that share something, such as a code, are more alike than other rows."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import scipy

from samplewise.tables.sampling.hashing import exact_hashes, mix
from samplewise.tables.table import Table

MOST_ROWS = 10_000
MOST_COLUMNS = 64
MOST_CLASSES = 30
FEWEST_REPEATS = 8
SIGNIFICANCE = 1e-4
FURTHEST = 3
"""Standard deviations at which values are clipped, so that an outlier decides nothing."""


def spaced(items: np.ndarray, most: int) -> np.ndarray:
    """At most so many of the items, evenly spaced."""
    return items[:: max(1, -(-len(items) // most))]


def _centred(table: Table, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """These cells as shares of their column's range, less the column's mean. What is not finite becomes 0."""
    low, high = table.profile.low[columns], table.profile.high[columns]
    with np.errstate(all="ignore"):
        shares = (table.values[np.ix_(rows, columns)] / 2 - low / 2) / (high / 2 - low / 2)
    known = np.isfinite(shares)
    return np.where(known, shares - shares.sum(axis=0, where=known) / np.maximum(known.sum(axis=0), 1), 0)


def standardised(table: Table, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """The cells of those columns that vary in these rows, in standard deviations from the mean."""
    points = _centred(table, rows, spaced(columns, MOST_COLUMNS))
    spread = points.std(axis=0)
    return (points[:, spread > 1e-12] / spread[spread > 1e-12]).clip(-FURTHEST, FURTHEST)


def less_means(points: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Each point less the mean of the points that have its code."""
    _, codes, counts = np.unique(codes, return_inverse=True, return_counts=True)
    sums = np.add.reduceat(points[np.argsort(codes)], np.cumsum(counts) - counts)
    return points - (sums / counts[:, None])[codes]


def share_explained(points: np.ndarray, codes: np.ndarray) -> float:
    """The share of the points' variance that lies between codes (adjusted R²), or 0 if chance can account for it."""
    between = len(np.unique(codes)) - 1
    within = len(codes) - between - 1
    if between < 1 or within < FEWEST_REPEATS:
        return 0.0
    points = points - points.mean(axis=0)
    total, left = np.square(points).sum(), np.square(less_means(points, codes)).sum()
    if total < 1e-9:
        return 0.0
    # Correlated columns count as fewer independent ones (Box, 1954).
    columns = total**2 / np.square(points.T @ points).sum()
    chance = scipy.special.betainc(within * columns / 2, between * columns / 2, min(left / total, 1))
    return float(1 - left / within / (total / (within + between))) if chance < SIGNIFICANCE else 0.0


@dataclass(frozen=True)
class Likeness:
    """Measures how alike the rows that share a code are, as a share of variance from 0 to 1.

    `codes` hold a number for each of the table's rows, and NaN for a row that has none.
    """

    table: Table
    label: int
    has_classes: bool
    columns: np.ndarray
    """Those that describe an observation, as ids and dates do not."""

    @property
    def classes(self) -> int:
        """How many there are, and 0 for a quantity."""
        return int(self.table.profile.distinct[self.label]) if self.has_classes else 0

    def without(self, columns: Iterable[int]) -> "Likeness":
        return replace(self, columns=np.setdiff1d(self.columns, list(columns)))

    def in_features(self, codes: np.ndarray, besides: int) -> float:
        """How alike rows with one code are in the other columns, beyond what their class accounts for."""
        rows = self._rows(codes)
        points = standardised(self.table, rows, self.columns[self.columns != besides])
        if self.has_classes and points.size:
            points = less_means(points, self.labels[rows])
        return share_explained(points, codes[rows])

    def in_label(self, codes: np.ndarray) -> float:
        """1 where each code goes with one label, and 0 where codes say nothing about it."""
        rows = self._rows(codes)
        if not len(rows):
            return 0.0
        # A few rows of a rare class can share a code by luck, which the F-test does not allow for.
        agreement = np.square(np.bincount(self.labels[rows]) / len(rows)).sum()
        if agreement ** (len(rows) - len(np.unique(codes[rows]))) > SIGNIFICANCE**1.5:
            return 0.0
        return share_explained(self.label_points(rows), codes[rows])

    def has_one_label_each(self, codes: np.ndarray) -> bool:
        """A few rows may be labelled otherwise. A category that explains most of a quantity is only a good feature."""
        return self.in_label(codes) >= (0.85 if self.has_classes else 0.99)

    def label_points(self, rows: np.ndarray) -> np.ndarray:
        """The label as numbers: a column for each of the largest classes, or the rank of a quantity."""
        labels = self.labels[rows, None]
        largest = np.argsort(-np.bincount(self.labels), kind="stable")[:MOST_CLASSES]
        return (labels == largest if self.has_classes else labels).astype(np.float64)

    @cached_property
    def labels(self) -> np.ndarray:
        return self.table.codes(self.label)

    @cached_property
    def _observations(self) -> np.ndarray:
        """A key that copies of a row share. They are alike for a reason of their own, and so are no evidence."""
        return exact_hashes(self.table, np.append(self.columns, self.label))

    def _rows(self, codes: np.ndarray) -> np.ndarray:
        """Rows to judge by: not too many, and with the rows of a code together where codes are many."""
        rows = np.flatnonzero(~np.isnan(codes))
        code_keys = mix(np.unique(codes[rows], return_inverse=True)[1])
        keys, firsts = np.unique(mix(self._observations[rows] + code_keys), return_index=True)
        if len(np.unique(code_keys)) > MOST_ROWS / 10:
            keys = code_keys[firsts]
        return rows[firsts[np.argsort(keys, kind="stable")[:MOST_ROWS]]]
