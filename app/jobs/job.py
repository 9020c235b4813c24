"""A job's record, and every change that can happen to it. Nothing here touches a store, a file or a clock.

A job is done in steps: its shards, which are independent parts numbered from 0, and then the merge of their outputs.
A step is *queued* while its message waits in Celery, and *leased* while a worker runs it. A lease is a worker's claim
on a step, which lapses unless it is renewed. A job's *turn* is the time at which it is next owed a worker.
"""

from typing import Any, ClassVar, Literal

from pydantic import BaseModel, Field

from app.jobs.store.base import Indexes, Record
from samplewise.errors import SamplewiseError
from samplewise.findings import Finding
from samplewise.problem import Problem

Status = Literal["queued", "running", "succeeded", "failed", "canceled"]

MAX_TRIES = 3
MERGING_PROGRESS = 0.99
"""A job's progress rests here while its shards are merged, and their pace does not say how long that takes."""
MERGE, PREPARE = -1, -2
"""The steps that are not shards. PREPARE divides a job into shards again when it restarts."""

UNFINISHED = "unfinished"
UNSTARTED = "unstarted"
EXPIRING = "expiring-jobs"
# These are kept apart for each release. See `of_release`.
LINE = "line"  # Jobs with shards still to queue, by turn.
UNQUEUED = "unqueued"  # Those of them that have no step queued.
QUEUED = "queued"  # By when their oldest message was sent.
LEASED = "leased"  # By when their first lease lapses.
IN_FLIGHT = "in-flight"  # By their number of queued and leased steps.

LOSSES = {
    "job_crashed": "The job's process died, or ran out of memory,",
    "job_timed_out": "The job ran far past its estimated time",
    "worker_lost": "The job's worker stopped answering",
}


def of_release(index: str, version: str) -> str:
    return f"{index}:{version}"


def listed_for(owner: str) -> str:
    return f"jobs-of:{owner}"


def unfinished_of(owner: str) -> str:
    return f"unfinished-of:{owner}"


def readers_of(dataset_id: str) -> str:
    return f"readers-of:{dataset_id}"


def rounds_of(study_id: str) -> str:
    return f"rounds-of:{study_id}"


def study_sizes_of(owner: str) -> str:
    """Studies and their rounds' jobs, by the bytes that they count towards the quota."""
    return f"study-bytes-of:{owner}"


class Lease(BaseModel):
    shard: int  # Or MERGE, or PREPARE.
    expires_at: float
    progress: float = 0


