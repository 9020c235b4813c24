"""Jobs that have been submitted."""

import asyncio
from datetime import UTC, datetime
from functools import partial
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Path, Query, Request, Response
from pydantic import BeforeValidator, Field

from app.api import intake
from app.api.dependencies import AppResources, Owner
from app.api.envelope import JobPage, ListedJob, any_reply
from app.api.listing import Paging, page_of_jobs
from app.api.problems import problems
from app.api.routes import DELETION, EXAMPLE_ID, RETRY_AFTER, add_file_routes, file_response
from app.api.waiting import WaitSeconds, job_response
from app.jobs.job import Job, Status
from app.jobs.planning import job_questions
from samplewise.errors import Conflict

JobId = Annotated[str, Path(description="The `id` in the reply to a submission.", examples=[EXAMPLE_ID])]
Kind: Any = Literal[tuple(job_questions())]
WithoutEmpty = BeforeValidator(lambda texts: [text for text in texts if text])


class JobFilter(Paging):
    kind: Annotated[list[Kind], WithoutEmpty] = Field([], description="Only jobs of these kinds.")
    status: Annotated[list[Status], WithoutEmpty] = Field([], description="Only jobs in these states.")
    name: Annotated[list[str], WithoutEmpty] = Field([], description="Only jobs with exactly one of these names.")

    def matches(self, job: Job) -> bool:
        choices = (job.kind, self.kind), (job.status, self.status), (job.name, self.name)
        return all(value in wanted for value, wanted in choices if wanted)


async def list_jobs(query: Annotated[JobFilter, Query()], owner: Owner, resources: AppResources) -> JobPage:
    """Your jobs, the newest first, with each result's summary."""
    jobs, cursor = await resources.listings.run(owner, page_of_jobs, resources.backend, owner, query, query.matches)
    return JobPage(jobs=[ListedJob.model_validate(job) for job in jobs], next_cursor=cursor)


async def get_job(
    request: Request, job_id: JobId, wait: WaitSeconds, owner: Owner, resources: AppResources
) -> Response:
    """The job in any state, with its result once it has succeeded."""
    return await job_response(request, await asyncio.to_thread(resources.backend.jobs.get, job_id, owner), wait)


async def cancel_job(request: Request, job_id: JobId, owner: Owner, resources: AppResources) -> Response:
    """Stop the job. One that has already ended is returned as it is."""
    return await job_response(request, await asyncio.to_thread(resources.backend.jobs.cancel, job_id, owner))


async def delete_job(request: Request, job_id: JobId, owner: Owner, resources: AppResources) -> Response:
    """Stop the job and delete it, with its result and any rows that were sent with it."""
    job = await asyncio.to_thread(resources.backend.jobs.get, job_id, owner)
    if await asyncio.to_thread(resources.studies.has_round, job):
        raise Conflict("job_in_study", "This job is a round of a study. Delete the study, and it goes too.")
    await asyncio.to_thread(resources.backend.jobs.delete, job_id, owner)
    request.scope["job_id"] = job_id
    return Response(status_code=204)


def add_routes(router: APIRouter) -> None:
    one, job = "/v1/jobs/{job_id}", any_reply()
    add = partial(
        router.add_api_route, tags=["Jobs"], responses=problems(404, 422, 503), response_description="The job."
    )
    add(one, get_job, response_model=job, responses={200: {"headers": RETRY_AFTER}} | problems(404, 422, 503))
    add(f"{one}/cancel", cancel_job, methods=["POST"], response_model=job)
    refusals = problems(404, 409, 422, 503)
    add(one, delete_job, responses=refusals, **DELETION)
    add("/v1/jobs", list_jobs, response_description="A page.", responses=problems(422, 503))
    add_file_routes(router, one, _file_route, operation="get_job", whose="A job's", responses=refusals, tags=["Jobs"])


def _file_route(filename: str) -> Any:
    async def render(request: Request, job_id: JobId, owner: Owner, resources: AppResources) -> Response:
        job = await asyncio.to_thread(resources.backend.jobs.get, job_id, owner)
        request.scope["job_id"] = job.id
        if job.status != "succeeded":
            raise Conflict("job_not_succeeded", f"Only a job that has succeeded has files. This one is {job.status}.")
        day = datetime.fromtimestamp(job.created_at, UTC).date()
        content = await resources.subprocesses.run(
            owner, intake.job_file, job.kind, job.parameters, job.result, job.version, filename, day
        )
        return file_response(content, filename)

    return render
