"""A method for each question. Editors and type checkers read calls.pyi, which scripts/write_stubs.py generates."""

from collections.abc import Callable
from functools import cache
from typing import Any

from samplewise.interface.signatures import arguments, docstring, signature
from samplewise.questions.registry import CALLS, question


class Calls:
    """Each method passes its question's name, and the arguments that were given, to the subclass's `_call`."""


@cache
def _method(call: str) -> Callable[..., Any]:
    name = CALLS[call]
    places = [argument.name for argument in arguments(question(name)) if argument.is_positional]

    def method(self: Any, *positional: Any, **keywords: Any) -> Any:
        """The question's model checks the keywords, so that a slip gets the API's message."""
        if len(positional) > len(places):
            raise TypeError(f"{call}() takes its fields by name, as name=value.")
        return self._call(name, **dict(zip(places, positional, strict=False)), **keywords)

    method.__name__, method.__qualname__, method.__module__ = call, call, "samplewise"
    method.__doc__ = docstring(name)
    vars(method).update(__signature__=signature(name), __test__=False)  # or pytest collects `test_sample_size`
    return method


class _MethodOnFirstUse:
    """Loading every question takes far longer than answering most of them."""

    def __init__(self, call: str) -> None:
        self._call = call

    def __get__(self, instance: object, owner: type) -> Any:
        return _method(self._call).__get__(instance, owner)


for _call in CALLS:
    setattr(Calls, _call, _MethodOnFirstUse(_call))
