"""The cells of a file, whatever its format: plain numbers in one matrix, and all other cells as coded text."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from app.errors import InvalidInput
from app.limits import Limits
from app.tables.cells import MISSING, tidy
from app.tables.formats.layout import Layout, Rows
from app.tables.reading import counted
from app.tables.size import check_limit, check_shape
from app.tables.table import able_to_hold

EXACT_IN_FLOAT64 = 2**53
EMPTY = -1
PLAIN_TYPES = {
    pa.type_for_alias(name).id
    for name in ("float32", "float64", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64")
}


@dataclass
class Texts:
    """A column's cells that are not plain numbers. Every other cell has the code EMPTY."""

    codes: np.ndarray
    levels: list[str]


def unclosed_quote(row: int) -> InvalidInput:
    return InvalidInput("unclosed_quote", f'Row {row} opens a quote (") that does not close. Remove it.', row=row)


class Grid:
    def __init__(self, layout: Layout, limits: Limits) -> None:
        self.layout, self.limits = layout, limits
        self.width = len(layout.names)
        check_limit(limits, "columns", self.width)
        self.keys = list(map(str, range(self.width)))
        self.numbers = np.empty((0, self.width), np.float32)
        self.row_numbers = np.empty(0, np.int32)
        self.ragged: dict[int, list[str]] = {}
        """Rows with too few or too many cells, by row number. They are faults, unless they are remarks or totals."""
        self._code_of: dict[int, dict[str, int]] = defaultdict(dict)
        self._coded_parts: dict[int, list[tuple[int, np.ndarray]]] = defaultdict(list)

    def expect_rows(self, count: int) -> None:
        check_shape(self.limits, len(self.numbers) + count, self.width)

    def add_arrow(self, table: pa.Table, row_numbers: np.ndarray) -> None:
        self.expect_rows(table.num_rows)
        if not table.num_rows:
            return
        types = table.schema.types
        plain = [column for column, kind in enumerate(types) if kind.id in PLAIN_TYPES]
        block = np.full((table.num_rows, self.width), np.nan)
        if plain:
            (batch,) = table.select(plain).combine_chunks().to_batches()
            numbers = batch.to_tensor(null_to_nan=True, memory_pool=pa.system_memory_pool()).to_numpy()
            is_one_run = plain[-1] - plain[0] == len(plain) - 1  # a slice copies several times faster
            block[:, slice(plain[0], plain[-1] + 1) if is_one_run else plain] = numbers
        worded = sorted(set(range(self.width)) - set(plain))
        if np.fmax.reduce(block, axis=None) >= EXACT_IN_FLOAT64:  # long ids, whose last digits matter
            huge = np.flatnonzero(np.fmax.reduce(block) >= EXACT_IN_FLOAT64).tolist()
            worded += (long_ids := [column for column in huge if pa.types.is_integer(types[column])])
            block[:, long_ids] = np.nan
        for column in worded:
            if types[column] != pa.null():
                self._add_texts(column, table.column(column).combine_chunks(), row_numbers)
        self._append(block, row_numbers)

    def add_ragged(self, rows: Rows, row_numbers: np.ndarray) -> None:
        named = max((column + 1 for column, name in enumerate(self.layout.names) if name), default=self.width)
        for row, number in zip(rows, row_numbers.tolist(), strict=True):
            if len(row) < named or any(map(str.strip, row[self.width :])):
                self.ragged[number] = row
        self.add_rows([(row + [""] * self.width)[: self.width] for row in rows], row_numbers)

    def add_rows(self, rows: Sequence[Sequence[object]], row_numbers: np.ndarray) -> None:
        columns = [pa.array(column) for column in zip(*rows, strict=True)]
        self.add_arrow(pa.table(columns, names=self.keys), row_numbers)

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

    def _add_texts(self, column: int, cells: pa.Array, row_numbers: np.ndarray) -> None:
        coded = cells if pa.types.is_dictionary(cells.type) else cells.dictionary_encode()
        levels = coded.dictionary
        levels = (levels if pa.types.is_string(levels.type) else levels.cast(pa.large_string())).to_pylist()
        indices = coded.indices.cast(pa.int32()).fill_null(EMPTY) if coded.null_count else coded.indices
        indices = np.from_dlpack(indices)
        code_of, codes = self._code_of[column], []
        for index, level in enumerate(levels):
            if level and "\n" in level and self._swallowed_rows(level):
                raise unclosed_quote(int(row_numbers[(indices == index).argmax()]))
            level = tidy(level or "")
            codes.append(EMPTY if level in MISSING else code_of.setdefault(level, len(code_of)))
        self._coded_parts[column].append((len(self.numbers), np.array([*codes, EMPTY], np.int32)[indices]))

    def _swallowed_rows(self, text: str) -> bool:
        """Whether the lines inside a cell are rows of the table, taken in by a stray quote."""
        lines = text.strip().split("\n")[1:4]
        is_row = (all(line.count(mark) == self.width - 1 for line in lines) for mark in ",;\t|")
        return self.width > 1 and len(lines) >= 1 + (self.width < 4) and any(is_row)

    def _append(self, block: np.ndarray, row_numbers: np.ndarray) -> None:
        self.numbers = able_to_hold(self.numbers, block)
        start = len(self.numbers)
        # Growing in place never holds two copies of a large table.
        self.numbers.resize((start + len(block), self.width), refcheck=False)
        self.numbers[start:] = block
        self.row_numbers = np.concatenate([self.row_numbers, row_numbers], dtype=np.int32)
