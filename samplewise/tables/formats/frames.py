"""Tables from what a Python caller holds: data frames, arrays and lists. Neither pandas nor polars is imported."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
from scipy.sparse import issparse

from samplewise.errors import InvalidInput
from samplewise.limits import Limits
from samplewise.tables.formats.arrays import array_table, check_rows, with_labels
from samplewise.tables.formats.arrow import CELLS_PER_BATCH, read_batches
from samplewise.tables.formats.missing_codes import without_missing_codes
from samplewise.tables.options import FileOptions
from samplewise.tables.reading import FileReading
from samplewise.tables.size import check_shape
from samplewise.tables.table import Table

DEFAULTS = FileOptions()
NOT_CONVERTED = (pa.ArrowException, TypeError, OverflowError, UnicodeError)


def is_frame(data: object) -> bool:
    """Whether this is a pandas, polars or Arrow table."""
    return hasattr(data, "columns") and (hasattr(data, "iloc") or hasattr(data, "__arrow_c_stream__"))


def read_frame(frame: Any, limits: Limits, options: FileOptions = DEFAULTS) -> Table:
    """A pandas, polars or Arrow table, or a dict of columns. `row_numbers` are positions in it, from 1."""
    return read_arrow(as_arrow(frame), FileReading(format="frame"), options, limits)


def read_arrays(X: Any, y: Any, groups: Any, limits: Limits, options: FileOptions = DEFAULTS) -> Table:
    """Features as a dense or sparse array, a frame, a list of rows or a list of sentences. Every row keeps its place.

    The table's last column is `y`, with `group` before it if there are groups. NaN and None are missing values.
    """
    y, groups = as_labels(y), None if groups is None else as_labels(groups)
    if not (issparse(X) or is_frame(X) or isinstance(X, Mapping)):
        X = as_array_or_columns(X, limits)
    if issparse(X) or isinstance(X, np.ndarray):
        return array_table("arrays", X, y, groups, options, limits)
    features = read_arrow(as_arrow(X), FileReading(format="arrays"), options, limits)
    return without_missing_codes(with_labels(features, y, groups, limits), options)


def read_arrow(table: pa.Table, file: FileReading, options: FileOptions, limits: Limits) -> Table:
    check_shape(limits, *table.shape)
    batches = table.combine_chunks().to_batches(max(1, CELLS_PER_BATCH // max(table.num_columns, 1)))
    return read_batches(batches, table.schema, len(table), file, options, limits)


def as_arrow(frame: Any) -> pa.Table:
    if hasattr(frame, "items"):  # pandas, a column at a time so that its index stays behind
        named = [(str(name).encode(errors="replace").decode(), _column(cells)) for name, cells in frame.items()]
        if len({len(column) for _, column in named}) > 1:
            raise InvalidInput("length_mismatch", "The columns differ in length.")
        return pa.Table.from_arrays([column for _, column in named], [name for name, _ in named])
    if not hasattr(frame, "__arrow_c_stream__"):
        raise InvalidInput("not_a_table", f"A {type(frame).__name__} is not a pandas, polars or Arrow table.")
    return pa.table(frame)


def _column(cells: Any) -> pa.Array | pa.ChunkedArray:
    """Cells of mixed or unknown types become text, as they would in a CSV file."""
    with suppress(*NOT_CONVERTED):
        column = pa.array(cells, from_pandas=True)
        if "extension<pandas." not in str(column.type):  # periods and intervals, which mean little as they are stored
            return column
    absent = cells.isna() if hasattr(cells, "isna") else [cell is None for cell in cells]
    texts = (str(cell.tolist() if isinstance(cell, np.ndarray) else cell).encode(errors="replace") for cell in cells)
    return pa.array(texts, pa.large_string(), size=len(cells)).take(pa.array(range(len(cells)), mask=np.array(absent)))


def as_array_or_columns(X: Any, limits: Limits) -> np.ndarray | dict[str, Any]:
    """An array of numbers, or else the columns by name."""
    if isinstance(X, list | tuple) or hasattr(X, "iloc"):
        X = list(X)
        if X and all(isinstance(row, Mapping) for row in X):
            return {name: [row.get(name) for row in X] for name in dict.fromkeys(key for row in X for key in row)}
        if X and all(isinstance(row, list | tuple | np.ndarray) for row in X):
            check_rows(X, limits)
        if any(isinstance(row, str) for row in X):
            return {"text": X}
    array = np.asarray(X)
    if array.dtype.kind not in "OUST" or array.ndim not in (1, 2):
        return array
    return {"text": array} if array.ndim == 1 else {f"x{at}": cells for at, cells in enumerate(array.T, 1)}


def as_labels(labels: Any) -> np.ndarray:
    """Labels or groups as an array, with every library's missing value as NaN or None."""
    if is_frame(labels) and labels.shape[1] == 1:
        labels = as_arrow(labels).column(0)
    if is_frame(labels) or getattr(labels, "ndim", 1) != 1 or not hasattr(labels, "__len__"):
        return np.asarray(labels)
    column = _column(labels)
    if pa.types.is_nested(column.type):
        return np.array(column.to_pylist(), object)
    is_plain = pa.types.is_integer(column.type) or pa.types.is_floating(column.type)
    return np.asarray(column) if is_plain else np.array(column.to_pylist(), object)
