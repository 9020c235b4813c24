"""The answer, on standard output."""

import sys
from collections.abc import Callable
from functools import partial

import typer
from pydantic import BaseModel
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from samplewise.report.document import Report
from samplewise.report.formatting import cell_text, printable
from samplewise.report.model import ReportTable


def print_json(answer: BaseModel) -> None:
    """As bytes, so that it is UTF-8 whatever the terminal's encoding."""
    typer.echo(answer.model_dump_json(indent=2).encode())


def print_report(report: Report, reword: Callable[[str], str], headline: str = "") -> None:
    """`reword` adapts the service's sentences to the command line."""
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    console = Console(markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else 120)
    # In a pipe each sentence stays on one line, for tools that search it.
    say = partial(console.print, soft_wrap=not console.is_terminal)
    say(printable(reword(headline or report.summary)), style="bold")
    if headline:
        say("\nThe plan", style="bold")
        say(printable(reword(report.summary)))
    if (proposal := report.presentation.proposal) and proposal.protocol:
        say("\nFor the protocol", style="bold")
        say(printable(proposal.protocol))
    for table in report.presentation.tables:
        _print_table(console, table)
    if report.findings:
        say("\nFindings", style="bold")
    for finding in report.findings:
        say(f"- {printable(reword(finding.message))}")
    if code := report.presentation.code:
        say(f"\n{printable(code.title)}", style="bold")
        console.print("\n".join(map(printable, code.lines.splitlines())), soft_wrap=True)
    for table in (*report.presentation.appendix, *report.presentation.background):
        _print_table(console, table)


def _print_table(console: Console, table: ReportTable) -> None:
    if not table.rows:
        return
    drawn = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True, header_style="dim")
    for column in table.columns:
        heading = Text(printable(column.heading))
        drawn.add_column(heading, justify="left" if column.format == "text" else "right", overflow="fold")
    for row in table.rows:
        drawn.add_row(*(Text(cell_text(cell, column)) for cell, column in zip(row, table.columns, strict=True)))
    console.print(f"\n{printable(table.title)}", style="bold")
    console.print(drawn)
    if table.note:
        console.print(printable(table.note), soft_wrap=not console.is_terminal)
