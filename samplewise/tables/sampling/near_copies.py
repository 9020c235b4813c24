"""Rows that are all but copies of each other, such as augmented images or a video's frames, with no column to say so.

A row with near-copies has a few very close neighbours, and then none for a long way. So has a row in a tight cluster,
but clusters are few and large, and future rows will fall into them too. Copies come in many small clumps.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import scipy

from samplewise.tables.sampling.grouping import Grouping
from samplewise.tables.sampling.hashing import canonical_columns
from samplewise.tables.sampling.likeness import Likeness, spaced
from samplewise.tables.steps import steps
from samplewise.tables.table import Table

FEWEST_ROWS = 40
FEWEST_CLUMPS = 10
MOST_COLUMNS = 128
ROWS_PER_PART = 2_048
PROBED_ROWS = 256
DEEPEST_RANK = 64
FINE_VALUES = 20
MANY_COLUMNS = 30
CHANCE_OF_JUMP = 0.01
SMALLEST_JUMP, PLAIN_JUMP = 2, 15
PARTITIONS = 3
FRAME_LAG = 6


@dataclass(frozen=True)
class _Space:
    """Where distances are taken: finely measured columns in standard deviations, and coarse ones in their range."""

    table: Table
    columns: np.ndarray
    centre: np.ndarray
    unit: np.ndarray
    dimensions: int
    """The number of columns in which close values are evidence."""
    resolution: float
    """The distance below which those columns cannot tell rows apart."""

    def points(self, rows: np.ndarray, some: np.ndarray | slice = slice(None)) -> np.ndarray:
        values = self.table.values[np.ix_(rows, self.columns[some])]
        return np.nan_to_num((values - self.centre[some]) / self.unit[some])

    def parts(self, seed: int) -> Iterator[np.ndarray]:
        """The rows in parts that are small enough to compare every pair. Close rows mostly fall into one part."""
        rng, pending = np.random.default_rng(seed), [np.arange(len(self.table))]
        while pending:
            rows = pending.pop()
            if len(rows) <= ROWS_PER_PART:
                yield rows
                continue
            heights = self.points(rows, rng.integers(len(self.columns), size=4)) @ rng.normal(size=4)
            pending += np.array_split(rows[np.argpartition(heights, len(rows) // 2)], 2)


@dataclass(frozen=True)
class _Jump:
    within: float
    """How far from a row its near-copies lie."""
    beyond: float
    """How far the next row lies."""

    @property
    def reach(self) -> float:
        return min(2 * self.within, math.sqrt(self.within * self.beyond))


def find_near_copies(likeness: Likeness) -> Grouping | None:
    table = likeness.table
    if len(table) < FEWEST_ROWS or not (space := _space(table, likeness.columns)):
        return None
    fewest = max(FEWEST_CLUMPS, 3 * likeness.classes)
    if (clumps := _clumps(space, likeness, fewest)) is not None:
        return Grouping(clumps, None, "Many rows are near-copies of others")
    if (runs := _runs_of_frames(space)) is not None and runs[-1] + 1 >= fewest:
        return Grouping(runs, None, "Rows follow each other in runs with little change, as a video's frames do")
    return None


def _space(table: Table, columns: np.ndarray) -> _Space | None:
    with np.errstate(all="ignore"):
        width = table.profile.high - table.profile.low
    columns = columns[(width[columns] > 1e-100) & (width[columns] < 1e100)]
    if not len(columns):
        return None
    columns = spaced(canonical_columns(table, columns), MOST_COLUMNS)
    ordered = np.sort(table.values[np.ix_(spaced(np.arange(len(table)), ROWS_PER_PART), columns)].T.astype(np.float64))
    known, gaps = ~np.isnan(ordered), np.diff(ordered)
    count = np.maximum(known.sum(axis=1), 1)
    centre = ordered.sum(axis=1, where=known) / count
    spread = np.sqrt(np.square(ordered - centre[:, None]).sum(axis=1, where=known) / count)
    is_varied = (ordered[:, ordered.shape[1] // 2 :] > ordered[:, : (ordered.shape[1] + 1) // 2]).all(axis=1)
    is_fine = is_varied & ((gaps > 0).sum(axis=1) >= FINE_VALUES) & ~np.isin(columns, list(table.words))
    unit = np.where(is_fine, spread, width[columns])
    if len(columns) >= MANY_COLUMNS:  # or noise in an image's blank corners would count as much as the picture
        unit = np.maximum(unit, np.median(unit))
    telling = is_fine | (len(columns) >= MANY_COLUMNS and is_fine.mean() < 0.5)
    if not telling.any():
        return None
    resolution = np.median((np.where(gaps > 0, gaps, np.inf).min(axis=1) / unit)[telling].clip(max=1))
    return _Space(table, columns, centre, unit, int(telling.sum()), max(float(resolution), 1e-6))


def _squared_distances(some: np.ndarray, points: np.ndarray) -> np.ndarray:
    squares = -2 * some @ points.T
    squares += np.square(points).sum(axis=1)
    squares += np.square(some).sum(axis=1)[:, None]
    return squares


def _clumps(space: _Space, likeness: Likeness, fewest: int) -> np.ndarray | None:
    """Each row's clump of near-copies, if one part of the table shows that there are many small ones."""
    rows = next(space.parts(0))
    points = space.points(rows)
    # Exact repeats are judged elsewhere. This also puts the rows in an order that does not depend on the file's.
    heights = (points * np.random.default_rng(0).normal(size=points.shape[1])).sum(axis=1)
    distinct = np.unique(heights, return_index=True)[1]
    if len(distinct) < FEWEST_ROWS:
        return None
    if not (jump := _jump(space, points[distinct], likeness.label_points(rows[distinct]))):
        return None
    reach = jump.reach
    clumps = _joined(space, reach, [rows[distinct]])[rows[distinct]]
    sizes = np.unique(clumps, return_counts=True)[1]
    typical = np.square(sizes).sum() / sizes.sum()  # the size of the average row's clump
    count = len(sizes) * len(space.table) / len(rows)
    are_clusters = count < 1.5 * typical and (count < 2 * FEWEST_CLUMPS or jump.beyond < PLAIN_JUMP * jump.within)
    if count < fewest or typical > DEEPEST_RANK or are_clusters:
        return None
    partitions = PARTITIONS if len(space.table) > ROWS_PER_PART else 1
    return _joined(space, reach, [part for seed in range(partitions) for part in space.parts(seed)]).astype(np.float64)


