"""Which rows are used, and in what order. Neither depends on the file's order or on the names of classes or groups."""

from dataclasses import dataclass

import numpy as np

from app.findings import Finding
from app.tables.reading import counted
from app.tables.sampling.hashing import canonical_columns, copy_numbers, exact_hashes, mix, row_keys, scatter, set_keys
from app.tables.sampling.repeats import repeat_by_chance, times_pasted
from app.tables.table import Table


@dataclass(frozen=True)
class Arrangement:
    rows: np.ndarray
    columns: np.ndarray
    labels: np.ndarray
    groups: np.ndarray | None
    findings: list[Finding]


def arrange(table: Table, columns: np.ndarray, label: int, group: int | None, repeats: str) -> Arrangement:
    _, kinds, counts = np.unique(exact_hashes(table, columns), return_inverse=True, return_counts=True)
    distinct_rows = np.empty(len(counts), np.int64)
    distinct_rows[kinds] = np.arange(len(table))
    columns = canonical_columns(table, columns, distinct_rows)
    keys = row_keys(table, columns, distinct_rows)[kinds]
    labels = table.codes(label)
    groups = None if group is None else table.codes(group)

    rows, findings = np.arange(len(table)), []
    if len(distinct_rows) < len(table):
        by_chance = repeats == "auto" and repeat_by_chance(table, columns, distinct_rows, counts)
        if repeats == "keep":
            findings = [_kept(len(table) - len(counts), "as asked. If they are copies, the error is too low")]
        elif by_chance:
            rows, findings = _without_pasted_copies(_full_keys(keys, labels, groups)[0])
            if not findings:
                reason = "because the features are so coarse that rows repeat by chance"
                findings = [_kept(len(table) - len(counts), f"{reason}. `repeats=collapse` counts each once")]
        else:
            order = np.lexsort((scatter(_full_keys(keys, labels, groups)[0]), kinds))
            rows = order[np.cumsum(counts) - counts]
            findings = [_removed(len(table) - len(rows)), *_conflicts(table, kinds, labels, rows)]

    keys, class_keys, group_keys = _full_keys(keys[rows], labels[rows], None if groups is None else groups[rows])
    order = np.argsort(scatter(keys))
    if group_keys is not None:
        order = order[np.argsort(group_keys[order], kind="stable")]
    groups = None if group_keys is None else _ranks(group_keys[order])
    return Arrangement(rows[order], columns, _ranks(class_keys[order]), groups, findings)


def _full_keys(
    keys: np.ndarray, labels: np.ndarray, groups: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
    """For each row: a key of its features, class and group together, then its class's key and its group's."""
    # Groups go into the classes' keys first, to tell apart classes that differ in nothing else.
    class_keys = set_keys(labels, keys if groups is None else keys + set_keys(groups, keys)[groups])[labels]
    keys = mix(keys + class_keys)
    if groups is None:
        return keys, class_keys, None
    group_keys = set_keys(groups, keys)[groups]
    return keys + group_keys, class_keys, group_keys


def _ranks(keys: np.ndarray) -> np.ndarray:
    return np.unique(keys, return_inverse=True)[1].astype(np.int32)


def _without_pasted_copies(keys: np.ndarray) -> tuple[np.ndarray, list[Finding]]:
    times = times_pasted(np.unique(keys, return_counts=True)[1])
    rows = np.flatnonzero(copy_numbers(keys) % times == 0)
    return rows, [_removed(len(keys) - len(rows))] if times > 1 else []


def _kept(count: int, reason: str) -> Finding:
    return Finding("repeats_kept", f"Kept {counted(count, 'row')} with the same features as another row, {reason}.")


def _removed(count: int) -> Finding:
    return Finding(
        "repeated_rows",
        f"Removed {counted(count, 'repeated row')}: a duplicate would predict its original and make the error look "
        "too low. `repeats=keep` keeps them.",
    )


def _conflicts(table: Table, kinds: np.ndarray, labels: np.ndarray, chosen: np.ndarray) -> list[Finding]:
    dissenting = np.flatnonzero(labels != labels[chosen][kinds])
    if not len(dissenting):
        return []
    example = sorted(table.row_numbers[[dissenting[0], chosen[kinds[dissenting[0]]]]])
    return [
        Finding(
            "conflicting_labels",
            f"Rows with identical features have conflicting labels in {counted(len(set(kinds[dissenting])), 'case')}, "
            f"such as rows {example[0]} and {example[1]}. One row of each was kept at random; check these labels.",
        )
    ]
