"""The page at `/`: static files that use the public API, and the traits of the metrics that its forms offer."""

from pathlib import Path
from typing import Any

from fastapi import APIRouter, HTTPException
from fastapi.responses import FileResponse

from samplewise.metrics.reported import REPORTED_METRICS
from samplewise.report.html import STYLESHEET

# Spelt out because some systems' own tables call JavaScript plain text, which browsers then refuse to run.
_MEDIA_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
    ".csv": "text/csv",
}
_STATIC = Path(__file__).with_name("static")
_FILES = {path.relative_to(_STATIC).as_posix(): path for path in _STATIC.rglob("*") if path.suffix in _MEDIA_TYPES}
_FILES[STYLESHEET.name] = STYLESHEET
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-cache",
}

router = APIRouter(include_in_schema=False)


@router.get("/")
async def page() -> FileResponse:
    return await static_file("index.html")


@router.get("/static/metrics.json")
async def metrics() -> dict[str, dict[str, Any]]:
    return {
        key: {
            "name": metric.name,
            "task": metric.task,
            "isScore": metric.is_score,
            "isPercent": metric.is_percent,
            "isBounded": metric.link_power is None,
            "takesClass": metric.about is not None or metric.is_one_against_rest,
            "takesOperatingPoint": (metric.confusion, metric.about) == ("recall", "positive"),
        }
        for key, metric in REPORTED_METRICS.items()
    }


@router.get("/static/{name:path}")
async def static_file(name: str) -> FileResponse:
    if name not in _FILES:
        raise HTTPException(404)
    return FileResponse(_FILES[name], media_type=_MEDIA_TYPES[_FILES[name].suffix], headers=_HEADERS)
