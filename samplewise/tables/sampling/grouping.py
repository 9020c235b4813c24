"""Which rows come from one patient, lot or session, so that they must be held out together."""

from dataclasses import dataclass

import numpy as np

from samplewise.errors import InvalidInput
from samplewise.tables.reading import listed, quoted
from samplewise.tables.sampling.bookkeeping import MANY_VALUES, is_named_entity
from samplewise.tables.sampling.id_parts import id_parts
from samplewise.tables.sampling.likeness import Likeness, less_means, spaced
from samplewise.tables.table import Table

FEWEST_GROUPS = 4
SCREENED_ROWS = 256
MOST_JUDGED_COLUMNS = 20
MOST_SCREENED_MEASUREMENTS = 200
# Shares of variance, as `Likeness` gives them.
SOMEWHAT_ALIKE, ALIKE, VERY_ALIKE = 0.05, 0.3, 0.5


@dataclass(frozen=True)
class Grouping:
    codes: np.ndarray
    """A number for each row, which the rows of a group share. NaN for a row that has no group."""
    column: int | None
    """The column that names the groups, if one does."""
    cause: str
    """What ties the rows together, as the start of a sentence."""

    @property
    def count(self) -> int:
        return len(np.unique(self.codes[~np.isnan(self.codes)]))


def by_column(table: Table, column: int) -> Grouping:
    return Grouping(table.values[:, column], column, f"Column {quoted(table.names[column])} looks like a grouping")


def choose_grouping(likeness: Likeness, columns: list[int], ids: list[int]) -> Grouping | None:
    """By one of the grouping columns, or else by a part of one of the ids, or else by a measurement of the subject."""
    table = likeness.table
    usable = [found for column in columns if can_be_drawn(likeness, found := by_column(table, column))]
    # A row id with a few repeats is no rival to a real grouping.
    real = [found for found in usable if found.count <= 0.8 * len(table)]
    usable = real or [part for column in ids if (part := within_id(likeness, column))] or usable
    usable = [found for found in usable if _is_filled_in(likeness, found)]
    if not usable:
        return _by_shared_measurement(likeness)
    # Holding out patients also holds out their visits.
    widest: list[Grouping] = []
    for found in sorted(usable, key=lambda found: found.count):
        if not any(_lies_within(found, other) for other in widest):
            widest.append(found)
    return widest[0] if len(widest) == 1 else _most_alike(likeness, widest[::-1])


def within_id(likeness: Likeness, column: int) -> Grouping | None:
    """The subjects that a column of row ids names in part, if their rows are alike."""
    name = quoted(likeness.table.names[column])
    parts = (
        Grouping(codes, column, f"The ids in {name} share a part between related rows ({example})")
        for codes, example in id_parts(likeness.table, column)
    )
    alike = [found for found in parts if can_be_drawn(likeness, found) and _alike(likeness, found) >= SOMEWHAT_ALIKE]
    if not alike:
        return None
    # Sessions are more alike than their subjects, but it is the subject that will be new.
    closest = max(alike, key=lambda found: (likeness.in_features(found.codes, column), likeness.in_label(found.codes)))
    enough = min(_alike(likeness, closest) / 2, ALIKE)
    wider = [found for found in alike if _lies_within(closest, found) and _alike(likeness, found) >= enough]
    return min(wider, key=lambda found: found.count)


