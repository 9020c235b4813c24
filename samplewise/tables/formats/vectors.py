"""Columns that hold a list of numbers in each cell, such as embeddings."""

import re

import numpy as np

from samplewise.errors import InvalidInput
from samplewise.limits import Limits
from samplewise.tables.cells import parse_amount
from samplewise.tables.formats.grid import Texts
from samplewise.tables.reading import counted, quoted
from samplewise.tables.size import check_shape
from samplewise.tables.steps import spot_check
from samplewise.tables.table import cell_error, narrowest

USUAL_SHARE = 0.75
FEW_LISTS = 30
CHECKED_LEVELS = 20
LEAST_BARE_ENTRIES = 8
# What NumPy and PyTorch print around their numbers.
WRAPPING = re.compile(r"\b(?:array|tensor|np\.\w{1,10})\(|\b(?:dtype|device|grad_fn)=[^,)]*")
NO_VALUE = re.compile(r"\b(?:None|null|NA)\b")
PUNCTUATION = str.maketrans(dict.fromkeys("[](){},;|", " "))
ENTRY = re.compile(r"[-+]?(?:\d++\.?\d*+|\.\d+)(?:e[-+]?\d+)?|nan|\.\.\.", re.IGNORECASE)


def usual_length(lengths: np.ndarray) -> int:
    """The length of the column's vectors, or 0 if its lists vary too much to be vectors. Empty cells do not count."""
    values, counts = np.unique(lengths[lengths > 0], return_counts=True)
    if len(values) < 2:
        return int(values.sum())
    usual = int(values[counts.argmax()])
    return usual if usual > 1 and counts.max() >= USUAL_SHARE * counts.sum() else 0


def check_lengths(name: str, lengths: np.ndarray, usual: int, row_numbers: np.ndarray) -> None:
    if (is_ragged := (lengths != usual) & (lengths > 0)).any():
        at = is_ragged.argmax()
        complaint = f"the list has {counted(int(lengths[at]), 'value')}, and the others have {usual:,}."
        raise cell_error("ragged_rows", int(row_numbers[at]), name, f"{complaint} Correct or empty the cell.")


def parse_vectors(name: str, cells: Texts, row_numbers: np.ndarray, limits: Limits) -> np.ndarray | None:
    """Rows × entries, if the column's texts are vectors. A few short lists, such as [0, 5] and [5, 10], are names."""
    if len(cells.levels) <= min(FEW_LISTS, len(cells.codes) / 2):
        return None
    checked = spot_check(cells.levels, CHECKED_LEVELS)
    if not _is_vector(checked[0]) and not _is_vector(checked[-1]):
        return None
    if sum(map(_is_vector, checked)) < USUAL_SHARE * len(checked):
        return None
    lengths = np.array([len(_entries(level)) for level in cells.levels] + [0])[cells.codes]
    if not (length := usual_length(lengths)):
        return None
    check_shape(limits, len(lengths), length)
    vectors = np.full((len(cells.levels) + 1, length), np.nan)
    for code in np.unique(cells.codes[lengths > 0]).tolist():
        text = cells.levels[code]
        try:
            entries = np.array(_entries(text), np.float64)
        except ValueError:
            raise _not_a_vector(name, text, int(row_numbers[(cells.codes == code).argmax()])) from None
        if len(entries) == length:
            vectors[code] = entries
    check_lengths(name, lengths, length, row_numbers)
    return narrowest(vectors)[cells.codes]


def _not_a_vector(name: str, text: str, row: int) -> InvalidInput:
    complaint = "is not a list of numbers. Correct or empty the cell."
    if "..." in text:
        complaint = "lost its middle when it was saved. Save the table as Parquet, or each array with .tolist()."
    return cell_error("not_a_number", row, name, f"{quoted(text)} {complaint}")


def _entries(text: str) -> list[str]:
    if "(" in text or "n" in text or "N" in text:
        text = NO_VALUE.sub("nan", WRAPPING.sub(" ", text))
    return text.translate(PUNCTUATION).split()


def _is_vector(text: str) -> bool:
    entries = _entries(text)
    if not entries or not all(map(ENTRY.fullmatch, entries[:50])):
        return False
    if text[-1] in "])}":
        is_interval = text[0] + text[-1] in ("(]", "[)")
        return not is_interval and (len(entries) > 1 or text[0] == "[")
    # Without brackets, a few entries may be one amount, a date, a telephone number or the boxes that were ticked.
    is_long = len(entries) >= LEAST_BARE_ENTRIES
    return (is_long or (len(entries) > 1 and all("." in entry for entry in entries))) and not parse_amount(text)
