"""A table's numbers, taken apart wherever its columns or the labels of its rows say that they differ in kind.

Long and wide tables come out alike: `cnn_test_auc` and the rows of `auc` that are labelled cnn and test are one strand.
"""

import re
from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from samplewise.errors import LimitExceeded
from samplewise.tables.cells import TRUE_WORDS, fold
from samplewise.tables.names import names_counter
from samplewise.tables.points.headings import MODEL, NUMBERED_REPEAT, REPEAT, SIZE, Heading
from samplewise.tables.reading import listed, quoted
from samplewise.tables.table import Table

SIZES_OF_A_SERIES = 3
MOST_STRANDS = 2_000


@dataclass(frozen=True)
class Strand:
    """The cells of one column that are one kind of number, such as one model's test errors."""

    column: int
    rows: np.ndarray
    heading: Heading


def dividing_columns(table: Table, sizes: np.ndarray, others: list[int], named: int | None) -> list[int]:
    """Of the `others`, those that say which model, side or metric a row is of. `named` is one for certain."""
    dividing = [] if named is None else [named]
    for column in sorted(others, key=lambda column: (not _names_models(table, column), column not in table.words)):
        is_news = _kinds(table, [*dividing, column]).max() > _kinds(table, dividing).max()
        if is_news and not numbers_repeats(table, column) and _divides(table, sizes, column):
            dividing.append(column)
    for column in dividing:
        if table.profile.missing[column] and (column == named or _names_models(table, column)):
            row = int(np.isnan(table.values[:, column]).argmax())
            raise table.cell_error("missing_value", row, column, "the cell is empty. Say which series the row is of.")
    return dividing


def strands_of(table: Table, headings: dict[int, Heading], dividing: list[int]) -> list[Strand]:
    """For each of the columns with these `headings`, in the order of the file."""
    kinds = _kinds(table, dividing)
    if (kinds.max() + 1) * len(headings) > MOST_STRANDS:
        names = listed(quoted(table.names[column]) for column in dividing) or "its columns"
        detail = f"By {names}, the file holds over {MOST_STRANDS:,} series. Head a column that numbers repeats `run`."
        raise LimitExceeded("too_many_series", detail)
    labels, rows_by_kind = [_labels(table, column) for column in dividing], defaultdict(list)
    for row, kind in enumerate(kinds.tolist()):
        rows_by_kind[kind].append(row)
    strands = []
    for rows in rows_by_kind.values():
        label = Heading()
        for of_row in reversed(labels):
            label |= of_row[rows[0]]
        strands += [Strand(column, np.array(rows), heading | label) for column, heading in headings.items()]
    return strands


def numbers_repeats(table: Table, column: int) -> bool:
    """Whether the column only says which fold, seed or run a row is. A `run` may be a model's name as well."""
    name = table.names[column]
    is_so_headed = REPEAT.fullmatch(name) is not None
    if column not in table.words:
        return (is_so_headed or names_counter(name)) and bool(table.profile.distinct[column])
    levels = table.words[column].levels
    stems = {re.sub(r"[\W\d_]", "", NUMBERED_REPEAT.sub("", level)) for level in levels}
    if all(map(NUMBERED_REPEAT.search, levels)):
        return stems == {""}
    return is_so_headed and len(stems) == 1 and len(stems.pop()) <= 1


def _names_models(table: Table, column: int) -> bool:
    return MODEL.fullmatch(re.sub(r"(?i)[\W_]*(name|id|type)$", "", table.names[column])) is not None


def _kinds(table: Table, columns: list[int]) -> np.ndarray:
    """A number for each row, shared by those that agree in all these columns."""
    kinds = np.zeros(len(table), int)
    for column in columns:
        kinds = np.unique(kinds * len(table) + table.codes(column), return_inverse=True)[1]
    return kinds


def _divides(table: Table, sizes: np.ndarray, column: int) -> bool:
    """Whether its values each run through several sizes, side by side. A time or a remark does not."""
    name, heading = table.names[column], Heading.of(table.names[column])
    if _names_models(table, column):
        return True
    codes = table.codes(column)
    pairs = np.unique(np.c_[codes, sizes], axis=0)
    starts = np.flatnonzero(np.diff(pairs[:, 0], prepend=-1))
    spans = np.diff(starts, append=len(pairs))
    is_series = spans >= SIZES_OF_A_SERIES
    smallest, largest = pairs[starts, 1][is_series], pairs[starts + spans - 1, 1][is_series]
    run_side_by_side = bool((np.sort(smallest)[1:] <= np.sort(largest)[:-1]).any())
    if column in table.words:
        share_a_size = len(pairs) > len(np.unique(sizes))
        return bool(is_series[codes].mean() >= 0.5) and (run_side_by_side or share_a_size)
    is_measured = heading.measure or heading.statistic == "sd" or (heading.side and SIZE.search(name))
    return run_side_by_side and bool(is_series.all()) and not is_measured


def _labels(table: Table, column: int) -> list[Heading]:
    """What the column says of each row."""
    name, codes = table.names[column], table.codes(column)
    values = np.unique(table.values[:, column]).tolist()
    texts = [f"no {name}" if np.isnan(value) else table.text_of(column, value) for value in values]
    is_text = table.type_of(column) == "text"
    if (side := Heading.of(name).side) and (table.type_of(column) == "boolean" or texts == ["0", "1"]):
        opposite = Heading(side="test" if side == "train" else "train")
        labels = [Heading(side=side) if fold(text) in TRUE_WORDS | {"1"} else opposite for text in texts]
    elif is_text and _tell_kinds_of_number(read := [Heading.of(text) for text in texts]):
        labels = read
    else:
        labels = [_model(text) if is_text else Heading(rest=f"{name} = {text}") for text in texts]
    return [labels[code] for code in codes.tolist()]


def _model(text: str) -> Heading:
    name, is_repeat = NUMBERED_REPEAT.subn("", text)
    return Heading(rest=name.strip(" _-,") or text, is_repeat=bool(is_repeat))


def _tell_kinds_of_number(labels: list[Heading]) -> bool:
    """As `train` and `test` do, or `auc` and `f1`; but not models called `focal loss` and `self-training`."""
    kinds = {replace(label, rest="", is_repeat=False) for label in labels}
    is_one_plain = any((label.side or label.measure) and not label.rest for label in labels)
    return len(kinds) > 1 and (is_one_plain or (Heading() not in kinds and len({bool(k.side) for k in kinds}) == 1))
