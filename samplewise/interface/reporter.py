"""An answer as a file, or as a notebook's output."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from samplewise.errors import InvalidInput
from samplewise.interface.request import as_path
from samplewise.interface.values import validate_arguments
from samplewise.models import Parameters, Result
from samplewise.questions.registry import TITLES, question
from samplewise.report.document import Report
from samplewise.report.files import FILES
from samplewise.report.formatting import cell_text, printable
from samplewise.running import Answer, replanning_of

REPORT_FILES = {Path(name).suffix: FILES[name] for name in ("report.html", "chart.svg", "chart.png", "result.csv")}


@dataclass(frozen=True)
class AnswerReporter:
    """What a report needs besides the result. `source` is the file that was asked about."""

    name: str
    parameters: Parameters
    version: str
    source: Path | None
    replanner: Callable[[Mapping[str, Any]], Answer[Any, Any]] | None = None

    @classmethod
    def attach(cls, name: str, answer: Answer[Any, Any], source: Path | None) -> Result:
        answer.result._reporter = cls(name, answer.parameters, answer.version, source, answer.replan)
        return answer.result

    def report(self, result: Result) -> Report:
        return Report.of(TITLES[self.name], self.parameters, result, question(self.name).present, self.version)

    def write(self, result: Result, path: str | os.PathLike[str]) -> Path:
        return write_report(self.report(result), path, self.source)

    def html(self, result: Result) -> str:
        return notebook_html(self.report(result))

    def replan(self, changes: Mapping[str, Any]) -> Result:
        if not self.replanner:
            raise InvalidInput("no_plan", "This copy of the result has lost its link to the service. Ask again.")
        checked = validate_arguments(replanning_of(self.name).goal_changes, changes).model_dump(exclude_unset=True)
        return self.attach(self.name, self.replanner(checked), self.source)


def write_report(report: Report, path: str | os.PathLike[str], source: Path | None) -> Path:
    target = writable(as_path(path), source)
    target.write_bytes(REPORT_FILES[target.suffix.lower()].render(report))
    return target


def notebook_html(report: Report) -> str:
    """A fragment with no style sheet, so that the notebook keeps its own look."""
    from jinja2 import Environment, PackageLoader

    chart = REPORT_FILES[".svg"].render(report).decode() if report.presentation.chart else None
    environment = Environment(loader=PackageLoader("samplewise.interface", ""), autoescape=True, trim_blocks=True)
    environment.filters.update(printable=printable, cell_text=cell_text)
    return environment.get_template("notebook.html.jinja").render(report=report, chart=chart)


def writable(path: Path, source: Path | None) -> Path:
    """Raises unless a report can be written there without harm."""
    if path.suffix.lower() not in REPORT_FILES:
        raise InvalidInput("invalid_field", f"The name must end in one of {', '.join(REPORT_FILES)}.", field="report")
    if source and source.exists() and path.exists() and path.samefile(source):
        raise InvalidInput("invalid_field", "This would overwrite the input file.", field="report")
    if path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
        raise InvalidInput("invalid_field", f"'{path}' cannot be written. Does its folder exist?", field="report")
    return path
