"""Where a table starts among the first rows of a file, and what its columns are called."""

import math
import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from statistics import median_high

from samplewise.tables.cells import (
    DATE,
    LIMIT,
    MISSING,
    MISSING_AMONG_NUMBERS,
    NOT_DETECTED,
    decimal_mark,
    fold,
    parse_amount,
    tidy,
)
from samplewise.tables.names import LabelHint, label_hint, names_counter, names_entity

Rows = list[list[str]]

BODY_ROWS = 9
EDGE_COLUMNS = 10
LEAST_RUN = 6
UNIT = re.compile(
    r"[\[(].*[\])]|[-–—:=]+|%|°.?|units?|(?:[kmcnµμuMG]?(?:m|g|s|l|L|V|A|W|N|J|K|Pa|Hz|mol|bar|Ohm|Ω)[23²³]?/?){1,4}"
    r"|dB|ppm|rpm|mmHg|bpm|min|sec|h|years?|days?|deg ?C?|px|a\.u\.|mg/d[lL]"
)


@dataclass(frozen=True)
class Layout:
    names: list[str]
    """As the header has them, with "" for a column that it does not name."""
    has_header: bool
    first_row: int
    """How many rows stand above the data."""
    skipped: dict[int, str]
    """Why each of those, numbered from 1, is not the header."""
    categories: frozenset[int] = frozenset()
    """The columns that the file itself declares to hold categories, whose values count exactly as they are spelt."""
    label: int | None = None
    non_features: frozenset[int] = frozenset()
    """These and `label` are set where the file itself declares them."""


def find_layout(rows: Rows, header: bool | None, skip_rows: int | None) -> Layout:
    """`rows` start below the rows that `skip_rows` skips. The last of them show what the data looks like."""
    used = [index for index, row in enumerate(rows) if any(map(str.strip, row))]
    body = [rows[index] for index in used[-BODY_ROWS:]]
    lengths = Counter(len(rows[index]) for index in used if len(rows[index]) > 1)
    width = max(lengths, key=lambda length: (lengths[length], length), default=1)
    full = median_high(map(_filled, body))
    columns = [c for c in range(width) if c < EDGE_COLUMNS or c >= width - EDGE_COLUMNS]
    numeric = [column for column in columns if _holds_numbers(body, column)]
    # Titles and remarks fill few cells.
    wide = [i for i in used if _filled(rows[i]) >= min(full, max(2, full / 2)) and not _is_comment(rows[i], width)]
    wide = wide or used

    if skip_rows is not None:
        first = used[0]
        is_header = _is_header(rows, first, used[1:], numeric) if header is None else header
        top = first if is_header else None
    else:
        first = _first_data_row(rows, wide, numeric, width)
        below = [index for index in wide if index > first]
        above = [index for index in wide if index < first and not _is_units(rows[index])]
        above = [index for index in above if not _is_data(rows[index], numeric) and _could_be_header(rows, index, wide)]
        # In a narrow table, a first row with one spoilt cell looks as full as the header, but less wordy.
        claims = {index: (len(set(rows[index][:width]) - {""}), _is_wordy(rows[index], numeric)) for index in above}
        top = max(above, key=lambda index: (claims[index], index), default=None)
        if _is_header(rows, first, below, numeric) or (header and top is None):
            top = first
        if header is False:
            first, top = min(first, first if top is None else top), None

    names = [""] * width
    if top is not None:
        names = _names(rows, top, width)
        first = top + 1
        while first in used and _is_units(rows[first]) and not _is_data(rows[first], numeric):
            names = [f"{name} (%)" if "%" in _cell(rows[first], at) else name for at, name in enumerate(names)]
            first += 1
    offset = skip_rows or 0
    skipped = dict.fromkeys(range(1, offset + 1), "`skip_rows`")
    for index in range(first):
        if index != top:
            above_header = top is None or index < top
            skipped[offset + index + 1] = "blank" if index not in used else "title" if above_header else "units"
    return Layout(names, top is not None, offset + first, skipped)


def _filled(row: list[str]) -> int:
    return len(row) - row.count("")


def _cell(row: list[str], column: int) -> str:
    return row[column].strip() if column < len(row) else ""


def _is_comment(row: list[str], width: int) -> bool:
    return row[0].startswith("#") and len(row) != width


def _is_value(text: str) -> bool:
    if text.lstrip("-").replace(".", "", 1).isdigit():
        return True
    amount = parse_amount(limit[1] if (limit := LIMIT.fullmatch(text)) else text)
    return bool((amount and not amount.unit) or DATE.fullmatch(text))


def _is_absent(text: str) -> bool:
    return text in MISSING or fold(text) in MISSING_AMONG_NUMBERS or bool(NOT_DETECTED.fullmatch(fold(text)))


def _holds_numbers(body: Rows, column: int) -> bool:
    cells = [cell for row in body if not _is_absent(cell := _cell(row, column))]
    return bool(cells) and 2 * sum(map(_is_value, cells)) >= len(cells)


