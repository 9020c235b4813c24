"""A study's rows and a batch as one table, in which each labelled row stands once."""

import numpy as np

from samplewise.errors import InvalidInput
from samplewise.findings import Finding
from samplewise.studies.columns import stack
from samplewise.studies.overlap import NEW, Holds, Stacked, known_rows
from samplewise.studies.study import Roles, StudyState
from samplewise.tables.reading import counted, listed, quoted
from samplewise.tables.table import Table


def join(study: StudyState, roles: Roles, known: Table, batch: Table, holds: Holds) -> tuple[Table, int, list[Finding]]:
    """The table, the row at which its new rows start, and what the caller should know of the batch."""
    fields, column_of = roles.fields, {name: column for column, name in enumerate(known.names)}
    identifying = [*roles.features, *filter(None, [fields.get("group")])]
    worded = set(known.find_all([*fields["categories"], *fields["text"]], "categories"))
    amounts = [name for name in roles.features if column_of[name] not in worded]
    if fields["task"] == "regression":
        amounts.append(fields["label"])
    table, findings = stack(known, batch, [fields["label"], *identifying], amounts)

    # A row without a label is not known yet, so that it counts once it has one.
    label = column_of[fields["label"]]
    has_label = ~np.isnan(table.values[:, label])
    if len(unlabelled := batch.row_numbers[~has_label[len(known) :]]):
        message = f"Left out {counted(len(unlabelled), 'row')} of the batch with no label: row {listed(unlabelled, 5)}."
        findings.append(Finding("rows_without_label", message))
    table, split = table.take(has_label), int(has_label[: len(known)].sum())
    if len(table) == split:
        detail = f"No row of the batch has a label in {quoted(fields['label'])}."
        raise InvalidInput("no_rows", detail, field="file", column=fields["label"])
    if fields["task"] == "classification":
        _require_known_classes(table, label, split)

    columns = np.array([column_of[name] for name in identifying], np.int64)
    stacked = Stacked(table, split, label, columns, known.find_all(fields["leave_out"], "leave_out"))
    twins = known_rows(stacked, holds, keeps_repeats=study.fields.get("repeats") == "keep")
    again, rows = np.flatnonzero(twins != NEW), np.arange(split)
    if len(again):
        findings.append(Finding("rows_known", f"The study had {counted(len(again), 'row')} of the batch already."))
    if len(corrected := again[stacked.keys[split + again] != stacked.keys[twins[again]]]):
        rows[twins[corrected]] = split + corrected
        numbers = listed(table.row_numbers[split + corrected], 5)
        message = (
            f"Took the batch's values for {counted(len(corrected), 'known row')} in which they changed: row {numbers}."
        )
        findings.append(Finding("rows_corrected", message))
    table = table.take(np.r_[rows, split + np.flatnonzero(twins == NEW)])
    return table, split, findings


def _require_known_classes(table: Table, label: int, split: int) -> None:
    """A new class may turn up, but a batch that has only new ones names them in another way."""
    known, found = (np.unique(side) for side in np.split(table.values[:, label], [split]))
    if len(found) > 1 and not np.isin(found, known).any():
        theirs, ours = (listed((quoted(table.text_of(label, code)) for code in side), 5) for side in (found, known))
        complaint = f"the batch has the classes {theirs}, but the study has {ours}. Name them as the study does."
        raise table.cell_error("label_changed", split, label, complaint)
