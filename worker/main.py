"""The life of a pool's process."""

import signal
from collections.abc import Callable

from app.settings import Settings


def run_workers(
    settings: Settings,
    is_abandoned: Callable[[], bool] = lambda: False,
    on_healthy: Callable[[], object] = lambda: None,
) -> None:
    signals: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # Respect nohup.
            signal.signal(number, lambda received, _: signals.append(received))

    from worker.pool import Pool

    Pool(settings).run(lambda: bool(signals) or is_abandoned(), on_healthy)
