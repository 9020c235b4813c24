"""Ranks neighbours for a strip of rows at a time, by the fastest way to their distances that is precise enough."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from app.stats.knn.design import Design
from app.stats.knn.distances import (
    ABSOLUTES,
    PRODUCTS,
    SQUARES,
    TILE_COLUMNS,
    TILE_ROWS,
    add_norms,
    panels_of,
    scan_panels,
)
from app.stats.knn.selection import CHUNK, Selection, absorb, new_selection
from app.stats.knn.vectors import LANES

STRIP = 512
# Products take half the operations of differences. That pays from a few features, and in all but small sets.
FEWEST_PRODUCT_FEATURES = 4
FEWEST_PRODUCT_TERMS = 10**7
FEWEST_BLAS_FEATURES = 128
BLAS_COLUMNS = 512
# A product loses up to 1e-6 of a squared norm, which must be small beside the squared distances that it ranks.
PRODUCT_RESOLUTION = 1e-3
# Rounding error would order equal distances the same way for every row, which moves the error of coarse features
# by a point or more. Where there are ties, distances within about 1 in 10,000 count as equal.
COARSE_TIE_WIDTH = 2**10


class Ranker:
    def __init__(self, points: np.ndarray, design: Design, *, manhattan: bool) -> None:
        self._points, self._design = points, design
        self._formula = ABSOLUTES if manhattan else SQUARES
        if (
            not manhattan
            and points.shape[1] >= FEWEST_PRODUCT_FEATURES
            and len(points) * points.size > FEWEST_PRODUCT_TERMS
        ):
            self._formula = PRODUCTS
        self._norms = np.append(np.einsum("ij,ij->i", points, points), np.zeros(LANES, np.float32))
        self._group_ends = np.empty(0, np.int64) if design.groups is None else design.unit_starts[design.groups + 1]
        self._tie_width = COARSE_TIE_WIDTH if _has_ties(points, manhattan) else 1

    def rank(self, rows: np.ndarray) -> Selection:
        """The nearest rows in each pool, for up to a strip of rows in increasing order."""
        state = self._rank(rows, self._formula)
        if self._formula != PRODUCTS:
            return state
        nearby = state.distances[np.arange(len(rows)), np.minimum(state.lengths[:, -1] - 1, self._design.ks[0])]
        blurred = nearby < PRODUCT_RESOLUTION * self._norms[rows]
        if blurred.any():
            again = self._rank(rows[blurred], SQUARES)
            state.neighbours[blurred], state.lengths[blurred] = again.neighbours, again.lengths
            state.distances[blurred] = again.distances
        if blurred.mean() > 0.4:
            self._formula = SQUARES
        return state

    def _rank(self, rows: np.ndarray, formula: int) -> Selection:
        state = new_selection(self._design, rows, self._group_ends, self._tie_width)
        padded = np.resize(rows, -(-len(rows) // TILE_ROWS) * TILE_ROWS)
        strip, norms = self._points[padded], self._norms[padded]
        if formula == PRODUCTS:
            strip *= -2
        if formula == PRODUCTS and strip.shape[1] >= FEWEST_BLAS_FEATURES:
            self._scan_with_blas(state, strip, norms)
        else:
            tile = np.zeros(TILE_ROWS * TILE_COLUMNS + CHUNK, np.float32)
            for span in self._spans(state, len(self._points)):
                scan_panels(state, formula, (strip, norms), (self._panels, self._norms), tile, span)
        return state

    def _scan_with_blas(self, state: Selection, strip: np.ndarray, norms: np.ndarray) -> None:
        tile = np.zeros(len(strip) * BLAS_COLUMNS + CHUNK, np.float32)
        for first, stop, lap in self._spans(state, BLAS_COLUMNS):
            products = tile[: len(strip) * (stop - first)].reshape(len(strip), -1)
            np.dot(strip, self._points[first:stop].T, out=products)
            add_norms(products, norms, self._norms[first:stop])
            absorb(state, tile, stop - first, (0, len(state.start)), (first, stop, lap))

    def _spans(self, state: Selection, width: int) -> Iterator[tuple[int, int, int]]:
        """Runs of rows, once round the circle, that start on a panel."""
        total = len(self._points)
        for lap in (0, total):
            begin, end = max(int(state.start[0]) - lap, 0), min(int(state.pool_ends[-1, -1]) - lap, total)
            for first in range(begin - begin % LANES, end, width):
                yield first, min(first + width, end), lap

    @cached_property
    def _panels(self) -> np.ndarray:
        return panels_of(self._points)


def _has_ties(points: np.ndarray, manhattan: bool) -> bool:
    gaps = points[:4, None].astype(float) - points[None, :128]
    distances = np.sort((abs(gaps) if manhattan else gaps**2).sum(axis=2))
    return bool(np.mean(np.diff(distances) <= 1e-6 * distances[:, 1:]) > 0.03)
