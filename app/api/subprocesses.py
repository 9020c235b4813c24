"""Processes that do the API's heavy work, where it cannot hold the API's GIL, fill its memory or crash it."""

import os
import resource
import signal
import socket
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from queue import LifoQueue
from typing import Any, TypeVar, TypeVarTuple

from app.api.fair_queue import FairQueue
from app.logs import configure_logs, log, trace
from app.runtime import begin_loading, finish_loading, module_command, yield_to_api
from app.settings import Settings
from samplewise.errors import LimitExceeded, SamplewiseError, Unavailable
from samplewise.limits import MEBIBYTE
from samplewise.problem import explain

PROCESSES = 4
RETIRE_BYTES = 1024 * MEBIBYTE
"""A process whose memory has peaked above this is replaced, which gives the memory back."""

A = TypeVarTuple("A")
T = TypeVar("T")


class Subprocess:
    """Calls cross a private socket as pickles that this program made. Callers' bytes are only ever values in them."""

    def __init__(self, settings: Settings) -> None:
        ours, theirs = socket.socketpair()
        with theirs:
            self.process = subprocess.Popen(module_command(__name__), stdin=theirs.fileno(), process_group=0)
        self.connection = Connection(ours.detach())
        self.connection.send(settings)

    def stop(self) -> int:
        self.connection.close()
        self.process.kill()
        return self.process.wait()


class Subprocesses:
    """One process is kept warm, and more start when they are needed."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._queue = FairQueue("subprocess", PROCESSES, settings.key_waiting)
        self._running: set[Subprocess] = set()
        self._idle: LifoQueue[Subprocess | None] = LifoQueue()  # None stands for one that has not been started.
        for _ in range(PROCESSES):
            self._idle.put(None)

    def start(self) -> None:
        self._idle.put(self._ensure_alive(self._idle.get()))

    def stop(self) -> None:
        for child in list(self._running):
            child.process.kill()
            child.process.wait()

    async def run(self, owner: str, function: Callable[[*A], T], *arguments: *A) -> T:
        return await self._queue.run(owner, lambda: self._call(function, *arguments))

    def _call(self, function: Callable[[*A], T], *arguments: *A) -> T:
        child = self._idle.get()
        try:
            child = self._ensure_alive(child)
            value, error, is_bloated = self._exchange(child, (function, arguments))
            if is_bloated:
                child.stop()
                child = self._ensure_alive(child)
        finally:
            self._idle.put(child)
        if error:
            raise error
        return value

    def _ensure_alive(self, child: Subprocess | None) -> Subprocess:
        if child and child.process.poll() is None:
            return child
        self._running.discard(child)
        self._running.add(child := Subprocess(self._settings))
        return child

    def _exchange(self, child: Subprocess, call: object) -> tuple[Any, SamplewiseError | None, bool]:
        try:
            child.connection.send(call)
            return child.connection.recv()
        except (EOFError, OSError):
            exit_code = child.stop()
        log.error("a subprocess died", exit_code=exit_code)
        if exit_code == -signal.SIGALRM:
            detail = f"Reading this took longer than the limit `read_seconds` of {self._settings.read_seconds} s."
            raise LimitExceeded("reading_too_slow", detail)
        if exit_code in (-signal.SIGKILL, -signal.SIGTERM):
            raise Unavailable("interrupted", "The process that read this was stopped, perhaps for memory. Try again.")
        raise LimitExceeded("reading_failed", "Reading this crashed: it is damaged, or needs more than `memory_bytes`.")


def _serve(connection: Connection) -> None:
    begin_loading()
    settings: Settings = connection.recv()
    configure_logs(settings.log_level)
    yield_to_api(settings.memory_bytes)

    from app.api.intake import warm_up

    warm_up()
    finish_loading()
    while True:
        function, arguments = connection.recv()
        signal.alarm(settings.read_seconds)
        value = failure = None
        try:
            value = function(*arguments)
        except Exception as error:
            failure = explain(error)
            if failure is not error:
                log.error("a subprocess's call failed", **trace(error))
        signal.alarm(0)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        connection.send((value, failure, peak > RETIRE_BYTES))
        del arguments, value, failure


if __name__ == "__main__":
    with suppress(EOFError, ConnectionError):
        _serve(Connection(os.dup(0)))
