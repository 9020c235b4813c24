"""A model's fields as a form, a query string or a command gives them: all text, with a list as a repeated name."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from typing import Any

from pydantic import BaseModel

from samplewise.errors import InvalidInput
from samplewise.questions.base import Question
from samplewise.validation import unknown_field

Schema = dict[str, Any]

EMPTY_LIST = "[]"
"""A name repeated no times would be a field left out, which for `text` means something else."""


def flat_fields(model: type[BaseModel]) -> dict[str, Schema]:
    """The JSON schema of each field that can be written flat. A mapping is a list of `name=value`."""
    return _flat_fields(model.model_json_schema)  # mypy does not take a model's class as a cache's key


@cache
def _flat_fields(json_schema: Callable[[], Schema]) -> dict[str, Schema]:
    schema = json_schema()
    fields = {}
    for name, field in schema["properties"].items():
        forms = [flat for option in _alternatives(field, schema) if (flat := _flat(option, schema))]
        if forms:
            notes = {key: field[key] for key in ("description", "default") if field.get(key) not in (None, {})}
            fields[name] = (forms[0] if len(forms) == 1 else {"anyOf": forms}) | notes
    return fields


def fields_beside_file(question: Question[Any, Any]) -> dict[str, Schema]:
    """The flat fields that may come with the question's file, apart from those that say how to read it."""
    replaced = question.file.replaces if question.file else ()
    return {name: field for name, field in flat_fields(question.parameters).items() if name not in replaced}


def required_fields(model: type[BaseModel]) -> list[str]:
    return [name for name, field in model.model_fields.items() if field.is_required()]


def fits_query(model: type[BaseModel]) -> bool:
    return all(name in flat_fields(model) for name in required_fields(model))


def gather(pairs: Iterable[tuple[str, str]], fields: dict[str, Schema]) -> dict[str, Any]:
    """Values by name, ready for validation. An empty value is one left out, as in a browser's form."""
    values: dict[str, Any] = {}
    for name, value in pairs:
        if name not in fields:
            raise unknown_field(name, fields)
        if not value:
            continue
        if is_list(fields[name]):
            items = values.setdefault(name, [])
            if value != EMPTY_LIST:
                items.append(value)
        elif name in values:
            raise InvalidInput("repeated_field", f"`{name}` takes one value, and was given more.", field=name)
        else:
            values[name] = value
    return values


def as_form(values: Mapping[str, Any]) -> dict[str, Any]:
    """What a client sends, so that `gather` gives these values back."""
    form: dict[str, Any] = {}
    for name, value in values.items():
        if isinstance(value, dict):
            form[name] = [f"{key}={item}" for key, item in value.items()]
        elif value is not None:
            form[name] = EMPTY_LIST if value == [] else value
    return form


def is_list(field: Mapping[str, Any]) -> bool:
    return "items" in field or any("items" in option for option in field.get("anyOf", ()))


def _alternatives(field: Schema, root: Schema) -> Iterator[Schema]:
    """The schemas that the field's value may take, other than null."""
    if "$ref" in field:
        yield from _alternatives(root["$defs"][field["$ref"].rpartition("/")[2]], root)
    elif "anyOf" in field:
        for option in field["anyOf"]:
            yield from _alternatives(option, root)
    elif field.get("type") != "null":
        yield {key: value for key, value in field.items() if key not in ("title", "default")}


def _flat(option: Schema, root: Schema) -> Schema | None:
    if option.get("type") == "object":
        return None if "properties" in option else {"type": "array", "items": {"type": "string"}}
    if option.get("type") == "array":
        items = list(_alternatives(option.get("items", {}), root))
        if any(item.get("type") in ("array", "object") for item in items):
            return None
        return option | {"items": items[0] if len(items) == 1 else {"anyOf": items}}
    return option
