"""The pool as `samplewise serve` runs it: it says when it is ready, and stops when its standard input closes."""

import os
import select
import sys
from functools import cache

from app.logs import configure_logs
from app.runtime import begin_loading
from app.settings import load_settings
from worker.main import run_workers

if __name__ == "__main__":
    begin_loading()
    settings = load_settings()
    configure_logs(settings.log_level)
    run_workers(
        settings,
        is_abandoned=lambda: bool(select.select([sys.stdin], [], [], 0)[0]),
        on_healthy=cache(lambda: os.write(1, b"ready\n")),
    )
