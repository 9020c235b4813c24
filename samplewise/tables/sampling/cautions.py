"""Findings about a sample's rows, columns and classes."""

from collections import defaultdict

import numpy as np

from samplewise.findings import Finding
from samplewise.tables.names import LabelHint, label_hint, names_class, names_event
from samplewise.tables.reading import counted, listed, quoted
from samplewise.tables.sampling.features import Encoding
from samplewise.tables.sampling.hashing import copy_numbers
from samplewise.tables.sampling.order import Arrangement
from samplewise.tables.sampling.roles import EMPTY, NAMED, REMARKS, UNNAMED_TEXT
from samplewise.tables.table import Table

SCARCE_ROWS = 10
SCARCE_GROUPS = 3
LEAST_ROWS_FOR_GIVEAWAY = 20
MOST_ROWS_FOR_GIVEAWAY = 50_000
# Rows to look at, and the share of chance disagreement that a column may leave: a quick screen, then the test.
GIVEAWAY_STAGES = ((64, 0.5), (2_000, 0.1))


def about_left_out(table: Table, left_out: dict[int, str]) -> list[Finding]:
    names_by_reason = defaultdict(list)
    for column, reason in left_out.items():
        if reason != NAMED:
            names_by_reason[reason].append(quoted(table.names[column]))
    return [
        Finding(
            "column_left_out",
            f"Left out {'column' if len(names) == 1 else 'each of'} {listed(names)}: {reason}."
            + ("" if reason in (EMPTY, UNNAMED_TEXT, REMARKS) else " `keep` uses it as a feature."),
        )
        for reason, names in names_by_reason.items()
    ]


def about_other_label(table: Table, label: int, features: np.ndarray) -> list[Finding]:
    """A passenger's `class` is an ordinary feature, so that name counts only at the end of the table."""
    names = [table.names[column] for column in features.tolist()]
    rivals = [name for name in names if label_hint(name) == LabelHint.CERTAIN]
    rivals = [
        name
        for name in rivals
        if not names_class(name) or (name == table.names[-1] and not names_event(table.names[label]))
    ]
    if not rivals:
        return []
    message = (
        f"The label is {quoted(table.names[label])}, so column {quoted(rivals[0])} is used as a feature. If that is "
        "what you want to predict, name it with `label`. If it is not known beforehand, name it in `leave_out`."
    )
    return [Finding("label_is_feature", message)]


def about_spellings(table: Table, columns: set[int]) -> list[Finding]:
    merged = [
        f"{quoted(variant)} as {quoted(usual)} in {quoted(table.names[column])}"
        for column in sorted(columns & table.words.keys())
        for variant, usual in table.words[column].respelt.items()
    ]
    return [Finding("spellings_merged", f"Read {listed(merged, 5)}.")] if merged else []


def about_imputation(table: Table, encoding: Encoding) -> list[Finding]:
    imputed = {int(encoding.amounts[at]): int(encoding.gaps[at]) for at in np.flatnonzero(encoding.gaps)}
    if not imputed:
        return []
    worst_first = sorted(imputed, key=lambda column: (-imputed[column], column))
    where = listed((f"{imputed[column]:,} in {quoted(table.names[column])}" for column in worst_first), 5)
    cells = counted(sum(imputed.values()), "missing cell")
    return [Finding("missing_imputed", f"Imputed {cells} with the column's median: {where}.")]


def about_scarce_classes(classes: tuple[str, ...], arrangement: Arrangement) -> list[Finding]:
    rows = np.bincount(arrangement.labels)
    scarce = (rows < SCARCE_ROWS) | ((rows < 3 * SCARCE_ROWS) & (rows < rows.max() / 10))
    amounts = [counted(count, "row") for count in rows.tolist()]
    if arrangement.groups is not None:
        pairs = np.unique(arrangement.groups.astype(np.int64) * len(classes) + arrangement.labels)
        groups = np.bincount(pairs % len(classes))
        scarce |= groups < SCARCE_GROUPS
        amounts = [f"{rows} in {counted(count, 'group')}" for rows, count in zip(amounts, groups.tolist(), strict=True)]
    if not scarce.any():
        return []
    codes = sorted(np.flatnonzero(scarce), key=lambda code: (rows[code], classes[code]))
    named = listed(f"{quoted(classes[code])} ({amounts[code]})" for code in codes)
    noun = "class" if len(codes) == 1 else "classes"
    return [Finding("scarce_class", f"Scarce {noun}: {named}. Figures for so few examples are rough; collect more.")]


def about_giveaways(table: Table, arrangement: Arrangement) -> list[Finding]:
    """Names columns along which rows that are next to each other nearly always share their label."""
    columns, picks = arrangement.columns, np.arange(len(arrangement.rows))
    if arrangement.groups is not None:  # rows of a group are alike in everything, so one stands for each
        picks = np.flatnonzero(np.diff(arrangement.groups, prepend=-1))
    if len(picks) < LEAST_ROWS_FOR_GIVEAWAY:
        return []
    picks = picks[:MOST_ROWS_FOR_GIVEAWAY]
    # Taking classes in turn puts the rare ones among the rows that are looked at.
    turn = copy_numbers(arrangement.labels[picks])
    for size, tolerance in GIVEAWAY_STAGES:
        some = picks[turn < max(3, size // (int(arrangement.labels.max()) + 1))]
        labels = arrangement.labels[some]
        counts = np.bincount(labels)
        borders = np.count_nonzero(counts) - 1
        by_chance = len(some) - (counts**2).sum() / len(some) - borders
        if by_chance < 6:
            return []
        order = np.argsort(table.values[arrangement.rows[some]].take(columns, axis=1).T, kind="stable")
        columns = columns[np.count_nonzero(np.diff(labels[order]), axis=1) - borders <= tolerance * by_chance]
        if not len(columns):
            return []
    names = listed((quoted(table.names[column]) for column in np.sort(columns)), 5)
    return [
        Finding(
            "label_giveaway",
            f"{'Column' if len(columns) == 1 else 'Each of'} {names} alone all but gives the label away. If it is "
            "only known once the label is, that is leakage and the error is too low: name it in `leave_out`.",
        )
    ]
