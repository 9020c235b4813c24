"""Routes for operators."""

import asyncio

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST
from pydantic import BaseModel, Field

from app.api.dependencies import AppResources
from app.api.problems import problems
from samplewise import __version__
from samplewise.errors import Unavailable


class Health(BaseModel):
    status: str
    version: str


class Readiness(Health):
    workers: int = Field(description="Worker processes that are ready, on all machines.")
    warnings: list[str] = Field(description="What the operator should put right, though jobs still run.")


async def get_health() -> Health:
    """Answers as long as the process does. Needs no key."""
    return Health(status="ok", version=__version__)


async def get_readiness(request: Request, resources: AppResources) -> Readiness:
    """200 when the store and the storage take writes and have room, and this process's own workers are warm.

    Needs no key.
    """
    backend = resources.backend
    await asyncio.to_thread(backend.require_writable)
    if not request.app.state.are_workers_ready():
        raise Unavailable("workers_starting", "The workers are starting. Jobs are accepted, and wait for them.")
    workers, warnings = await asyncio.to_thread(lambda: (backend.count_workers(), backend.warnings()))
    return Readiness(status="ready", version=__version__, workers=workers, warnings=warnings)


async def get_metrics(resources: AppResources) -> Response:
    """Requests, queue depth, job times and retries, for Prometheus."""
    exposition = await asyncio.to_thread(resources.metrics.exposition, resources.backend)
    return Response(exposition, media_type=CONTENT_TYPE_LATEST)


def add_routes(router: APIRouter) -> None:
    router.get("/healthz", responses=problems(), tags=["Operations"])(get_health)
    router.get("/readyz", responses=problems(503), tags=["Operations"])(get_readiness)
    router.get("/metrics", response_class=PlainTextResponse, responses=problems(), tags=["Operations"])(get_metrics)
