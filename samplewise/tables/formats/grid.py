"""The cells of a file, whatever its format: plain numbers in one matrix, and all other cells as coded text."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from samplewise.errors import InvalidInput
from samplewise.limits import Limits
from samplewise.tables.cells import EXACT_IN_FLOAT64, MISSING, tidy
from samplewise.tables.formats.layout import Layout
from samplewise.tables.reading import counted
from samplewise.tables.size import check_limit, check_shape
from samplewise.tables.table import narrowest

EMPTY = -1
PLAIN_TYPES = {
    pa.type_for_alias(name).id
    for name in ("float32", "float64", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64")
}
LONG_TYPES = {pa.int64().id, pa.uint64().id}


@dataclass
class Texts:
    """A column's cells that are not plain numbers. Every other cell has the code EMPTY."""

    codes: np.ndarray
    levels: list[str]


@dataclass
class Block:
    """Some rows of a file."""

    numbers: np.ndarray
    texts: dict[int, pa.DictionaryArray]


def split_cells(columns: list[pa.Array]) -> Block:
    """Separates columns of numbers from all others. Safe to call from several threads."""
    rows = len(columns[0])
    kinds = [column.type.id for column in columns]
    worded = [index for index, kind in enumerate(kinds) if kind not in PLAIN_TYPES]
    # The last digits of a long id matter, and a float would lose them.
    worded += [index for index, kind in enumerate(kinds) if kind in LONG_TYPES and _is_long(columns[index])]
    plain, gaps = list(columns), pa.nulls(rows, pa.float64())
    for index in worded:
        plain[index] = gaps
    numbers = np.empty((0, len(columns)), np.float32)
    if rows:
        batch = pa.RecordBatch.from_arrays(plain, [""] * len(plain))
        numbers = narrowest(batch.to_tensor(null_to_nan=True, memory_pool=pa.system_memory_pool()).to_numpy())
    texts = {index: columns[index].dictionary_encode() for index in worded if columns[index].null_count < rows}
    return Block(numbers, texts)


def _is_long(column: pa.Array) -> bool:
    return bool(np.fmax.reduce(column.to_numpy(zero_copy_only=False), initial=0) >= EXACT_IN_FLOAT64)


class Grid:
    """Grows by a block of rows at a time, within the limits."""

    def __init__(self, layout: Layout, limits: Limits) -> None:
        self.layout, self.limits = layout, limits
        self.width = len(layout.names)
        check_limit(limits, "columns", self.width)
        self.numbers = self._store = np.empty((0, self.width), np.float32)
        self.row_numbers = np.empty(0, np.int32)
        self.ragged: dict[int, list[str]] = {}
        """Rows with too few or too many cells, by row number. They are faults, unless they are remarks or totals."""
        self._code_of: dict[int, dict[str, int]] = defaultdict(dict)
        self._coded_parts: dict[int, list[tuple[int, np.ndarray]]] = defaultdict(list)

    def _check_room(self, count: int) -> None:
        check_shape(self.limits, len(self.numbers) + count, self.width)

    def reserve(self, rows: int) -> None:
        """Makes room for about this many rows. Memory that is never written to costs nothing."""
        rows = min(rows, self.limits.rows, self.limits.cells // self.width)
        if rows > len(self._store):
            self._store = self._moved(rows, self._store.dtype)

    def add(self, block: Block, row_numbers: np.ndarray) -> None:
        self._check_room(len(row_numbers))
        for column, coded in block.texts.items():
            self._add_texts(column, coded)
        start, end = len(self.numbers), len(self.numbers) + len(row_numbers)
        precision = np.promote_types(self._store.dtype, block.numbers.dtype)
        if end > len(self._store) or precision != self._store.dtype:
            self._store = self._moved(max(end + start // 4, len(self._store)), precision)
        self._store[start:end] = block.numbers
        self.numbers = self._store[:end]
        self.row_numbers = np.concatenate([self.row_numbers, row_numbers], dtype=np.int32)

    def _moved(self, rows: int, precision: np.dtype) -> np.ndarray:
        store = np.empty((rows, self.width), precision)
        store[: len(self.numbers)] = self.numbers
        return store

    def add_ragged(self, rows: dict[int, list[str]]) -> None:
        """Takes rows by their number. Empty cells beyond the last named column do not count."""
        named = max((column + 1 for column, name in enumerate(self.layout.names) if name), default=self.width)
        self.ragged |= {n: row for n, row in rows.items() if len(row) < named or any(map(str.strip, row[self.width :]))}
        self._check_room(len(rows))
        self.add_rows([(row + [""] * self.width)[: self.width] for row in rows.values()], np.array(list(rows)))

    def add_rows(self, rows: Sequence[Sequence[object]], row_numbers: np.ndarray) -> None:
        columns = [pa.array(column) for column in zip(*rows, strict=True)]
        self.add(split_cells(columns), row_numbers)

    def ragged_error(self, number: int, row: list[str]) -> InvalidInput:
        cause = "A cell may hold the separator without quotes" if len(row) > self.width else "The row may be cut short"
        return InvalidInput(
            "ragged_rows",
            f"Row {number} has {counted(len(row), 'cell')}, but the table has {counted(self.width, 'column')}. "
            f"{cause}. Correct the row, or set `separator` or `skip_rows`.",
            row=number,
        )

    def texts(self) -> dict[int, Texts]:
        texts = {}
        for column, parts in sorted(self._coded_parts.items()):
            codes = np.full(len(self.numbers), EMPTY, np.int32)
            for start, part in parts:
                codes[start : start + len(part)] = part
            texts[column] = Texts(codes, list(self._code_of[column]))
        return texts

    def _add_texts(self, column: int, coded: pa.DictionaryArray) -> None:
        levels = coded.dictionary
        levels = (levels if pa.types.is_string(levels.type) else levels.cast(pa.large_string())).to_pylist()
        indices = coded.indices.cast(pa.int32()).fill_null(EMPTY).to_numpy()
        code_of, codes = self._code_of[column], []
        absent = {""} if column in self.layout.categories else MISSING
        for level in levels:
            level = tidy(level or "")
            codes.append(EMPTY if level in absent else code_of.setdefault(level, len(code_of)))
        self._coded_parts[column].append((len(self.numbers), np.array([*codes, EMPTY], np.int32)[indices]))
