"""Tables from arrays, where the caller has already told the features from the labels and the groups."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from samplewise.errors import InvalidInput
from samplewise.limits import Limits
from samplewise.tables.cells import EXACT_IN_FLOAT64, number_text, tidy
from samplewise.tables.formats.missing_codes import without_missing_codes
from samplewise.tables.options import FileOptions
from samplewise.tables.reading import FileReading, Format, counted
from samplewise.tables.size import check_limit, check_shape
from samplewise.tables.steps import steps
from samplewise.tables.table import Table, Words, narrowest, unique_names

FEW_COLUMNS = 100
CELLS_PER_FILLED_CELL = 10


def read_inline(X: Sequence[Sequence[float]] | np.ndarray, y: Sequence[object] | np.ndarray, limits: Limits) -> Table:
    if not isinstance(X, np.ndarray):
        check_rows(X, limits)
        X = np.array(X, np.float64).reshape(len(X), len(X[0]) if X else 0)
    if not isinstance(y, np.ndarray):
        y = np.array(y, np.float64 if all(type(label) is float for label in y) else object)
    table = array_table("inline", X, y, None, FileOptions(missing="none"), limits)
    if table.profile.missing.any():  # JSON has no NaN, so one is a fault of the program that wrote the request
        raise _not_finite(table, np.isnan(table.values), "NaN or missing")
    return without_missing_codes(table, FileOptions())


def check_rows(X: Sequence[Sequence[object]], limits: Limits, whose: str = "`X`") -> None:
    width = len(X[0]) if len(X) else 0
    check_shape(limits, len(X), width)
    for index, row in enumerate(X):
        if len(row) != width:
            raise InvalidInput(
                "ragged_rows",
                f"Rows of {whose} differ in length: row {index + 1} has {counted(len(row), 'value')}, "
                f"and the first has {width}.",
                field="X",
                row=index + 1,
            )


def dense_if_full(matrix: Any, limits: Limits) -> Any:
    """Sparse formats often hold an ordinary table, which must give the same result as it does in any other."""
    rows, width = matrix.shape
    if rows * width > CELLS_PER_FILLED_CELL * matrix.nnz and width > FEW_COLUMNS:
        return matrix
    check_shape(limits, rows, width)
    return matrix.toarray()


def array_table(
    source: Format, X: Any, y: np.ndarray, groups: np.ndarray | None, options: FileOptions, limits: Limits
) -> Table:
    """`X` is a NumPy array, or any of SciPy's sparse ones."""
    if X.dtype.kind not in "biuf" or not X.ndim:
        raise InvalidInput("not_a_number", "`X` must be an array of real numbers, with one row per sample.", field="X")
    rows, width = X.shape[0], math.prod(X.shape[1:])
    if not rows or not width:
        raise InvalidInput("too_few_rows" if not rows else "no_features", "`X` has no rows or no columns.", field="X")
    X, sparse = X.reshape(rows, width), None
    if not isinstance(X, np.ndarray):
        check_limit(limits, "rows", rows)
        X, sparse = np.empty((rows, 0), np.float32), _canonical(X, limits)
    check_shape(limits, *X.shape)
    names = [f"x{position}" for position in range(1, X.shape[1] + 1)]
    features = Table(names, X, {}, np.arange(1, rows + 1, dtype=np.int32), FileReading(format=source), sparse=sparse)
    return without_missing_codes(with_labels(features, y, groups, limits), options)


def with_labels(features: Table, y: np.ndarray, groups: np.ndarray | None, limits: Limits) -> Table:
    """The features' columns, then `group` if there are groups, then `y`."""
    named = {"y": y} if groups is None else {"group": groups, "y": y}
    rows, width = features.values.shape
    check_shape(limits, rows, width + len(named))
    coded = [_coded(name, array, rows) for name, array in named.items()]
    added = np.column_stack([column for column, _ in coded])
    precision = np.promote_types(features.values.dtype, narrowest(added).dtype)
    values = np.empty((rows, width + len(named)), np.float32 if precision == np.float32 else np.float64)
    for step in steps(rows, width):
        values[step, :width] = features.values[step]
    values[:, width:] = added
    names = unique_names(features.names, taken=("group", "y")) + list(named)
    words = features.words | {width + at: words for at, (_, words) in enumerate(coded) if words}
    table = replace(features, names=names, values=values, words=words)
    if np.isinf(table.profile.low).any() or np.isinf(table.profile.high).any():
        raise _not_finite(table, np.isinf(values), "infinite")
    return table


def _canonical(X: Any, limits: Limits) -> Any:
    from scipy.sparse import csr_array

    check_limit(limits, "sparse_columns", X.shape[1])
    check_limit(limits, "cells", X.nnz, "Send a random part of the rows.")
    X = csr_array(X, dtype=np.float64, copy=True)
    X.sum_duplicates()
    X.eliminate_zeros()
    if not np.isfinite(X.data).all():
        entry = np.isfinite(X.data).argmin()
        row = int(np.searchsorted(X.indptr, entry, side="right"))
        complaint = f"Row {row} of the sparse features holds {X.data[entry]}. Fill it in, or remove the row."
        raise InvalidInput("not_finite", complaint, field="X", row=row)
    X.data = narrowest(X.data)
    return X


def _coded(name: str, array: np.ndarray, rows: int) -> tuple[np.ndarray, Words | None]:
    if array.shape not in ((rows,), (rows, 1)) or array.dtype.kind not in "biufUSOTM":
        raise InvalidInput(
            "length_mismatch",
            f"`X` has {counted(rows, 'row')}, so `{name}` must be a flat list of {rows:,} numbers or names, "
            f"but its shape is {' × '.join(map(str, array.shape)) or 'a single value'}.",
            field=name,
        )
    array = array.ravel()
    if array.dtype.kind == "f" or (array.dtype.kind in "iu" and np.abs(array.astype(float)).max() < EXACT_IN_FLOAT64):
        return array.astype(np.float64), None
    items = array.tolist()
    texts = {item: _text(item) for item in set(items)}
    levels = sorted(set(texts.values()) - {""})
    code_of = {level: code for code, level in enumerate(levels)}
    return np.array([code_of.get(texts[item], np.nan) for item in items], np.float64), Words("text", levels)


def _text(item: object) -> str:
    if item is None:
        return ""
    if isinstance(item, float):
        return number_text(item) if math.isfinite(item) else ""
    if isinstance(item, bool):
        return str(item).lower()
    return tidy((item if isinstance(item, bytes) else str(item).encode(errors="replace")).decode(errors="replace"))


def _not_finite(table: Table, is_faulty: np.ndarray, what: str) -> InvalidInput:
    row, column = map(int, np.unravel_index(is_faulty.argmax(), is_faulty.shape))
    name = table.names[column]
    place = f"{name}[{row}]" if name in ("group", "y") else f"X[{row}][{column}]"
    error = table.cell_error("not_finite", row, column, f"{place} is {what}. Fill it in, or remove the row.")
    error.field = place.partition("[")[0]
    return error
