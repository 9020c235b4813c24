"""Dates as numbers, for a caller who keeps a date column as a feature."""

import re
from datetime import UTC, datetime, timedelta

import numpy as np

from samplewise.tables.reading import quoted
from samplewise.tables.table import Table

SPREADSHEET_EPOCH = datetime(1899, 12, 30)
DAY_AND_MONTH = re.compile(r"(\d\d?)([-/.])(\d\d?)\2\d")


def day_numbers(table: Table, column: int) -> np.ndarray:
    """Days as spreadsheets count them, and NaN for a missing cell."""
    from dateutil.parser import parse

    levels, codes = table.words[column].levels, table.word_codes(column)
    short = {code: match for code, text in enumerate(levels) if (match := DAY_AND_MONTH.match(text))}
    day_first = any(int(match[1]) > 12 or match[2] == "." for match in short.values())
    settled = day_first or any(int(match[3]) > 12 for match in short.values())

    days = np.full(len(levels) + 1, np.nan)
    for code in np.unique(codes[codes >= 0]).tolist():
        complaint = None
        try:
            moment = parse(levels[code], default=SPREADSHEET_EPOCH, dayfirst=day_first and code in short)
            if moment.tzinfo:
                moment = moment.astimezone(UTC).replace(tzinfo=None)
            days[code] = (moment - SPREADSHEET_EPOCH) / timedelta(days=1)
        except (ValueError, OverflowError):
            complaint = "is not a date"
        if code in short and not settled:
            complaint = "could have the day or the month first"
        if complaint:
            advice = f"{quoted(levels[code])} {complaint}. Write dates like 2024-01-31."
            raise table.cell_error("bad_date", table.first_row_with(column, code), column, advice)
    return days[codes]
