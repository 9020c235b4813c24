"""Ranks neighbours for a strip of rows at a time, from tiles of distances that stay in cache."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from app.stats.knn.design import Design
from app.stats.knn.selection import CHUNK, Selection, absorb, new_selection
from app.stats.knn.vectors import LANES, absolute, kernel, load, splat, store

STRIP = 256
# Above this many features a matrix product is faster than summing differences.
MAX_DIRECT_FEATURES = 64
PRODUCT_COLUMNS = 512
# A product loses about 1e-6 of a squared norm, which must be small beside the squared distances that it ranks.
PRODUCT_RESOLUTION = 1e-3
DIRECT_COLUMNS = 1024
# Rounding error would order equal distances the same way for every row, which moves the error of coarse features
# by a point or more. Where there are ties, distances within about 1 in 10,000 count as equal.
COARSE_TIE_WIDTH = 2**10


class Ranker:
    def __init__(self, points: np.ndarray, design: Design, *, manhattan: bool) -> None:
        self._points, self._design, self._manhattan = points, design, manhattan
        self._by_product = not manhattan and points.shape[1] > MAX_DIRECT_FEATURES
        self._group_ends = np.empty(0, np.int64) if design.groups is None else design.unit_starts[design.groups + 1]
        self._tie_width = COARSE_TIE_WIDTH if _has_ties(points, manhattan) else 1

    def rank(self, rows: np.ndarray) -> Selection:
        """The nearest rows in each pool, for up to a strip of rows in increasing order."""
        if self._by_product:
            state = self._rank_by_product(rows)
            nearby = state.distances[np.arange(len(rows)), np.minimum(state.filled - 1, 3)]
            if np.mean(nearby < PRODUCT_RESOLUTION * self._norms[rows]) < 0.01:
                return state
            self._by_product = False
        state = new_selection(self._design, rows, self._group_ends, self._tie_width)
        strip = self._points[np.resize(rows, -(-len(rows) // 4) * 4)]
        tile = np.zeros(4 * DIRECT_COLUMNS + CHUNK, np.float32)
        for span in self._spans(state, len(self._points)):
            _scan_directly(state, strip, self._panels, self._manhattan, tile, span)
        return state

    def _rank_by_product(self, rows: np.ndarray) -> Selection:
        state = new_selection(self._design, rows, self._group_ends, self._tie_width)
        strip, norms = -2 * self._points[rows], self._norms[rows]
        tile = np.zeros(len(rows) * PRODUCT_COLUMNS + CHUNK, np.float32)
        for first, stop, lap in self._spans(state, PRODUCT_COLUMNS):
            products = tile[: len(rows) * (stop - first)].reshape(len(rows), -1)
            np.dot(strip, self._points[first:stop].T, out=products)
            _add_norms(products, norms, self._norms[first:stop])
            absorb(state, tile, stop - first, (0, len(rows)), (first, stop, lap))
        return state

    def _spans(self, state: Selection, width: int) -> Iterator[tuple[int, int, int]]:
        """Runs of rows, once round the circle, that start on a panel."""
        total = len(self._points)
        for lap in (0, total):
            begin, end = max(int(state.start[0]) - lap, 0), min(int(state.pool_ends[-1, -1]) - lap, total)
            for first in range(begin - begin % LANES, end, width):
                yield first, min(first + width, end), lap

    @cached_property
    def _norms(self) -> np.ndarray:
        return np.einsum("ij,ij->i", self._points, self._points)

    @cached_property
    def _panels(self) -> np.ndarray:
        """[panel, feature, lane]: the rows in sixteens, so that one load takes a feature from each."""
        features, (whole, rest) = self._points.shape[1], divmod(len(self._points), LANES)
        panels = np.zeros((whole + 1, features, LANES), np.float32)
        panels[:whole] = self._points[: whole * LANES].reshape(whole, LANES, features).transpose(0, 2, 1)
        panels[whole, :, :rest] = self._points[whole * LANES :].T
        return panels


def _has_ties(points: np.ndarray, manhattan: bool) -> bool:
    gaps = points[:4, None].astype(float) - points[None, :128]
    distances = np.sort((abs(gaps) if manhattan else gaps**2).sum(axis=2))
    return bool(np.mean(np.diff(distances) <= 1e-6 * distances[:, 1:]) > 0.03)


@kernel
def _add_norms(products: np.ndarray, row_norms: np.ndarray, column_norms: np.ndarray) -> None:
    for row in range(products.shape[0]):
        for column in range(products.shape[1]):
            products[row, column] += row_norms[row] + column_norms[column]


@kernel
def _fill_tile(
    strip: np.ndarray, row: int, panels: np.ndarray, manhattan: bool, tile: np.ndarray, first: int, stop: int
) -> None:
    """Manhattan or squared Euclidean distances from four rows, whose sums all stay in registers."""
    features = strip.shape[1]
    rows = strip[row], strip[row + 1], strip[row + 2], strip[row + 3]
    for column in range(first, stop, LANES):
        sum0 = sum1 = sum2 = sum3 = splat(0)
        for feature in range(features):
            others = load(panels, column * features + feature * LANES)
            gap0, gap1 = others - splat(rows[0][feature]), others - splat(rows[1][feature])
            gap2, gap3 = others - splat(rows[2][feature]), others - splat(rows[3][feature])
            if manhattan:
                sum0, sum1 = sum0 + absolute(gap0), sum1 + absolute(gap1)
                sum2, sum3 = sum2 + absolute(gap2), sum3 + absolute(gap3)
            else:
                sum0, sum1, sum2, sum3 = sum0 + gap0 * gap0, sum1 + gap1 * gap1, sum2 + gap2 * gap2, sum3 + gap3 * gap3
        store(tile, column - first, sum0)
        store(tile, column - first + DIRECT_COLUMNS, sum1)
        store(tile, column - first + 2 * DIRECT_COLUMNS, sum2)
        store(tile, column - first + 3 * DIRECT_COLUMNS, sum3)


@kernel
def _scan_directly(
    state: Selection,
    strip: np.ndarray,
    panels: np.ndarray,
    manhattan: bool,
    tile: np.ndarray,
    span: tuple[int, int, int],
) -> None:
    begin, end, lap = span
    rows = len(state.start)
    # Every row of the strip passes over the same panels, so those must fit in the second-level cache.
    width = min(DIRECT_COLUMNS, max(1, 3072 // strip.shape[1]) * LANES)
    for first in range(begin, end, width):
        stop = min(first + width, end)
        for row in range(0, rows, 4):
            last = min(row + 4, rows)
            if state.start[row] - lap <= stop and state.pool_ends[last - 1, -1] - lap > first:
                _fill_tile(strip, row, panels, manhattan, tile, first, stop)
                absorb(state, tile, DIRECT_COLUMNS, (row, last), (first, stop, lap))
