"""Studies, which follow one growing data set from round to round."""

import asyncio
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Body, Path, Query, Request, Response
from pydantic import BaseModel, Field

from app.api import intake
from app.api.bodies import JsonRoute, UploadRoute
from app.api.dependencies import AppResources, Owner, RequestSpool
from app.api.envelope import typed_reply
from app.api.listing import NextCursor, Paging
from app.api.parameters import example, file_form
from app.api.problems import problems
from app.api.resources import Resources
from app.api.routes import DELETION, EXAMPLE_ID, JOB_ACCEPTED, LOCATION, add_file_routes, file_response, location
from app.api.submission import Order
from app.api.waiting import WaitSeconds, job_response
from app.studies.record import StoredStudy, studies_of
from samplewise.questions.base import LABELLED_ROWS
from samplewise.studies.batches import BatchOptions
from samplewise.studies.study import Round, StudyFields
from samplewise.studies.view import StudyView, report_of

KIND = "learning-curve"
StudyId = Annotated[str, Path(description="The `id` in the reply that made the study.", examples=[EXAMPLE_ID])]
Fields: Any = Annotated[StudyFields, Body(openapi_examples=example({"name": "Weld defects", "target_error": 0.05}))]
BatchForm: Any = file_form("BatchUpload", replace(LABELLED_ROWS, options=BatchOptions), {})


class StudyIdentity(BaseModel):
    id: str
    created_at: datetime
    dataset_id: str | None = Field(description="All rows so far, for other jobs to use. Each batch replaces it.")


class StudyReply(StudyView, StudyIdentity):
    """A study, and where it stands."""


class ListedStudy(StudyIdentity):
    name: str
    rounds: list[Round]


class StudyPage(BaseModel):
    studies: list[ListedStudy] = Field(description="The newest first.")
    next_cursor: NextCursor


async def create_study(
    request: Request, response: Response, fields: Fields, owner: Owner, resources: AppResources
) -> StudyReply:
    """Start a study with a name and any of the pilot job's fields. It is kept until you delete it."""
    study = await asyncio.to_thread(resources.studies.create, owner, fields.model_dump(exclude_unset=True))
    response.headers.update(location(request, f"/v1/studies/{study.id}"))
    return _reply(resources, study)


async def list_studies(paging: Annotated[Paging, Query()], owner: Owner, resources: AppResources) -> StudyPage:
    """Your studies, the newest first, with their rounds."""

    def page() -> StudyPage:
        studies, cursor = paging.page(paging.records(resources.backend.store, StoredStudy, studies_of(owner)))
        listed = [ListedStudy.model_validate(resources.studies.caught_up(one), from_attributes=True) for one in studies]
        return StudyPage(studies=listed, next_cursor=cursor)

    return await resources.listings.run(owner, page)


async def get_study(study_id: StudyId, owner: Owner, resources: AppResources) -> StudyReply:
    """Its rounds, the plan for its present goal, and whether to go on or stop."""
    return await resources.plans.run(owner, lambda: _reply(resources, resources.studies.get(study_id, owner)))


async def change_study(study_id: StudyId, fields: Fields, owner: Owner, resources: AppResources) -> StudyReply:
    """Change the fields given; null restores a default. After the first batch: the name, target, budget and costs."""
    change = partial(resources.studies.change, study_id, owner, fields.model_dump(exclude_unset=True))
    return await resources.plans.run(owner, lambda: _reply(resources, change()))


def delete_study(study_id: StudyId, owner: Owner, resources: AppResources) -> Response:
    """Delete it, with its rows and its rounds' jobs."""
    resources.studies.delete(study_id, owner)
    return Response(status_code=204)


async def add_batch(
    request: Request,
    study_id: StudyId,
    form: BatchForm,
    wait: WaitSeconds,
    spool: RequestSpool,
    resources: AppResources,
) -> Response:
    """Add a file of new rows, or the whole export again. Rows count once, so it is safe to send a file twice."""
    order = Order(KIND, spool.owner, request.scope["request_id"], None, spool)
    return await job_response(request, await resources.batches.add(study_id, order, form.file), wait, 202)


def add_routes(router: APIRouter) -> None:
    every, one = "/v1/studies", "/v1/studies/{study_id}"
    add = partial(router.add_api_route, tags=["Studies"], response_description="The study.")
    created = {201: {"headers": LOCATION}} | problems(413, 415, 422, 429, 503)
    add(every, create_study, methods=["POST"], route_class_override=JsonRoute, status_code=201, responses=created)
    add(every, list_studies, response_description="A page.", responses=problems(422, 503))
    add(one, get_study, responses=problems(404, 422, 503))
    refusals = problems(404, 409, 413, 415, 422, 429, 503)
    add(one, change_study, methods=["PATCH"], route_class_override=JsonRoute, responses=refusals)
    add(one, delete_study, responses=problems(404, 422, 503), **DELETION)
    add(
        f"{one}/batches",
        add_batch,
        methods=["POST"],
        route_class_override=UploadRoute,
        status_code=202,
        response_model=typed_reply(KIND),
        response_description="The job that measures all rows so far. With `Prefer: wait`, it may have ended.",
        responses=JOB_ACCEPTED,
    )
    add_file_routes(
        router,
        one,
        _file_route,
        operation="get_study",
        whose="A study's",
        responses=problems(404, 409, 422, 503),
        tags=["Studies"],
    )


def _file_route(filename: str) -> Any:
    async def render(study_id: StudyId, owner: Owner, resources: AppResources) -> Response:
        studies = resources.studies
        report = await resources.plans.run(owner, lambda: report_of(studies.view(studies.get(study_id, owner))))
        return file_response(await resources.subprocesses.run(owner, intake.render, report, filename), filename)

    return render


def _reply(resources: Resources, study: StoredStudy) -> StudyReply:
    view = resources.studies.view(study)
    return StudyReply(**dict(view), **study.model_dump(include=set(StudyIdentity.model_fields)))
