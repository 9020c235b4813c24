"""Whether equal rows are copies of one observation, or separate observations of coarse features.

A copy in the training set predicts its original, which makes the error look far too low. Rows that agree by chance
will also agree with future rows, and removing them would make it look too high.
"""

import numpy as np

from samplewise.tables.sampling.hashing import hash_factors
from samplewise.tables.steps import CELLS_PER_STEP
from samplewise.tables.table import Table

LEAST_ROWS_TO_SEE_PASTING = 14
COMMONLY = 0.75
"""The share of repeated rows with another row one step away, above which the repeats are chance."""
FEW = 4


def times_pasted(counts: np.ndarray) -> int:
    """How often a coarse table was appended to itself, from the counts of its distinct labelled rows."""
    return int(np.gcd.reduce(counts)) if len(counts) >= LEAST_ROWS_TO_SEE_PASTING else 1


def repeat_by_chance(table: Table, columns: np.ndarray, distinct_rows: np.ndarray, counts: np.ndarray) -> bool:
    """`counts` says how often each of the distinct rows occurs."""
    if table.sparse is not None:  # rows that are all but empty are bound to agree
        repeated = table.sparse[distinct_rows[counts > 1]]
        return bool(np.median(np.diff(repeated.indptr)) <= FEW and (repeated.data % 1 == 0).all())
    is_tally = len(columns) <= FEW and table.profile.distinct[columns].all() and len(counts) ** 2 <= len(table)
    if is_tally or len(counts) < FEW:
        return True
    low, high = table.profile.low, table.profile.high
    columns = columns[low[columns] < high[columns]]
    pairs = len(table) * (len(table) - 1) / 2
    equal_pairs = (counts * (counts - 1) / 2).sum()
    with np.errstate(over="ignore", invalid="ignore"):
        step, agreeing_pairs = np.hstack(list(table.map_sorted(_lattice, columns)))
        # How often different rows agree in each column, and at least what its resolution implies.
        agreement = np.fmax(
            (agreeing_pairs - equal_pairs) / (pairs - equal_pairs), step / (high[columns] - low[columns] + step)
        )
        if_independent = pairs * agreement.prod()
        if equal_pairs <= 2 * (if_independent + np.sqrt(if_independent)):
            return True
        return _have_neighbours(table, columns, step, distinct_rows, counts)


def _lattice(ordered: np.ndarray) -> np.ndarray:
    """Each sorted column's smallest gap between values, and its number of pairs of rows with the same value."""
    position = np.arange(1, ordered.shape[1], dtype=np.int32)
    with np.errstate(over="ignore"):
        gaps = np.diff(ordered)
    run_starts = np.maximum.accumulate(position * (gaps != 0), axis=1)
    pairs = position.sum(dtype=np.int64) - run_starts.sum(axis=1, dtype=np.int64)
    return np.stack([np.where(gaps > 0, gaps, np.inf).min(axis=1), pairs])


def _have_neighbours(
    table: Table, columns: np.ndarray, step: np.ndarray, distinct_rows: np.ndarray, counts: np.ndarray
) -> bool:
    """Chance puts rows one step apart about as often as on the same spot, however correlated the columns are."""
    factors = hash_factors(len(columns))
    spots = np.empty(len(distinct_rows), np.uint64)
    for part, block in table.blocks(columns, distinct_rows):
        places = np.nan_to_num(np.rint((block - table.profile.low[columns]) / step), nan=-2).clip(max=2**62)
        spots[part] = np.einsum("ij,j->i", places.astype(np.int64).view(np.uint64), factors)
    order = np.argsort(spots)
    spots, counts = spots[order], counts[order]

    def rows_beside(chosen: np.ndarray) -> np.ndarray:
        """For some of the chosen spots and each column, the rows that are one step up or down."""
        wanted = spots[chosen, None, None] + np.stack([factors, -factors])
        found = np.searchsorted(spots, wanted).clip(max=len(spots) - 1)
        return (counts[found] * (spots[found] == wanted)).sum(axis=1)

    most = max(2 * CELLS_PER_STEP // len(columns), 20)
    repeated = np.flatnonzero(counts > 1)[:most]
    beside = rows_beside(repeated)
    if beside.any(axis=1).mean() >= COMMONLY:
        return True
    some = np.arange(min(len(spots), most))
    adjacent_pairs = (counts[some] @ rows_beside(some)).max() / 2 * len(spots) / len(some)
    return bool((counts * (counts - 1) / 2).sum() <= 2 * adjacent_pairs)
