"""What every question provides. Routes, commands and contract tests follow from these."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Generic, Protocol, TypeVar

import numpy as np

from samplewise.data_file import DataFile
from samplewise.findings import Finding
from samplewise.limits import Limits
from samplewise.models import Parameters, Result
from samplewise.report.model import Presentation
from samplewise.tables.options import FileOptions

if TYPE_CHECKING:
    from samplewise.learners.estimator import CallersEstimator
    from samplewise.tables.dataset import Dataset
    from samplewise.tables.sample import Sample

P = TypeVar("P", bound=Parameters)
R = TypeVar("R", bound=Result)

ShardOutput = Mapping[str, np.ndarray]
"""One shard's output: plain numeric arrays."""

Progress = Callable[[float], None]
"""Takes the share of a shard that is done, and raises when the job is to stop. Cheap to call often."""


@dataclass(frozen=True)
class FileFields:
    """The fields that a file gave, and what there is to say about how it was read."""

    fields: Mapping[str, Any]
    findings: Sequence[Finding]


@dataclass(frozen=True, kw_only=True)
class FileInput:
    """The file that a question takes. Without `read`, it holds labelled rows and becomes the job's data set."""

    holds: str
    """Completes "A table of ..."."""
    replaces: tuple[str, ...]
    """The fields that the file stands in for."""
    example: str
    options: type[FileOptions] = FileOptions
    """The fields that say how to read it."""
    read: Callable[[DataFile, Mapping[str, Any], Limits], FileFields] | None = None
    """Also gets the fields that came with the file, which are not checked yet."""


LABELLED_ROWS = FileInput(
    holds="labelled samples, one per row",
    replaces=("dataset_id", "X", "y"),
    example="width,height,label\n" + "".join(f"{i % 7 + i % 2 * 3}.5,{i * i % 83},{'ab'[i % 2]}\n" for i in range(40)),
)


@dataclass(frozen=True, kw_only=True)
class Question(Generic[P, R]):
    description: str
    parameters: type[P]
    result: type[R]
    example: Mapping[str, Any]
    present: Callable[[P, R], Presentation] | None = None
    has_chart: bool = False
    file: FileInput | None = None

    @property
    def takes_rows(self) -> bool:
        """Whether it works on a data set of labelled rows."""
        return self.file is not None and self.file.read is None


@dataclass(frozen=True, kw_only=True)
class Estimate(Question[P, R]):
    """Answered within the request. Where `is_slow`, it may take over a millisecond and must leave the event loop."""

    answer: Callable[[P], R]
    is_slow: Callable[[P], bool] = lambda _: False


class KeptWork(Protocol):
    """Outputs of earlier jobs on the same data set, by keys that the question gives them. A dict will do.

    The keys that it has decide a job's shards, so they must be the same at every step of the job.
    """

    def __contains__(self, key: str, /) -> bool: ...

    def __getitem__(self, key: str, /) -> ShardOutput: ...

    def __setitem__(self, key: str, output: ShardOutput, /) -> None: ...


@dataclass(frozen=True)
class Context:
    """What a job needs besides its parameters."""

    limits: Limits
    dataset: "Dataset | None" = None
    sample: "Sample | None" = None
    """Takes the place of the data set, for a job on the same columns as an earlier one."""
    estimator: "CallersEstimator | None" = None
    """Takes the place of the `learner` field. A service never has one."""
    findings: Sequence[Finding] = ()
    """What is known about the rows from outside their table, such as how a study's last batch differed."""
    kept: KeptWork = field(default_factory=dict[str, ShardOutput], compare=False)
    memo: dict[str, Any] = field(default_factory=dict, compare=False)
    """What a question keeps from one shard of a job to the next."""


@dataclass(frozen=True)
class Workload(Generic[P]):
    """A checked job: its parameters with every default filled in, and its estimated work on one core."""

    parameters: P
    shards: int
    seconds: float


@dataclass(frozen=True, kw_only=True)
class Replanning(Generic[P, R]):
    """How a finished job answers other values of some fields, from what it kept and without its rows."""

    changes: type[Parameters]
    """Those fields, all optional."""
    example: Mapping[str, Any]
    format: int
    """Of the text that `keep` makes of a fresh result. Studies never expire, so a new one needs a migration."""
    keep: Callable[[R], str]
    change: Callable[[P, Mapping[str, Any]], P]
    """Raises for a change that needs a new job."""
    answer: Callable[[P, str], R]
    goal_changes: type[Parameters]
    """`changes`, and the fields that a new job can answer from kept work."""
    rescore: Callable[[P, Mapping[str, Any]], P | None]
    """The parameters of that new job, or None where `change` will do."""


@dataclass(frozen=True, kw_only=True)
class JobQuestion(Question[P, R]):
    """Answered by workers.

    `prepare` raises for bad input before anything is queued. Shards depend on the parameters and the context
    alone, so any number of workers gives the same result. `merge` gets the shards' outputs in order.
    """

    prepare: Callable[[P, Context], Workload[P]]
    run_shard: Callable[[P, Context, int, Progress], ShardOutput]
    merge: Callable[[P, Context, Sequence[ShardOutput]], R]
    warm_up: Callable[[], None] = lambda: None
    replanning: Replanning[P, R] | None = None
