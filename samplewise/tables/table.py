"""A typed table: every column of a file, before any is chosen as label, group or feature."""

import difflib
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from samplewise.errors import InvalidInput
from samplewise.tables.cells import fold, number_text
from samplewise.tables.reading import ColumnType, FileReading, listed, quoted
from samplewise.tables.steps import CELLS_PER_TASK, in_threads, steps

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Outcome = TypeVar("Outcome")

VECTOR_ENTRY = re.compile(r"(.+?)\[\d+\]")
"""A column of vectors is read as one column for each entry: `name[0]`, `name[1]` and so on."""


def narrowest(values: np.ndarray) -> np.ndarray:
    """The values as float32 if that rounds none of them, and else as they are."""
    with np.errstate(over="ignore"):
        for part in (values[:2], values):
            single = part.astype(np.float32)
            if ((single != part) & (single == single)).any():
                return values
    return single


def unique_names(names: list[str], taken: tuple[str, ...] = ()) -> list[str]:
    """With its position in place of a column's missing name, and after a name that is already in use."""
    unique: dict[str, None] = {}
    for position, name in enumerate(names, 1):
        name = name[:200] or f"column {position}"
        while name in unique or name in taken:
            name = f"{name} ({position})"
        unique[name] = None
    return list(unique)


def cell_error(code: str, row_number: int, name: str, complaint: str) -> InvalidInput:
    return InvalidInput(code, f"Row {row_number}, column {quoted(name)}: {complaint}", row=row_number, column=name)


def _count_whole_values(ordered: np.ndarray) -> np.ndarray:
    """For each sorted column, its number of different values, or 0 unless all are whole."""
    changes = np.bitwise_count(np.packbits(ordered[:, 1:] > ordered[:, :-1], axis=1)).sum(axis=1, dtype=np.int64)
    return np.where((np.floor(ordered) < ordered).any(axis=1), 0, changes + 1)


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
    sparse: "csr_array | None" = None
    """Rows × features, finite and without duplicate entries. `values` then holds only the groups and the label."""

    def __len__(self) -> int:
        return len(self.values)

    @property
    def is_arrays(self) -> bool:
        """Whether the features came apart from the labels, as `X` and `y`."""
        return self.file.format in ("npz", "inline", "arrays", "libsvm")

    @cached_property
    def profile(self) -> Profile:
        rows, width = self.values.shape
        first = self.values[next(steps(rows, width))]
        # Folding blocks into one another is far quicker than reducing each along its short rows.
        missing, lows, highs = np.zeros(width, np.int64), first.copy(), first.copy()
        for step in steps(rows, width):
            block = self.values[step]
            if (gaps := np.isnan(block)).any():
                missing += gaps.sum(axis=0)
            np.fmin(lows[: len(block)], block, out=lows[: len(block)])
            np.fmax(highs[: len(block)], block, out=highs[: len(block)])
        distinct = np.zeros(width, np.int64)
        maybe_whole = np.flatnonzero(~(np.floor(first) < first).any(axis=0) & (missing < rows))
        if len(maybe_whole):
            distinct[maybe_whole] = np.concatenate(list(self.map_sorted(_count_whole_values, maybe_whole)))
        low, high = np.fmin.reduce(lows).astype(np.float64), np.fmax.reduce(highs).astype(np.float64)
        return Profile(missing, low, high, distinct)

    def map_sorted(self, work: Callable[[np.ndarray], Outcome], columns: np.ndarray) -> Iterator[Outcome]:
        """Calls `work` on a few columns at a time, each as a sorted row with its missing cells last."""

        def sort(some: slice) -> Outcome:
            ordered = np.empty((len(columns[some]), len(self)), self.values.dtype)
            for step in steps(len(self), 4 * len(ordered)):
                ordered[:, step] = self.values[step].take(columns[some], axis=1).T
            ordered.sort()
            return work(ordered)

        return in_threads(sort, steps(len(columns), len(self), CELLS_PER_TASK // 2))

    def blocks(self, columns: np.ndarray, rows: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
        """Copies of the given columns, a few rows at a time."""
        for step in steps(len(rows), len(self.names)):
            yield step, self.values.take(rows[step], axis=0).take(columns, axis=1, mode="clip")

    def take(self, rows: np.ndarray) -> "Table":
        sparse = None if self.sparse is None else self.sparse[rows]
        return replace(self, values=self.values[rows], row_numbers=self.row_numbers[rows], sparse=sparse)

    def type_of(self, column: int) -> ColumnType:
        if self.profile.missing[column] == len(self.values):
            return "empty"
        return self.words[column].type if column in self.words else "number"

    def text_of(self, column: int, value: float) -> str:
        return self.words[column].levels[int(value)] if column in self.words else number_text(value)

    def word_codes(self, column: int) -> np.ndarray:
        """In a column of words, each row's position among the levels, and -1 for a missing cell."""
        return np.nan_to_num(self.values[:, column], nan=-1).astype(np.int64)

    def first_row_with(self, column: int, value: float) -> int:
        return int((self.values[:, column] == value).argmax())

    def codes(self, column: int) -> np.ndarray:
        """Each row's value as 0, 1, …, with missing cells sharing the last code."""
        values = self.values[:, column].copy()
        return np.searchsorted(np.unique(values), values)

    def same_partition(self, first: int, second: int) -> bool:
        """Whether two columns say the same in other words."""
        left, right = self.codes(first), self.codes(second)
        return left.max() == right.max() == len(np.unique(left * len(self) + right)) - 1

    def find(self, reference: str, option: str) -> int:
        """The one column that the caller means by the value of this option."""
        first, *others = self._find(reference, option)
        if others:
            name = self.names[first]
            detail = f"`{option}` takes one column, and {quoted(reference)} is a vector. Name an entry: {quoted(name)}."
            raise InvalidInput("invalid_field", detail, field=option, column=reference, candidates=[name])
        return first

    def find_all(self, references: Iterable[str], option: str) -> list[int]:
        """The columns that the caller means by a list. A vector's name means all its entries."""
        return [column for reference in references for column in self._find(reference, option)]

    def short_names(self, columns: Iterable[int]) -> list[str]:
        """The columns' names, with a vector's own name in place of its entries if all are among them."""
        name_of = {column: self.names[column] for column in columns}
        for name, entries in self._columns_by_name.items():
            if all(entry in name_of for entry in entries):
                name_of |= dict.fromkeys(entries, name)
        return list(dict.fromkeys(name_of.values()))

    @cached_property
    def _columns_by_name(self) -> dict[str, list[int]]:
        own, vectors = {name: [column] for column, name in enumerate(self.names)}, defaultdict(list)
        for column, name in enumerate(self.names):
            if (entry := VECTOR_ENTRY.match(name)) and entry[1] not in own:
                vectors[entry[1]].append(column)
        return own | vectors

    @cached_property
    def _names_by_folded(self) -> dict[str, list[str]]:
        names = defaultdict(list)
        for name in self._columns_by_name:
            names[fold(name)].append(name)
        return names

    def _find(self, reference: str, option: str) -> list[int]:
        """By name, else by that name in other letter case, else by position."""
        if reference in self._columns_by_name:
            return self._columns_by_name[reference]
        if len(alike := self._names_by_folded.get(fold(reference), [])) == 1:
            return self._columns_by_name[alike[0]]
        width = len(self.names)
        if reference.removeprefix("-").isdecimal() and 1 <= abs(position := int(reference)) <= width:
            return [position - 1 if position > 0 else width + position]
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
        return cell_error(code, int(self.row_numbers[row]), self.names[column], complaint)
