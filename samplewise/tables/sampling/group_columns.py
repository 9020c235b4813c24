"""Which columns say whose a row is, by their names or by how alike their rows are."""

import re

import numpy as np

from samplewise.tables.cells import EXACT_IN_FLOAT64
from samplewise.tables.names import label_hint, may_name_amount, names_entity, names_kind
from samplewise.tables.sampling.bookkeeping import ENOUGH_ROWS, MANY_VALUES, as_numbers, holds_codes, is_named_entity
from samplewise.tables.sampling.grouping import (
    ALIKE,
    MOST_JUDGED_COLUMNS,
    SCREENED_ROWS,
    SOMEWHAT_ALIKE,
    VERY_ALIKE,
    by_column,
    can_be_drawn,
    is_erratic,
    with_one_label_each,
)
from samplewise.tables.sampling.likeness import Likeness
from samplewise.tables.table import Table

MEASUREMENT = re.compile(r"[<>≤≥~]?=? ?-?\d*[.,]\d+ ?\D{0,6}")


def group_candidates(table: Table) -> list[int]:
    """Columns whose values repeat, and which are named like an entity or hold many different words."""
    filled, distinct = len(table) - table.profile.missing, table.profile.distinct
    return [
        column
        for column in np.flatnonzero((distinct > 1) & (distinct < filled)).tolist()
        if is_named_entity(table, column) or (column in table.words and distinct[column] >= MANY_VALUES)
    ]


def grouping_columns(likeness: Likeness, columns: list[int]) -> list[int]:
    """Those of the columns that say whose a row is. None of them is a feature, whichever becomes the group."""
    table, distinct = likeness.table, likeness.table.profile.distinct
    whole = [column for column in columns if distinct[column] > 1]
    named = [column for column in whole if is_named_entity(table, column)]
    found = [column for column in named if _deserves_its_name(likeness, column)]
    if len(table) < ENOUGH_ROWS:
        return found
    fewest = max(MANY_VALUES, 2 * likeness.classes)
    unnamed = sorted({column for column in whole if fewest <= distinct[column] <= 0.9 * len(table)} - {*named})
    # Judging takes time, so only columns with some sign of being a grouping are judged.
    coded = [
        column for column in unnamed if _is_one_series_of_codes(table, column) or _may_number_subjects(table, column)
    ]
    suspects = list(dict.fromkeys([*with_one_label_each(table, likeness.label, unnamed), *coded]))
    return sorted(found + [c for c in suspects[:MOST_JUDGED_COLUMNS] if _is_unnamed_grouping(likeness, c)])


def _deserves_its_name(likeness: Likeness, column: int) -> bool:
    """`group` may be an arm of a trial, `lot` an area, `case` a flag and `customer` new or returning."""
    table, found, name = likeness.table, by_column(likeness.table, column), likeness.table.names[column]
    if table.is_arrays:
        return True
    if found.count >= MANY_VALUES:
        is_amount = may_name_amount(name) and column not in table.words and not _is_numbering(found.codes)
        return not (is_amount or names_kind(name)) or likeness.has_one_label_each(found.codes)
    if label_hint(name):
        return can_be_drawn(likeness, found) and likeness.has_one_label_each(found.codes)
    if column in table.words:
        return holds_codes(table, column) or can_be_drawn(likeness, found)
    return (table.profile.low[column], table.profile.high[column]) != (0, 1)


def _is_one_series_of_codes(table: Table, column: int) -> bool:
    """As S01 to S40 are, and grades A1 to G5 are not."""
    if not holds_codes(table, column):
        return False
    return len({re.sub(r"\d+", "0", level) for level in table.words[column].levels[:SCREENED_ROWS]}) == 1


def _may_number_subjects(table: Table, column: int) -> bool:
    """Whether the column's name, its place or a stray code would suit an id."""
    if column in table.words:
        return table.words[column].stray is not None
    return (column < 2 and not table.is_arrays) or names_entity(table.names[column], holds_codes=True)


def _is_numbering(values: np.ndarray) -> bool:
    """Whether whole numbers were handed out, one after another or with a fixed number of digits."""
    values = np.unique(values[np.abs(values) < EXACT_IN_FLOAT64]).astype(np.int64)
    if len(values) < 2:
        return False
    step = np.gcd.reduce(np.diff(values))
    is_long = values[0] >= 10_000 and step == 1 and len(str(values[0])) == len(str(values[-1]))
    return bool(is_long or (values[-1] - values[0]) // step < 1.5 * len(values))


def _is_unnamed_grouping(likeness: Likeness, column: int) -> bool:
    table, codes = likeness.table, likeness.table.values[:, column]
    counts = np.bincount(table.codes(column))
    is_words = column in table.words and table.words[column].stray is None
    if counts.max() > len(table) / 2 or (table.is_arrays and len(table.names) <= 3):
        return False
    if _holds_measurements(table, column) if is_words else not _is_numbering(as_numbers(table, column)):
        return False
    alike = likeness.in_features(codes, column)
    if not likeness.has_one_label_each(codes):
        if is_words:
            return alike >= ALIKE
        # What a measurement says about other columns, it says of its neighbouring values too.
        is_many = len(counts) >= 2 * MANY_VALUES and alike >= VERY_ALIKE
        is_suspect = is_many or (alike >= ALIKE and names_entity(table.names[column], holds_codes=True))
        return is_suspect and likeness.in_features(table.codes(column) // 4.0, column) < 0.6 * alike
    if is_words:
        # A few large categories may simply decide the label. Many small ones could only be learnt by heart.
        return len(counts) ** 2 >= len(table) or alike >= SOMEWHAT_ALIKE
    # Ids that were handed out class by class look like a measurement that decides the label, but for their rows.
    leads = column == 0 and table.profile.low[column] in (0, 1)
    return ((leads or np.ptp(counts) == 0) and alike >= ALIKE) or is_erratic(likeness, column)


def _holds_measurements(table: Table, column: int) -> bool:
    """Whether a column of words is really one of numbers, with many a `<4.6` or `trace` among them."""
    levels = table.words[column].levels[:SCREENED_ROWS]
    return 2 * sum(bool(MEASUREMENT.fullmatch(text)) for text in levels) > len(levels)
