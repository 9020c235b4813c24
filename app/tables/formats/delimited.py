"""Delimited text to a grid. Python reads the first rows to find the layout, and pyarrow reads the body."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import TextIO

import clevercsv
import numpy as np
import pyarrow as pa
import pyarrow.csv

from app.errors import InvalidInput
from app.limits import Limits
from app.tables.cells import MISSING, decimal_mark
from app.tables.formats import damaged
from app.tables.formats.grid import Grid, unclosed_quote
from app.tables.formats.layout import Rows, find_layout
from app.tables.options import Decimal, FileOptions
from app.tables.reading import quoted
from app.tables.size import check_limit

SEPARATORS = ",;\t|"
HEAD_ROWS = 300
HEAD_CHARACTERS = 2**20
LONGEST_LINE = 2**23
SNIFFED_CHARACTERS = 4_000
CHUNK_CHARACTERS = 2**22
SEPARATOR_LINE = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)
PADDING = re.compile(r'("[^"]*")|^[ \t]+|[ \t]+$|([ \t])[ \t]*', re.MULTILINE)
DOUBTFUL_COMMA = re.compile(r"-?[1-9]\d{0,2},\d{3}")


@dataclass(frozen=True)
class Dialect:
    separator: str
    decimal: Decimal


def read_delimited(text: TextIO, options: FileOptions, limits: Limits) -> tuple[Grid, Dialect]:
    """`text` must translate line ends."""
    for _ in range(options.skip_rows or 0):
        _line(text)
    lines = _head(text)
    if not any(line.strip(SEPARATORS + ' "\n') for line in lines):
        raise InvalidInput("empty_file", "The file has no rows" + (" below `skip_rows`." if options.skip_rows else "."))
    separator = options.separator or _separator(lines)
    check_limit(limits, "columns", max(line.count(separator) for line in lines) * (separator != " "))

    reader = csv.reader((_squeezed(line, separator) for line in lines), delimiter=separator)
    rows, ends = [], [0]
    try:
        for row in reader:
            rows.append(row)
            ends.append(reader.line_num)
    except csv.Error:
        raise unclosed_quote((options.skip_rows or 0) + len(rows) + 1) from None
    if not any(cell.strip() for row in rows for cell in row):
        raise InvalidInput("empty_file", "The file holds separators and nothing else.")
    layout = find_layout(rows, options.header, options.skip_rows)
    above = layout.first_row - (options.skip_rows or 0)
    dialect = Dialect(separator, options.decimal or _decimal(rows[above:], separator))

    grid = Grid(layout, limits)
    row_number = layout.first_row + 1
    for chunk in _chunks("".join(lines[ends[above] :]), text, len(layout.names)):
        row_number += _add_chunk(grid, _squeezed(chunk, separator), row_number, dialect)
    return grid, dialect


def _line(text: TextIO) -> str:
    line = text.readline(LONGEST_LINE)
    if len(line) == LONGEST_LINE:
        raise InvalidInput("line_too_long", f"The file has a line of over {LONGEST_LINE:,} characters, so is no table.")
    return line


def _head(text: TextIO) -> list[str]:
    lines: list[str] = []
    size = 0
    while len(lines) < HEAD_ROWS and (size < HEAD_CHARACTERS or len(lines) < 12) and (line := _line(text)):
        lines.append(line)
        size += len(line)
    return lines


def _separator(lines: list[str]) -> str:
    if stated := SEPARATOR_LINE.fullmatch(lines[0]):
        return stated[1] if stated[1] in SEPARATORS else ","
    lines = [line for line in lines if line.strip(SEPARATORS + " \n")]
    # The last lines are below any title.
    sample = lines[-max(3, min(12, SNIFFED_CHARACTERS // max(map(len, lines)))) :]
    usual = [mark for mark in SEPARATORS if 2 * sum(mark in line for line in lines) >= len(lines)]
    if len(usual) > 1:
        dialect = clevercsv.Detector().detect("".join(sample), delimiters=usual)
        return (dialect and dialect.delimiter) or usual[-1]
    if usual:
        return usual[0]
    is_spaced = 2 * sum(" " in line.strip() for line in lines) > len(lines)
    return " " if is_spaced else max(SEPARATORS, key="".join(lines).count)


def _squeezed(text: str, separator: str) -> str:
    """Without the spaces that line columns up, or that would hide a cell's opening quote."""
    if separator == " ":
        return PADDING.sub(lambda match: match[1] or (" " if match[2] else ""), text) if _is_padded(text) else text
    return text.replace(f'{separator} "', f'{separator}"') if '"' in text else text


