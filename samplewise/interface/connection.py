"""Requests to a running service, repeated while their failure may be temporary."""

import time
from contextlib import ExitStack, suppress
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import httpx
from pydantic import ValidationError

from samplewise.data_file import DataFile
from samplewise.errors import InvalidInput, SamplewiseError, Unavailable
from samplewise.form_fields import as_form
from samplewise.interface.request import Request
from samplewise.problem import Problem
from samplewise.running import ShowProgress
from samplewise.validation import Model

FIRST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS = 0.1, 2
UNKNOWN_ADDRESS_SECONDS = 1
"""How long an address that has never answered is tried. It is more often mistyped than restarting."""
TEMPORARY_STATUSES = (502, 503, 504)
WAIT = {"Prefer": "wait=1"}


class Connection:
    def __init__(self, url: str, api_key: str | None, retry_seconds: float) -> None:
        self._url = url if "://" in url else f"http://{url}"
        self._retry_seconds, self._has_answered = retry_seconds, False
        if api_key and not (api_key.strip().isascii() and api_key.strip().isprintable()):
            raise InvalidInput("invalid_field", "`api_key` has characters that no key has.", field="api_key")
        self._headers = {"Authorization": f"Bearer {api_key.strip()}"} if api_key else {}
        try:
            httpx.URL(self._url)
        except httpx.InvalidURL as error:
            raise InvalidInput("invalid_field", f"{error}.", field="url") from None

    @cached_property
    def _http(self) -> httpx.Client:
        return httpx.Client(base_url=self._url, headers=self._headers, timeout=httpx.Timeout(600, connect=10))

    def close(self) -> None:
        """The next request connects again."""
        if http := vars(self).pop("_http", None):
            http.close()

    def upload(
        self, path: str, request: Request, fields: dict[str, Any], headers: dict[str, str] | None = None
    ) -> dict[str, Any]:
        """Sends the request's rows as a file, beside the fields."""
        rows = request.rows
        assert rows is not None
        with ExitStack() as stack:
            if not isinstance(rows, DataFile):
                folder = Path(stack.enter_context(TemporaryDirectory(prefix="samplewise-")))
                rows = DataFile(saved := rows.save(folder), saved.name, request.reading)
            form = as_form(fields | rows.options.model_dump(exclude_unset=True))
            file = (rows.filename, stack.enter_context(rows.path.open("rb")))
            return self.send("POST", path, headers=headers, data=form, files={"file": file})

    def follow(self, job: dict[str, Any], show: ShowProgress) -> dict[str, Any]:
        """The job once it has succeeded. An interrupt cancels it."""
        path = f"/v1/jobs/{job['id']}"
        try:
            while job["status"] in ("queued", "running"):
                show(job["progress"])
                job = self.send("GET", path, headers=WAIT, timeout=10)
        except Unavailable as error:
            raise Unavailable(error.code, f"{error.detail} The job may still finish, at {path}.") from None
        except KeyboardInterrupt:
            with suppress(httpx.HTTPError):
                self._http.post(f"{path}/cancel", timeout=5)
            raise
        if job["status"] == "canceled":
            raise SamplewiseError("canceled", "The job was canceled on the service.")
        if job["status"] == "failed":
            raise Problem.model_validate(job["error"]).as_error()
        show(1)
        return job

    def send(self, method: str, path: str, **request: Any) -> dict[str, Any]:
        """Repeats the request, with growing pauses, while its failure may be temporary."""
        first_failure, backoff = None, FIRST_PAUSE_SECONDS
        while True:
            try:
                reply = self._http.request(method, path, **request)
            except httpx.HTTPError as cause:
                error: SamplewiseError = Unavailable("no_answer", f"No answer from {self._url}: {_why(cause)}.")
                pause, is_unreachable = backoff, isinstance(cause, httpx.ConnectError | httpx.UnsupportedProtocol)
            else:
                self._has_answered, is_unreachable = True, False
                with suppress(ValueError):  # not JSON, so not from Samplewise
                    if reply.is_success:
                        return reply.json() if reply.content else {}
                error, asked_pause = self._refusal(reply), reply.headers.get("Retry-After", "")
                if reply.status_code not in TEMPORARY_STATUSES and not (reply.status_code == 429 and asked_pause):
                    raise error
                pause = int(asked_pause) if asked_pause.isdecimal() else backoff
            patience = self._retry_seconds
            if is_unreachable and not self._has_answered:
                patience = min(patience, UNKNOWN_ADDRESS_SECONDS)
            first_failure = first_failure or time.monotonic()
            if time.monotonic() + pause > first_failure + patience:
                raise error
            time.sleep(pause)
            backoff = min(2 * backoff, LONGEST_PAUSE_SECONDS)

    @staticmethod
    def understood(model: type[Model], reply: Any) -> Model:
        """The reply as this release's model."""
        try:
            return model.model_validate(reply)
        except ValidationError:
            raise SamplewiseError(
                "other_release", "The service's reply is from another release. Use the same one here."
            ) from None

    def _refusal(self, reply: httpx.Response) -> SamplewiseError:
        try:
            return Problem.model_validate_json(reply.content).as_error()
        except ValidationError:
            detail = f"{self._url} answered with status {reply.status_code}, and not as Samplewise."
            return Unavailable("no_answer", detail)


def _why(cause: httpx.HTTPError) -> str:
    return str(cause).rstrip(".") or type(cause).__name__
