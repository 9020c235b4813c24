"""Delimited text to a grid. The first rows tell the separator, the decimal mark and the layout."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterator
from itertools import islice, zip_longest
from typing import TextIO

import clevercsv

from samplewise.errors import InvalidInput
from samplewise.limits import Limits
from samplewise.tables.cells import decimal_mark
from samplewise.tables.formats.body import Dialect, read_body
from samplewise.tables.formats.grid import Grid
from samplewise.tables.formats.layout import Rows, find_layout
from samplewise.tables.formats.orange import orange_layout
from samplewise.tables.formats.quoting import find_quoting, split_rows
from samplewise.tables.options import Decimal, FileOptions
from samplewise.tables.reading import quoted
from samplewise.tables.size import check_limit

SEPARATORS = ",;\t|"
HEAD_ROWS = 300
HEAD_CHARACTERS = 2**20
LONGEST_LINE = 2**23
LONGEST_CELL = 2**20
SNIFFED_CHARACTERS = 4_000
CHUNK_CHARACTERS = 2**21
SEPARATOR_LINE = re.compile(r'"?sep=(.)"?\s*\n', re.IGNORECASE)
PADDING = re.compile(r'("[^"]*")|^[ \t]+|[ \t]+$|([ \t])[ \t]*', re.MULTILINE)
DOUBTFUL_NUMBER = re.compile(r"-?[1-9]\d{0,2}[.,]\d{3}")

# The default is less than one long document or vector.
csv.field_size_limit(max(csv.field_size_limit(), 2**30))


def read_delimited(text: TextIO, size: int, options: FileOptions, limits: Limits) -> tuple[Grid, Dialect]:
    """`text` must translate line ends. `size` is roughly its length."""
    lines = lines_of(text)
    deque(islice(lines, options.skip_rows or 0), maxlen=0)  # reads these lines, and keeps none
    head = _head(lines)
    if not head.strip(SEPARATORS + ' "\n'):
        raise InvalidInput("empty_file", "The file has no rows" + (" below `skip_rows`." if options.skip_rows else "."))
    separator = options.separator or _separator(head)
    head = _squeezed(head, separator)
    reader = split_rows(head, separator, find_quoting(head, separator))
    rows, ends = [], [0]
    for row in reader:
        rows.append(row)
        ends.append(reader.line_num)
    check_limit(limits, "columns", max(map(len, rows)) - 1)
    if not any(cell.strip() for row in rows for cell in row):
        raise InvalidInput("empty_file", "The file holds separators and nothing else.")
    layout = orange_layout(rows, options) or find_layout(rows, options.header, options.skip_rows)
    above = layout.first_row - (options.skip_rows or 0)
    dialect = Dialect(separator, options.decimal or _decimal(rows[above:], separator))

    grid = Grid(layout, limits)
    start = "".join(head.split("\n", ends[above])[ends[above] :])
    grid.reserve(int(1.25 * size * (len(rows) - above) / max(len(start), 1)))
    chunks = (_squeezed(chunk, separator) for chunk in _chunks(start, text, grid.width))
    read_body(grid, chunks, dialect, rows[above:])
    return grid, dialect


def lines_of(text: TextIO) -> Iterator[str]:
    while line := text.readline(LONGEST_LINE):
        if len(line) == LONGEST_LINE:
            detail = f"The file has a line of over {LONGEST_LINE:,} characters, so is no table."
            raise InvalidInput("line_too_long", detail)
        yield line


def _head(lines: Iterator[str]) -> str:
    head: list[str] = []
    size = 0
    while len(head) < HEAD_ROWS and (size < HEAD_CHARACTERS or len(head) < 12) and (line := next(lines, "")):
        head.append(line)
        size += len(line)
    return _with_cell_closed("".join(head), lines)


def _with_cell_closed(start: str, lines: Iterator[str]) -> str:
    """The text, and the further lines of a quoted cell that it ends in. A stray inch mark only makes it longer."""
    parts, size, is_open = [start], 0, '"' in start and start.count('"') % 2 == 1
    while is_open and size < LONGEST_CELL and (line := next(lines, "")):
        parts.append(line)
        size, is_open = size + len(line), line.count('"') % 2 == 0
    return "".join(parts)


def _separator(head: str) -> str:
    """The mark that cuts most rows into equally many cells."""
    if stated := SEPARATOR_LINE.match(head):
        return stated[1] if stated[1] in SEPARATORS else ","
    shares = {mark: _share_of_even_rows(head, mark) for mark in SEPARATORS if mark in head}
    best = [mark for mark, share in shares.items() if share >= max(0.5, *shares.values())]
    lines = [line for line in head.split("\n") if line.strip(SEPARATORS + " ")]
    if len(best) > 1:
        # The last lines are below any title.
        sample = "\n".join(lines[-max(3, min(12, SNIFFED_CHARACTERS // max(map(len, lines)))) :])
        dialect = clevercsv.Detector().detect(sample.replace("\0", ""), delimiters=best)
        return (dialect and dialect.delimiter) or best[-1]
    if best:
        return best[0]
    is_spaced = 2 * sum(" " in line.strip() for line in lines) > len(lines)
    is_spaced &= 2 * max(sum(mark in line for line in lines) for mark in SEPARATORS) < len(lines)
    return " " if is_spaced else max(SEPARATORS, key=lambda mark: sum(mark in line for line in lines))


def _share_of_even_rows(head: str, mark: str) -> float:
    head = _squeezed(head, mark)
    widths = Counter(len(row) for row in split_rows(head, mark, find_quoting(head, mark)) if row)
    return max((count for width, count in widths.items() if width > 1), default=0) / widths.total()


def _squeezed(text: str, separator: str) -> str:
    """Without the spaces that line columns up, or that would hide a cell's opening quote."""
    if separator == " ":
        return PADDING.sub(lambda match: match[1] or (" " if match[2] else ""), text) if _is_padded(text) else text
    if '"' not in text or f'{separator} "' not in text:
        return text
    return re.sub(rf'(?<![^{re.escape(separator)}\n]) ?("(?:[^"]++|"")*+")', r"\1", text)


