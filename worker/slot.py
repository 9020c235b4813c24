"""What a worker shares with the pool that watches it."""

import ctypes
import time


class Revoked(BaseException):
    """The attempt has lost its lease. Not an Exception, so that no kernel takes it for a failure of its own."""


class Slot(ctypes.Structure):
    """Shared memory, which the pool can read while the worker holds its GIL, and after the worker has died.

    Each field has one writer. The worker writes `job_id` before `token`, and the pool reads them the other way round.
    """

    _fields_ = (
        ("is_ready", ctypes.c_bool),
        ("job_id", ctypes.c_char * 64),
        ("token", ctypes.c_int64),  # From just before a claim until the attempt is over; else 0.
        ("deadline", ctypes.c_double),  # From just after a claim, on the monotonic clock; else 0.
        ("progress", ctypes.c_double),
        ("revoked_token", ctypes.c_int64),  # Written by the pool.
        ("is_closing", ctypes.c_bool),  # Written by the pool.
    )

    def begin(self, job_id: str, token: int) -> None:
        self.job_id, self.progress = job_id.encode(), 0.0
        self.token = token

    def allow(self, seconds: float) -> None:
        self.deadline = time.monotonic() + seconds

    def end(self) -> None:
        self.deadline = 0.0
        self.token = 0

    def report(self, progress: float) -> None:
        if self.revoked_token == self.token:
            raise Revoked
        self.progress = progress
