"""The parts of a row's id that could name its subject: S01 in S01_3, or 17 in 1703."""

import re
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from samplewise.tables.table import Table

TOKEN = re.compile(r"\d+|[^\W\d_]+")
FIELD = re.compile(r"[^\W_]+")
LAST_NUMBER = re.compile(r"(.*\d)\D*", re.DOTALL)
MOST_PARTS = 8
MOST_COUNTING_DIGITS = 3
CHECKED_IDS = 2_000

Cut = Callable[[str], str]


def id_parts(table: Table, column: int) -> Iterator[tuple[np.ndarray, str]]:
    """For each way to cut the ids: a code for each row, NaN where it has no id, and an example of the cut."""
    filled = ~np.isnan(table.values[:, column])
    values, positions = np.unique(table.values[filled, column], return_inverse=True)
    # Cuts are tried on a run of ids first, since cutting millions takes seconds.
    checked = [table.text_of(column, value) for value in values[:CHECKED_IDS].tolist()]
    if sum(" " in text and not LAST_NUMBER.fullmatch(text) for text in checked) > 0.2 * len(checked):
        return  # names and titles, whose words are no codes
    seen = set()
    for cut in _cuts(checked):
        parts = np.unique([cut(text) for text in checked], return_inverse=True)[1]
        if not 0 < parts.max() < 0.8 * len(checked) or parts.tobytes() in seen:
            continue
        seen.add(parts.tobytes())
        if len(values) > len(checked):
            parts = np.unique([cut(table.text_of(column, value)) for value in values.tolist()], return_inverse=True)[1]
        codes = np.full(len(table), np.nan)
        codes[filled] = parts[positions]
        yield codes, f"'{cut(checked[-1])}' in '{checked[-1]}'"


def _cuts(ids: list[str]) -> Iterator[Cut]:
    for at in range(min(MOST_PARTS, max(len(TOKEN.findall(text)) for text in ids))):
        yield partial(_up_to_token, at)
        yield partial(_field, at)
    numbered = [match[1] for text in ids if (match := LAST_NUMBER.fullmatch(text))]
    for digits in range(1, MOST_COUNTING_DIGITS + 1):
        # A count that starts again for each subject stays low, and a running number does not.
        counts = [text[-digits:] for text in numbered]
        if len(counts) == len(ids) and all(count.isdecimal() and int(count) < 0.85 * 10**digits for count in counts):
            yield partial(_without_count, digits)


def _up_to_token(at: int, text: str) -> str:
    ends = [match.end() for match in TOKEN.finditer(text)]
    return text[: ends[at]] if at < len(ends) else text


def _field(at: int, text: str) -> str:
    fields = FIELD.findall(text)
    return fields[at] if at < len(fields) else text


def _without_count(digits: int, text: str) -> str:
    match = LAST_NUMBER.fullmatch(text)
    return match[1][:-digits] if match else text