def _is_padded(text: str) -> bool:
    return any(run in f"\n{text}\n" for run in ("  ", "\t", "\n ", " \n"))


def _decimal(rows: Rows, separator: str) -> Decimal:
    if separator == "," and not any("," in "".join(row) for row in rows):
        return "."
    cells = list(islice((cell.strip() for row in rows for cell in row if "," in cell or "." in cell), 2_000))
    mark = decimal_mark(cells[:40]) or decimal_mark(cells)
    doubtful = next(filter(DOUBTFUL_NUMBER.fullmatch, cells), None)
    if mark or not doubtful or separator == ",":
        return mark or "."
    # Every mark has three digits after it. Custom makes them decimals, unless 987 stands in a column with 1.234.
    has_hundreds = any(
        any(map(DOUBTFUL_NUMBER.fullmatch, column)) and any(len(cell) == 3 and cell.isdigit() for cell in column)
        for column in zip_longest(*rows, fillvalue="")
    )
    if has_hundreds or ("," in doubtful and separator != ";"):
        raise InvalidInput(
            "ambiguous_decimal",
            f"The mark in {quoted(doubtful)} could stand before decimals or between thousands. "
            "Set `decimal` to the file's decimal mark, ',' or '.'.",
            field="decimal",
        )
    return "," if "," in doubtful else "."


def _chunks(start: str, text: TextIO, width: int) -> Iterator[str]:
    """Whole rows, enough of them that the work done per column does not count."""
    size = max(CHUNK_CHARACTERS, min(2_500 * width, 3 * CHUNK_CHARACTERS))
    lines = lines_of(text)
    while chunk := "".join([start, text.read(size), next(lines, "")]):
        start = ""
        yield _with_cell_closed(chunk, lines)
