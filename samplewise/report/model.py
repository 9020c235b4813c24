"""What a result looks like, as plain data. The chart, the HTML report, the CSV and the terminal all draw from it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

Cell = str | int | float | None


@dataclass(frozen=True)
class Series:
    """Points get error bars from `low` and `high`; lines get a band. `joined` points have a thin line.

    Series with one `hue` share a colour.
    """

    label: str
    x: Sequence[float]
    y: Sequence[float]
    style: Literal["points", "joined", "line", "dashed", "marker"] = "line"
    low: Sequence[float] | None = None
    high: Sequence[float] | None = None
    hue: int | None = None


@dataclass(frozen=True)
class Level:
    """A horizontal line, such as a target. One that is only `for_reference` is drawn faintly."""

    label: str
    y: float
    for_reference: bool = False


@dataclass(frozen=True)
class Span:
    """A range on the x axis, with its likeliest value. A missing end runs off the chart."""

    label: str
    low: float | None
    middle: float | None
    high: float | None


@dataclass(frozen=True)
class Chart:
    title: str
    x_label: str
    y_label: str
    series: Sequence[Series]
    levels: Sequence[Level] = ()
    spans: Sequence[Span] = ()
    log_x: bool = True
    log_y: bool = False
    percent_y: bool = True


@dataclass(frozen=True)
class Column:
    heading: str
    format: Literal["text", "count", "percent", "number", "figure"] = "text"
    """A `figure` has the digits that a sentence gives it."""


@dataclass(frozen=True)
class ReportTable:
    title: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[Cell]]
    note: str = ""


@dataclass(frozen=True)
class Code:
    title: str
    lines: str


@dataclass(frozen=True)
class Proposal:
    """What a budget holder signs: the one thing to do, and a paragraph for the study's protocol, if it can have one."""

    recommendation: str
    protocol: str = ""


@dataclass(frozen=True)
class Presentation:
    """Everything in a report except the summary and the findings, which every result has.

    `tables` hold the figures to decide on, and `appendix` those for a specialist. `background` tables say how the
    input was read, and stay out of the CSV.
    """

    chart: Chart | None = None
    tables: Sequence[ReportTable] = ()
    background: Sequence[ReportTable] = ()
    code: Code | None = None
    methods: str = ""
    references: Sequence[str] = ()
    appendix: Sequence[ReportTable] = ()
    proposal: Proposal | None = None
