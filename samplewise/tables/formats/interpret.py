"""From a grid of cells to a typed table. Every format with named columns comes through here."""

from collections import defaultdict

import numpy as np

from samplewise.errors import InvalidInput
from samplewise.tables.formats.clutter import find_clutter
from samplewise.tables.formats.column_types import typed_column
from samplewise.tables.formats.grid import EMPTY, Grid, Texts
from samplewise.tables.formats.missing_codes import without_missing_codes
from samplewise.tables.formats.vectors import parse_vectors
from samplewise.tables.options import FileOptions
from samplewise.tables.reading import CodedCells, FileReading, SkippedRows
from samplewise.tables.size import check_shape
from samplewise.tables.steps import steps
from samplewise.tables.table import Table, narrowest, unique_names

SHOWN_ROWS = 10


def interpret(grid: Grid, file: FileReading, options: FileOptions) -> Table:
    texts = grid.texts()
    # Where the labels come apart from the features, every row is a sample.
    is_data, skipped = _data_rows(grid, {} if file.format == "arrays" else find_clutter(grid, texts))
    layout, values, row_numbers = grid.layout, _without_clutter(grid.numbers, is_data), grid.row_numbers[is_data]
    worded = {column for column, text in texts.items() if (text.codes[is_data] != EMPTY).any()}
    # Margins and trailing separators make columns with neither a name nor a value.
    columns = [c for c, name in enumerate(layout.names) if name or c in worded or not _is_empty(values[:, c])]
    name_of = dict(zip(columns, unique_names([layout.names[column] for column in columns]), strict=True))
    words, vectors, coded = {}, {}, []
    for column in sorted((texts.keys() | layout.categories) & name_of.keys()):
        text = texts.get(column) or Texts(np.full(len(is_data), EMPTY), [])
        cells, is_category = Texts(text.codes[is_data], text.levels), column in layout.categories
        if not is_category and (entries := parse_vectors(name_of[column], cells, row_numbers, grid.limits)) is not None:
            vectors[column] = entries
            check_shape(grid.limits, len(values), grid.width + sum(found.shape[1] - 1 for found in vectors.values()))
            continue
        typed = typed_column(values[:, column], cells, options.decimal, file.decimal or ".", is_category)
        values = values.astype(np.promote_types(values.dtype, narrowest(typed.values).dtype), copy=False)
        values[:, column] = typed.values
        coded += [CodedCells(column=name_of[column], text=t, count=n, value=v) for t, n, v in typed.out_of_range]
        if typed.words:
            words[column] = typed.words

    names: list[str] = []
    position_of = {}
    for column in columns:
        position_of[column] = len(names)
        name = name_of[column]
        names += [f"{name}[{at}]" for at in range(vectors[column].shape[1])] if column in vectors else [name]
    if vectors:
        values = np.hstack([vectors.get(column, values[:, column, None]) for column in columns])
    elif len(columns) < grid.width:
        values = _only_columns(values, columns)
    reading = file.model_copy(
        update={
            "header": layout.has_header,
            "skipped_rows": skipped,
            "coded_cells": coded,
            "declared_label": None if layout.label is None else name_of.get(layout.label),
            "declared_non_features": [name_of[column] for column in columns if column in layout.non_features],
        }
    )
    words = {position_of[column]: meaning for column, meaning in words.items()}
    signed = (column for column, text in texts.items() if any(level.endswith("%") for level in text.levels[:5]))
    percent = frozenset(position_of[column] for column in signed if column in position_of)
    return without_missing_codes(Table(unique_names(names), values, words, row_numbers, reading, percent), options)


def _data_rows(grid: Grid, clutter: dict[str, np.ndarray]) -> tuple[np.ndarray, list[SkippedRows]]:
    """Which of the grid's rows are data, and why the file's other rows are not."""
    skipped = defaultdict(list)
    for number, reason in grid.layout.skipped.items():
        skipped[reason].append(number)
    is_data = np.ones(len(grid.numbers), bool)
    for reason, ruled_out in clutter.items():
        skipped[reason] += np.sort(grid.row_numbers[ruled_out & is_data]).tolist()
        is_data &= ~ruled_out
    if not is_data.any():
        raise InvalidInput("no_rows", f"The file has no rows of data{' below its header' * grid.layout.has_header}.")
    found = (SkippedRows(reason=why, count=len(rows), rows=rows[:SHOWN_ROWS]) for why, rows in skipped.items() if rows)
    return is_data, list(found)


def _is_empty(column: np.ndarray) -> bool:
    return bool(np.isnan(column[0]) and np.isnan(column).all())


def _without_clutter(values: np.ndarray, is_data: np.ndarray) -> np.ndarray:
    """Moves rows up in place, so that one blank row does not double the memory that a large file takes."""
    if is_data.all():
        return values
    rows = np.flatnonzero(is_data)
    kept = values[: len(rows)]
    for step in steps(len(rows), values.shape[1]):
        kept[step] = values[rows[step]]
    return kept


def _only_columns(values: np.ndarray, columns: list[int]) -> np.ndarray:
    """Moves the columns together in place, for the same reason."""
    kept = values.reshape(-1)[: len(values) * len(columns)].reshape(len(values), len(columns))
    for step in steps(len(values), values.shape[1]):
        kept[step] = values[step].take(columns, axis=1)
    return kept
