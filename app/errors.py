"""Failures that a caller can act on. The API maps each class to a status, and the command line to an exit code."""

from collections.abc import Sequence


class SamplewiseError(Exception):
    """`code` is stable for programs; `detail` names the cause and the fix for people."""

    def __init__(
        self,
        code: str,
        detail: str,
        *,
        field: str | None = None,
        row: int | None = None,
        column: str | None = None,
        candidates: Sequence[str] = (),
    ) -> None:
        super().__init__(detail)
        self.code = code
        self.detail = detail
        self.field = field
        self.row = row
        self.column = column
        self.candidates = list(candidates)


class InvalidInput(SamplewiseError):
    """The request or its file cannot be answered as it stands."""


class UnsupportedFile(SamplewiseError):
    """The file is in a format that is not read."""


class LimitExceeded(SamplewiseError):
    """The input or the work is past a stated limit."""
