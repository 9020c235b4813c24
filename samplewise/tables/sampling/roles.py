"""Which columns are features, how rows are grouped, and which columns would leak the label and are left out."""

from dataclasses import dataclass

import numpy as np

from samplewise.errors import InvalidInput
from samplewise.findings import Finding
from samplewise.limits import Limits
from samplewise.tables.options import ColumnOptions, Task
from samplewise.tables.reading import listed, quoted
from samplewise.tables.sampling.bookkeeping import DATES, MANY_VALUES, ROUNDING, find_bookkeeping, is_named_entity
from samplewise.tables.sampling.group_columns import grouping_columns
from samplewise.tables.sampling.grouping import Grouping, by_column, choose_grouping, within_id
from samplewise.tables.sampling.leaks import find_leaks
from samplewise.tables.sampling.likeness import Likeness
from samplewise.tables.sampling.near_copies import find_near_copies
from samplewise.tables.sampling.sketch import sketched
from samplewise.tables.sampling.text import check_text_size, looks_like_text, states_label
from samplewise.tables.table import Table

EMPTY = "it is empty"
NAMED = "`leave_out` names it"
GROUPING = "it looks like a grouping, which `group` can name"
UNNAMED_TEXT = "it is free text, which this job uses only if `text` names it"
REMARKS = "its texts state the label and would give the answer away, so it is used only if `text` names it"


@dataclass(frozen=True)
class Roles:
    features: np.ndarray
    categories: set[int]
    texts: set[int]
    left_out: dict[int, str]
    grouping: Grouping | None
    findings: list[Finding]


@dataclass(frozen=True)
class _Suspects:
    reasons: dict[int, str]
    """Why each should not be a feature."""
    groupings: list[int]
    ids: list[int]


def assign_roles(table: Table, label: int, task: Task, options: ColumnOptions, limits: Limits) -> Roles:
    group = None if options.group is None else table.find(options.group, "group")
    dropped, kept, categories, texts = (
        set(table.find_all(getattr(options, option) or (), option))
        for option in ("leave_out", "keep", "categories", "text")
    )
    _check_one_role_each(
        table,
        label=[label],
        group=[group],
        leave_out=dropped,
        keep=kept - categories - texts,
        categories=categories,
        text=texts,
    )
    if options.no_group and group is not None:
        raise InvalidInput("conflicting_options", "Give `group` or `no_group`, not both.", field="no_group")

    others = [column for column in range(len(table.names)) if column not in (label, group)]
    left_out = dict.fromkeys(dropped, NAMED) | {c: EMPTY for c in others if table.profile.missing[c] == len(table)}
    kept |= categories | texts
    wordy = {c for c in table.words.keys() & others if c not in categories and looks_like_text(table, c)}
    if options.text is not None:
        left_out = dict.fromkeys(wordy - kept, UNNAMED_TEXT) | left_out
    others = [column for column in others if column not in left_out]
    texts |= wordy
    categories |= {column for column in table.words if column not in texts and _holds_categories(table, column)}

    likeness = Likeness(table, label, task == "classification", np.setdiff1d(others, list(texts)).astype(np.int64))
    suspects = _find_suspects(likeness, others, kept, categories, texts)
    left_out |= suspects.reasons
    features = {column for column in others if column not in left_out}
    if not features and table.sparse is None:
        raise _no_features(table, left_out)
    check_text_size(table, sorted(texts & features), limits)
    grouping, findings = _group(likeness.without(left_out), group, suspects, sorted(texts & features), options)
    left_out = {column: left_out[column] for column in sorted(left_out) if not (grouping and grouping.column == column)}
    return Roles(
        np.array(sorted(features), np.int64), categories & features, texts & features, left_out, grouping, findings
    )


def _find_suspects(
    likeness: Likeness, columns: list[int], kept: set[int], categories: set[int], texts: set[int]
) -> _Suspects:
    """What should not be a feature among the columns that the caller has not asked to keep."""
    table = likeness.table
    doubtful = [column for column in columns if column not in kept and column not in texts]
    reasons = find_bookkeeping(table, likeness.label, doubtful)
    ids = [column for column, why in reasons.items() if why not in (DATES, ROUNDING)]
    shared_ids = {column for column in ids if table.profile.distinct[column] < len(table)}
    likeness = likeness.without(reasons)
    groupings = grouping_columns(likeness, [c for c in doubtful if c not in reasons or c in shared_ids])
    reasons |= dict.fromkeys(groupings, GROUPING)
    reasons |= find_leaks(likeness, [column for column in doubtful if column not in reasons], categories)
    is_alone = len(columns) - len(reasons) == 1
    reasons |= {c: REMARKS for c in (texts - kept).intersection(columns) if states_label(likeness, c, is_alone)}
    if len(reasons) == len(columns):  # the only features are features, whatever they look like
        reasons = {c: why for c, why in reasons.items() if c in table.words or is_named_entity(table, c)}
    return _Suspects(reasons, [c for c in groupings if c in reasons], [c for c in ids if c in reasons])


def _holds_categories(table: Table, column: int) -> bool:
    """Words do, and so do a few numbers with a word that is too common to be a slip: 1, 2, 3, more."""
    words = table.words[column]
    if words.stray is None:
        return words.type == "text"
    return bool(len(words.levels) <= 2 * MANY_VALUES and (table.values[:, column] == words.stray).sum() >= 5)


def _group(
    likeness: Likeness, named: int | None, suspects: _Suspects, texts: list[int], options: ColumnOptions
) -> tuple[Grouping | None, list[Finding]]:
    table = likeness.table
    if named is not None:
        # Ids that never repeat would tie nothing together, so the caller can only mean a part of them.
        part = within_id(likeness, named) if table.profile.distinct[named] == len(table) else None
        return part or by_column(table, named), []
    try:
        found = choose_grouping(likeness, suspects.groupings, suspects.ids)
    except InvalidInput:
        if not options.no_group:
            raise
        found = by_column(table, [*suspects.groupings, *suspects.ids][0])
    if found is None and options.repeats != "keep":
        found = find_near_copies(likeness)
        if found is None and (sketch := sketched(likeness, texts)):
            found = find_near_copies(sketch)
    if found and options.no_group:
        message = (
            f"{found.cause}, but `no_group` treats the rows as independent. Related rows predict each other, so the "
            "error may be far too low for new cases."
        )
        return None, [Finding("group_ignored", message)]
    return found, []


def _no_features(table: Table, left_out: dict[int, str]) -> InvalidInput:
    reasons = listed(f"{quoted(table.names[column])} ({why})" for column, why in sorted(left_out.items()))
    advice = f"Left out: {reasons}. `keep` uses a column anyway." if reasons else "Check the file's `separator`."
    return InvalidInput("no_features", f"There is no feature column beside the label. {advice}")


def _check_one_role_each(table: Table, **columns_by_role: list[int] | list[int | None] | set[int]) -> None:
    roles: dict[int, str] = {}
    for role, columns in columns_by_role.items():
        for column in columns:
            if column is not None and roles.setdefault(column, role) != role:
                name = table.names[column]
                raise InvalidInput(
                    "conflicting_options",
                    f"Column {quoted(name)} cannot serve as both `{roles[column]}` and `{role}`.",
                    field=role,
                    column=name,
                )
