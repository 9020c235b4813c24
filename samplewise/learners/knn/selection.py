"""Keeps each row's nearest neighbours while its distances stream past, and lists them at the end of every pool.

Columns are positions on a circle: position `rows + i` is row i again. Equal distances keep the order of position,
which is random.
"""

from math import ceil, sqrt
from typing import NamedTuple

import numpy as np

from samplewise.learners.knn.design import Design
from samplewise.learners.knn.vectors import (
    LANES,
    count_below,
    inlined,
    kernel,
    load,
    lowest_bit,
    mask_below,
    splat,
    store,
)

CHUNK = 4 * LANES


class RankedLists(NamedTuple):
    """The state for a strip of rows. Arrays run over its rows first."""

    start: np.ndarray  # the first position after the row's own unit
    pool_ends: np.ndarray
    level: np.ndarray
    threshold: np.ndarray
    filled: np.ndarray
    distances: np.ndarray
    candidates: np.ndarray
    neighbours: np.ndarray  # [row, level, rank]
    lengths: np.ndarray  # [row, level]
    group_ends: np.ndarray  # for every row of the set; empty without groups
    rows_per_group: int
    kept: int
    tie_width: int  # distances are rounded to this many steps of a float32
    sort_distances: np.ndarray
    sort_integers: tuple[np.ndarray, ...]


def pool_selection(design: Design, rows: np.ndarray, group_ends: np.ndarray, tie_width: int) -> RankedLists:
    """For the pools that follow each row on the circle."""
    depth, levels = design.depth, len(design.levels)
    units = rows if design.groups is None else design.groups[rows]
    laps, following = np.divmod(
        units[:, None] + 1 + np.array([0, *(level.pool for level in design.levels)]), design.units
    )
    positions = laps * len(design.labels) + design.unit_starts[following]
    # A quarter of the next pool's list comes from this pool. With a margin, that rank is the next threshold.
    share = design.levels[-2].pool / design.levels[-1].pool if levels > 1 else 1
    margin = 0.5 if design.groups is None else 1.5 * sqrt(design.rows_per_unit)
    kept = ceil(depth * share + margin * sqrt(depth * share * (1 - share)))
    selection = new_selection(positions, depth, tie_width, design.rows_per_unit)
    return selection._replace(group_ends=group_ends, kept=kept)


def new_selection(positions: np.ndarray, depth: int, tie_width: int, rows_per_group: int = 1) -> RankedLists:
    """`positions` has each row's start, and then the ends of its pools."""
    rows, levels = len(positions), positions.shape[1] - 1
    capacity = 2 * depth + rows_per_group + 2 * CHUNK
    return RankedLists(
        start=positions[:, 0].copy(),
        pool_ends=positions[:, 1:].copy(),
        level=np.zeros(rows, np.int64),
        threshold=np.full(rows, np.inf, np.float32),
        filled=np.zeros(rows, np.int64),
        distances=np.empty((rows, capacity), np.float32),
        candidates=np.empty((rows, capacity), np.int32),
        neighbours=np.empty((rows, levels, depth), np.int32),
        lengths=np.zeros((rows, levels), np.int64),
        group_ends=np.empty(0, np.int64),
        rows_per_group=rows_per_group,
        kept=depth,
        tie_width=tie_width,
        sort_distances=np.empty(capacity, np.float32),
        sort_integers=tuple(np.empty((3, capacity), np.int32)),
    )


