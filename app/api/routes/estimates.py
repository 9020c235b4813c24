"""Questions that are answered within the request."""

from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Request, Response
from fastapi.routing import APIRoute

from app.api import intake
from app.api.bodies import JsonRoute, UploadRoute
from app.api.dependencies import AppResources, Owner
from app.api.intake import Asked
from app.api.parameters import file_form, json_body, query_string
from app.api.problems import problems
from app.api.resources import resources_of
from app.api.routes import add_file_routes, class_name, file_response, identifier
from samplewise.form_fields import fields_beside_file, fits_query
from samplewise.models import Parameters, Result
from samplewise.questions.base import Estimate
from samplewise.questions.registry import TITLES
from samplewise.report.files import FILES
from samplewise.validation import validate

PATH = "/v1/estimates"


@dataclass(frozen=True)
class Source:
    """One way to send an estimate its input. A route's parameter with this `annotation` receives it."""

    name: str
    method: str
    path: str
    operation: str
    annotation: Any
    route_class: type[APIRoute] = APIRoute
    refusals: tuple[int, ...] = ()

    def asked(self, given: Parameters | Asked) -> Asked:
        return given if isinstance(given, Asked) else Asked(self.name, given)


def add_routes(router: APIRouter) -> None:
    """Routes are tried in order, so those that are asked most often go first."""
    estimates = intake.estimates().items()
    by_json = [_by_json(name, estimate) for name, estimate in estimates]
    by_query = [_by_query(name, estimate) for name, estimate in estimates if fits_query(estimate.parameters)]
    by_upload = [_by_upload(name, estimate) for name, estimate in estimates if estimate.file]
    for source in (*by_json, *by_query, *by_upload):
        _add_answer(router, source)
    for source in (*by_json, *by_upload):
        _add_files(router, source)


def _by_json(name: str, estimate: Estimate[Any, Any]) -> Source:
    return Source(name, "POST", f"{PATH}/{name}", identifier(name), json_body(estimate), JsonRoute, (413, 415, 503))


def _by_query(name: str, estimate: Estimate[Any, Any]) -> Source:
    return Source(name, "GET", f"{PATH}/{name}", f"{identifier(name)}_by_query", query_string(estimate))


def _by_upload(name: str, estimate: Estimate[Any, Any]) -> Source:
    assert estimate.file and estimate.file.read
    read_file = estimate.file.read
    Form: Any = file_form(f"{class_name(name)}Upload", estimate.file, fields_beside_file(estimate))

    async def read(form: Form, owner: Owner, resources: AppResources) -> Asked:
        from_file = await resources.submissions.read_file(owner, form.file, partial(read_file, form.file, form.fields))
        return Asked(name, validate(estimate.parameters, {**from_file.fields, **form.fields}), from_file.findings)

    path, operation = f"{PATH}/{name}/upload", f"upload_{identifier(name)}"
    return Source(name, "POST", path, operation, Annotated[Asked, Depends(read)], UploadRoute, (413, 415, 429, 503))


def _add_answer(router: APIRouter, source: Source) -> None:
    estimate = intake.estimates()[source.name]
    Given: Any = source.annotation

    # Each dependency here would cost more time than most estimates take.
    async def answer(request: Request, given: Given) -> Result:
        asked = source.asked(given)
        if estimate.is_slow(asked.parameters):
            return await resources_of(request).slow_estimates.run(request.user, asked.result)
        return asked.result()

    router.add_api_route(
        source.path,
        answer,
        methods=[source.method],
        route_class_override=source.route_class,
        operation_id=source.operation,
        summary=TITLES[source.name],
        description=estimate.description,
        response_model=estimate.result,
        response_description="The answer.",
        responses=problems(422, *source.refusals),
        tags=["Estimates"],
    )


def _add_files(router: APIRouter, source: Source) -> None:
    add_file_routes(
        router,
        source.path,
        partial(_file_route, source),
        operation=source.operation,
        whose=f"{TITLES[source.name]}:",
        responses=problems(422, *source.refusals),
        filenames=FILES if intake.estimates()[source.name].has_chart else ["report.html"],
        note=f"Takes the same body as `{source.path}`.",
        methods=[source.method],
        route_class_override=source.route_class,
        tags=["Estimates as files"],
    )


def _file_route(source: Source, filename: str) -> Any:
    Given: Any = source.annotation

    async def render(given: Given, owner: Owner, resources: AppResources) -> Response:
        content = await resources.subprocesses.run(owner, intake.estimate_file, source.asked(given), filename)
        return file_response(content, filename)

    return render
