"""Which rows are used, and in what order. Neither depends on the file's order or on the names of classes or groups."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from samplewise.findings import Finding
from samplewise.tables.reading import counted
from samplewise.tables.sampling.hashing import (
    canonical_columns,
    copy_numbers,
    exact_hashes,
    has_repeats,
    keys_of_sets,
    mix,
    rounded_hashes,
    scatter,
)
from samplewise.tables.sampling.repeats import repeat_by_chance, times_pasted
from samplewise.tables.table import Table


@dataclass(frozen=True)
class Arrangement:
    """The table's rows and feature columns in the sample's order, with each row's class and group numbered from 0."""

    rows: np.ndarray
    columns: np.ndarray
    labels: np.ndarray
    groups: np.ndarray | None
    findings: list[Finding]


def arrange(table: Table, columns: np.ndarray, label: int, group_codes: np.ndarray | None, repeats: str) -> Arrangement:
    ordered_columns = canonical_columns(table, columns)
    keys, labels = mix(rounded_hashes(table, ordered_columns)), table.codes(label)
    groups = None if group_codes is None else np.unique(group_codes, return_inverse=True)[1]
    rows, findings = np.arange(len(table)), list[Finding]()
    if has_repeats(keys):
        _, kinds, counts = np.unique(exact_hashes(table, columns), return_inverse=True, return_counts=True)
        distinct_rows = np.empty(len(counts), np.int64)
        distinct_rows[kinds] = rows
        # Keys come from the distinct rows alone, so that a file with copies gives what the clean one does.
        before, ordered_columns = ordered_columns, canonical_columns(table, columns, distinct_rows[kinds] == rows)
        if (before != ordered_columns).any():
            keys = mix(rounded_hashes(table, ordered_columns))
        keys = scatter(keys[distinct_rows])[kinds]
        if extra := len(table) - len(distinct_rows):
            row_keys = _keys(keys, labels, groups).rows
            if repeats == "keep":
                findings = [_kept(extra, "as asked. If they are copies, the error is too low")]
            elif repeats == "auto" and repeat_by_chance(table, columns, distinct_rows, counts):
                rows, findings = _without_pasted_copies(row_keys, extra)
            else:
                rows = np.lexsort((scatter(row_keys), kinds))[np.cumsum(counts) - counts]
                findings = [_removed(extra)]
            findings += _conflicts(table, kinds, labels, distinct_rows, is_collapsed=len(rows) == len(counts))
        keys, labels, groups = keys[rows], labels[rows], None if groups is None else groups[rows]

    found = _keys(keys, labels, groups)
    order = np.argsort(scatter(found.rows))
    if groups is not None:
        groups = _ranks(found.groups, groups)
        order = order[np.argsort(groups[order], kind="stable")]
        groups = groups[order]
    return Arrangement(rows[order], ordered_columns, _ranks(found.classes, labels)[order], groups, findings)


class _Keys(NamedTuple):
    rows: np.ndarray
    """Of each row's features, class and group together."""
    classes: np.ndarray
    groups: np.ndarray


def _keys(features: np.ndarray, labels: np.ndarray, groups: np.ndarray | None) -> _Keys:
    # Groups go into the classes' keys first, to tell apart classes that differ in nothing else.
    class_keys = keys_of_sets(labels, features if groups is None else features + keys_of_sets(groups, features)[groups])
    row_keys = mix(features + class_keys[labels])
    if groups is None:
        return _Keys(row_keys, class_keys, row_keys[:0])
    group_keys = keys_of_sets(groups, row_keys)
    return _Keys(row_keys + group_keys[groups], class_keys, group_keys)


def _ranks(keys: np.ndarray, members: np.ndarray) -> np.ndarray:
    """Renumbers each row's class or group from 0, in the order of the keys."""
    present = np.sort(keys[np.bincount(members) > 0])
    return np.searchsorted(present, keys).astype(np.int32)[members]


def _without_pasted_copies(keys: np.ndarray, extra: int) -> tuple[np.ndarray, list[Finding]]:
    times = times_pasted(np.unique(keys, return_counts=True)[1])
    if times == 1:
        reason = "because the features are so coarse that rows repeat by chance. `repeats=collapse` counts each once"
        return np.arange(len(keys)), [_kept(extra, reason)]
    rows = np.flatnonzero(copy_numbers(keys) % times == 0)
    return rows, [_removed(len(keys) - len(rows))]


def _kept(count: int, reason: str) -> Finding:
    return Finding("repeats_kept", f"Kept {counted(count, 'row')} with the same features as another row, {reason}.")


def _removed(count: int) -> Finding:
    return Finding(
        "repeated_rows",
        f"Removed {counted(count, 'repeated row')}: a duplicate would predict its original and make the error look "
        "too low. `repeats=keep` keeps them.",
    )


def _conflicts(
    table: Table, kinds: np.ndarray, labels: np.ndarray, distinct_rows: np.ndarray, is_collapsed: bool
) -> list[Finding]:
    dissenting = np.flatnonzero(labels != labels[distinct_rows][kinds])
    if not len(dissenting):
        return []
    cases = counted(len(np.unique(kinds[dissenting])), "case")
    first, second = sorted(table.row_numbers[[dissenting[0], distinct_rows[kinds[dissenting[0]]]]])
    outcome = (
        "One row of each was kept at random; check these labels." if is_collapsed else "No model can tell them apart."
    )
    message = f"Rows with identical features have conflicting labels in {cases}, such as rows {first} and {second}."
    return [Finding("conflicting_labels", f"{message} {outcome}")]
