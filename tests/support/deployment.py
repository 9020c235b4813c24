"""The two ways to run, behind one face, so that each test of jobs runs on both."""

import signal
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import psutil

from tests.support.service import Redis, Service, Workers, eventually


def right_draws(seed=0, shards=1):
    """What an undisturbed drill answers."""
    return [int(np.random.default_rng([seed, shard]).integers(10**9, size=1)[0]) for shard in range(shards)]


class Gate:
    """Holds a drill's shards until it is opened, and records their attempts."""

    def __init__(self, folder: Path):
        self.folder = folder
        folder.mkdir(exist_ok=True)

    def __str__(self):
        return str(self.folder)

    def attempts(self):
        """The process of each attempt, the oldest first."""
        names = sorted((file.name.split(".") for file in self.folder.glob("*.attempt")), key=lambda name: name[2])
        return [int(name[1]) for name in names]

    def reached(self, count=1):
        """The process of the latest attempt, once there have been `count`."""
        eventually(lambda: len(self.attempts()) >= count)
        return psutil.Process(self.attempts()[-1])

    def open(self):
        (self.folder / "open").touch()


class Deployment(ExitStack):
    """Two workers: under `serve` when embedded, and else in a `samplewise worker` beside Redis and the API."""

    def __init__(self, folder, on_redis, **settings):
        super().__init__()
        self.redis = self.enter_context(Redis(folder)) if on_redis else None
        settings = {"drill": True, "redis_url": self.redis and self.redis.url} | settings
        self.api = self.enter_context(Service(folder, workers=0 if on_redis else 2, **settings))
        self.workers = self.enter_context(Workers(folder, workers=2, **settings)) if on_redis else None
        self.programs = [program for program in (self.redis, self.workers, self.api) if program]

    def start(self):
        """Start whatever is not running."""
        for program in self.programs:
            if not program.process or program.process.poll() is not None:
                program.start()
        for program in self.programs:
            program.ready()
        return self

    def pool(self):
        return self.workers.process if self.workers else self.api.pool()

    def kill_everything(self):
        for program in self.programs:
            program.kill_all()

    def stop_workers_cleanly(self):
        assert (self.workers or self.api).stop(signal.SIGTERM) == 0

    def logs(self):
        return "".join(program.log.read_text() for program in (self.api, self.workers) if program)
