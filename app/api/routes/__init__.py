"""The HTTP routes, and here what they share. Those of the questions follow from the registry."""

from collections.abc import Callable, Iterable
from typing import Any

from fastapi import APIRouter, Request, Response

from app.api.problems import problems
from samplewise.report.files import FILES
from samplewise.report.html import CONTENT_SECURITY_POLICY

JSON = "application/json"
MULTIPART = "multipart/form-data"
DELETION: dict[str, Any] = {"methods": ["DELETE"], "status_code": 204, "response_description": "It is gone."}

# For the OpenAPI document.
LOCATION = {"Location": {"description": "Where to get it.", "schema": {"type": "string"}}}
RETRY_AFTER = {"Retry-After": {"description": "Seconds to wait before asking again.", "schema": {"type": "integer"}}}
JOB_ACCEPTED = {202: {"headers": LOCATION | RETRY_AFTER}} | problems(404, 413, 415, 422, 429, 503)
EXAMPLE_ID = "3f2b8c1d9e4a4b6f8a7c5d0e1f2a3b4c"


def identifier(name: str) -> str:
    return name.replace("-", "_").replace(".", "_")


def class_name(name: str) -> str:
    return name.title().replace("-", "")


def location(request: Request, path: str) -> dict[str, str]:
    return {"Location": request.scope["root_path"] + path}


def file_response(content: bytes, filename: str) -> Response:
    return Response(content, 200, {"Content-Security-Policy": CONTENT_SECURITY_POLICY}, FILES[filename].media_type)


def add_file_routes(
    router: APIRouter,
    path: str,
    route_for: Callable[[str], Callable[..., Any]],
    *,
    operation: str,
    whose: str,
    responses: dict[int | str, Any],
    filenames: Iterable[str] = FILES,
    note: str = "",
    **options: Any,
) -> None:
    """A route under `path` for each file that a report can be written as. `note` follows each one's description."""
    for filename in filenames:
        file = FILES[filename]
        schema = {"type": "string"} if file.media_type.startswith("text/") else {"type": "string", "format": "binary"}
        reply = {"description": file.description, "content": {file.media_type: {"schema": schema}}}
        router.add_api_route(
            f"{path}/{filename}",
            route_for(filename),
            operation_id=f"{operation}_{identifier(filename)}",
            summary=f"{whose} {filename}",
            description=f"{file.description} {note}".strip(),
            response_class=Response,
            responses={200: reply} | responses,
            **options,
        )
