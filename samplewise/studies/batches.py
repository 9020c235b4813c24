"""From a study's rows and a batch to the next round's table, and the job that will measure it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import Field

from samplewise.errors import InvalidInput
from samplewise.findings import Finding
from samplewise.limits import Limits
from samplewise.questions.base import Context, Workload
from samplewise.questions.learning_curve import QUESTION
from samplewise.questions.learning_curve.parameters import LearningCurveParameters
from samplewise.questions.learning_curve.setup import Setup, setup_of
from samplewise.running import check_job
from samplewise.studies.columns import stack
from samplewise.studies.drift import about_drift, moved_columns
from samplewise.studies.overlap import NEW, Holds, Stacked, known_rows
from samplewise.studies.study import Roles, Round, StudyState
from samplewise.tables.dataset import Dataset
from samplewise.tables.formats.findings import about_file
from samplewise.tables.options import MAX_NAMED_COLUMNS, FileOptions
from samplewise.tables.reading import counted, listed, quoted
from samplewise.tables.size import check_shape
from samplewise.tables.table import Table


class BatchOptions(FileOptions):
    holds: Holds = Field(
        "auto", description="Whether the file holds only `new` rows, or `all` rows so far. `auto` tells from the rows."
    )

    def for_study(self, study: StudyState) -> "BatchOptions":
        return self.model_copy(update={"missing": self.missing or (study.roles and study.roles.missing)})


@dataclass(frozen=True)
class NextRound:
    roles: Roles
    round: Round
    workload: Workload[LearningCurveParameters]


def next_round(
    study: StudyState, known: Dataset | None, batch: Table, options: BatchOptions, folder: Path, limits: Limits
) -> NextRound | None:
    """Stores all rows so far in `folder`. None if the batch brings nothing new and the last round needs no repeat."""
    if known is None or study.roles is None:
        workload, setup = _checked(study, Dataset.from_table(folder, batch, limits), limits)
        return NextRound(_roles(setup, batch, options), _round(setup, batch, len(batch), []), workload)
    before = known.table()
    check_shape(limits, len(before) + len(batch), len(before.names))
    table, split, findings = _joined(study, study.roles, before, batch, options.holds)
    is_same = len(table) == split and not any(found.code == "rows_corrected" for found in findings)
    if is_same and study.rounds[-1].status not in ("failed", "canceled"):
        return None
    dataset = Dataset.from_table(folder, table, limits)
    roles, about_roles = _held(study, study.roles, dataset, limits)
    workload, setup = _checked(StudyState(fields=study.fields, roles=roles), dataset, limits)
    moved = moved_columns(table, setup.sample, split)
    about_reading = about_file(batch.file.model_copy(update={"coded_cells": []}))  # The job tells of those.
    findings = [*about_drift(moved, setup.sample), *about_roles, *about_reading, *findings]
    round = _round(setup, batch, len(table) - split, findings)
    return NextRound(roles, round.model_copy(update={"moved_columns": moved}), workload)


def _checked(study: StudyState, dataset: Dataset, limits: Limits) -> tuple[Workload[LearningCurveParameters], Setup]:
    context = Context(limits, dataset)
    workload = check_job(QUESTION, study.parameters(), context)
    return workload, setup_of(workload.parameters, context)


def _round(setup: Setup, batch: Table, new_rows: int, findings: list[Finding]) -> Round:
    reading, filename = setup.sample.reading, batch.file.filename
    return Round(
        job_id=None, rows=reading.rows, groups=reading.groups, new_rows=new_rows, filename=filename, findings=findings
    )


def _roles(setup: Setup, table: Table, options: FileOptions) -> Roles:
    """All that was guessed from the first batch, which more rows might make the guess change."""
    sample, parameters, reading = setup.sample, setup.parameters, setup.sample.reading
    fields: dict[str, Any] = {
        "label": reading.label,
        "task": reading.task,
        "metric": parameters.metric,
        "scale": parameters.scale,
        "distance": parameters.distance,
        "k": None if parameters.k == 1 else parameters.k,  # A tiny first batch has room for one neighbour only.
        "group": reading.group,
        "leave_out": _named(table, table.find_all((entry.column for entry in reading.left_out), "leave_out")),
        "keep": _named(table, table.find_all(parameters.keep, "keep")),
        "categories": _named(table, sorted(sample.encoding.categories)),
        "text": reading.text_columns,
    }
    if setup.scoring.named is not None and not (parameters.positive_class or parameters.negative_class):
        fields["positive_class"] = sample.classes[setup.scoring.named]
    return Roles(
        fields={name: value for name, value in fields.items() if value is not None},
        features=list(sample.feature_columns),
        baseline=setup.scoring.baseline(sample.labels),
        missing=options.missing,
    )


def _named(table: Table, columns: list[int]) -> list[str]:
    """As a field's value. A long vector's entries are too many to be named one by one."""
    if len(columns) <= MAX_NAMED_COLUMNS:
        return [table.names[column] for column in columns]
    return table.short_names(columns)[:MAX_NAMED_COLUMNS]


def _held(study: StudyState, roles: Roles, dataset: Dataset, limits: Limits) -> tuple[Roles, list[Finding]]:
    """The roles, with what it takes to hold them on the grown table.

    One does change: an id that only now repeats becomes the group, since related rows would predict each other.
    """
    fields, findings = dict(roles.fields), []
    group, is_free = dataset.describe().group, not (fields.get("group") or study.fields.get("no_group"))
    table = dataset.table()
    left_out_by_caller = [table.names[at] for at in table.find_all(study.fields.get("leave_out", ()), "leave_out")]
    if is_free and group and group in fields["leave_out"] and group not in left_out_by_caller:
        fields |= {"group": group, "leave_out": [name for name in fields["leave_out"] if name != group]}
        message = f"Rows now share values of {quoted(group)}, so from this round on its groups are held out whole."
        findings.append(Finding("group_detected", message))
    sample = dataset.sample(StudyState(fields=study.fields | fields).parameters(), limits)
    used = set(sample.feature_columns)
    fields["keep"] = [*fields["keep"], *(name for name in roles.features if name not in used)][:MAX_NAMED_COLUMNS]
    return roles.model_copy(update={"fields": fields}), findings


def _joined(
    study: StudyState, roles: Roles, known: Table, batch: Table, holds: Holds
) -> tuple[Table, int, list[Finding]]:
    """Every labelled row once, and where the new ones start."""
    fields, column_of = roles.fields, {name: column for column, name in enumerate(known.names)}
    identifying = [*roles.features, *filter(None, [fields.get("group")])]
    worded = set(known.find_all([*fields["categories"], *fields["text"]], "categories"))
    amounts = [name for name in roles.features if column_of[name] not in worded]
    amounts += [fields["label"]] * (fields["task"] == "regression")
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
