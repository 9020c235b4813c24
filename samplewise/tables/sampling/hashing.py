"""Hashes of rows, which find repeats and give an order that depends on content alone."""

from collections.abc import Iterator

import numpy as np

from samplewise.tables.steps import steps
from samplewise.tables.table import Table

GOLDEN = np.uint64(0x9E3779B97F4A7C15)


def mix(values: np.ndarray) -> np.ndarray:
    """SplitMix64's output function (Steele, Lea and Flood, 2014)."""
    mixed = values.astype(np.uint64)
    mixed += GOLDEN
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mixed ^= mixed >> shift
        mixed *= np.uint64(factor)
    mixed ^= mixed >> 31
    return mixed


def hash_factors(count: int) -> np.ndarray:
    """An odd, random-looking number for each column. A row's hash is the sum of its cells times these."""
    return mix(np.arange(count)) | np.uint64(1)


def _bits(table: Table, precision: type[np.floating]) -> Iterator[tuple[slice, np.ndarray]]:
    """Whole rows as bit patterns in which equal values are equal: one zero, and one NaN."""
    has_gaps = table.profile.missing.any()
    for step in steps(*table.values.shape):
        with np.errstate(over="ignore"):
            block = table.values[step].astype(precision)
        block += 0.0
        if has_gaps:
            block[np.isnan(block)] = np.nan
        yield step, block.view(f"u{block.itemsize}")


def _factors(table: Table, columns: np.ndarray) -> np.ndarray:
    """A factor of 0 leaves a column out more cheaply than copying the others."""
    factors = np.zeros(len(table.names), np.uint64)
    factors[columns] = hash_factors(len(columns))
    return factors


def exact_hashes(table: Table, columns: np.ndarray) -> np.ndarray:
    """Equal for rows that are equal in these columns, and otherwise with a chance of about 2⁻⁶⁴."""
    hashes, factors = np.empty(len(table), np.uint64), _factors(table, columns)
    for step, bits in _bits(table, np.float64):
        # Round numbers differ in their top bits only, which a product would push out.
        bits ^= bits >> 32
        bits *= GOLDEN
        bits ^= bits >> 32
        hashes[step] = np.einsum("ij,j->i", bits, factors)
    return hashes + _sparse_hashes(table, np.float64)


def rounded_hashes(table: Table, columns: np.ndarray) -> np.ndarray:
    """Hashes in single precision, so that a table gives the same whether it was saved as text or as float32."""
    varying = columns[table.profile.low[columns] < table.profile.high[columns]]
    hashes, factors = np.empty(len(table), np.uint64), _factors(table, varying)
    for step, bits in _bits(table, np.float32):
        hashes[step] = np.einsum("ij,j->i", bits.astype(np.uint64), factors)
    return hashes + _sparse_hashes(table, np.float32)


def _sparse_hashes(table: Table, precision: type[np.floating]) -> np.ndarray:
    if table.sparse is None:
        return np.zeros(len(table), np.uint64)
    with np.errstate(over="ignore"):
        values = table.sparse.data.astype(precision)
    cells = mix(mix(table.sparse.indices) + values.view(f"u{values.itemsize}")) * (values != 0)
    return np.diff(np.insert(np.cumsum(cells), 0, 0)[table.sparse.indptr])


def canonical_columns(table: Table, columns: np.ndarray, counted_rows: np.ndarray | None = None) -> np.ndarray:
    """The columns in an order that depends on their values and not on where the file has them."""
    with np.errstate(over="ignore"):
        low, high = (bound[columns].astype(np.float32) for bound in (table.profile.low, table.profile.high))
    sums = np.zeros(len(table.names), np.uint32)
    if len(np.unique(np.stack([low, high], axis=1).view(np.uint64))) < len(columns):
        for step, bits in _bits(table, np.float32):
            bits ^= bits >> 15
            sums += np.einsum("ij->j", bits if counted_rows is None else bits[counted_rows[step]])
    return columns[np.lexsort((sums[columns], low, high))]


def has_repeats(keys: np.ndarray) -> bool:
    ordered = np.sort(keys)
    return bool((ordered[1:] == ordered[:-1]).any())


def copy_numbers(keys: np.ndarray) -> np.ndarray:
    """0 for the first of equal keys, 1 for the second, and so on."""
    order, copies = np.argsort(keys, kind="stable"), np.empty(len(keys), np.uint64)
    copies[order] = np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
    return copies


def scatter(keys: np.ndarray) -> np.ndarray:
    """The keys, with each later copy of one replaced by an unrelated key."""
    if not has_repeats(keys):
        return keys
    copies = copy_numbers(keys)
    return np.where(copies, mix(keys + mix(copies)), keys)


def keys_of_sets(members: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """A key for each class or group, from those of its rows. `members` gives each row's class or group."""
    sums = np.zeros(members.max() + 1, np.uint64)
    np.add.at(sums, members, mix(keys))
    return scatter(sums)