def _is_padded(text: str) -> bool:
    return any(run in f"\n{text}\n" for run in ("  ", "\t", "\n ", " \n"))


def _decimal(rows: Rows, separator: str) -> Decimal:
    cells = list(islice((cell.strip() for row in rows for cell in row if "," in cell or "." in cell), 2_000))
    if not any("," in cell for cell in cells):
        return "."
    mark = decimal_mark(cells[:40]) or decimal_mark(cells)
    doubtful = next(filter(DOUBTFUL_COMMA.fullmatch, cells), None)
    if mark or not doubtful or separator == ",":
        return mark or "."
    if separator == ";":
        return ","
    raise InvalidInput(
        "ambiguous_decimal",
        f"The comma in {quoted(doubtful)} could mark decimals or thousands. Set `decimal` to ',' or '.'.",
        field="decimal",
    )


def _chunks(start: str, text: TextIO, width: int) -> Iterator[str]:
    """Whole rows, enough of them that the work done per column does not count."""
    size = max(CHUNK_CHARACTERS, 1_000 * width)
    while chunk := start + text.read(size) + _line(text):
        start = ""
        if '"' in chunk and chunk.count('"') % 2:  # a quoted cell may go on, unless this is a stray inch mark
            for line in islice(iter(lambda: _line(text), ""), HEAD_ROWS):
                chunk += line
                if line.count('"') % 2:
                    break
        yield chunk


def _add_chunk(grid: Grid, chunk: str, first_row: int, dialect: Dialect) -> int:
    """Returns the number of rows in the chunk."""
    data = chunk.encode()
    grid.expect_rows(data.count(b"\n") - data.count(b'"') // 2)
    ragged: dict[int, str] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        ragged[row.number - 1] = row.text
        return "skip" if len(ragged) < 10_000 else "error"

    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(use_threads=False, block_size=len(data) + 1, column_names=grid.keys),
            pyarrow.csv.ParseOptions(
                delimiter=dialect.separator,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            pyarrow.csv.ConvertOptions(
                null_values=MISSING,
                strings_can_be_null=True,
                true_values=[],
                false_values=[],
                decimal_point=dialect.decimal,
                check_utf8=False,
            ),
            memory_pool=pa.system_memory_pool(),
        )
    except pa.ArrowInvalid as error:
        if not ragged:
            raise damaged("CSV", error) from error
        index, text = next(iter(ragged.items()))
        raise grid.ragged_error(first_row + index, _cells(text, first_row + index, dialect.separator)) from None
    numbers = np.arange(first_row, first_row + table.num_rows + len(ragged))
    grid.add_arrow(table, np.delete(numbers, list(ragged)) if ragged else numbers)
    if ragged:
        rows = [_cells(text, first_row + index, dialect.separator) for index, text in ragged.items()]
        grid.add_ragged(rows, numbers[list(ragged)])
    return len(numbers)


def _cells(text: str, row: int, separator: str) -> list[str]:
    if text.count('"') % 2 and "\n" in text.strip():
        raise unclosed_quote(row)
    try:
        return next(csv.reader([text], delimiter=separator), [])
    except csv.Error:
        raise unclosed_quote(row) from None
