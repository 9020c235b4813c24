"""A study's state, as it is stored. Nothing here touches rows or a store."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import BaseModel, Field

from samplewise.errors import Conflict
from samplewise.findings import Finding
from samplewise.metrics import METRICS
from samplewise.models import ResultPart, optional_fields
from samplewise.planning import Terms
from samplewise.planning.blocks import LossInterval
from samplewise.planning.target import check_target
from samplewise.questions.learning_curve.parameters import LearningCurveParameters
from samplewise.questions.learning_curve.replanning import PLANNING_FIELDS, require_same_threshold, with_changes
from samplewise.validation import validate

DATA_FIELDS = {"dataset_id", "X", "y"}
GOAL_FIELDS = ("name", *PLANNING_FIELDS)
"""Those that may change once there are rows."""
UNNAMED = "Untitled study"

StudyFields = optional_fields(
    "StudyFields",
    LearningCurveParameters,
    [name for name in LearningCurveParameters.model_fields if name not in DATA_FIELDS],
)


class Roles(BaseModel):
    """What the first batch settled."""

    fields: dict[str, Any]
    """The pilot job's fields that say so."""
    features: list[str]
    baseline: float
    missing: str | None
    """The first batch's `missing` option. Unlike the other reading options, it holds for later batches too."""


class Round(ResultPart):
    """One batch, and the measurement of all rows up to it."""

    job_id: str | None = Field(description="The job that measures it. Null in a study that is kept in a folder.")
    status: str = Field("queued", description="That job's.")
    rows: int = Field(description="Rows used, of this batch and all before.")
    groups: int | None = Field(description="The groups that hold them, if rows have groups.")
    new_rows: int = Field(description="Rows that this batch added to the study's table.")
    filename: str | None
    measured: LossInterval | None = Field(None, description="The level with these rows, once the job has succeeded.")
    expected: LossInterval | None = Field(None, description="As the round before forecast it. Null in the first.")
    as_forecast: bool | None = Field(None, description="Whether the two agree, allowing for the noise of each.")
    moved_columns: list[str] = Field([], description="Where the batch differs from earlier rows, the clearest first.")
    message: str | None = Field(None, description="What was forecast and measured, in a sentence.")
    findings: list[Finding] = Field([], description="About the batch, such as `batch_differs`.")

    @property
    def is_over(self) -> bool:
        return self.status not in ("queued", "running")


class StudyState(BaseModel):
    fields: dict[str, Any] = {}
    """The caller's own, by the pilot job's names."""
    roles: Roles | None = None
    rounds: list[Round] = []

    @property
    def name(self) -> str:
        return self.fields.get("name") or UNNAMED

    @property
    def settled_fields(self) -> dict[str, Any]:
        return self.fields | (self.roles.fields if self.roles else {})

    @property
    def goal(self) -> dict[str, Any]:
        """Every goal field, with None for one that is not set, so that it replaces an earlier goal whole."""
        return {name: self.fields.get(name) for name in GOAL_FIELDS}

    def parameters(self, dataset_id: str = "study") -> LearningCurveParameters:
        return validate(LearningCurveParameters, self.settled_fields | {"dataset_id": dataset_id})

    def change(self, changes: Mapping[str, Any]) -> Self:
        """Raises, and changes nothing, unless the fields fit together and fit what has been measured."""
        before = self.parameters()
        if self.roles:
            for name in changes.keys() - self.goal.keys():
                if changes[name] not in (self.fields.get(name), getattr(before, name)):
                    detail = f"`{name}` was fixed by the first batch, so that rounds can be compared."
                    raise Conflict("study_has_rows", f"{detail} Start a new study to change it.", field=name)
            changes = {name: value for name, value in changes.items() if name in self.goal}
        changed = StudyState(fields=with_changes(self.fields, changes), roles=self.roles)
        after = changed.parameters()
        if self.roles:
            require_same_threshold(before.miss_ratio, after.miss_ratio, "a new study")
            check_target(after, Terms.of(METRICS[after.metric_name]), self.roles.baseline)
        self.fields = changed.fields
        return self
