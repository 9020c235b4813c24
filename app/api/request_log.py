"""Gives every request an id, a line in the log and a place in the metrics."""

import random
import re
import time
from http import HTTPMethod

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.api.metrics import Metrics
from app.logs import log

REQUEST_ID = re.compile(rb"[\w.-]{1,64}")
QUIET_ROUTES = ("/healthz", "/readyz", "/metrics")
METHODS = frozenset(HTTPMethod)
CLIENT_CLOSED = 499
LOGGED = ("request_id", "user", "job_id", "problem")
"""What the log takes from the request's scope, where it has been put."""


class RequestLog:
    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app, self._metrics = app, metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        start = time.perf_counter()
        given = dict(scope["headers"]).get(b"x-request-id", b"")
        request_id = scope["request_id"] = given.decode() if REQUEST_ID.fullmatch(given) else random.randbytes(8).hex()

        async def send_marked(message: Message) -> None:
            if message["type"] == "http.response.start":
                scope["status"] = message["status"]
                marks = (b"x-request-id", request_id.encode()), (b"x-content-type-options", b"nosniff")
                message["headers"] = [*message.get("headers", ()), *marks]
            await send(message)

        await self._app(scope, receive, send_marked)
        return self._record(scope, scope.get("status", CLIENT_CLOSED), time.perf_counter() - start)

    def _record(self, scope: Scope, status: int, seconds: float) -> None:
        """Names the route by its pattern, since a path or a query string can hold a caller's data."""
        route = getattr(scope.get("route"), "path", "other")
        method = scope["method"] if scope["method"] in METHODS else "other"
        self._metrics.count_request(method, route, status, seconds)
        known = {name: scope[name] for name in LOGGED if name in scope}
        write = log.debug if route in QUIET_ROUTES else log.info
        write("request", method=method, route=route, status=status, ms=round(1000 * seconds, 2), **known)
