"""A batch under a study's rows, as one table: the same columns, and one code for each word however it is spelt."""

import numpy as np
import scipy

from samplewise.errors import InvalidInput
from samplewise.findings import Finding
from samplewise.tables.cells import (
    EXACT_IN_FLOAT64,
    FALSE_WORDS,
    TRUE_WORDS,
    alphabetical,
    fold,
    number_text,
    parse_amount,
)
from samplewise.tables.dates import day_numbers
from samplewise.tables.reading import FileReading, listed, quoted
from samplewise.tables.table import Table, Words, narrowest

LONGEST_CODE = 2
"""Words this short can differ by letter case alone, as the genotypes Aa and AA do."""


def stack(known: Table, batch: Table, needed: list[str], amounts: list[str]) -> tuple[Table, list[Finding]]:
    """In the columns of `known`. The batch must have the `needed` ones, and numbers in the `amounts`."""
    position_of = _positions(known, batch, needed)
    values = np.full((len(known) + len(batch), len(known.names)), np.nan)
    values[: len(known)] = known.values
    words, must_be_numbers = dict(known.words), set(amounts)
    for column, position in position_of.items():
        if column not in known.words and position not in batch.words:
            values[len(known) :, column] = batch.values[:, position]
            continue
        if column not in known.words and known.names[column] in must_be_numbers:
            _require_numbers(batch, position)
        values[:, column], meaning = _shared_codes(known, column, batch, position)
        words |= {column: meaning} if meaning else {}
    file = _both_files(known, batch, position_of)
    _blank_missing_codes(values, file, known.names, words)
    row_numbers = np.concatenate([known.row_numbers, batch.row_numbers])
    table = Table(known.names, narrowest(values), words, row_numbers, file, sparse=_sparse_rows(known, batch))
    return table, _about_other_columns(batch, position_of)


def _positions(known: Table, batch: Table, needed: list[str]) -> dict[int, int]:
    """Where the batch has each of the study's columns."""
    exact, taken = {name: at for at, name in enumerate(batch.names)}, set(known.names)
    folded = {fold(name): at for name, at in exact.items() if name not in taken}
    found = {name: exact.get(name, folded.get(fold(name))) for name in known.names}
    if missing := [name for name in needed if found[name] is None]:
        others = [batch.names[at] for at in sorted(set(exact.values()) - set(found.values()))[:50]]
        hint = f" It has {listed(map(quoted, others), 5)}, which the study has not." if others else ""
        detail = f"The batch lacks the study's column{'s' * (len(missing) > 1)} {listed(map(quoted, missing))}.{hint}"
        raise InvalidInput("missing_column", detail, field="file", column=missing[0], candidates=others)
    is_unnamed = batch.is_arrays or not batch.file.header
    if (is_unnamed and len(batch.names) > len(known.names)) or (known.sparse is None) != (batch.sparse is None):
        detail = "The batch's features have no names, and are not laid out as the study's are."
        raise InvalidInput("columns_differ", f"{detail} Save it as the first batch was saved.", field="file")
    return {column: at for column, name in enumerate(known.names) if (at := found[name]) is not None}


def _about_other_columns(batch: Table, position_of: dict[int, int]) -> list[Finding]:
    used = set(position_of.values())
    if others := [name for at, name in enumerate(batch.names) if at not in used]:
        message = f"Left out {listed(map(quoted, others))}, which the study's first batch did not have."
        return [Finding("columns_ignored", message)]
    return []


def _require_numbers(batch: Table, position: int) -> None:
    words = batch.words[position]
    if words.type == "boolean" or all(_truth(level) is not None for level in words.levels):
        return
    for code, level in enumerate(words.levels):
        if parse_amount(level) is None:
            complaint = f"{quoted(level)} is not a number, as the study's other rows have here. Correct or empty it."
            raise batch.cell_error("not_a_number", batch.first_row_with(position, code), position, complaint)