class Job(Record):
    """Each attempt at a step holds a lease under its own token, and can change nothing once the lease is gone.

    A change returns whether it applied. Format 2 differs from format 1 only in how an unfinished job is scheduled, so a
    job that has ended is stored as format 1, which every release can read.
    """

    prefix: ClassVar[str] = "job"
    latest_format: ClassVar[int] = 2

    format: int = 2
    kind: str
    owner: str
    parameters: dict[str, Any]
    version: str
    request_id: str
    fingerprint: str | None = None
    dataset_id: str | None = None
    owns_dataset: bool = False
    study_id: str | None = None  # A study's round lives as long as the study.
    findings: list[Finding] = Field(default_factory=list)  # About a study's batch, for the result.
    kept_work: list[str] = Field(default_factory=list)  # What earlier jobs had left when this one was divided.

    status: Status = "queued"
    progress: float = 0
    result: dict[str, Any] | None = None
    result_bytes: int = 0  # With the measurement.
    error: Problem | None = None
    created_at: float
    started_at: float | None = None
    finished_at: float | None = None
    retention_seconds: float

    partials_id: str
    shards: int
    shard_seconds: float
    turn: float
    next_shard: int = 0
    queued: dict[int, float] = Field(default_factory=dict)  # When each step's message was sent.
    leases: dict[str, Lease] = Field(default_factory=dict)
    returned_shards: list[int] = Field(default_factory=list)  # In format 1 only.
    losses: dict[int, int] = Field(default_factory=dict)

    @property
    def is_over(self) -> bool:
        return self.finished_at is not None

    @property
    def expires_at(self) -> float | None:
        return None if self.finished_at is None or self.study_id else self.finished_at + self.retention_seconds

    @property
    def unsent_shards(self) -> int:
        return 0 if self.is_over else self.shards - self.next_shard

    @property
    def name(self) -> str | None:
        return self.parameters.get("name")

    @property
    def summary(self) -> str | None:
        return self.result["summary"] if self.result else None

    def indexes(self) -> Indexes:
        indexes = {listed_for(self.owner): -self.created_at}
        if self.study_id:
            indexes |= {rounds_of(self.study_id): self.created_at, study_sizes_of(self.owner): self.result_bytes}
        if self.is_over:
            return indexes if self.expires_at is None else indexes | {EXPIRING: self.expires_at}
        indexes[UNFINISHED] = indexes[unfinished_of(self.owner)] = self.created_at
        if self.dataset_id:
            indexes[readers_of(self.dataset_id)] = self.created_at
        if self.status == "queued":
            indexes[UNSTARTED] = self.created_at
        return {**indexes, **(self._format_1_schedule() if self.format == 1 else self._schedule())}

    def queue_shards(self, count: int, now: float) -> bool:
        """The job then goes to the back of the line, by the length of one shard, so that small jobs get in between."""
        if not (count := min(count, self.unsent_shards)):
            return False
        self.queued |= dict.fromkeys(range(self.next_shard, self.next_shard + count), now)
        self.next_shard, self.turn = self.next_shard + count, now + self.shard_seconds
        return True

    def queue_again(self, now: float, sent_before: float) -> bool:
        """For steps whose messages seem to be lost."""
        lost = [step for step, sent_at in self.queued.items() if sent_at <= sent_before]
        self.queued |= dict.fromkeys(lost, now)
        return bool(lost)

    def claim(self, step: int, token: str, now: float, lease_seconds: float) -> bool:
        """Only a queued step can be claimed, which makes a repeated or stale message harmless."""
        if token in self.leases:  # The reply to an earlier try was lost.
            return True
        if self.queued.pop(step, None) is None:
            return False
        self.leases[token] = Lease(shard=step, expires_at=now + lease_seconds)
        self.status, self.started_at, self.turn = "running", self.started_at or now, now + self.shard_seconds
        return True

    def renew(self, token: str, now: float, lease_seconds: float) -> bool:
        if lease := self.leases.get(token):
            lease.expires_at = now + lease_seconds
        return lease is not None

    def report(self, token: str, progress: float) -> bool:
        if lease := self.leases.get(token):
            lease.progress = min(1.0, max(0.0, progress))
            self._advance()
        return lease is not None

    def finish_shard(self, token: str, now: float) -> bool:
        if not self.leases.pop(token, None):
            return False
        self._advance()
        if not (self.unsent_shards or self.queued or self.leases):
            self.queued[MERGE] = now
        return True

    def release(self, token: str, now: float, loss: str | None = None) -> bool:
        """Queue a step again. With a `loss`, one of LOSSES, the attempt counts as a try."""
        if not (lease := self.leases.pop(token, None)):
            return False
        self.queued[lease.shard] = now
        if loss:
            self.losses[lease.shard] = self.losses.get(lease.shard, 0) + 1
            if self.losses[lease.shard] >= MAX_TRIES:
                self.error = Problem.of(SamplewiseError(loss, f"{LOSSES[loss]} on the last of {MAX_TRIES} tries."))
                self._end("failed", now)
        return True

    def release_expired(self, now: float) -> bool:
        expired = [token for token, lease in self.leases.items() if lease.expires_at <= now]
        for token in expired:
            self.release(token, now, "worker_lost")
        return bool(expired)

    def restart(self, version: str, partials_id: str, now: float) -> bool:
        """Drop all work so far. The release `version` will divide the job in its own way."""
        if self.is_over:
            return False
        self.format, self.version, self.partials_id = self.latest_format, version, partials_id
        self.next_shard, self.returned_shards, self.leases, self.losses = self.shards, [], {}, {}
        self.queued, self.kept_work = {PREPARE: now}, []
        return True

    def divide(self, token: str, parameters: dict[str, Any], shards: int, seconds: float, partials_id: str) -> bool:
        """The end of PREPARE. `seconds` is for one shard."""
        if not self.leases.pop(token, None):
            return False
        self.parameters, self.partials_id = parameters, partials_id
        self.shards, self.shard_seconds, self.next_shard = shards, seconds, 0
        return True

    def succeed(self, token: str, now: float, result: dict[str, Any], result_bytes: int = 0) -> bool:
        if token not in self.leases:
            return False
        self.result, self.result_bytes, self.progress = result, result_bytes, 1
        return self._end("succeeded", now)

    def fail(self, token: str, now: float, error: Problem) -> bool:
        if token not in self.leases:
            return False
        self.error = error
        return self._end("failed", now)

    def cancel(self, now: float) -> bool:
        return not self.is_over and self._end("canceled", now)

    def _end(self, status: Status, now: float) -> bool:
        self.format, self.status, self.finished_at, self.queued, self.leases = 1, status, now, {}, {}
        return True

    def _advance(self) -> None:
        if any(lease.shard < 0 for lease in self.leases.values()):
            return
        finished = self.next_shard - len(self.queued) - len(self.leases)
        share = (finished + sum(lease.progress for lease in self.leases.values())) / self.shards
        self.progress = max(self.progress, min(round(share, 3), MERGING_PROGRESS))

    def _schedule(self) -> Indexes:
        scores = {UNFINISHED: self.created_at}
        if self.unsent_shards:
            scores[LINE] = self.turn
        if self.unsent_shards and not self.queued:
            scores[UNQUEUED] = self.turn
        if self.queued:
            scores[QUEUED] = min(self.queued.values())
        if self.leases:
            scores[LEASED] = min(lease.expires_at for lease in self.leases.values())
        if self.queued or self.leases:
            scores[IN_FLIGHT] = len(self.queued) + len(self.leases)
        return {of_release(index, self.version): score for index, score in scores.items()}

    def _format_1_schedule(self) -> Indexes:
        """Where 0.1.0 listed an unfinished job, so that its entries go when it is adopted or cancelled."""
        scores = {"claimable": self.turn} if self.unsent_shards or self.returned_shards else {}
        return scores | ({LEASED: min(lease.expires_at for lease in self.leases.values())} if self.leases else {})