def _jump(space: _Space, points: np.ndarray, labels: np.ndarray) -> _Jump | None:
    """Where the distance from a row to its neighbours leaps, if it does for more rows than chance explains."""
    probed, depth = spaced(np.arange(len(points)), PROBED_ROWS), min(DEEPEST_RANK, len(points) // 4)
    squares = _squared_distances(points[probed], points)
    each = np.arange(len(probed))
    squares[each, probed] = np.inf
    nearest = np.argpartition(squares, depth)[:, :depth]
    nearest = np.take_along_axis(nearest, np.argsort(np.take_along_axis(squares, nearest, axis=1)), axis=1)
    distances = np.sqrt(np.take_along_axis(squares, nearest, axis=1).clip(min=0) + space.resolution**2)
    ratios = (distances[:, 1:] / distances[:, :-1])[:, : 3 * depth // 4]
    last = ratios.argmax(axis=1)
    # Among unrelated rows in d dimensions, the second neighbour is r times as far as the first with chance r⁻ᵈ,
    # and 1/d is how fast distance grows with rank, beyond any copies.
    start = np.maximum(last + 1, depth // 4)
    growth = np.median(np.log(distances[:, -1] / distances[each, start]) / np.log(depth / (start + 1)))
    has_jump = ratios[each, last] >= max(SMALLEST_JUMP, CHANCE_OF_JUMP ** -np.clip(growth, 1 / space.dimensions, 1))
    if has_jump.mean() < 5 * CHANCE_OF_JUMP:
        return None
    each, last = each[has_jump], last[has_jump]
    if has_jump.mean() < 0.5:
        # Real tables have some close pairs. They matter if they share labels more than the next neighbours do.
        own = labels[probed[each]]
        near, far = (np.abs(labels[nearest[each, rank]] - own).sum(axis=1) for rank in (last, last + 1))
        better, worse = np.count_nonzero(near < far), np.count_nonzero(near > far)
        if better - worse < 3 * math.sqrt(better + worse + 1) or better < 4 * worse:
            return None
    jump = _Jump(float(np.quantile(distances[each, last], 0.9)), float(np.median(distances[each, last + 1])))
    # Where many rows are as close with no jump beyond, the table is merely dense in places.
    is_close = distances[:, 0] <= jump.reach
    return jump if np.count_nonzero(has_jump & is_close) >= 0.7 * np.count_nonzero(is_close) else None


def _joined(space: _Space, reach: float, parts: list[np.ndarray]) -> np.ndarray:
    """Each row's clump, where rows of one part that are within reach of each other are in the same."""
    links = []
    for rows in parts:
        points = space.points(rows)
        is_close = scipy.sparse.csr_array(_squared_distances(points, points) <= reach**2)
        clumps = scipy.sparse.csgraph.connected_components(is_close, directed=False)[1]
        links.append([rows, rows[np.unique(clumps, return_index=True)[1]][clumps]])
    ends = np.hstack(links)
    graph = scipy.sparse.coo_array((np.ones(ends.shape[1]), tuple(ends)), shape=(len(space.table),) * 2)
    return scipy.sparse.csgraph.connected_components(graph, directed=False)[1]


def _runs_of_frames(space: _Space) -> np.ndarray | None:
    """Each row's run, if rows drift in small steps from one to the next, with a cut where a new run starts."""

    def moves(rows: np.ndarray, lag: int) -> np.ndarray:
        return np.linalg.norm(space.points(rows + lag) - space.points(rows), axis=1)

    first = np.arange(min(len(space.table) - FRAME_LAG, PROBED_ROWS))
    step, drift = np.median(moves(first, 1)), np.median(moves(first, FRAME_LAG))
    if space.dimensions < 3 or not 0 < step < 0.6 * drift:
        return None
    rows = np.arange(len(space.table) - 1)
    lengths = np.concatenate([moves(rows[some], 1) for some in steps(len(rows), len(space.columns))])
    is_cut = lengths > 4 * step
    # Cuts land anywhere. Where large moves are merely the largest of the steps, this is one long series.
    apart = np.median(np.linalg.norm(space.points(spaced(rows, PROBED_ROWS)), axis=1))
    if not is_cut.any() or np.median(lengths[is_cut]) < apart or np.mean(lengths[is_cut] < 6 * step) > 0.2:
        return None
    return np.append(0.0, np.cumsum(is_cut))