def _shared_codes(known: Table, column: int, batch: Table, position: int) -> tuple[np.ndarray, Words | None]:
    """The column of both tables. It stays a column of numbers if each of the batch's words stands for one."""
    (own_codes, own), (codes, texts) = _as_words(known, column), _as_words(batch, position)
    words = known.words.get(column)
    is_two_valued = all(_truth(text) is not None for text in [*own, *texts]) and len(own) <= 2
    meanings = [[_truth(text) if is_two_valued else _meaning(text) for text in side] for side in (own, texts)]
    if words is None and all(isinstance(meaning, float) for meaning in meanings[1]):
        return np.r_[known.values[:, column], np.array([*meanings[1], np.nan])[codes]], None
    if known.type_of(column) == batch.type_of(position) == "date":
        meanings = [_days(known, column, meanings[0]), _days(batch, position, meanings[1])]
    code_of = {text: code for code, text in enumerate(own)}
    by_meaning = dict(zip(meanings[0], own, strict=True))
    respelt = dict(words.respelt) if words else {}
    spellings = [
        text if text in code_of else respelt.get(text) or by_meaning.get(meaning, text)
        for text, meaning in zip(texts, meanings[1], strict=True)
    ]
    is_boolean = known.type_of(column) == "boolean" and set(spellings) <= set(own)
    levels = own if is_boolean else alphabetical([*own, *spellings])
    code_of = {level: code for code, level in enumerate(levels)}
    sides = (own, own_codes), (spellings, codes)
    values = np.concatenate([np.array([*(code_of[text] for text in side), np.nan])[at] for side, at in sides])
    stray = code_of[own[words.stray]] if words and words.stray is not None else None
    kind = words.type if words and (is_boolean or words.type != "boolean") else "text"
    return values, Words(kind, levels, respelt, stray)


def _as_words(table: Table, column: int) -> tuple[np.ndarray, list[str]]:
    """Each row's position among the texts, which is -1 for a missing cell."""
    if column in table.words:
        return table.word_codes(column), table.words[column].levels
    cells = table.values[:, column]
    numbers = np.unique(cells[~np.isnan(cells)])
    return np.where(np.isnan(cells), -1, np.searchsorted(numbers, cells)), [number_text(value) for value in numbers]


def _meaning(text: str) -> object:
    if (amount := parse_amount(text)) and not amount.unit and abs(amount.value) < EXACT_IN_FLOAT64:
        return amount.value
    return text if len(text) <= LONGEST_CODE and fold(text) != "ok" else fold(text)


def _truth(text: str) -> float | None:
    word = fold(text)
    return 1.0 if word in {*TRUE_WORDS, "1"} else 0.0 if word in {*FALSE_WORDS, "0"} else None


def _days(table: Table, column: int, otherwise: list[object]) -> list[object]:
    """The day that each of the column's texts names. Dates that are no feature need not be readable."""
    each_once = np.arange(len(otherwise), dtype=np.float64)[:, None]
    texts = Table([table.names[column]], each_once, {0: table.words[column]}, each_once[:, 0], table.file)
    try:
        return list(day_numbers(texts, 0))
    except InvalidInput:
        return otherwise


def _both_files(known: Table, batch: Table, position_of: dict[int, int]) -> FileReading:
    """What still holds of the files once they are one table. A code's count is that of its latest file."""
    name_of = {batch.names[at]: known.names[column] for column, at in position_of.items()}
    theirs = [
        cells.model_copy(update={"column": name_of[cells.column]})
        for cells in batch.file.coded_cells
        if cells.column in name_of
    ]
    coded = {(cells.column, cells.text): cells for cells in [*known.file.coded_cells, *theirs]}
    kept = known.file.model_dump(include={"format", "header", "declared_label", "declared_non_features"})
    return FileReading(filename="the study's batches", coded_cells=list(coded.values()), **kept)


def _blank_missing_codes(values: np.ndarray, file: FileReading, names: list[str], words: dict[int, Words]) -> None:
    """A code such as -9999 shows only among enough rows, so one that either table showed holds for both."""
    for cells in file.coded_cells:
        code = parse_amount(cells.text)
        if cells.value is None and code and cells.column in names and (at := names.index(cells.column)) not in words:
            values[values[:, at] == code.value, at] = np.nan


def _sparse_rows(known: Table, batch: Table) -> "scipy.sparse.csr_array | None":
    if known.sparse is None or batch.sparse is None:
        return None
    width = max(known.sparse.shape[1], batch.sparse.shape[1])
    parts = [
        scipy.sparse.csr_array((part.data, part.indices, part.indptr), shape=(part.shape[0], width))
        for part in (known.sparse, batch.sparse)
    ]
    return scipy.sparse.vstack(parts, format="csr")
