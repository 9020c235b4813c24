"""Findings about the rows, sheets, cells and columns of a file that were not read as they stand."""

from samplewise.findings import Finding
from samplewise.tables.cells import number_text
from samplewise.tables.reading import CodedCells, FileReading, SkippedRows, counted, listed, quoted

MOST_NAMED = 5


def about_file(file: FileReading) -> list[Finding]:
    findings = []
    if skipped := [rows for rows in file.skipped_rows if rows.reason != "blank"]:
        findings.append(Finding("rows_skipped", f"Not read as data: {listed(map(_rows, skipped))}."))
    if file.sheet and file.other_sheets:
        others = listed(map(quoted, file.other_sheets))
        findings.append(Finding("other_sheets", f"Read sheet {quoted(file.sheet)}, not {others}. `sheet` chooses."))
    return findings + _about_cells(file)


def _about_cells(file: FileReading) -> list[Finding]:
    findings = []
    if codes := [f"{cells.text} {_place(cells)}" for cells in file.coded_cells if cells.value is None]:
        remedy = "If these are real values, send the table as a file with `missing=none`."
        findings.append(Finding("missing_codes", f"Read as missing: {listed(codes, MOST_NAMED)}. {remedy}"))
    if limits := [
        f"{quoted(cells.text)} as {number_text(cells.value)} {_place(cells)}"
        for cells in file.coded_cells
        if cells.value is not None
    ]:
        findings.append(Finding("limits_as_values", f"Read {listed(limits, MOST_NAMED)}."))
    if file.skipped_columns:
        names = listed(map(quoted, file.skipped_columns), MOST_NAMED)
        findings.append(Finding("columns_skipped", f"Not read: {names}. Bytes, maps and uneven lists are no features."))
    return findings


def _rows(skipped: SkippedRows) -> str:
    first = f"row {skipped.rows[0]} ({skipped.reason})"
    return first if skipped.count == 1 else f"{skipped.count:,} rows from {first}"


def _place(cells: CodedCells) -> str:
    return f"in {counted(cells.count, 'cell')} of {quoted(cells.column)}"
