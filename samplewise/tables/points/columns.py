"""The part that each column of a curve's table plays."""

from dataclasses import dataclass, replace

import numpy as np

from samplewise.errors import InvalidInput, LimitExceeded
from samplewise.tables.names import names_counter
from samplewise.tables.options import CurveFileOptions
from samplewise.tables.points.cells import sizes_in
from samplewise.tables.points.choice import unclear
from samplewise.tables.points.headings import SIZE, Heading
from samplewise.tables.points.strands import dividing_columns, numbers_repeats
from samplewise.tables.table import Table

MOST_COLUMNS = 500


@dataclass(frozen=True)
class CurveColumns:
    size_column: int
    sizes: np.ndarray
    dividing: list[int]
    """The columns that say which model, side or metric a row is of."""
    results: dict[int, Heading]
    """The columns that may hold what was measured."""
    value_column: int | None
    """The one of those that the caller named."""


def curve_columns(table: Table, options: CurveFileOptions) -> CurveColumns:
    if len(table.names) > MOST_COLUMNS:
        detail = f"The file has {len(table.names):,} columns, and a table of curves may have {MOST_COLUMNS}."
        raise LimitExceeded("too_many_series", detail)
    size, value, series = named = [
        None if (name := getattr(options, option)) is None else table.find(name, option)
        for option in ("size_column", "value_column", "series_column")
    ]
    if any(column is not None and named.count(column) > 1 for column in named):
        detail = "`size_column`, `value_column` and `series_column` must be different columns."
        raise InvalidInput("conflicting_options", detail, field="value_column")
    free = [column for column in range(len(table.names)) if column not in named and table.type_of(column) != "empty"]
    headings = {column: Heading.of(name if table.file.header else "") for column, name in enumerate(table.names)}
    if not table.file.header and value is None and len(table.names) > 2:
        raise InvalidInput(
            "ambiguous_points",
            f"Without a header the file must have two columns, sizes and errors, and it has {len(table.names)}. "
            "Add a header such as `size,error,sd,train_error`, or give `size_column` and `value_column` by position.",
        )
    if size is None:
        size = _size_column(table, {column: headings[column] for column in free})
    sizes, free = sizes_in(table, size), [column for column in free if column != size]
    dividing = dividing_columns(table, sizes, free, series)
    results = {
        column: headings[column]
        for column in free
        if column not in dividing and (headings[column].measure or _may_be_results(table, column))
    }
    if value is not None:
        side = headings[value].side
        results[value] = replace(headings[value], statistic=None, side=None if side == "train" else side)
    return CurveColumns(size, sizes, dividing, results, value)


def _size_column(table: Table, headings: dict[int, Heading]) -> int:
    possible = [
        column
        for column, heading in headings.items()
        if not heading.measure and heading.side in (None, "train") and heading.statistic in (None, "mean")
    ]
    claims = [column for column in possible if SIZE.search(table.names[column])]
    claims = claims or [column for column in possible if _could_be_sizes(table, column)]
    if not table.file.header and len(table.names) == 2 and len(claims) != 1:
        return next(iter(headings))
    # A training size beside a total, or `size` beside `batch_size`.
    claims = [column for column in claims if headings[column].side == "train"] or claims
    claims = [column for column in claims if not SIZE.sub("", headings[column].rest).strip()] or claims
    claims = [column for column in claims if _could_be_sizes(table, column)] or claims
    if len(claims) != 1:
        names = [table.names[column] for column in claims] or table.names
        raise unclear("It is not clear which column holds the training sizes", names, "size_column")
    return claims[0]


def _could_be_sizes(table: Table, column: int) -> bool:
    is_whole = table.profile.distinct[column] > 1 and column not in table.words
    is_large = table.profile.high[column] > table.profile.distinct[column]
    return bool(is_whole and is_large and not numbers_repeats(table, column))


def _may_be_results(table: Table, column: int) -> bool:
    """Of a column whose heading names no metric. Counts and numberings are not."""
    name, words = table.names[column], table.words.get(column)
    if words:
        return words.stray is not None
    if not (distinct := table.profile.distinct[column]):  # not all whole
        return True
    is_numbering = distinct == len(table) == table.profile.high[column] - table.profile.low[column] + 1
    return not (is_numbering or SIZE.search(name) or names_counter(name) or numbers_repeats(table, column))
