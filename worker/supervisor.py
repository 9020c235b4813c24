"""Keeps a pool running beside the API."""

import os
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from app.logs import log
from app.runtime import module_command
from app.settings import PREFIX, Settings

RESTART_SECONDS = 0.5
STOP_SECONDS = 15


@contextmanager
def supervised_pool(settings: Settings) -> Iterator[threading.Event]:
    """Yields an event that is set while the pool's workers are warm. However this process ends, the pool ends too."""
    ready, stopping = threading.Event(), threading.Event()
    environment = os.environ | {
        f"{PREFIX}DATA_DIR": str(settings.data_dir),
        f"{PREFIX}WORKERS": str(settings.workers or ""),
    }
    lifeline, held_end = os.pipe()
    pools: list[subprocess.Popen[bytes]] = []

    def keep_running() -> None:
        while not stopping.is_set():
            with subprocess.Popen(
                module_command("worker"), stdin=lifeline, stdout=subprocess.PIPE, env=environment
            ) as pool:
                pools[:] = [pool]
                assert pool.stdout
                if pool.stdout.readline():
                    ready.set()
                pool.wait()
            ready.clear()
            if not stopping.wait(RESTART_SECONDS) and pool.returncode:
                log.error("the workers' pool died, and will be restarted", exit_code=pool.returncode)

    keeper = threading.Thread(target=keep_running, daemon=True)
    keeper.start()
    try:
        yield ready
    finally:
        stopping.set()
        os.close(held_end)
        keeper.join(STOP_SECONDS)
        for pool in pools:
            pool.kill()
