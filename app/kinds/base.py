"""What every question provides. Routes, commands and contract tests follow from these."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, Generic, TypeVar

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from app.findings import Finding
from app.limits import Limits
from app.report.model import Presentation

if TYPE_CHECKING:
    from app.tables.dataset import Dataset

MAX_LIST_LENGTH = 200
MAX_SIZE = 10**9

Size = Annotated[int, Field(ge=1, le=MAX_SIZE)]
Rate = Annotated[float, Field(ge=0, le=1)]
Seed = Annotated[
    int, Field(ge=0, lt=2**53, description="The same seed gives the same result, on any number of workers.")
]


class Parameters(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Block(BaseModel):
    """A part of a result."""

    model_config = ConfigDict(allow_inf_nan=False, json_schema_serialization_defaults_required=True)


class Result(Block):
    summary: str = Field(description="The answer in a plain sentence or two.")
    findings: list[Finding] = Field(default=[], description="What to know before acting on the answer.")


P = TypeVar("P", bound=Parameters)
R = TypeVar("R", bound=Result)

Partial = Mapping[str, np.ndarray]
"""One shard's output: plain numeric arrays."""

Progress = Callable[[float], None]
"""Takes the share of a shard that is done, and raises when the job is to stop. Cheap to call often."""


@dataclass(frozen=True, kw_only=True)
class Question(Generic[P, R]):
    description: str
    parameters: type[P]
    result: type[R]
    example: Mapping[str, Any]
    present: Callable[[P, R], Presentation] | None = None


@dataclass(frozen=True, kw_only=True)
class Estimate(Question[P, R]):
    """Answered within the request. Where `is_slow`, it may take over a millisecond and must leave the event loop."""

    answer: Callable[[P], R]
    is_slow: Callable[[P], bool] = lambda _: False


@dataclass(frozen=True)
class Context:
    """What a job needs besides its parameters."""

    limits: Limits
    dataset: "Dataset | None" = None


@dataclass(frozen=True)
class Plan(Generic[P]):
    """A checked job: its parameters with every default filled in, and its estimated work on one core."""

    parameters: P
    shards: int
    seconds: float


@dataclass(frozen=True, kw_only=True)
class JobKind(Question[P, R]):
    """Answered by workers.

    `plan` raises for bad input before anything is queued. Shards depend on the parameters and the data alone, so
    any number of workers gives the same result. `merge` gets the shards' outputs in order.
    """

    plan: Callable[[P, Context], Plan[P]]
    run_shard: Callable[[P, Context, int, Progress], Partial]
    merge: Callable[[P, Context, Sequence[Partial]], R]
    warm_up: Callable[[], None] = lambda: None
