"""Submitting jobs."""

from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Header, Request, Response

from app.api.bodies import JobJsonRoute, UploadRoute
from app.api.dependencies import AppResources, RequestSpool
from app.api.envelope import typed_reply
from app.api.parameters import file_form, json_body
from app.api.routes import JOB_ACCEPTED, class_name, identifier
from app.api.submission import Order
from app.api.waiting import WaitSeconds, job_response
from app.jobs.planning import job_questions
from samplewise.errors import InvalidInput
from samplewise.form_fields import fields_beside_file
from samplewise.questions.base import JobQuestion
from samplewise.questions.registry import TITLES

MAX_KEY_LENGTH = 255

IdempotencyKey = Annotated[
    str,
    Header(
        alias="Idempotency-Key",
        description="Sending the same request again with the same key returns the first job.",
        json_schema_extra={"maxLength": MAX_KEY_LENGTH},
        default_factory=str,
    ),
]


def add_routes(router: APIRouter) -> None:
    for name, kind in job_questions().items():
        _add_kind(router, name, kind)


def _add_kind(router: APIRouter, name: str, kind: JobQuestion[Any, Any]) -> None:
    async def take_order(request: Request, spool: RequestSpool, key: IdempotencyKey) -> Order:
        if len(key) > MAX_KEY_LENGTH:
            detail = f"An Idempotency-Key has at most {MAX_KEY_LENGTH} characters."
            raise InvalidInput("invalid_field", detail, field="Idempotency-Key")
        return Order(name, spool.owner, request.scope["request_id"], key or None, spool)

    Ordered: Any = Annotated[Order, Depends(take_order)]
    add = partial(
        router.add_api_route,
        methods=["POST"],
        status_code=202,
        description=kind.description,
        response_model=typed_reply(name),
        response_description="The job. With `Prefer: wait`, it may have ended.",
        responses=JOB_ACCEPTED,
        tags=["Jobs"],
    )
    Body: Any = json_body(kind)

    async def by_json(
        request: Request, parameters: Body, wait: WaitSeconds, order: Ordered, resources: AppResources
    ) -> Response:
        job = await resources.submissions.submit_json(order, parameters, request.state.sent)
        return await job_response(request, job, wait, 202)

    path, operation = f"/v1/jobs/{name}", identifier(name)
    add(path, by_json, route_class_override=JobJsonRoute, operation_id=f"submit_{operation}", summary=TITLES[name])
    if not (kind.file and kind.takes_rows):
        return
    Form: Any = file_form(f"{class_name(name)}Upload", kind.file, fields_beside_file(kind))

    async def by_upload(
        request: Request, form: Form, wait: WaitSeconds, order: Ordered, resources: AppResources
    ) -> Response:
        job = await resources.submissions.submit_upload(order, form.file, form.fields)
        return await job_response(request, job, wait, 202)

    title = f"{TITLES[name]}, from a file"
    add(
        f"{path}/upload", by_upload, route_class_override=UploadRoute, operation_id=f"upload_{operation}", summary=title
    )
