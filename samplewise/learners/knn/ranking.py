"""Ranks neighbours for a strip of rows at a time, by the fastest way to their distances that is precise enough."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from samplewise.learners.knn.design import Design
from samplewise.learners.knn.distances import (
    ABSOLUTES,
    PRODUCTS,
    SQUARES,
    TILE_COLUMNS,
    TILE_ROWS,
    add_norms,
    panels_of,
    scan_panels,
)
from samplewise.learners.knn.selection import CHUNK, RankedLists, absorb, new_selection, pool_selection
from samplewise.learners.knn.sweep import SortedBlocks, sort_blocks, sweep_pools
from samplewise.learners.knn.vectors import LANES

STRIP = 512
# Products take half the operations of differences. That pays from a few features, and in all but small sets.
FEWEST_PRODUCT_FEATURES = 4
FEWEST_PRODUCT_TERMS = 10**7
FEWEST_BLAS_FEATURES = 128
FEWEST_SWEPT_ROWS = 8_000
MOST_MIRRORS = 64
# A product loses up to 1e-6 of a squared norm, which must be small beside the squared distances that it ranks.
PRODUCT_RESOLUTION = 1e-3
# Rounding error would order equal distances the same way for every row, which moves the error of coarse features
# by a point or more. Where there are ties, distances within about 1 in 10,000 count as equal.
COARSE_TIE_WIDTH = 2**10


class _Ranker(ABC):
    def __init__(self, points: np.ndarray, k: int, *, manhattan: bool, last_row: int = -1) -> None:
        """`last_row` is the last that this ranker will be asked about, where rows are in each other's pools."""
        self._points, self._k, self._last_row = points, k, last_row
        self._mirrors: dict[tuple[int, int], np.ndarray] = {}
        self._formula = ABSOLUTES if manhattan else SQUARES
        if (
            not manhattan
            and points.shape[1] >= FEWEST_PRODUCT_FEATURES
            and len(points) * points.size > FEWEST_PRODUCT_TERMS
        ):
            self._formula = PRODUCTS
        self._norms = np.append(np.einsum("ij,ij->i", points, points), np.zeros(LANES, np.float32))
        self._tie_width = COARSE_TIE_WIDTH if _has_ties(points, manhattan) else 1

    @abstractmethod
    def _selection(self, rows: np.ndarray) -> RankedLists: ...

    def rank(self, rows: np.ndarray) -> RankedLists:
        """The nearest rows in each pool, for up to a strip of rows in increasing order."""
        state = self._rank(rows, self._formula)
        if self._formula != PRODUCTS:
            return state
        nearby = state.distances[np.arange(len(rows)), np.minimum(state.lengths[:, -1] - 1, self._k)]
        blurred = nearby < PRODUCT_RESOLUTION * self._norms[rows]
        if blurred.any():
            again = self._rank(rows[blurred], SQUARES)
            state.neighbours[blurred], state.lengths[blurred] = again.neighbours, again.lengths
            state.distances[blurred] = again.distances
        if blurred.mean() > 0.4:
            self._formula = SQUARES
        return state

    def _rank(self, rows: np.ndarray, formula: int) -> RankedLists:
        state = self._selection(rows)
        padded = np.resize(rows, -(-len(rows) // TILE_ROWS) * TILE_ROWS)
        strip, norms = self._points[padded], self._norms[padded]
        if formula == PRODUCTS:
            strip *= -2
        if formula == PRODUCTS and strip.shape[1] >= FEWEST_BLAS_FEATURES:
            self._scan_with_blas(state, rows, strip[: len(rows)], norms)
        else:
            self._scan(state, formula, (strip, norms))
        return state

    def _scan(self, state: RankedLists, formula: int, strip: tuple[np.ndarray, np.ndarray]) -> None:
        tile = np.zeros(TILE_ROWS * TILE_COLUMNS + CHUNK, np.float32)
        for first, stop, lap in self._laps(state):
            scan_panels(state, formula, strip, (self._panels, self._norms), tile, (first - first % LANES, stop, lap))

    def _scan_with_blas(self, state: RankedLists, rows: np.ndarray, strip: np.ndarray, norms: np.ndarray) -> None:
        """Tiles line up with the strips, so that one whose columns are a later strip's rows serves that strip too."""
        tile = np.zeros(len(rows) * STRIP + CHUNK, np.float32)
        own, is_run = int(rows[0]), rows[-1] - rows[0] == len(rows) - 1
        for begin, end, lap in self._laps(state):
            for edge in range(begin - (begin - own) % STRIP, end, STRIP):
                first, stop = max(edge, 0), min(edge + STRIP, end)
                distances = tile[: len(rows) * (stop - first)].reshape(len(rows), -1)
                mirror = self._mirrors.pop((first, own), None) if is_run else None
                if mirror is not None and len(mirror) >= stop - first and mirror.shape[1] >= len(rows):
                    distances[:] = mirror[: stop - first, : len(rows)].T
                else:
                    np.dot(strip, self._points[first:stop].T, out=distances)
                    add_norms(distances, norms, self._norms[first:stop])
                    if is_run and not lap and first <= self._last_row and len(self._mirrors) < MOST_MIRRORS:
                        self._mirrors[own, first] = distances.copy()
                absorb(state, tile, stop - first, (0, len(rows)), (first, stop, lap))

    def _laps(self, state: RankedLists) -> Iterator[tuple[int, int, int]]:
        """The rows that the strip's pools cover, before and after the circle wraps."""
        total = len(self._points)
        for lap in (0, total):
            begin, end = max(int(state.start[0]) - lap, 0), min(int(state.pool_ends[-1, -1]) - lap, total)
            if begin < end:
                yield begin, end, lap

    @cached_property
    def _panels(self) -> np.ndarray:
        return panels_of(self._points)


class TrainingRanker(_Ranker):
    """Finds the k nearest rows of one training set."""

    def __init__(self, points: np.ndarray, training_rows: int, k: int, *, manhattan: bool) -> None:
        """The training rows come first, and then the test rows."""
        super().__init__(points, k, manhattan=manhattan)
        self._training_rows = training_rows

    def neighbours(self) -> np.ndarray:
        """[test row, rank]."""
        tested = np.arange(self._training_rows, len(self._points))
        return np.concatenate(
            [self.rank(tested[at : at + STRIP]).neighbours[:, 0] for at in range(0, len(tested), STRIP)]
        )

    def _selection(self, rows: np.ndarray) -> RankedLists:
        return new_selection(np.tile([0, self._training_rows], (len(rows), 1)), self._k, self._tie_width)


class PoolRanker(_Ranker):
    """Ranks each row's own pools, for the exact curve."""

    def __init__(self, points: np.ndarray, design: Design, *, manhattan: bool, last_row: int = 0) -> None:
        super().__init__(points, design.ks[0], manhattan=manhattan, last_row=last_row)
        self._design = design
        self._group_ends = np.empty(0, np.int64) if design.groups is None else design.unit_starts[design.groups + 1]

    def _selection(self, rows: np.ndarray) -> RankedLists:
        return pool_selection(self._design, rows, self._group_ends, self._tie_width)

    def _scan(self, state: RankedLists, formula: int, strip: tuple[np.ndarray, np.ndarray]) -> None:
        if self._blocks is None:
            super()._scan(state, formula, strip)
        else:
            small_pools = sum(level.pool <= self._blocks.block for level in self._design.levels)
            super()._scan(state._replace(pool_ends=state.pool_ends[:, :small_pools].copy()), formula, strip)
            sweep_pools(state, strip[0][: len(state.start)], formula, self._blocks)

    @cached_property
    def _blocks(self) -> SortedBlocks | None:
        """A sweep meets rows out of order, which would neither keep groups together nor break ties at random."""
        rows, features = self._points.shape
        pays = features < FEWEST_PRODUCT_FEATURES and rows >= FEWEST_SWEPT_ROWS
        return sort_blocks(self._points) if pays and self._design.groups is None and self._tie_width == 1 else None


def _has_ties(points: np.ndarray, manhattan: bool) -> bool:
    gaps = points[:4, None].astype(float) - points[None, :128]
    distances = np.sort((abs(gaps) if manhattan else gaps**2).sum(axis=2))
    return bool(np.mean(np.diff(distances) <= 1e-6 * distances[:, 1:]) > 0.03)