def _is_data(row: list[str], numeric: list[int]) -> bool:
    cells = [cell for column in numeric if not _is_absent(cell := _cell(row, column))]
    return 2 * sum(map(_is_value, cells)) > len(cells) if numeric else True


def _is_units(row: list[str]) -> bool:
    cells = [cell for cell in map(tidy, row[: 4 * EDGE_COLUMNS]) if cell]
    units = [cell for cell in cells if UNIT.fullmatch(cell)]
    # Columns may well be called m, s and h.
    return 2 * len(units) > len(cells) and not (len(set(cells)) == len(row) and max(map(len, units)) == 1)


def _first_data_row(rows: Rows, wide: list[int], numeric: list[int], width: int) -> int:
    """The start of the first run of rows with numbers where the body has them. Export details make short runs."""
    runs: list[list[int]] = [[]]
    for index in wide:
        row = rows[index]
        if _is_data(row, numeric) and (runs[-1] or len(row) >= width - 1):
            runs[-1].append(index)
            if len(runs[-1]) == LEAST_RUN:
                break
        elif runs[-1] and _is_wordy(row, numeric) and _could_be_header(rows, index, wide):
            runs.append([])
    return (max(runs, key=len) or wide)[0]


def _could_be_header(rows: Rows, index: int, wide: list[int]) -> bool:
    """Not if it repeats an earlier row, or has a word that its column uses again, as a row with a typo would."""
    row = rows[index]
    if any(rows[other] == row for other in wide if other < index):
        return False
    words = [(column, cell) for column, cell in enumerate(row[: 4 * EDGE_COLUMNS]) if cell.isalpha()]
    later = (rows[other] for other in wide[: 4 * BODY_ROWS] if other > index and rows[other] != row)
    shared = {word for other in later for word in words if _cell(other, word[0]) == word[1]}
    return not shared or len(words) > 2 * len(shared)


def _is_wordy(row: list[str], numeric: list[int]) -> bool:
    return not any(_is_absent(cell := _cell(row, column)) or _is_value(cell) for column in numeric)


def _is_header(rows: Rows, index: int, below: list[int], numeric: list[int]) -> bool:
    """Whether a row names the columns, even if it does so with numbers such as wavelengths."""
    row = rows[index]
    if not _is_data(row, numeric):
        return True
    edges = {*range(min(EDGE_COLUMNS, len(row))), *range(max(0, len(row) - EDGE_COLUMNS), len(row))}
    words = {column: cell for column in edges if (cell := _cell(row, column)) and not _is_value(cell)}
    new = [cell for column, cell in words.items() if all(_cell(rows[other], column) != cell for other in below)]
    if not numeric:
        return 3 * len(new) > 2 * len(words)
    if len(new) < len(words) or not below:
        return False
    if any(map(_names_a_role, new)):
        return True
    numbers, next_numbers = _numbers(row), _numbers(rows[below[0]])
    if numbers == list(range(max(len(numbers), 3))):  # the names that pandas gives
        return bool(new) or len(numbers) > 4 or not all(number.is_integer() for number in next_numbers)
    return _is_scale(numbers, most_uneven=1.5) and (bool(new) or not _is_scale(next_numbers, most_uneven=math.inf))


def _names_a_role(cell: str) -> bool:
    is_role = label_hint(cell) > LabelHint.POSSIBLE or names_entity(cell) or names_counter(cell)
    return is_role and not re.search(r"\d", cell)


def _numbers(row: list[str]) -> list[float]:
    cells = [cell.strip() for cell in row[: 4 * EDGE_COLUMNS]]
    decimal = decimal_mark(cells) or "."
    return [amount.value for cell in cells if (amount := parse_amount(cell, decimal))]


def _is_scale(numbers: list[float], most_uneven: float) -> bool:
    """Whether the numbers run steadily through a range, as wavelengths do."""
    gaps = [right - left for left, right in pairwise(numbers)]
    if len(gaps) < 3 or min(gaps) * max(gaps) <= 0:
        return False
    unevenness = max(map(abs, gaps)) / min(map(abs, gaps))
    return unevenness <= most_uneven if len(gaps) >= 5 else unevenness == 1 and min(numbers) >= 100


def _names(rows: Rows, top: int, width: int) -> list[str]:
    names = [tidy(cell) for cell in rows[top]]
    if len(names) == width - 1 and _has_row_names(rows[top + 1 :]):
        names.insert(0, "")
    if len(names) > 1:
        names[0] = names[0].removeprefix("# ")
    while len(names) > width and not names[-1]:
        names.pop()
    return names + [""] * (width - len(names))


def _has_row_names(rows: Rows) -> bool:
    """R writes each row's name first, and no heading for it."""
    rows = [row for row in rows if row]
    return len({fold(row[0]) for row in rows}) == len(rows) and any(row[-1].strip() for row in rows)
