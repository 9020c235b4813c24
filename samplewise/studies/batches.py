"""From a study's rows and a batch to the next round's table, and the job that will measure it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import Field

from samplewise.findings import Finding
from samplewise.limits import Limits
from samplewise.questions.base import Context, Workload
from samplewise.questions.learning_curve import QUESTION
from samplewise.questions.learning_curve.parameters import LearningCurveParameters
from samplewise.questions.learning_curve.setup import Setup, setup_of
from samplewise.running import check_job
from samplewise.studies.drift import about_drift, moved_columns
from samplewise.studies.joining import join
from samplewise.studies.overlap import Holds
from samplewise.studies.study import Roles, Round, StudyState
from samplewise.tables.dataset import Dataset
from samplewise.tables.formats.findings import about_file
from samplewise.tables.options import MAX_NAMED_COLUMNS, FileOptions
from samplewise.tables.reading import quoted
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
        return NextRound(_first_roles(setup, batch, options), _round(setup, batch, len(batch), []), workload)
    before = known.table()
    check_shape(limits, len(before) + len(batch), len(before.names))
    table, split, findings = join(study, study.roles, before, batch, options.holds)
    is_same = len(table) == split and not any(found.code == "rows_corrected" for found in findings)
    if is_same and study.rounds[-1].status not in ("failed", "canceled"):
        return None
    dataset = Dataset.from_table(folder, table, limits)
    roles, about_roles = _carried_roles(study, study.roles, dataset, limits)
    workload, setup = _checked(StudyState(fields=study.fields, roles=roles), dataset, limits)
    moved = moved_columns(table, setup.sample, split)
    about_reading = about_file(batch.file.model_copy(update={"coded_cells": []}))  # The job reports those.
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


def _first_roles(setup: Setup, table: Table, options: FileOptions) -> Roles:
    """Fixes all that was guessed from the first batch, since more rows could change a guess."""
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


def _carried_roles(study: StudyState, roles: Roles, dataset: Dataset, limits: Limits) -> tuple[Roles, list[Finding]]:
    """The roles for the grown table, with `keep` naming any feature that would now be left out.

    One role may change: an id that only now repeats becomes the group, since related rows would predict each other.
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
