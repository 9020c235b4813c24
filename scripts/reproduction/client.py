"""The command line's client, with jobs run to their result."""

import os
from pathlib import Path
from typing import Any

from app.cli.remote import Service


class Client(Service):
    def __init__(self, url: str) -> None:
        super().__init__(url, os.environ.get("SAMPLEWISE_API_KEY"))

    def run(self, kind: str, file: Path | None = None, **fields: Any) -> dict[str, Any]:
        job = self.upload(kind, fields, file) if file else self.submit(kind, fields)
        return self.follow(job, lambda _: None)["result"]
