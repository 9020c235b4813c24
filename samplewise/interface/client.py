"""Asks a running service."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self
from uuid import uuid4

from samplewise.errors import InvalidInput
from samplewise.interface.asker import Asker
from samplewise.interface.connection import Connection
from samplewise.interface.request import Request
from samplewise.questions.base import Estimate
from samplewise.questions.registry import question
from samplewise.running import Answer, ShowProgress, replanning_of

if TYPE_CHECKING:
    from samplewise.interface.service_study import ServiceStudy


class Client(Asker):
    """Makes the same calls as `samplewise.plan` and the other functions, on a service.

    A call uploads its data, waits for its job and returns the result. Ctrl-C cancels the job.

    Parameters
    ----------
    url
        Where the service is, such as "http://localhost:8000".
    api_key
        Needed where the service has keys.
    retry_seconds
        How long a request is repeated while the service is busy or restarting. A repeat never starts a second job.
    """

    def __init__(self, url: str, api_key: str | None = None, *, retry_seconds: float = 30) -> None:
        self._connection = Connection(url, api_key, retry_seconds)

    def close(self) -> None:
        """Closes the connections, as leaving a `with` block does."""
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def start_study(self, **fields: Any) -> "ServiceStudy":
        """Makes a study on the service, from a `name` and any fields of `plan`. It works as a `Study` does."""
        from samplewise.interface.study import checked_fields

        return self.study(self._connection.send("POST", "/v1/studies", json=checked_fields(fields))["id"])

    def study(self, id: str) -> "ServiceStudy":
        """The study that has this id."""
        from samplewise.interface.service_study import ServiceStudy  # The learners are slow to load.

        return ServiceStudy(self._connection, id)

    def studies(self) -> dict[str, str]:
        """The name of each of your studies by its id, the newest first."""
        names, cursor = dict[str, str](), ""
        while cursor is not None:
            page = self._connection.send("GET", "/v1/studies", params={"cursor": cursor, "limit": 100})
            names |= {study["id"]: study["name"] for study in page["studies"]}
            cursor = page["next_cursor"]
        return names

    def _answer(self, request: Request, show: ShowProgress) -> Answer[Any, Any]:
        if request.estimator is not None:
            detail = "A service never runs your estimator. Call `samplewise.plan` here, or give `learner` a name."
            raise InvalidInput("invalid_field", detail, field="learner")
        asked, service = question(request.name), self._connection
        fields = request.parameters.model_dump(mode="json", exclude_unset=True)
        if isinstance(asked, Estimate):
            reply = service.send("POST", f"/v1/estimates/{request.name}", json=fields)
            return Answer(request.parameters, service.understood(asked.result, reply))
        if request.rows is None:
            return _run_job(service, request.name, fields, show)
        del fields["dataset_id"]
        job = service.upload(f"/v1/jobs/{request.name}/upload", request, fields, _only_once())
        return _job_answer(service, request.name, service.follow(job, show))


def _only_once() -> dict[str, str]:
    return {"Idempotency-Key": uuid4().hex}


def _run_job(service: Connection, name: str, fields: dict[str, Any], show: ShowProgress) -> Answer[Any, Any]:
    job = service.send("POST", f"/v1/jobs/{name}", headers=_only_once(), json=fields)
    return _job_answer(service, name, service.follow(job, show))


def _job_answer(service: Connection, name: str, job: dict[str, Any]) -> Answer[Any, Any]:
    asked = question(name)
    parameters = service.understood(asked.parameters, job["parameters"])
    replan = _JobPlan(service, name, job["id"], parameters)
    return Answer(parameters, service.understood(asked.result, job["result"]), job["version"], replan)


@dataclass(frozen=True)
class _JobPlan:
    """Asks for a finished job's plan again."""

    service: Connection
    name: str
    job_id: str
    parameters: Any

    def __call__(self, changes: Mapping[str, Any]) -> Answer[Any, Any]:
        replanning = replanning_of(self.name)
        if again := replanning.rescore(self.parameters, changes):
            return _run_job(self.service, self.name, again.model_dump(mode="json", exclude_none=True), lambda _: None)
        parameters = replanning.change(self.parameters, changes)
        fields = parameters.model_dump(mode="json", include=set(replanning.changes.model_fields))
        reply = self.service.send("POST", f"/v1/jobs/{self.job_id}/plan", json=fields)
        result = self.service.understood(question(self.name).result, reply)
        return Answer(parameters, result, replan=replace(self, parameters=parameters))

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickled result goes without it, and so without the API key."""
        return type(None), ()
