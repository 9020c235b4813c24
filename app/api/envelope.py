"""A job as callers see it."""

import math
from datetime import UTC, datetime
from functools import cache, reduce
from operator import or_
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, computed_field, create_model

from app.api.listing import NextCursor
from app.api.routes import class_name
from app.jobs.job import MERGING_PROGRESS, Status
from app.jobs.planning import job_questions
from samplewise.problem import Problem

RESULT = "The answer, once the job has succeeded."
PARAMETERS = "The request, with every default and the seed filled in."

LEAST_SECONDS, LEAST_PROGRESS = 2, 0.02
"""Before a job has run this long and got this far, its pace says more about starting up than about the work."""


class JobIdentity(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    id: str
    kind: str
    status: Status
    name: str | None = Field(description="The `name` in the request, if it had one.")
    study_id: str | None = Field(description="The study that it is a round of, if any.")


class JobOutcome(BaseModel):
    result: dict[str, Any] | None = Field(description=RESULT)
    parameters: dict[str, Any] = Field(description=PARAMETERS)


class JobState(BaseModel):
    status: Status  # For `seconds_left`. `JobIdentity` gives it its place in the reply.
    error: Problem | None = Field(description="Why the job failed.")
    progress: float = Field(ge=0, le=1, description="The share of the work that is done.")
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None
    expires_at: datetime | None = Field(description="When the finished job is deleted. A study's round is not.")
    version: str = Field(description="The release of Samplewise that ran the job.")

    @computed_field  # type: ignore[prop-decorator]
    @property
    def seconds_left(self) -> int | None:
        """A rough guess from the pace so far. Null if the job is not running, has barely begun or is nearly done."""
        if self.status != "running" or not self.started_at:
            return None
        elapsed = (datetime.now(UTC) - self.started_at).total_seconds()
        if elapsed < LEAST_SECONDS or not LEAST_PROGRESS <= self.progress < MERGING_PROGRESS:
            return None
        return math.ceil(elapsed * (1 - self.progress) / self.progress)


# pydantic lists the last base's fields first, which puts the answer near the top.
class JobReply(JobState, JobOutcome, JobIdentity):
    """The result is served as it was stored, whichever release made it."""


class ListedJob(JobState, JobIdentity):
    summary: str | None = Field(description="The result's summary.")


class JobPage(BaseModel):
    jobs: list[ListedJob] = Field(description="The newest first.")
    next_cursor: NextCursor


@cache
def typed_reply(name: str) -> type[JobReply]:
    """The reply's schema for one kind of job."""
    kind = job_questions()[name]
    fields: dict[str, Any] = {
        "kind": (Literal[name], ...),
        "result": (kind.result | None, Field(description=RESULT)),
        "parameters": (kind.parameters, Field(description=PARAMETERS)),
    }
    return create_model(f"{class_name(name)}Job", __base__=JobReply, **fields)


def any_reply() -> Any:
    """The reply's schema where the job may be of any kind."""
    return Annotated[reduce(or_, map(typed_reply, job_questions())), Field(discriminator="kind")]