def with_one_label_each(table: Table, label: int, columns: list[int]) -> list[int]:
    """Those of the columns in which each value goes with one label."""
    for rows in (slice(None, None, max(1, len(table) // SCREENED_ROWS)), slice(None)):
        if not columns:
            break
        block = table.values[rows].take(columns, axis=1).T
        order = np.argsort(block)
        values, labels = np.take_along_axis(block, order, axis=1), table.values[rows, label][order]
        clashes = (values[:, 1:] == values[:, :-1]) & (labels[:, 1:] != labels[:, :-1])
        columns = np.compress(~clashes.any(axis=1), columns).tolist()
    return columns


def is_erratic(likeness: Likeness, column: int) -> bool:
    """Whether close values have unrelated labels. A measurement that decides the label does so in a few ranges."""
    labels = likeness.label_points(np.unique(likeness.table.values[:, column], return_index=True)[1])
    changes = np.square(np.diff(labels, axis=0)).sum(axis=1)
    return bool(changes.mean() > labels.var(axis=0).sum() and np.count_nonzero(changes) > 2 * labels.shape[1])


def _by_shared_measurement(likeness: Likeness) -> Grouping | None:
    """A patient's weight, repeated on each of their rows, is a feature. It also lets a tree learn patients by heart."""
    table = likeness.table
    numbers = spaced(np.setdiff1d(likeness.columns, list(table.words)), MOST_SCREENED_MEASUREMENTS)
    ordered = np.sort(table.values[: 4 * SCREENED_ROWS].take(numbers, axis=1), axis=0)
    values = np.count_nonzero(ordered[1:] > ordered[:-1], axis=0) + 1
    repeating = numbers[(values >= 2 * MANY_VALUES) & (values <= 0.8 * len(ordered))]
    for column in with_one_label_each(table, likeness.label, repeating.tolist())[:MOST_JUDGED_COLUMNS]:
        codes = table.codes(column).astype(np.float64)
        is_spread = np.bincount(codes.astype(np.int64)).max() <= len(table) / MANY_VALUES
        if is_spread and likeness.has_one_label_each(codes) and is_erratic(likeness, column):
            cause = f"Rows with the very same {quoted(table.names[column])} always share their label"
            return Grouping(codes, None, f"{cause}, as one subject's do")
    return None


def can_be_drawn(likeness: Likeness, found: Grouping) -> bool:
    """Whether there are enough groups. A few lots that differ in nothing are better treated as one population."""
    if likeness.table.is_arrays:
        return True
    count = found.count
    if count < FEWEST_GROUPS or (count <= likeness.classes and likeness.has_one_label_each(found.codes)):
        return False
    return count >= MANY_VALUES or _alike(likeness, found) >= ALIKE


def _alike(likeness: Likeness, found: Grouping) -> float:
    assert found.column is not None
    return max(likeness.in_features(found.codes, found.column), likeness.in_label(found.codes))


def _is_filled_in(likeness: Likeness, found: Grouping) -> bool:
    """A grouping that many rows lack is refused if it matters, and passed over if not."""
    gaps = np.isnan(found.codes)
    if gaps.mean() <= 0.2:
        return True
    assert found.column is not None
    is_written_once = not gaps[0] and found.count == np.count_nonzero(~gaps)
    if is_named_entity(likeness.table, found.column) and (is_written_once or _alike(likeness, found) >= ALIKE):
        raise likeness.table.cell_error(
            "missing_group",
            int(gaps.argmax()),
            found.column,
            f"this column looks like a grouping, but is empty here and in {gaps.sum() - 1:,} more rows. "
            "Fill it in on every row, or set `no_group`.",
        )
    return False


def _lies_within(narrow: Grouping, wide: Grouping) -> bool:
    """Whether nearly every row is in the same wide group as the rest of its narrow one."""
    known = ~np.isnan(narrow.codes) & ~np.isnan(wide.codes)
    ranks = np.unique(wide.codes[known], return_inverse=True)[1].astype(np.float64)
    return bool(known.any() and np.mean(less_means(ranks[:, None], narrow.codes[known]) == 0) >= 0.9)


def _most_alike(likeness: Likeness, crossed: list[Grouping]) -> Grouping:
    """Refuses to choose between groupings that are both named as such, and both tell much about the label."""
    table, ranked = likeness.table, sorted(crossed, key=lambda found: -_alike(likeness, found))
    leaking = [found for found in ranked if likeness.in_label(found.codes) >= ALIKE]
    names = [table.names[c] for found in leaking if (c := found.column) is not None and is_named_entity(table, c)]
    if len(names) < 2:
        return (leaking or ranked)[0]
    raise InvalidInput(
        "ambiguous_group",
        f"Columns {listed(map(quoted, names))} tie rows together in different ways. Name the one whose values will be "
        "new when the model is used with `group`, or set `no_group`.",
        field="group",
        candidates=names[:50],
    )
