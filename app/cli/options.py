"""A command's options, derived from the JSON schema of a question's parameters."""

import json
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise
from typing import Any, Literal

from pydantic import BaseModel
from typer.core import TyperOption

from samplewise.errors import InvalidInput
from samplewise.form_fields import flat_fields

Shape = Literal["single", "list", "pairs", "nested"]

STEEPEST_STEP = 10
"""In a list of sizes, none is expected to be more than this many times the one before."""
_METAVARS = {"integer": "N", "number": "X", "string": "TEXT"}


def flag(field: str) -> str:
    return "--" + field.replace("_", "-")


def with_flags(text: str, fields: Collection[str]) -> str:
    """`text` with each field that it names in backticks spelt as its option."""
    return re.sub(
        r"`(\w+)((?:\[\d+\])*)`", lambda match: flag(match[1]) + match[2] if match[1] in fields else match[0], text
    )


@dataclass(frozen=True)
class FieldOption:
    """Turns typed text into a field's value. Checking that value is left to the question's own model."""

    name: str
    required: bool
    schema: dict[str, Any]
    shape: Shape
    choices: list[dict[str, Any]]
    """The schemas that a single value, or an item of a list, may take."""

    def option(self, reword: Callable[[str], str]) -> TyperOption:
        text = reword(self.schema.get("description", ""))
        # The model asks for what is missing, as a file may yet supply it.
        if self.required:
            text += "  [required]"
        if str(default := self.schema.get("default")) not in ("None", "False", "[]", "{}"):
            text += f"  [default: {default}]"
        if self.shape == "single" and self.choices[0].get("type") == "boolean":
            opposite = "" if self.schema.get("default") is False else f"/{flag('no_' + self.name)}"
            return TyperOption(param_decls=[self.name, flag(self.name) + opposite], is_flag=True, help=text)
        return TyperOption(
            param_decls=[self.name, flag(self.name)],
            multiple=self.shape != "single",
            metavar=self._metavar,
            help=text,
        )

    def value(self, typed: Any) -> Any:
        if self.shape == "single":
            return _scalar(typed, self.choices[0])
        if self.shape == "pairs":
            return list(typed)
        if self.shape == "nested" or re.fullmatch(r'\[\s*([-\d"].*)?\]', typed[0], re.DOTALL):
            return self._json(typed)
        if self.choices[0].get("type") in ("integer", "number"):
            for text in typed:
                self._refuse_grouped_digits(text)
        pieces = [piece.strip() for text in typed for piece in text.split(",")]
        return [_scalar(piece, self.choices[0]) for piece in pieces]

    def _refuse_grouped_digits(self, text: str) -> None:
        """Asks about a comma that may as well stand inside one number as between two."""
        for word in text.split():
            pieces = word.strip(",").split(",")
            for left, right in pairwise(pieces):
                if _may_be_one_number(left, right, stand_alone=len(pieces) == 2):
                    detail = (
                        f"Is {left},{right} one number or two? Write {left}{right} for one, "
                        f"and '{left}, {right}' with a space for two."
                    )
                    raise InvalidInput("invalid_field", detail, field=self.name)

    def _json(self, typed: tuple[str, ...]) -> Any:
        try:
            (text,) = typed
            return json.loads(text)
        except (ValueError, RecursionError):
            detail = "Give one JSON value, such as '[[0, 1], [2, 3]]'."
            raise InvalidInput("invalid_field", detail, field=self.name) from None

    @property
    def _metavar(self) -> str:
        one = "|".join(map(_metavar, self.choices))
        return {"single": one, "list": f"{one},...", "pairs": "NAME=VALUE", "nested": "JSON"}[self.shape]


def field_options(model: type[BaseModel], without: Collection[str] = ()) -> dict[str, FieldOption]:
    options = {}
    for name, field in model.model_json_schema()["properties"].items():
        flat = flat_fields(model).get(name, {})
        choices = flat.get("anyOf", [flat])
        shape: Shape = "single"
        if not flat:
            shape = "nested"
        elif any(choice.get("type") == "object" for choice in field.get("anyOf", [field])):
            shape = "pairs"
        elif items := [choice["items"] for choice in choices if "items" in choice]:
            shape, choices = "list", items
        options[name] = FieldOption(name, model.model_fields[name].is_required(), field, shape, choices)
    return {name: option for name, option in options.items() if name not in without}


def _may_be_one_number(left: str, right: str, stand_alone: bool) -> bool:
    """True for 2,500 and 10,000, and false within a list that rises as lists of sizes do: 20,50,100,200."""
    if not (re.fullmatch(r"\d+", left) and re.fullmatch(r"\d{3}", right)):
        return False
    is_out_of_step = int(right) > STEEPEST_STEP * int(left) or (stand_alone and int(right) < int(left) < 1000)
    return right.startswith("0") or is_out_of_step or (stand_alone and len(left) < 3)


def _metavar(schema: dict[str, Any]) -> str:
    words = schema.get("enum") or [schema.get("const", _METAVARS.get(schema.get("type", ""), "TEXT"))]
    return "|".join(map(str, words))


def _scalar(typed: Any, schema: dict[str, Any]) -> Any:
    """A number may be typed as a percentage."""
    if schema.get("type") == "number" and re.fullmatch(r"\d*\.?\d+ ?%", typed):
        return float(Decimal(typed.rstrip(" %")) / 100)
    return typed
