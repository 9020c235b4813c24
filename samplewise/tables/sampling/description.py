"""What the reply to an upload says about a table's columns."""

from contextlib import suppress

import numpy as np

from samplewise.errors import InvalidInput
from samplewise.tables.reading import ColumnReading, DatasetReading, Role
from samplewise.tables.sample import Sample
from samplewise.tables.sampling.group_columns import group_candidates
from samplewise.tables.sampling.label import choose_label, label_candidates
from samplewise.tables.table import Table

MOST_LISTED_CLASSES = 50


def describe(table: Table, default: Sample | None, problem: str | None) -> DatasetReading:
    """`default` is the sample of a job without options, unless that is refused with `problem`."""
    label, group = (default.reading.label, default.reading.group) if default else (None, None)
    if label is None:
        with suppress(InvalidInput):
            label = table.names[choose_label(table)]
    labels = list(dict.fromkeys([*([table.names.index(label)] if label else []), *label_candidates(table)]))
    missing = table.profile.missing.tolist()
    classes = {column: _classes(table, column) for column in labels}
    roles = _roles(default) if default else {}
    reasons = {entry.column: entry.reason for entry in default.reading.left_out} if default else {}
    columns = [
        ColumnReading(
            name=name,
            type=table.type_of(at),
            missing=missing[at],
            values=list(classes.get(at, {})),
            counts=list(classes.get(at, {}).values()),
            role=roles.get(name),
            reason=reasons.get(name),
        )
        for at, name in enumerate(table.names)
    ]
    groups = dict.fromkeys([group, *(table.names[column] for column in group_candidates(table))])
    return DatasetReading(
        **dict(table.file),
        rows=len(table),
        columns=columns,
        label=label,
        task=default.reading.task if default else None,
        class_counts=default.reading.class_counts if default else {},
        group=group,
        label_candidates=[table.names[column] for column in labels],
        group_candidates=[name for name in groups if name and name != label],
        findings=list(default.findings) if default else [],
        problem=problem,
    )


def _roles(sample: Sample) -> dict[str | None, Role]:
    reading = sample.reading
    names_by_role: dict[Role, list[str | None]] = {
        "feature": [*sample.feature_columns],
        "text": [*reading.text_columns],
        "left_out": [entry.column for entry in reading.left_out],
        "group": [reading.group],
        "label": [reading.label],
    }
    return {name: role for role, names in names_by_role.items() for name in names}


def _classes(table: Table, column: int) -> dict[str, int]:
    """The rows of each value, the rarest first."""
    if not 0 < table.profile.distinct[column] <= MOST_LISTED_CLASSES:
        return {}
    cells = table.values[:, column]
    values, counts = np.unique(cells[~np.isnan(cells)], return_counts=True)
    return {table.text_of(column, values[at]): int(counts[at]) for at in np.argsort(counts, kind="stable")}
