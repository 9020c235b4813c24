"""Hashes of rows, which find repeats and give an order that depends on content alone."""

import numpy as np

from app.tables.table import Table

GOLDEN = np.uint64(0x9E3779B97F4A7C15)


def mix(values: np.ndarray) -> np.ndarray:
    """SplitMix64's output function (Steele, Lea and Flood, 2014)."""
    mixed = values.astype(np.uint64) + GOLDEN
    mixed = (mixed ^ (mixed >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> 27)) * np.uint64(0x94D049BB133111EB)
    return mixed ^ (mixed >> 31)


def weights(count: int) -> np.ndarray:
    return mix(np.arange(count)) | np.uint64(1)


def _bits(block: np.ndarray, precision: type[np.floating]) -> np.ndarray:
    """Bit patterns in which equal values are equal: one zero, and one NaN."""
    with np.errstate(over="ignore"):
        block = block.astype(precision, copy=False)
    block += 0.0
    np.copyto(block, np.nan, where=np.isnan(block))
    return block.view(f"u{block.itemsize}")


def exact_hashes(table: Table, columns: np.ndarray) -> np.ndarray:
    """Equal for rows that are equal in these columns, and otherwise with a chance of about 2⁻⁶⁴."""
    hashes, factors = np.empty(len(table), np.uint64), weights(len(columns))
    for step, block in table.blocks(columns):
        bits = _bits(block, np.float64)
        # Round numbers differ in their top bits only, which a product would push out.
        bits ^= bits >> 32
        bits *= GOLDEN
        bits ^= bits >> 32
        hashes[step] = np.einsum("ij,j->i", bits, factors)
    return hashes


def canonical_columns(table: Table, columns: np.ndarray, distinct_rows: np.ndarray) -> np.ndarray:
    """The columns in an order that depends on their values and not on where the file has them."""
    sums = np.zeros(len(columns), np.uint64)
    for _, block in table.blocks(columns, distinct_rows):
        bits = _bits(block, np.float32)
        sums += (bits ^ (bits >> 15)).sum(axis=0, dtype=np.uint64)
    return columns[np.argsort(sums, kind="stable")]


def row_keys(table: Table, columns: np.ndarray, distinct_rows: np.ndarray) -> np.ndarray:
    """A random-looking key for each of the rows, which come in the order of their exact hashes.

    Values count in single precision, so a table gives the same keys whether it was saved as text or as float32.
    """
    columns = columns[table.profile.low[columns] < table.profile.high[columns]]
    keys, factors = np.empty(len(distinct_rows), np.uint64), weights(len(columns))
    for step, block in table.blocks(columns, distinct_rows):
        keys[step] = np.einsum("ij,j->i", _bits(block, np.float32).astype(np.uint64), factors)
    return scatter(keys)


def copy_numbers(keys: np.ndarray) -> np.ndarray:
    """0 for the first of equal keys, 1 for the second, and so on."""
    copies = np.zeros(len(keys), np.int64)
    ordered = np.sort(keys)
    if (ordered[1:] == ordered[:-1]).any():
        copies[np.argsort(keys, kind="stable")] = np.arange(len(keys)) - np.searchsorted(ordered, ordered)
    return copies


def scatter(keys: np.ndarray) -> np.ndarray:
    """Well-mixed keys, among which equal ones have become unrelated."""
    return mix(mix(keys) + copy_numbers(keys).astype(np.uint64))


def set_keys(members: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """A key for each class or group, from those of its rows. `members` gives each row's class or group."""
    sums = np.zeros(members.max() + 1, np.uint64)
    np.add.at(sums, members, mix(keys))
    return scatter(sums)
