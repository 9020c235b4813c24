"""Every error reply is a problem document."""

from http import HTTPStatus
from typing import Any

from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from samplewise.errors import SamplewiseError
from samplewise.problem import Problem
from samplewise.validation import first_cause

MEDIA_TYPE = "application/problem+json"
HEADERS = {401: {"WWW-Authenticate": "Bearer"}} | {status: {"Retry-After": "2"} for status in (429, 503)}

MEANINGS = {
    400: "The request is not valid HTTP, or its URL or headers are too long.",
    401: "The API key is missing or not known.",
    403: "The request comes from a foreign web page, or names a foreign host.",
    404: "The job, data set or study is unknown, has expired, or belongs to another key.",
    409: "The job, data set or study is not in a state that allows this.",
    413: "The body is past a size limit.",
    415: "The body or the file is in a format that is not read.",
    422: "The input is wrong, or past a limit. `field`, or `row` and `column`, say where.",
    429: "The key's quota is used up. Try again after `Retry-After` seconds.",
    503: "The store is down, the disk is full or the queue is full. Try again after `Retry-After` seconds.",
}


def problem_response(error: SamplewiseError, status: int | None = None) -> Response:
    problem = Problem.of(error, status)
    return Response(problem.model_dump_json(), problem.status, HEADERS.get(problem.status), MEDIA_TYPE)


def problems(*statuses: int) -> dict[int | str, dict[str, Any]]:
    """A route's error replies, for its documentation."""
    content = {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
    return {
        status: {"description": MEANINGS[status], "content": content} for status in sorted({400, 401, 403, *statuses})
    }


async def on_invalid_parameter(_request: Request, error: RequestValidationError) -> Response:
    # FastAPI begins each location with "query", "path" or "header".
    return problem_response(first_cause([cause | {"loc": cause["loc"][1:]} for cause in error.errors()]))


async def on_routing_error(request: Request, error: HTTPException) -> Response:
    status = HTTPStatus(error.status_code)
    detail = f"{status.phrase}. The routes are listed at /docs."
    response = problem_response(SamplewiseError(status.name.lower(), detail), status.value)
    response.headers.update(error.headers or {})
    if status == HTTPStatus.METHOD_NOT_ALLOWED:
        # The router names only the methods of the first route that has the path.
        path = getattr(request.scope.get("route"), "path", None)
        routes = [route for route in request.app.routes if isinstance(route, APIRoute) and route.path == path]
        if methods := {method for route in routes for method in route.methods or ()}:
            response.headers["Allow"] = ", ".join(sorted(methods))
    return response
