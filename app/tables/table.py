"""A typed table: every column of a file, before any is chosen as label, group or feature."""

import difflib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from app.errors import InvalidInput
from app.tables.cells import fold, number_text
from app.tables.reading import ColumnType, FileReading, listed, quoted

CELLS_PER_STEP = 2**17


def steps(length: int, breadth: int, least: int = 1) -> Iterator[slice]:
    """Slices that keep temporary arrays in cache, and let other threads run in between."""
    step = max(least, CELLS_PER_STEP // max(breadth, 1))
    return (slice(start, start + step) for start in range(0, length, step))


def able_to_hold(values: np.ndarray, addition: np.ndarray) -> np.ndarray:
    """`values`, widened to float64 if float32 would round any of `addition`."""
    if values.dtype == np.float64:
        return values
    with np.errstate(over="ignore"):
        single = addition.astype(np.float32)
    return values.astype(np.float64) if (single < addition).any() or (single > addition).any() else values


@dataclass(frozen=True)
class Words:
    """What the codes 0, 1, … of a column that is not plain numbers stand for."""

    type: ColumnType
    levels: list[str]
    respelt: dict[str, str] = field(default_factory=dict)
    """Spellings that were merged into another."""
    stray: int | None = None
    """Set where the column is numbers but for a few cells: the code of the first of those."""


@dataclass(frozen=True)
class Profile:
    """One entry per column. `distinct` is only counted for whole numbers and codes, and is 0 for the others."""

    missing: np.ndarray
    low: np.ndarray
    high: np.ndarray
    distinct: np.ndarray


@dataclass(frozen=True)
class Table:
    names: list[str]
    values: np.ndarray
    """Rows × columns of numbers or codes, with NaN for a missing cell. float32 only where that loses nothing."""
    words: dict[int, Words]
    row_numbers: np.ndarray
    """Where each row stands in the file, from 1."""
    file: FileReading
    percent_columns: frozenset[int] = frozenset()
    """Columns whose cells carried percent signs, and are fractions now."""

    def __len__(self) -> int:
        return len(self.values)

    @property
    def is_arrays(self) -> bool:
        """Whether the caller has already told features from labels."""
        return self.file.format in ("npz", "inline")

    @cached_property
    def profile(self) -> Profile:
        rows, width = self.values.shape
        missing, fractional = np.zeros(width, np.int64), np.zeros(width, bool)
        low, high = np.full(width, np.nan), np.full(width, np.nan)
        for step in steps(rows, width):
            block = self.values[step]
            if (gaps := np.isnan(block)).any():
                missing += gaps.sum(axis=0)
            fractional |= (np.floor(block) < block).any(axis=0)
            low, high = np.fmin(low, np.fmin.reduce(block)), np.fmax(high, np.fmax.reduce(block))
        distinct = np.zeros(width, np.int64)
        for columns, ordered in self.sorted_columns(np.flatnonzero(~fractional & (missing < rows))):
            distinct[columns] = 1 + np.count_nonzero(ordered[:, 1:] > ordered[:, :-1], axis=1)
        return Profile(missing, low, high, distinct)

    def sorted_columns(self, columns: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """A few columns at a time, each as a sorted row with its missing cells last."""
        for step in steps(len(columns), len(self) // 8):
            ordered = np.ascontiguousarray(self.values.take(columns[step], axis=1).T)
            ordered.sort()
            yield columns[step], ordered

    def blocks(self, columns: np.ndarray, rows: np.ndarray | None = None) -> Iterator[tuple[slice, np.ndarray]]:
        """Copies of the given columns, a few rows at a time."""
        for step in steps(len(self if rows is None else rows), len(self.names)):
            block = self.values[step] if rows is None else self.values.take(rows[step], axis=0)
            yield step, block.take(columns, axis=1)

    def take(self, rows: np.ndarray) -> "Table":
        return replace(self, values=self.values[rows], row_numbers=self.row_numbers[rows])

    def type_of(self, column: int) -> ColumnType:
        if self.profile.missing[column] == len(self):
            return "empty"
        return self.words[column].type if column in self.words else "number"

    def text_of(self, column: int, value: float) -> str:
        return self.words[column].levels[int(value)] if column in self.words else number_text(value)

    def codes(self, column: int) -> np.ndarray:
        """Each row's value as 0, 1, …, with missing cells sharing the last code."""
        return np.unique(self.values[:, column], return_inverse=True)[1]

    def same_partition(self, first: int, second: int) -> bool:
        """Whether two columns say the same in other words."""
        left, right = self.codes(first), self.codes(second)
        return left.max() == right.max() == len(np.unique(left * len(self) + right)) - 1

    def find(self, reference: str, option: str) -> int:
        """The column with this name, else with this name in other letter case, else at this position."""
        if reference in self.names:
            return self.names.index(reference)
        folded = [fold(name) for name in self.names]
        if folded.count(fold(reference)) == 1:
            return folded.index(fold(reference))
        width = len(self.names)
        if reference.removeprefix("-").isdecimal() and 1 <= abs(position := int(reference)) <= width:
            return position - 1 if position > 0 else width + position
        near = difflib.get_close_matches(reference[:60], self.names[:2_000], n=3)
        hint = f"Did you mean {quoted(near[0])}?" if near else f"The columns are {listed(map(quoted, self.names), 12)}."
        raise InvalidInput(
            "no_such_column",
            f"There is no column {quoted(reference)} for `{option}`. {hint} Positions run from 1 to {width}.",
            field=option,
            column=reference,
            candidates=near or self.names[:50],
        )

    def cell_error(self, code: str, row: int, column: int, complaint: str) -> InvalidInput:
        number, name = int(self.row_numbers[row]), self.names[column]
        return InvalidInput(code, f"Row {number}, column {quoted(name)}: {complaint}", row=number, column=name)
