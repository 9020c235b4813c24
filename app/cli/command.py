"""The command for a question: its options, who answers it, and where the answer goes."""

import signal
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

from typer.core import TyperArgument, TyperCommand, TyperOption

from app.cli.options import FieldOption, field_options, flag, with_flags
from app.cli.terminal import print_json, print_report
from app.settings import load_settings
from samplewise.errors import SamplewiseError, Unauthenticated
from samplewise.interface.asker import Asker
from samplewise.interface.local import Local
from samplewise.interface.progress import progress_bar
from samplewise.interface.reporter import AnswerReporter, writable
from samplewise.interface.request import as_path
from samplewise.questions.registry import question

OUTPUT_OPTIONS = [
    TyperOption(param_decls=["as_json", "--json"], is_flag=True, help="Print the whole result as JSON."),
    TyperOption(
        param_decls=["--report"],
        metavar="FILE",
        multiple=True,
        help="Also write a report (.html), the chart (.svg, .png) or the figures (.csv). May be repeated.",
    ),
]
SERVICE_OPTIONS = [
    TyperOption(
        param_decls=["--url"],
        metavar="URL",
        envvar="SAMPLEWISE_URL",
        show_envvar=True,
        help="Ask this service, instead of computing here.",
    ),
    TyperOption(
        param_decls=["--api-key"], metavar="KEY", envvar="SAMPLEWISE_API_KEY", show_envvar=True, help="Its API key."
    ),
]


class FieldsCommand(TyperCommand):
    """Has an option for each of some fields, and names those options in its messages."""

    def __init__(
        self,
        name: str,
        description: str,
        fields: dict[str, FieldOption],
        others: list[Any],
        act: Callable[..., None],
        elsewhere: Collection[str] = (),
    ) -> None:
        """`elsewhere` are fields that its messages may name, and that another command has the options for."""
        self.fields, self._act, self._elsewhere = fields, act, elsewhere
        params = [*(field.option(self.reword) for field in fields.values()), *others, *SERVICE_OPTIONS]
        super().__init__(name, callback=self.run, params=params, help=self.reword(description), rich_markup_mode=None)

    def reword(self, text: str) -> str:
        return with_flags(text, [*self.fields, *self._elsewhere, "api_key"])

    def run(self, **given: Any) -> None:
        """`act` gets the fields that were typed, and then the other options by name."""
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        typed = {name: given.pop(name) for name in self.fields}
        try:
            fields = {name: self.fields[name].value(text) for name, text in typed.items() if text not in (None, ())}
            self._act(fields, **given)
        except SamplewiseError as error:
            if isinstance(error, Unauthenticated):
                error.detail = "The service needs a valid API key: set SAMPLEWISE_API_KEY, or give `api_key`."
            error.detail = self.reword(error.detail)
            if error.field in (*self.fields, "url", "report") and flag(error.field) not in error.detail:
                error.detail = f"{flag(error.field)}: {error.detail}"
            raise


class QuestionCommand(FieldsCommand):
    def __init__(self, name: str) -> None:
        self.question_name, asked = name, question(name)
        taken, takes_rows = asked.file, asked.takes_rows
        fields = field_options(asked.parameters, without=taken.replaces if taken and takes_rows else ())
        others: list[Any] = [*OUTPUT_OPTIONS]
        if taken:
            fields |= field_options(taken.options)
            text = with_flags(f"A table of {taken.holds}.", fields)
            others.append(TyperArgument(param_decls=["file"], metavar="FILE", required=takes_rows, help=text))
        super().__init__(name, asked.description, fields, others, self._answer)

    def _answer(
        self,
        fields: dict[str, Any],
        as_json: bool,
        report: tuple[str, ...],
        url: str | None,
        api_key: str | None,
        file: str | None = None,
    ) -> None:
        path = None if file is None else as_path(file)
        outputs = report_paths(report, path)
        with progress_bar() as show:
            answer = _asker(url, api_key).answer(self.question_name, path, fields, show)
        reporter = AnswerReporter(self.question_name, answer.parameters, answer.version, path)
        # Files first, as standard output may be a pipe that closes early.
        for output in outputs:
            reporter.write(answer.result, output)
        if as_json:
            print_json(answer.result)
        else:
            print_report(reporter.report(answer.result), self.reword)


def report_paths(names: tuple[str, ...], source: Path | None = None) -> list[Path]:
    """Call it before the work, so that a mistyped name costs neither the wait nor the `source` file."""
    return [writable(as_path(name), source) for name in names]


def _asker(url: str | None, api_key: str | None) -> Asker:
    if not url:
        return Local(load_settings().limits)
    from samplewise.interface.client import Client  # httpx is slow to load.

    return Client(url, api_key)
