"""A new target, budget or cost, answered from what a job measured."""

import math
from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel, ConfigDict, model_validator

from samplewise.errors import InvalidInput
from samplewise.models import Parameters, optional_fields
from samplewise.planning import PlanningFields
from samplewise.questions.base import Replanning
from samplewise.questions.learning_curve.answer import answer
from samplewise.questions.learning_curve.measurement import Measurement
from samplewise.questions.learning_curve.parameters import LearningCurveParameters
from samplewise.questions.learning_curve.result import LearningCurveResult
from samplewise.validation import validate

PLANNING_FIELDS: tuple[str, ...] = (*PlanningFields.model_fields, "miss_cost", "false_alarm_cost")
SCORING_FIELDS = ("metric", "at_specificity", "at_precision", "positive_class", "negative_class", "prevalence")
"""Another value of these needs the pilot's rows, but none of its fits again."""
TARGETS = ("target_error", "target_score")
SAME_RATIO = 1e-6
NEW_JOB = "a new job on the same `dataset_id`, which reuses the fits"


class _OnlyPlanningFields(Parameters):
    @model_validator(mode="before")
    @classmethod
    def _refuse_measured_fields(cls, given: Any) -> Any:
        for name in given if isinstance(given, dict) else ():
            if name in LearningCurveParameters.model_fields and name not in PLANNING_FIELDS:
                cure = NEW_JOB if name in SCORING_FIELDS else "a new job"
                detail = f"A plan changes only the target, budget and costs. Another `{name}` needs {cure}."
                raise InvalidInput("needs_new_job", detail, field=name, candidates=PLANNING_FIELDS)
        return given


PlanChanges = optional_fields("PlanChanges", LearningCurveParameters, PLANNING_FIELDS, base=_OnlyPlanningFields)
GoalChanges = optional_fields("GoalChanges", LearningCurveParameters, (*PLANNING_FIELDS, *SCORING_FIELDS))


class _Kept(BaseModel):
    model_config = ConfigDict(ser_json_inf_nan="constants")

    measurement: Measurement


def keep(result: LearningCurveResult) -> str:
    return _Kept(measurement=result._measurement).model_dump_json()


def kept_measurement(kept: str) -> Measurement:
    return _Kept.model_validate_json(kept).measurement


def with_changes(fields: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """None restores a field's default, and a target replaces the old one in either direction."""
    replaced = dict.fromkeys(TARGETS if any(changes.get(name) is not None for name in TARGETS) else ())
    return {name: value for name, value in {**fields, **replaced, **changes}.items() if value is not None}


def _is_same_ratio(one: float | None, other: float | None) -> bool:
    return math.isclose(one or 0, other or 0, rel_tol=SAME_RATIO)


def require_same_threshold(measured_ratio: float | None, ratio: float | None, cure: str) -> None:
    """The ratio of the two costs decides which rows are called positive, so it is part of what was measured."""
    if _is_same_ratio(measured_ratio, ratio):
        return
    cause = f"with a miss worth {measured_ratio:.6g} false alarms" if measured_ratio else "with all mistakes alike"
    detail = f"The rows were measured {cause}. Another ratio of `miss_cost` to `false_alarm_cost` moves the threshold"
    raise InvalidInput("needs_new_job", f"{detail}, and so needs {cure}.", field="miss_cost")


def _changed(parameters: LearningCurveParameters, changes: Mapping[str, Any]) -> LearningCurveParameters:
    return validate(LearningCurveParameters, with_changes(parameters.model_dump(), changes))


def change(parameters: LearningCurveParameters, changes: Mapping[str, Any]) -> LearningCurveParameters:
    changed = _changed(parameters, changes)
    require_same_threshold(parameters.miss_ratio, changed.miss_ratio, NEW_JOB)
    return changed


def rescore(parameters: LearningCurveParameters, changes: Mapping[str, Any]) -> LearningCurveParameters | None:
    """Another metric drops the target and the operating point, which were about the old one."""
    if changes.get("metric", parameters.metric) != parameters.metric:
        changes = dict.fromkeys((*TARGETS, "at_specificity", "at_precision")) | dict(changes)
    changed = _changed(parameters, changes)
    is_same = all(getattr(changed, name) == getattr(parameters, name) for name in SCORING_FIELDS)
    return None if is_same and _is_same_ratio(parameters.miss_ratio, changed.miss_ratio) else changed


REPLANNING = Replanning(
    changes=PlanChanges,
    example={"target_error": 0.1},
    format=1,
    keep=keep,
    change=change,
    goal_changes=GoalChanges,
    rescore=rescore,
    answer=lambda parameters, kept: answer(parameters, kept_measurement(kept)),
)
