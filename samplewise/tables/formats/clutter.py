"""Rows in a grid that are not data: blank rows, repeated headers, remarks and totals."""

import re

import numpy as np

from samplewise.tables.cells import parse_amount
from samplewise.tables.formats.grid import EMPTY, Grid, Texts
from samplewise.tables.steps import steps

TOTAL = re.compile(
    r"(?:.{1,30} )?(?:sub-?)?totals?(?: ?[:(].{0,20})?|(?:sum|summe|gesamt|gesamtergebnis|zwischensumme|合计|合計):?",
    re.IGNORECASE,
)
STATISTIC = re.compile(
    r"(?:mean|average|avg|median|min|max|minimum|maximum|count|sd|std|st\.? ?dev|mittelwert|durchschnitt|moyenne)[.:]?",
    re.IGNORECASE,
)
LONGEST_FOOTER = 30


def find_clutter(grid: Grid, texts: dict[int, Texts]) -> dict[str, np.ndarray]:
    """For each reason, which of the grid's rows it rules out."""
    rows = len(grid.numbers)
    filled, headings = np.empty(rows, np.int64), np.zeros(rows, np.int64)
    ones = np.ones(grid.width, np.float32)
    for step in steps(rows, grid.width):
        filled[step] = grid.width - np.isnan(grid.numbers[step]).astype(np.float32) @ ones
    totals, comments = np.zeros(rows, bool), np.zeros(rows, bool)
    is_first_text = np.ones(rows, bool)
    for column, text in texts.items():
        filled += text.codes != EMPTY
        if grid.layout.names[column] in text.levels:
            headings += text.codes == text.levels.index(grid.layout.names[column])
        totals |= is_first_text & _totals(text)
        is_first_text &= text.codes == EMPTY
        if column == 0:
            marked = [code for code, level in enumerate(text.levels) if level.startswith(("#", "```"))]
            comments = np.isin(text.codes, marked) if marked else comments

    ragged = np.isin(grid.row_numbers, list(grid.ragged)) if grid.ragged else np.zeros(rows, bool)
    worded_names = sum(1 for name in grid.layout.names[:50] if name and not parse_amount(name))
    found = {
        "blank": filled == 0,
        "repeated header": headings >= worded_names if worded_names > 1 else (headings > 0) & (grid.width > 2),
        "totals": totals & (filled < grid.width),
        "remark": comments & (ragged | (filled == 1)),
    }
    clutter = np.logical_or.reduce(list(found.values()))
    remaining = np.flatnonzero(~clutter)
    from_bottom = remaining[np.argsort(grid.row_numbers[remaining], kind="stable")][::-1]
    for row in from_bottom[:LONGEST_FOOTER].tolist():
        reason = _footer_reason(grid, texts, row, int(filled[row]), clutter)
        if not reason:
            break
        found[reason][row] = clutter[row] = True
    if faulty := grid.row_numbers[ragged & ~clutter].tolist():
        raise grid.ragged_error(faulty[0], grid.ragged[faulty[0]])
    return found


def _totals(text: Texts) -> np.ndarray:
    """A class may be called "total", but then it has many rows."""
    codes = [code for code, level in enumerate(text.levels) if len(level) < 60 and TOTAL.fullmatch(level)]
    if not codes:
        return np.zeros(len(text.codes), bool)
    counts = np.bincount(text.codes + 1)[1:]
    return np.isin(text.codes, [code for code in codes if counts[code] == 1 or "sub" in text.levels[code].lower()])


def _footer_reason(grid: Grid, texts: dict[int, Texts], row: int, filled: int, clutter: np.ndarray) -> str | None:
    """Why the last row that is left is not data, if it is not."""
    cells = [(text, text.codes[row]) for text in texts.values() if text.codes[row] != EMPTY]
    if cells:
        text, code = cells[0]
        is_unique = np.count_nonzero(text.codes == code) == 1
        if is_unique and (STATISTIC.fullmatch(text.levels[code]) or TOTAL.fullmatch(text.levels[code])):
            return "totals"
        is_prose = len(cells) == filled and not any(parse_amount(text.levels[code]) for text, code in cells)
        if is_unique and is_prose and filled <= min(2, (grid.width + 1) // 3) and _stands_apart(grid, row, text):
            return "remark"
    # Totals without a word: the row is half of what its columns add up to with it.
    columns = np.flatnonzero((np.abs(grid.numbers[row]) > 0) & (grid.numbers[row] != 1))[:4]
    if len(columns) >= (1 if filled < grid.width else 3) and len(grid.numbers) > 5:
        with np.errstate(over="ignore", invalid="ignore"):
            sums = np.nansum(grid.numbers.take(columns, axis=1).T.copy(), axis=1, dtype=np.float64, where=~clutter)
            if np.allclose(sums / 2, grid.numbers[row, columns], rtol=1e-4, atol=0):
                return "totals"
    return None


def _stands_apart(grid: Grid, row: int, text: Texts) -> bool:
    """A lone id such as P041 is a row that was cut short, whereas a remark has spaces or sits among numbers."""
    is_sentence = " " in text.levels[text.codes[row]]
    return is_sentence or bool(2 * np.count_nonzero(text.codes != EMPTY) < len(grid.numbers))
