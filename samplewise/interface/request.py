"""From a call's arguments to a checked request."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from samplewise.data_file import DataFile
from samplewise.errors import InvalidInput
from samplewise.findings import Finding
from samplewise.interface.values import validate_arguments
from samplewise.limits import Limits
from samplewise.models import Parameters
from samplewise.questions.base import FileFields, FileInput, Question
from samplewise.questions.registry import question
from samplewise.tables.options import FileOptions

if TYPE_CHECKING:
    from samplewise.interface.memory_data import MemoryData

OWN_DATASET = "pilot"
"""Stands for the `dataset_id` of the rows that come with a request."""
READ_IN_MEMORY_TOO = {"decimal", "missing", "size_column", "value_column", "series_column"}
"""The options for reading a file that apply to a frame or an array as well."""


@dataclass(frozen=True)
class Request:
    name: str
    parameters: Parameters
    rows: "DataFile | MemoryData | None" = None
    estimator: Any = None
    reading: FileOptions = field(default_factory=FileOptions)
    """How to read `rows`."""
    findings: list[Finding] = field(default_factory=list)
    """About a file that was read into `parameters`."""


def checked_request(name: str, data: Any, given: Mapping[str, Any], limits: Limits) -> Request:
    """An argument that is None counts as left out."""
    asked, fields = question(name), {key: value for key, value in given.items() if value is not None}
    if not asked.file:
        return Request(name, validate_arguments(asked.parameters, fields | ({} if data is None else {"data": data})))
    reading = {key: fields.pop(key) for key in asked.file.options.model_fields if key in fields}
    options = validate_arguments(asked.file.options, reading)
    if asked.takes_rows and data is None:
        data = fields.pop("X", None)
    if is_path(data):
        data = DataFile(path := _readable_path(data), path.name, options)
    elif unused := reading.keys() - (set() if data is None else READ_IN_MEMORY_TOO):
        raise InvalidInput("invalid_field", f"`{min(unused)}` applies to a file, and there is none.", field=min(unused))
    if asked.takes_rows:
        return replace(_with_rows(name, asked, data, fields, limits), reading=options)
    if data is None:
        return Request(name, validate_arguments(asked.parameters, fields))
    from_file = _read_fields(asked.file, data, fields, options, limits)
    if twice := fields.keys() & from_file.fields.keys():
        raise InvalidInput("invalid_field", "The file gives this already.", field=min(twice))
    parameters = validate_arguments(asked.parameters, {**fields, **from_file.fields})
    return Request(name, parameters, findings=[*from_file.findings])


def is_path(data: object) -> bool:
    return isinstance(data, str | os.PathLike)


def as_path(name: Any) -> Path:
    return Path(os.path.expanduser(name))  # noqa: PTH111 - Path.expanduser raises for a name such as "~$book.xlsx"


def _with_rows(name: str, asked: Question[Any, Any], data: Any, fields: dict[str, Any], limits: Limits) -> Request:
    estimator = None if isinstance(fields.get("learner", ""), str) else _checked_estimator(fields.pop("learner"))
    labels, groups = _pop_values("y", "label", fields), _pop_values("groups", "group", fields)
    if data is None and "dataset_id" not in fields:
        raise InvalidInput("missing_field", "`data` is required: a path, a frame, or features with `y`.", field="data")
    if data is not None and "dataset_id" in fields:
        raise InvalidInput("conflicting_options", "Give `data` or `dataset_id`, not both.", field="dataset_id")
    if data is not None and not isinstance(data, DataFile):
        from samplewise.interface.memory_data import memory_data  # Arrow is slow to load.

        data = memory_data(data, labels, groups, limits)
        fields |= data.roles
    elif labels is not None or groups is not None:
        detail = "`y` and `groups` go with a frame or an array. Name a file's columns with `label` and `group`."
        raise InvalidInput("conflicting_options", detail, field="groups" if labels is None else "y")
    return Request(name, validate_arguments(asked.parameters, {"dataset_id": OWN_DATASET} | fields), data, estimator)


def _pop_values(argument: str, role: str, fields: dict[str, Any]) -> Any:
    """Takes out the values given as `y` or `groups`. A column's name there is the same as `label` or `group`."""
    values = fields.pop(argument, None)
    if values is not None and role in fields:
        raise InvalidInput("conflicting_options", f"Give `{argument}` or `{role}`, not both.", field=argument)
    if isinstance(values, str):
        fields[role] = values
        return None
    return values


def _checked_estimator(estimator: Any) -> Any:
    if isinstance(estimator, type):
        detail = f"`learner` takes an estimator, not its class: write {estimator.__name__}()."
        raise InvalidInput("invalid_field", detail, field="learner")
    if not (hasattr(estimator, "fit") and hasattr(estimator, "predict")):
        detail = f"`learner` takes a name, or an estimator with `fit` and `predict`: not a {type(estimator).__name__}."
        raise InvalidInput("invalid_field", detail, field="learner")
    return estimator


def _read_fields(
    taken: FileInput, data: Any, given: Mapping[str, Any], options: FileOptions, limits: Limits
) -> FileFields:
    """The fields that a question reads from its file. A frame is saved first, so that it is read as a file is."""
    assert taken.read
    if isinstance(data, DataFile):
        return taken.read(data, given, limits)
    from samplewise.interface.memory_data import frame_data

    with TemporaryDirectory(prefix="samplewise-") as folder:
        path = frame_data(data).save(Path(folder))
        return taken.read(DataFile(path, path.name, options), given, limits)


def _readable_path(name: Any) -> Path:
    path = as_path(name)
    if not path.is_file() or not os.access(path, os.R_OK):
        raise InvalidInput(
            "no_file", f"'{name}' is not a file that can be read." if path.exists() else f"There is no file '{name}'."
        )
    return path
