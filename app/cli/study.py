"""`samplewise study`: a study in a folder or, with `--url`, on a service."""

from functools import partial
from pathlib import Path
from typing import Any

from typer.core import TyperArgument, TyperGroup

from app.cli.command import OUTPUT_OPTIONS, FieldsCommand, report_paths
from app.cli.options import field_options, with_flags
from app.cli.terminal import print_json, print_report
from app.settings import load_settings
from samplewise.errors import InvalidInput
from samplewise.interface.client import Client
from samplewise.interface.folder_study import Study
from samplewise.interface.reporter import write_report
from samplewise.interface.request import as_path
from samplewise.interface.study import BaseStudy
from samplewise.questions.learning_curve.parameters import LearningCurveParameters
from samplewise.report.formatting import printable
from samplewise.studies.batches import BatchOptions
from samplewise.studies.study import DATA_FIELDS
from samplewise.studies.view import report_of

FIELDS = field_options(LearningCurveParameters, without=DATA_FIELDS)
READING = field_options(BatchOptions)
STUDY = TyperArgument(param_decls=["study"], metavar="STUDY", required=True, help="Its folder or, with --url, its id.")


def study_commands() -> TyperGroup:
    folder = TyperArgument(param_decls=["folder"], metavar="[FOLDER]", required=False, help="Not needed with --url.")
    file = TyperArgument(param_decls=["file"], metavar="FILE", required=True, help="New rows, or all rows again.")
    shown = [STUDY, *OUTPUT_OPTIONS]
    changing = "Change the name, target, budget or costs, or any field before the first batch. '' clears one."
    commands = [
        FieldsCommand("start", "Start a study, and print its folder or id.", FIELDS, [folder], _start),
        # A first batch can be refused for a field of the study, which `change` then sets.
        FieldsCommand("add", "Add a batch, and measure all rows so far.", READING, [*shown, file], _add, FIELDS),
        FieldsCommand("show", "Show the rounds, and whether to go on or stop.", {}, shown, _show),
        FieldsCommand("change", changing, FIELDS, shown, _change),
        FieldsCommand("delete", "Delete a study, with its rows.", {}, [STUDY], _delete),
        FieldsCommand("list", "List your studies on a service.", {}, [], _list),
    ]
    text = "Follow one growing data set: add each batch as it is labelled, and learn whether to go on or stop."
    return TyperGroup(name="study", commands=commands, help=text, no_args_is_help=True, rich_markup_mode=None)


def _start(fields: dict[str, Any], folder: str | None, url: str | None, api_key: str | None) -> None:
    if url:
        print(Client(url, api_key).start_study(**{"name": folder} | fields).id)
    elif folder:
        print(Study.start(folder, **fields).folder)
    else:
        raise InvalidInput("missing_field", "Name a folder for the study, or give --url to keep it on a service.")


def _add(fields: dict[str, Any], file: str, as_json: bool, report: tuple[str, ...], **place: Any) -> None:
    outputs = report_paths(report, as_path(file))
    _print(_open(**place).add(file, **fields), as_json, outputs)


def _show(_: dict[str, Any], as_json: bool, report: tuple[str, ...], **place: Any) -> None:
    _print(_open(**place), as_json, report_paths(report))


def _change(fields: dict[str, Any], as_json: bool, report: tuple[str, ...], **place: Any) -> None:
    outputs = report_paths(report)
    changes = {name: None if text in ("", [""]) else text for name, text in fields.items()}
    _print(_open(**place).change(**changes), as_json, outputs)


def _delete(_: dict[str, Any], **place: Any) -> None:
    _open(**place).delete()


def _list(_: dict[str, Any], url: str | None, api_key: str | None) -> None:
    if not url:
        raise InvalidInput(
            "missing_field", "Only a service has a list of studies. Here, each is a folder.", field="url"
        )
    for id, name in Client(url, api_key).studies().items():
        print(id, printable(name))


def _open(study: str, url: str | None, api_key: str | None) -> BaseStudy:
    return Client(url, api_key).study(study) if url else Study(study, load_settings().limits)


def _print(study: BaseStudy, as_json: bool, outputs: list[Path]) -> None:
    view = study.view()
    for output in outputs:
        write_report(report_of(view), output, source=None)
    if as_json:
        print_json(view)
    elif view.result:
        print_report(report_of(view), partial(with_flags, fields=FIELDS | READING), headline=view.summary)
    else:
        print(view.summary)
