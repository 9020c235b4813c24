"""Columns as single-precision features: categories one-hot, missing numbers imputed, everything centred."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from samplewise.limits import Limits
from samplewise.tables.dates import day_numbers
from samplewise.tables.reading import quoted
from samplewise.tables.size import check_limit
from samplewise.tables.steps import CELLS_PER_TASK, in_threads, steps
from samplewise.tables.table import Table

if TYPE_CHECKING:
    from scipy.sparse import csr_array

ROWS_FOR_CENTRE = 255
# Powers of two between which the widest feature's squares are safe in float32, and below which no feature falls.
WIDEST_EXPONENTS = (-20, 40)
NARROWEST_EXPONENT = -80


@dataclass(frozen=True)
class Features:
    """A sample's rows, in its order, as learners take them."""

    values: np.ndarray
    """float32, rows × features: centred numbers, not scaled, then one-hot categories. There may be no column."""
    centre: np.ndarray
    """What was subtracted from each feature."""
    spread: np.ndarray
    """What standard scaling divides by."""
    texts: tuple[Sequence[str], ...]
    """For each column of free text, every row's text, which is empty where the cell is."""
    sparse: "csr_array | None"


@dataclass(frozen=True)
class Encoding:
    """What is worked out once about a sample's columns, so that its features take one pass over the table."""

    amounts: np.ndarray
    """The table's columns that hold numbers, in the order of their features. Likewise `categories` and `texts`."""
    categories: np.ndarray
    texts: np.ndarray
    shifts: np.ndarray
    """The power of two that multiplies each amount."""
    gaps: np.ndarray
    """The number of missing cells of each amount."""
    centre: np.ndarray
    spread: np.ndarray


def check_amounts(table: Table, amounts: np.ndarray) -> None:
    """Refuses the first cell in these columns that is neither missing, a date nor a finite number."""
    infinite = np.isinf(table.profile.low) | np.isinf(table.profile.high)
    for column in amounts.tolist():
        words = table.words.get(column)
        if infinite[column]:
            row = int(np.isinf(table.values[:, column]).argmax())
            raise table.cell_error("not_finite", row, column, "the value is infinite. Correct it, or empty the cell.")
        if words and words.stray is not None:
            raise table.cell_error(
                "not_a_number",
                table.first_row_with(column, words.stray),
                column,
                f"{quoted(words.levels[words.stray])} is not a number, as the rest of the column is. Correct or empty "
                "the cell, or name the column in `leave_out` or `categories`.",
            )


def with_dates_as_days(table: Table, amounts: np.ndarray) -> Table:
    dates = {column for column, words in table.words.items() if words.type == "date"}.intersection(amounts.tolist())
    if not dates:
        return table
    values = table.values.astype(np.float64)
    for column in dates:
        values[:, column] = day_numbers(table, column)
    return replace(table, values=values, words={c: words for c, words in table.words.items() if c not in dates})


def fit_encoding(
    table: Table, rows: np.ndarray, amounts: np.ndarray, categories: np.ndarray, texts: np.ndarray, limits: Limits
) -> Encoding:
    widths = {column: len(np.unique(table.values[rows, column])) for column in categories.tolist()}
    one_hot = sum(widths.values())
    if widths:
        name = table.names[max(widths, key=widths.__getitem__)]
        advice = f"Column {quoted(name)} has the most; `leave_out` removes it."
        check_limit(limits, "one_hot_width", one_hot, advice, name)
        check_limit(limits, "cells", len(rows) * (len(amounts) + one_hot), advice, name)
    shifts = _shifts(table, amounts)
    centre = np.ldexp(_medians(table, rows, amounts), shifts)
    has_gaps = table.profile.missing[amounts].any()

    def add_up(task: slice) -> np.ndarray:
        totals = np.zeros((3, len(amounts)))
        for _, block in table.blocks(amounts, rows[task]):
            block = _centred(block, shifts, centre)
            if has_gaps:
                gaps = np.isnan(block)
                totals[2] += gaps.sum(axis=0)
                block[gaps] = 0
            totals[0] += np.einsum("ij->j", block)
            totals[1] += np.einsum("ij,ij->j", block, block)
        return totals

    sums, squares, gaps = np.sum(list(in_threads(add_up, steps(len(rows), len(amounts), CELLS_PER_TASK))), axis=0)
    variance = squares / len(rows) - (sums / len(rows)) ** 2
    # A category keeps a spread of 1. Two that differ are then as far apart as two standardised numbers on average.
    spread = np.append(np.sqrt(np.where(variance > 0, variance, 1)), np.ones(one_hot))
    return Encoding(amounts, categories, texts, shifts, gaps.astype(np.int64), np.pad(centre, (0, one_hot)), spread)


