"""What a reply says about how its curves were read."""

from collections.abc import Iterable, Iterator

import numpy as np

from samplewise.findings import Finding
from samplewise.tables.points.columns import CurveColumns
from samplewise.tables.points.strands import Strand
from samplewise.tables.reading import counted, listed, quoted
from samplewise.tables.table import Table

Sources = dict[str, list[Strand]]
"""The strands behind each field."""


def about_points(table: Table, columns: CurveColumns, sources: Sources, filename: str | None) -> Finding:
    return Finding("points_read", " ".join(_sentences(table, columns, sources, filename)))


def _sentences(table: Table, columns: CurveColumns, sources: Sources, filename: str | None) -> Iterator[str]:
    def named(some: Iterable[int]) -> str:
        return listed(quoted(table.names[column]) for column in dict.fromkeys(some))

    read = "".join(f"; {field} from {named(one.column for one in strands)}" for field, strands in sources.items())
    yield f"Read sizes from {named([columns.size_column])}{read}{f' in {quoted(filename)}' if filename else ''}."
    if columns.dividing:
        yield f"Rows were told apart by {named(columns.dividing)}."
    values, used = sources.get("errors") or sources["scores"], [one for part in sources.values() for one in part]
    if any(len(np.unique(columns.sizes[one.rows])) < len(one.rows) for one in values):
        yield "Rows of one series and size were averaged as repeats."
    if empty := sum(int(np.isnan(table.values[one.rows, one.column]).sum()) for one in values):
        yield f"Skipped {counted(empty, 'empty cell')}."
    if other_rows := len(table) - len(np.unique(np.concatenate([one.rows for one in used]))):
        yield f"Other results, in {counted(other_rows, 'row')}, were not used."
    if unused := set(range(len(table.names))) - {columns.size_column, *columns.dividing, *(one.column for one in used)}:
        yield f"Left out {named(sorted(unused))}."