@inlined
def _rounded(distance: np.float32, width: int, steps_up: int) -> np.float32:
    bits = np.float32(distance if distance > 0 else 0).view(np.int32)
    return np.int32(((bits + width // 2) & -width) + steps_up).view(np.float32)


@kernel
def _sort_and_cut(state: RankedLists, row: int) -> None:
    """A stable sort that counts the smaller distances: quadratic, but with no branch to mispredict."""
    count, depth = state.filled[row], state.neighbours.shape[2]
    distances, (ranks, ties, candidates) = state.sort_distances, state.sort_integers
    row_distances, row_candidates = state.distances[row], state.candidates[row]
    for index in range(count):
        distances[index] = _rounded(row_distances[index], state.tie_width, 0)
    for index in range(count):
        candidates[index], ties[index] = row_candidates[index], 0
    for block in range(0, count, 2 * LANES):
        first, second = load(distances, block), load(distances, block + LANES)
        first_ranks = second_ranks = splat(0)
        for index in range(count):
            other = splat(distances[index])  # floats that are not negative order as their bits do
            first_ranks, second_ranks = count_below(first_ranks, other, first), count_below(second_ranks, other, second)
        store(ranks, block, first_ranks)
        store(ranks, block + LANES, second_ranks)
    for index in range(count):
        rank = np.uint32(ranks[index])
        slot = np.uint32(rank + ties[rank])
        ties[rank] += 1
        row_distances[slot], row_candidates[slot] = distances[index], candidates[index]
    if count >= depth:
        state.filled[row] = depth
        state.threshold[row] = min(state.threshold[row], row_distances[depth - 1])


@kernel
def finish_pool(state: RankedLists, row: int) -> None:
    _sort_and_cut(state, row)
    level, count = state.level[row], state.filled[row]
    listed, candidates = state.neighbours[row, level], state.candidates[row]
    for rank in range(count):
        listed[rank] = candidates[rank]
    state.lengths[row, level] = count
    state.level[row] = level + 1
    if count > state.kept:
        # A guess that is too tight shortens the next list, and never changes its order.
        guess = _rounded(state.distances[row, state.kept - 1], state.tie_width, (state.tie_width + 1) // 2)
        state.threshold[row] = min(state.threshold[row], guess)
        kept = state.kept
        while kept < count and state.distances[row, kept] < guess:
            kept += 1
        state.filled[row] = kept


@inlined
def offer(state: RankedLists, row: int, distance: float, candidate: int) -> None:
    count = state.filled[row]
    state.distances[row, count], state.candidates[row, count], state.filled[row] = distance, candidate, count + 1
    if count > state.distances.shape[1] - 2 * CHUNK:
        _sort_and_cut(state, row)


@inlined
def _nearer(tile: np.ndarray, index: int, remaining: int, threshold: float) -> int:
    limit, mask = splat(threshold), 0
    for lane in range(0, CHUNK, LANES):
        mask |= mask_below(load(tile, index + lane), limit) << lane
    return mask if remaining >= CHUNK else mask & ((1 << remaining) - 1)


@inlined
def _collect_rows(state: RankedLists, row: int, tile: np.ndarray, origin: int, first: int, stop: int) -> None:
    distances, candidates = state.distances[row], state.candidates[row]
    count, threshold, full = state.filled[row], state.threshold[row], len(distances) - 2 * CHUNK
    for column in range(first, stop, CHUNK):
        mask = _nearer(tile, origin + column, stop - column, threshold)
        if mask:
            while mask:
                hit = column + lowest_bit(mask)
                distances[np.uint64(count)], candidates[np.uint64(count)] = tile[np.uint64(origin + hit)], hit
                count += 1
                mask &= mask - 1
            if count > full:
                state.filled[row] = count
                _sort_and_cut(state, row)
                count, threshold = state.filled[row], state.threshold[row]
    state.filled[row] = count


@kernel
def _collect_groups(state: RankedLists, row: int, tile: np.ndarray, origin: int, first: int, stop: int) -> None:
    """Only a group's k nearest rows can ever vote, so only they are kept. They stay together at the end."""
    distances, candidates, ends, most = (
        state.distances[row],
        state.candidates[row],
        state.group_ends,
        state.rows_per_group,
    )
    filled_end, farthest = -1, 0
    for column in range(first, stop, CHUNK):
        threshold = distances[farthest] if column + CHUNK <= filled_end else state.threshold[row]
        mask = _nearer(tile, origin + column, stop - column, threshold)
        while mask:
            hit = column + lowest_bit(mask)
            mask &= mask - 1
            count, distance, end = state.filled[row], tile[origin + hit], ends[hit]
            if count >= most and ends[candidates[count - most]] == end:
                if filled_end != end:
                    filled_end, farthest = end, count - most + distances[count - most : count].argmax()
                if distance < distances[farthest]:
                    distances[farthest], candidates[farthest] = distance, hit
                    farthest = count - most + distances[count - most : count].argmax()
                continue
            if count > len(distances) - 2 * CHUNK - most and ends[candidates[count - 1]] != end:
                _sort_and_cut(state, row)
                count = state.filled[row]
            distances[count], candidates[count] = distance, hit
            state.filled[row] = count + 1


@kernel
def absorb(
    state: RankedLists, tile: np.ndarray, stride: int, rows: tuple[int, int], span: tuple[int, int, int]
) -> None:
    """Takes a flat tile of distances, readable for one chunk past its end.

    It holds the strip's `rows` against the set's rows `first` to `stop`, which stand `lap` positions further on.
    """
    first, stop, lap = span
    for row in range(rows[0], rows[1]):
        origin, column = (row - rows[0]) * stride - first, max(first, state.start[row] - lap)
        while state.level[row] < state.pool_ends.shape[1]:
            pool_end = state.pool_ends[row, state.level[row]] - lap
            if len(state.group_ends):
                _collect_groups(state, row, tile, origin, column, min(pool_end, stop))
            else:
                _collect_rows(state, row, tile, origin, column, min(pool_end, stop))
            if pool_end > stop:
                break
            finish_pool(state, row)
            column = max(column, pool_end)
