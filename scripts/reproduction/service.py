"""The few calls to a running service that the reproduction makes."""

from pathlib import Path
from typing import Any

import httpx


class Service:
    def __init__(self, url: str) -> None:
        self._http = httpx.Client(base_url=url, headers={"Prefer": "wait=30"}, timeout=300, trust_env=False)

    def estimate(self, name: str, **fields: Any) -> dict[str, Any]:
        return self._call("POST", f"/v1/estimates/{name}", json=fields).json()

    def upload(self, path: Path) -> str:
        with path.open("rb") as file:
            return self._call("POST", "/v1/datasets", files={"file": file}).json()["id"]

    def finish(self, kind: str, **fields: Any) -> dict[str, Any]:
        job = self._call("POST", f"/v1/jobs/{kind}", json=fields).json()
        while job["status"] in ("queued", "running"):
            job = self._call("GET", f"/v1/jobs/{job['id']}").json()
        if job["status"] != "succeeded":
            raise SystemExit(f"A {kind} job ended as {job['status']}: {job['error']}")
        return job

    def run(self, kind: str, **fields: Any) -> dict[str, Any]:
        return self.finish(kind, **fields)["result"]

    def file(self, job: dict[str, Any], name: str) -> bytes:
        return self._call("GET", f"/v1/jobs/{job['id']}/{name}").content

    def _call(self, method: str, path: str, **request: Any) -> httpx.Response:
        reply = self._http.request(method, path, **request)
        if reply.is_error:
            raise SystemExit(f"{method} {path}: {reply.text}")
        return reply
