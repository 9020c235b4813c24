"""Columns that describe no observation: they say which row this is or when it was recorded, or say nothing."""

import re
from itertools import takewhile

import numpy as np

from samplewise.tables.cells import EXACT_IN_FLOAT64
from samplewise.tables.names import names_counter, names_entity, names_moment
from samplewise.tables.table import Table

MANY_VALUES = 10
ENOUGH_ROWS = 20
MOST_INDEX_LEVELS = 3
SMALLEST_SERIAL_DATE = 10_000
SINGLE_ROUNDING, DOUBLE_ROUNDING = 5e-7, 1e-14
INDEX_NAME = re.compile(r"column \d|Unnamed: \d(\.\d)?|\.\.\.\d|index|level_\d")

COUNTER = "it numbers the rows"
IDENTIFIER = "it identifies the rows"
DATES = "it holds dates"
ROUNDING = "it is constant but for rounding"


def find_bookkeeping(table: Table, label: int, columns: list[int]) -> dict[int, str]:
    """Why each of these columns should not be a feature, for those that should not."""
    reason = _array_reason if table.is_arrays else _reason
    reasons = {column: reason(table, label, column) for column in columns if table.profile.distinct[column]}
    if not table.is_arrays:
        late = table.profile.low >= SMALLEST_SERIAL_DATE
        reasons |= {column: DATES for column in columns if late[column] and names_moment(table.names[column])}
    reasons |= dict.fromkeys(constant_but_for_rounding(table, columns), ROUNDING)
    declared = set(table.file.declared_non_features)
    reasons |= {column: "the file marks it as no feature" for column in columns if table.names[column] in declared}
    return {column: why for column, why in reasons.items() if why}


def constant_but_for_rounding(table: Table, columns: list[int]) -> list[int]:
    """Scaling would blow such a column's last digits up into a feature of pure noise."""
    profile = table.profile
    with np.errstate(invalid="ignore"):
        size, width = np.fmax(-profile.low, profile.high), profile.high / 2 - profile.low / 2
    is_narrow = (width <= SINGLE_ROUNDING * size) | (size <= DOUBLE_ROUNDING)
    is_narrow &= (width > 0) & np.isfinite(size) & (profile.distinct == 0)

    def is_rounding(column: int) -> bool:
        values = np.unique(table.values[:, column].astype(np.float64))
        values = values[np.abs(values) > 0]
        if size[column] > DOUBLE_ROUNDING:
            return bool(width[column] <= DOUBLE_ROUNDING * size[column] or len(values) < MANY_VALUES)
        # What is left of a difference that should be 0 is a multiple of a power of two, and a tiny unit is not.
        return bool(np.allclose(values * 2.0**58, np.rint(values * 2.0**58), rtol=1e-6, atol=0))

    return [column for column in columns if is_narrow[column] and is_rounding(column)]


def holds_codes(table: Table, column: int) -> bool:
    """Whether the values look like P017."""
    words = table.words.get(column)
    return bool(words and all(level[:1].isalpha() and any(map(str.isdigit, level)) for level in words.levels[:5]))


def as_numbers(table: Table, column: int) -> np.ndarray:
    """A column of whole numbers, with NaN in place of a stray code such as 136A."""
    if column not in table.words:
        return table.values[:, column]
    numbers = np.array([text if text.isdecimal() else "nan" for text in [*table.words[column].levels, ""]], np.float64)
    return numbers[table.word_codes(column)]


def is_named_entity(table: Table, column: int) -> bool:
    return names_entity(table.names[column], holds_codes(table, column))


def is_saved_index(table: Table, column: int) -> bool:
    """pandas and R write a frame's index first and under no name, and make one up when they read it again."""
    levels = sum(1 for _ in takewhile(INDEX_NAME.fullmatch, table.names))
    return table.file.header and column < levels <= min(MOST_INDEX_LEVELS, len(table.names) - 2)


def _array_reason(table: Table, label: int, column: int) -> str | None:
    """X is declared to be features, so only an unmistakable counter goes."""
    distinct, low, high = table.profile.distinct, table.profile.low[column], table.profile.high[column]
    if distinct[column] < len(table) or len(table) <= ENOUGH_ROWS or (len(distinct) <= 3 and distinct.all()):
        return None
    is_count = len(table) == high - low + 1 and low in (0, 1)
    return COUNTER if is_count or _is_position_by_class(table, label, column) else None


def _reason(table: Table, label: int, column: int) -> str | None:
    filled, distinct = len(table) - table.profile.missing[column], table.profile.distinct[column]
    words, name = table.words.get(column), table.names[column]
    if words and words.type == "date":
        return DATES
    if words and distinct == 1 and filled == len(table):
        return "it holds one value only"
    if distinct == filled > 0.8 * len(table) and is_named_entity(table, column):
        return IDENTIFIER
    if distinct > filled / 2 and names_counter(name):
        return IDENTIFIER
    if is_saved_index(table, column) and distinct > min(MANY_VALUES, filled / 2):
        return "it is the index that was saved with the table"
    if words and words.stray is None:
        is_varied = distinct > max(filled / 2, MANY_VALUES) or distinct > max(0.8 * filled, 2)
        return "most rows have a value of their own" if is_varied else None
    if distinct <= filled / 3:
        return None
    is_counter = _counts_rows(as_numbers(table, column), is_first=column == 0)
    is_position = not words and distinct == len(table) and _is_position_by_class(table, label, column)
    return COUNTER if is_counter or is_position else None


def _counts_rows(numbers: np.ndarray, is_first: bool = False) -> bool:
    """Whether whole numbers repeat far less than measurements over the same range would."""
    values, counts = np.unique(numbers[np.abs(numbers) < EXACT_IN_FLOAT64].astype(np.int64), return_counts=True)
    if len(values) < 6:
        return False
    places = (values[-1] - values[0]) // np.gcd.reduce(np.diff(values)) + 1
    rows = counts.sum() // np.gcd.reduce(counts)  # a table may have been pasted twice, counter and all
    if places == len(values) == rows and (rows > MANY_VALUES or (is_first and values[0] in (0, 1))):
        return True
    expected_repeats = rows + places * np.expm1(-rows / places)
    # Measurements fall this far short about once in 100,000 columns.
    return bool(rows - len(values) <= (expected_repeats - 12) / 6)


def _is_position_by_class(table: Table, label: int, column: int) -> bool:
    """Whether different whole numbers are positions in a larger table that was sorted by class.

    They then spread evenly from 0 and take the classes in turn. So can a measurement, but it has a name or repeats.
    """
    rows, order = len(table), np.argsort(table.values[:, column])
    positions = table.values[order, column].astype(np.float64)
    labels = table.values[order, label]
    is_by_class = np.count_nonzero(labels[1:] != labels[:-1]) < min(table.profile.distinct[label], rows / 4)
    if rows < ENOUGH_ROWS or not is_by_class or not 0 <= positions[0] < EXACT_IN_FLOAT64:
        return False
    with np.errstate(invalid="ignore"):
        is_even = np.abs(positions / positions[-1] - np.linspace(0, 1, rows)).max() < 2 / np.sqrt(rows)
    is_nameless = not table.file.header or table.is_arrays or sum(map(str.isalpha, table.names[column])) <= 1
    return bool(is_even and ((column == 0 and is_nameless) or rows**2 / 2 / positions[-1] >= 3))
