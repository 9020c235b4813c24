"""The decisions about a file that a caller can override."""

import re
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

MAX_NAMED_COLUMNS = 1_000
MOST_POINTS = 10_000
MOST_SERIES = 30
SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}

Name = Annotated[str, Field(max_length=1_000, coerce_numbers_to_str=True)]
Decimal = Literal[".", ","]
Task = Literal["classification", "regression"]


class FileOptions(BaseModel):
    """How bytes become a table. Whatever is left out is worked out from the file."""

    model_config = ConfigDict(extra="forbid")

    separator: str | None = Field(
        None, description="The character between cells, or `comma`, `semicolon`, `tab` or `space`."
    )
    decimal: Decimal | None = Field(None, description="The decimal mark, which settles numbers such as 1,234.")
    encoding: str | None = Field(None, max_length=40, description="The text encoding, such as `utf-8` or `cp1252`.")
    header: bool | None = Field(None, description="Whether the table's first row holds column names.")
    sheet: Name | None = Field(
        None, description="A workbook's sheet, by name or position from 1. Default: the largest."
    )
    skip_rows: int | None = Field(None, ge=0, le=100_000, description="How many rows stand above the table.")
    missing: str | None = Field(
        None,
        max_length=200,
        coerce_numbers_to_str=True,
        pattern=r"^\s*(?:[Nn]one|(?:[-+]?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?(?:[,; ]+|$))+)\s*$",
        description="The numbers that stand for a missing value, such as `-1, 999`, or `none`. "
        "Default: a code such as -9999 that lies far from the rest of its column.",
    )

    @property
    def missing_numbers(self) -> list[float] | None:
        if self.missing is None:
            return None
        return [float(number) for number in re.findall(r"[-+\d][^,;\s]*", self.missing)]

    @field_validator("separator")
    @classmethod
    def _one_character(cls, separator: str | None) -> str | None:
        if separator is None:
            return None
        separator = SEPARATOR_NAMES.get(separator.lower(), separator)
        if len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0':
            raise ValueError("Give one ASCII character other than a quote or line end, or `tab` or `space`.")
        return separator

    @field_validator("header", mode="before")
    @classmethod
    def _not_a_row_number(cls, header: object) -> object:
        if str(header).isdigit():  # to pandas, 0 means that there is a header
            raise ValueError("Give `true` or `false`. To say where the header is, use `skip_rows`.")
        return header

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, encoding: str | None) -> str | None:
        try:
            "a".encode(encoding or "utf-8")
        except (LookupError, ValueError):
            raise ValueError("This is not a known text encoding. Try `utf-8`, `utf-16` or `cp1252`.") from None
        return encoding


class CurveFileOptions(FileOptions):
    """How a table becomes learning curves. Give a column by name or by position: 1 is the first, -1 the last."""

    size_column: Name | None = Field(None, description="The column of training sizes, if the headings do not tell.")
    value_column: Name | None = Field(None, description="The column of test errors or scores.")
    series_column: Name | None = Field(None, description="The column that says which model each row is of.")


class ColumnOptions(BaseModel):
    """How a table becomes a labelled sample. Give a column by name or by position: 1 is the first, -1 the last."""

    model_config = ConfigDict(extra="forbid")

    label: Name | None = Field(None, description="The label column, by name or position (1 is the first, -1 the last).")
    task: Literal["auto", Task] = Field(
        "auto", description="Whether the label holds classes or a quantity. `auto` tells from its values."
    )
    group: Name | None = Field(
        None, description="The column that ties rows to a patient, lot or session. Default: one that looks like it."
    )
    no_group: bool = Field(False, description="Treat rows as independent, even if a column looks like a grouping.")
    leave_out: list[Name] = Field([], max_length=MAX_NAMED_COLUMNS, description="Columns that are not features.")
    keep: list[Name] = Field(
        [], max_length=MAX_NAMED_COLUMNS, description="Columns that are features though they look like ids or dates."
    )
    categories: list[Name] = Field(
        [], max_length=MAX_NAMED_COLUMNS, description="Columns whose numbers are codes for categories, not amounts."
    )
    text: list[Name] | None = Field(
        None,
        max_length=MAX_NAMED_COLUMNS,
        description="Columns to read as free text. Default: those that look like it.",
    )
    repeats: Literal["auto", "collapse", "keep"] = Field(
        "auto", description="Rows with equal features. `auto` counts them once, unless they repeat by chance."
    )
