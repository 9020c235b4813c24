"""The numbers in a curve's cells, each checked where it stands."""

from dataclasses import dataclass

import numpy as np

from samplewise.tables.points.strands import Strand
from samplewise.tables.reading import quoted
from samplewise.tables.table import Table


@dataclass(frozen=True)
class Unit:
    """A rate lies from 0 to 1. `is_percent` says that the cells hold a hundred times the value."""

    is_rate: bool
    is_percent: bool


def sizes_in(table: Table, column: int) -> np.ndarray:
    sizes = _numbers(table, column)
    refuse_empty(table, column, np.arange(len(table)))
    if (is_bad := (sizes < 1) | (sizes != np.rint(sizes))).any():
        row = int(is_bad.argmax())
        complaint = f"{sizes[row]:g} is not a number of training rows. Write sizes in full, as in 1000."
        raise table.cell_error("bad_size", row, column, complaint)
    return sizes


def refuse_empty(table: Table, column: int, rows: np.ndarray) -> None:
    if len(empty := rows[np.isnan(table.values[rows, column])]):
        raise table.cell_error("missing_value", empty[0], column, "the cell is empty. Fill it in, or remove the row.")


def says_percent(table: Table, strand: Strand) -> bool:
    """Whether the heading gives the unit. Cells that carry their own percent sign are fractions already."""
    column, row = strand.column, int(strand.rows[0])
    if column in table.percent_columns or not strand.heading.is_percent:
        return False
    if table.profile.high[column] <= 1:
        complaint = (
            f"the heading says percent, so {table.values[row, column]:g} could be a percentage or a fraction. "
            "Write fractions, and take the unit out of the heading."
        )
        raise table.cell_error("ambiguous_percent", row, column, complaint)
    return True


def values_in(table: Table, strand: Strand, unit: Unit) -> np.ndarray:
    """With NaN for an empty cell."""
    column, values = strand.column, _numbers(table, strand.column)[strand.rows]
    if not unit.is_rate:
        return values
    if column not in table.percent_columns and (unit.is_percent or strand.heading.is_percent):
        values = np.round(values / 100, 14)
    highest = 0.5 if strand.heading.statistic == "sd" else 1
    if len(outside := np.flatnonzero((values < 0) | (values > highest))):
        row = int(strand.rows[outside[0]])
        complaint = f"{table.values[row, column]:g} is not between 0 and {highest}."
        if 0 < values[outside[0]] <= 100:
            complaint += " If it is a percentage, add % to the cells or the heading."
        if strand.heading.measure in (None, "error", "score"):
            complaint += " For an RMSE, a log loss, an R² or the like, name the `metric`."
        raise table.cell_error("bad_rate", row, column, complaint)
    return values


def _numbers(table: Table, column: int) -> np.ndarray:
    if words := table.words.get(column):
        row = table.first_row_with(column, words.stray or 0)
        text = quoted(table.text_of(column, table.values[row, column]))
        raise table.cell_error("not_a_number", row, column, f"{text} is not a number. Correct it, or remove the row.")
    if len(infinite := np.flatnonzero(np.isinf(table.values[:, column]))):
        complaint = "the value is infinite. Correct it, or remove the row."
        raise table.cell_error("not_finite", infinite[0], column, complaint)
    return table.values[:, column].astype(np.float64)
