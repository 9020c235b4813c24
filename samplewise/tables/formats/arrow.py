"""Arrow's typed columns to a table, for Parquet, JSON and data frames.

A record gives a column for each field, and equally long lists of numbers, as embeddings are stored, one for each entry.
"""

from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from samplewise.errors import InvalidInput
from samplewise.limits import Limits
from samplewise.tables.cells import tidy
from samplewise.tables.formats.grid import Grid, split_cells
from samplewise.tables.formats.interpret import interpret
from samplewise.tables.formats.layout import Layout
from samplewise.tables.formats.vectors import check_lengths, usual_length
from samplewise.tables.options import FileOptions
from samplewise.tables.reading import FileReading
from samplewise.tables.size import check_limit, check_shape
from samplewise.tables.table import Table

CELLS_PER_BATCH = 2**21
LISTS = (pa.ListArray, pa.LargeListArray, pa.FixedSizeListArray, pa.ListViewArray, pa.LargeListViewArray)
BYTES = (pa.binary(), pa.large_binary(), pa.binary_view())
TEXTS = (pa.string(), pa.large_string(), pa.string_view())


def read_batches(
    batches: Iterable[pa.RecordBatch],
    schema: pa.Schema,
    rows: int,
    file: FileReading,
    options: FileOptions,
    limits: Limits,
) -> Table:
    """`schema` is as the source declares it, and `rows` about how many there are."""
    grid: Grid | None = None
    flattener, declared = _Flattener(limits), set(map(tidy, _categories(schema)))
    for batch in filter(len, batches):
        row_numbers = np.arange(1, len(batch) + 1) + (len(grid.numbers) if grid else 0)
        names, columns = flattener.columns(batch, row_numbers)
        if grid is None:
            categories = frozenset(column for column, name in enumerate(names) if name in declared)
            grid = Grid(Layout(names, has_header=True, first_row=0, skipped={}, categories=categories), limits)
        grid.reserve(rows)
        grid.add(split_cells(columns), row_numbers)
    if grid is None:
        raise InvalidInput("no_rows", "The table has no rows of data.")
    return interpret(grid, file.model_copy(update={"skipped_columns": flattener.skipped}), options)


def _categories(schema: pa.Schema) -> list[str]:
    """Parquet itself keeps only categories of words. For those of numbers, pandas leaves a note."""
    notes = (schema.pandas_metadata or {}).get("columns", [])
    noted = [str(note.get("field_name")) for note in notes if note.get("pandas_type") == "categorical"]
    return noted + [field.name for field in schema if pa.types.is_dictionary(field.type)]


class _Flattener:
    """Turns batches into plain columns. The first batch settles how, so that all give the same columns."""

    def __init__(self, limits: Limits) -> None:
        self.skipped: list[str] = []
        self._limits = limits
        self._lengths: dict[str, int] = {}
        self._is_text: dict[str, bool] = {}

    def columns(self, batch: pa.RecordBatch, row_numbers: np.ndarray) -> tuple[list[str], list[pa.Array]]:
        names, columns = [], []
        for heading, whole in zip(map(tidy, batch.schema.names), batch.columns, strict=True):
            if not heading.startswith("__index_level_"):
                for name, column in self._flat(heading, whole, row_numbers):
                    names.append(name)
                    columns.append(column)
                check_limit(self._limits, "columns", len(names))
        if not names:
            raise InvalidInput("no_features", "The table has no column of numbers, words or equally long lists.")
        return names, columns

    def _flat(self, name: str, column: pa.Array, row_numbers: np.ndarray) -> Iterator[tuple[str, pa.Array]]:
        if isinstance(column, pa.ExtensionArray):
            column = column.storage
        kind = column.type.value_type if isinstance(column, pa.DictionaryArray) else column.type
        if isinstance(column, pa.StructArray):
            for field, part in zip(kind, column.flatten(), strict=True):
                yield from self._flat(f"{name}.{tidy(field.name)}", part, row_numbers)
        elif isinstance(column, LISTS) and not isinstance(column, pa.MapArray):
            yield from self._entries(name, column, row_numbers)
        elif kind in BYTES or pa.types.is_fixed_size_binary(kind):
            yield from self._bytes(name, column)
        elif pa.types.is_nested(kind) or pa.types.is_interval(kind):
            self._skip(name)
        elif pa.types.is_decimal(kind) or pa.types.is_float16(kind):
            yield name, column.cast(pa.float64())
        elif pa.types.is_duration(kind):
            yield name, pc.divide(column.cast(pa.int64()).cast(pa.float64(), safe=False), _per_second(kind.unit))
        else:
            yield name, column.cast(pa.large_string()) if column.type == pa.string_view() else column

    def _entries(self, name: str, column: pa.Array, row_numbers: np.ndarray) -> Iterator[tuple[str, pa.Array]]:
        entries, lengths = column.flatten(), column.value_lengths().fill_null(0).to_numpy()
        ends = np.cumsum(lengths)
        kind = entries.type.value_type if isinstance(entries, pa.DictionaryArray) else entries.type
        if kind in TEXTS:  # tags, or the words of a sentence
            if isinstance(entries, pa.DictionaryArray):
                sizes = pc.binary_length(entries.dictionary.cast(pa.string())).take(entries.indices)
                check_limit(self._limits, "unpacked_bytes", pc.sum(sizes, min_count=0).as_py())
            yield name, pc.binary_join(pa.ListArray.from_arrays(np.r_[0, ends], entries.cast(pa.string())), " ")
            return
        length = self._lengths.setdefault(name, usual_length(lengths))
        if not length:
            self._skip(name)
            return
        check_lengths(name, lengths, length, row_numbers)
        check_shape(self._limits, len(column), length)
        for position in range(length):
            places = pa.array(ends - length + position, mask=lengths == 0)
            yield from self._flat(f"{name}[{position}]", entries.take(places), row_numbers)

    def _bytes(self, name: str, column: pa.Array) -> Iterator[tuple[str, pa.Array]]:
        """Older programs store text as bytes. Other bytes are images and the like."""
        coded = column.dictionary_encode()
        texts = [(value or b"").decode(errors="replace") for value in coded.dictionary.to_pylist()]
        if self._is_text.setdefault(name, not any("\ufffd" in text or "\0" in text for text in texts)):
            yield name, pa.DictionaryArray.from_arrays(coded.indices, pa.array(texts, pa.large_string()))
        else:
            self._skip(name)

    def _skip(self, name: str) -> None:
        if name not in self.skipped:
            self.skipped.append(name)


def _per_second(unit: str) -> float:
    return float(np.timedelta64(1, "s") / np.timedelta64(1, unit))  # type: ignore[call-overload]
