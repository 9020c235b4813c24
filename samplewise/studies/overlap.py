"""Which rows of a batch a study has already.

An id says so, if the table has one. Otherwise equal rows are the same row, unless the features are so coarse that
rows agree by chance. Then the batch is judged as a whole: it is the export again, or it holds only new rows.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from samplewise.errors import InvalidInput
from samplewise.studies.coarse import repeats_known_rows
from samplewise.studies.rounding import alike_numbers
from samplewise.tables.reading import counted, quoted
from samplewise.tables.sampling.hashing import copy_numbers, exact_hashes, has_repeats, mix
from samplewise.tables.sampling.repeats import repeat_by_chance
from samplewise.tables.table import Table

Holds = Literal["auto", "new", "all"]

NEW = -1
AGREEING_SHARE = 0.8
"""Of the rows that share an id, those that must agree. Numbers that start again in each file fall far short."""
FEWEST_IDS = 5


@dataclass(frozen=True)
class Stacked:
    """A study's rows, and from `split` on a batch's."""

    table: Table
    split: int
    label: int
    identifying: np.ndarray
    """The features and the group."""
    left_out: list[int]
    """One of these columns may be an id."""

    @cached_property
    def comparable(self) -> Table:
        """The table, with numbers that differ only in their rounding made equal."""
        values = self.table.values.astype(np.float64)
        for column in {*self.identifying.tolist(), self.label} - self.table.words.keys():
            values[:, column] = alike_numbers(values[:, column], self.split)
        sparse = None if self.table.sparse is None else self.table.sparse.astype(np.float32)
        return replace(self.table, values=values, sparse=sparse)

    @cached_property
    def keys(self) -> np.ndarray:
        return exact_hashes(self.comparable, self.identifying)

    @cached_property
    def labels(self) -> np.ndarray:
        return self.comparable.codes(self.label).astype(np.uint64)

    @cached_property
    def labelled_keys(self) -> np.ndarray:
        return mix(self.keys + mix(self.labels))


def known_rows(stacked: Stacked, holds: Holds, keeps_repeats: bool) -> np.ndarray:
    """For each row of the batch, the study's row that it is, or NEW. Raises if that row's label has changed."""
    if holds == "new":
        return np.full(len(stacked.table) - stacked.split, NEW)
    twins = _by_id(stacked)
    if twins is None:
        twins = _by_content(stacked, holds, keeps_repeats)
    found = np.flatnonzero(twins != NEW)
    if len(changed := found[stacked.labels[stacked.split + found] != stacked.labels[twins[found]]]):
        raise _label_changed(stacked, stacked.split + changed[0], twins[changed[0]], len(changed))
    return twins


def _by_id(stacked: Stacked) -> np.ndarray | None:
    """By a left-out column whose values never repeat within a file, and stay with their rows from file to file."""
    split, keys = stacked.split, stacked.keys
    for ids in _ids(stacked):
        twins = _pair(ids[:split], ids[split:])
        found = np.flatnonzero(twins != NEW)
        agree = keys[split + found] == keys[twins[found]]
        if len(found) and len(twins) >= FEWEST_IDS and agree.mean() >= AGREEING_SHARE:
            return twins
    return None


def _ids(stacked: Stacked) -> list[np.ndarray]:
    """The left-out columns that have no gap, and no repeat within either table."""
    columns = (stacked.table.values[:, column] for column in stacked.left_out)
    return [
        cells
        for cells in columns
        if not np.isnan(cells).any() and not any(map(has_repeats, np.split(cells, [stacked.split])))
    ]


def _by_content(stacked: Stacked, holds: Holds, keeps_repeats: bool) -> np.ndarray:
    known, batch = np.split(stacked.keys, [stacked.split])
    labelled_known, labelled = np.split(stacked.labelled_keys, [stacked.split])
    if (in_place := _in_place(labelled_known, labelled, known, batch)) is not None:
        return in_place
    alike = _pair(labelled_known, labelled)
    twins = _pair_the_rest(alike, known, batch)  # Those differ in their label.
    if (twins == NEW).all() or not (keeps_repeats or _is_coarse(stacked)):
        return _with_edited_rows(stacked, twins)
    if holds == "auto" and not repeats_known_rows(stacked.labelled_keys, stacked.split, _has_fresh_ids(stacked)):
        return np.full(len(batch), NEW)
    # In an export that has lost rows, a new row can take a lost one's place with another label.
    return twins if np.count_nonzero(twins != NEW) == len(known) else alike


def _with_edited_rows(stacked: Stacked, twins: np.ndarray) -> np.ndarray:
    """An export may have a cell corrected here and there. Raises if it has a whole column rewritten."""
    split, table = stacked.split, stacked.comparable
    enough, same = AGREEING_SHARE * split, np.count_nonzero(twins != NEW)
    if split < 2 * FEWEST_IDS or len(twins) < enough or same == split or table.sparse is not None:
        return twins
    kinds = len(np.unique(stacked.keys[:split]))
    whole = sum((_cell_keys(table, column) for column in stacked.identifying.tolist()), np.zeros(len(table), np.uint64))
    for column in stacked.identifying.tolist():
        known, batch = np.split(whole - _cell_keys(table, column), [split])
        if len(np.unique(known)) < kinds:  # The other columns do not tell the rows apart.
            continue
        found = _pair_the_rest(twins, known, batch)
        if same >= enough:
            twins = found
        elif np.count_nonzero(found != NEW) >= enough:
            row = int((found != twins).argmax())
            complaint = (
                "this and many more of the study's rows are back, with other values in this column alone. Restore "
                "them, or start a new study from this file. If they are new rows, say so with `holds=new`."
            )
            raise table.cell_error("column_changed", split + row, column, complaint)
    return twins


def _cell_keys(table: Table, column: int) -> np.ndarray:
    return mix(table.codes(column) * len(table.names) + column)


def _pair_the_rest(twins: np.ndarray, known: np.ndarray, batch: np.ndarray) -> np.ndarray:
    """`twins`, with the rows that it leaves over on both sides paired by these other keys."""
    twins, unpaired, unmatched = twins.copy(), np.setdiff1d(np.arange(len(known)), twins), np.flatnonzero(twins == NEW)
    twins[unmatched] = np.append(unpaired, NEW)[_pair(known[unpaired], batch[unmatched])]
    return twins


def _pair(known: np.ndarray, batch: np.ndarray) -> np.ndarray:
    """For each of `batch`, the position of an equal one in `known`, or NEW. None is used twice."""
    order = np.argsort(known, kind="stable")
    positions = np.searchsorted(known[order], batch) + copy_numbers(batch).astype(np.int64)
    is_found = positions < np.searchsorted(known[order], batch, side="right")
    return np.append(order, NEW)[np.where(is_found, positions, NEW)]


def _is_coarse(stacked: Stacked) -> bool:
    """Whether separate observations can have equal features."""
    known = slice(stacked.split)
    if len(np.unique(stacked.labelled_keys[known])) > len(np.unique(stacked.keys[known])):
        return True
    _, distinct_rows, counts = np.unique(stacked.keys, return_index=True, return_counts=True)
    return repeat_by_chance(stacked.comparable, stacked.identifying, distinct_rows, counts)


def _in_place(
    labelled_known: np.ndarray, labelled: np.ndarray, known: np.ndarray, batch: np.ndarray
) -> np.ndarray | None:
    """An export that kept its order starts or ends with the study's rows, and a file sent twice is their end."""
    shared = min(len(known), len(batch))
    tail = np.arange(len(known) - shared, len(known))
    if np.count_nonzero(np.diff(known[tail])) < 2 * FEWEST_IDS:  # Too few changes to rule out chance.
        return None
    for start in (0, len(batch) - shared):
        place = slice(start, start + shared)
        is_same = labelled[place] == labelled_known[tail]
        if (batch[place] == known[tail]).all() and is_same.mean() >= AGREEING_SHARE:
            twins = np.full(len(batch), NEW)
            twins[place] = tail
            return twins
    return None


def _has_fresh_ids(stacked: Stacked) -> bool:
    return any(not np.isin(ids[stacked.split :], ids[: stacked.split]).any() for ids in _ids(stacked))


def _label_changed(stacked: Stacked, row: int, known_row: int, count: int) -> InvalidInput:
    table, label = stacked.table, stacked.label
    now, before = (quoted(table.text_of(label, table.values[at, label])) for at in (row, known_row))
    others = f" {counted(count - 1, 'other label')} changed too." if count > 1 else ""
    return table.cell_error(
        "label_changed",
        row,
        label,
        f"the label is {now}, but the study has this row as {before}.{others} Restore it, or start a new study from "
        "the corrected file. If the file holds only new rows, say so with `holds=new`.",
    )