def encode(table: Table, rows: np.ndarray, encoding: Encoding) -> Features:
    table, start = with_dates_as_days(table, encoding.amounts), len(encoding.amounts)
    values, has_gaps = np.zeros((len(rows), len(encoding.centre)), np.float32), encoding.gaps.any()
    for step, block in table.blocks(encoding.amounts, rows):
        block = _centred(block, encoding.shifts, encoding.centre[:start])
        if has_gaps:
            block[np.isnan(block)] = 0
        values[step, :start] = block
    for column in encoding.categories.tolist():
        levels, codes = np.unique(table.values[rows, column], return_inverse=True)
        values[np.arange(len(rows)), start + codes] = 1
        start += len(levels)
    texts = tuple(texts_of(table, rows, column) for column in encoding.texts.tolist())
    return Features(
        values, encoding.centre, encoding.spread, texts, None if table.sparse is None else table.sparse[rows]
    )


def texts_of(table: Table, rows: np.ndarray, column: int) -> list[str]:
    return ["" if math.isnan(value) else table.text_of(column, value) for value in table.values[rows, column].tolist()]


def _centred(block: np.ndarray, shifts: np.ndarray, centre: np.ndarray) -> np.ndarray:
    block = np.ldexp(block, shifts, dtype=np.float64) if shifts.any() else block.astype(np.float64, copy=False)
    block -= centre
    return block


def _medians(table: Table, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """A middle value of each column: of some of the rows for centring, and of all where it fills gaps."""
    some = table.values[rows[:: max(1, len(rows) // ROWS_FOR_CENTRE)]].take(columns, axis=1)
    medians = np.sort(some, axis=0)[len(some) // 2].astype(np.float64)
    gapped = np.flatnonzero(table.profile.missing[columns])
    for step in steps(len(gapped), len(rows)):
        halves = table.values[np.ix_(rows, columns[gapped[step]])].astype(np.float64) / 2  # their sums cannot overflow
        ordered, filled = np.sort(halves.T), np.count_nonzero(~np.isnan(halves), axis=0)
        middle = np.stack([np.maximum(filled - 1, 0) // 2, filled // 2], axis=1)
        medians[gapped[step]] = np.take_along_axis(ordered, middle, axis=1).sum(axis=1)
    return np.nan_to_num(medians)


def _shifts(table: Table, columns: np.ndarray) -> np.ndarray:
    """Powers of two that bring extreme units within float32's reach. All 0 for ordinary data.

    Every column gets the same one, which changes no neighbour. A column that would still vanish gets a larger one:
    it stays negligible without scaling, and counts in full with it.
    """
    low, high = table.profile.low[columns], table.profile.high[columns]
    varies = low < high
    if not varies.any():
        return np.zeros(len(columns), np.int32)
    exponents = np.frexp(high / 2 - low / 2)[1]
    widest = exponents[varies].max()
    common = np.clip(widest, *WIDEST_EXPONENTS) - widest
    return np.where(varies, np.maximum(common, NARROWEST_EXPONENT - exponents), min(common, 0)).astype(np.int32)
