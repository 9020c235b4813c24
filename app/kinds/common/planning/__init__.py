"""The plan that both kinds of learning curve end in: its fields, its result, and how it is shown."""

from app.kinds.common.planning.blocks import PlanningResult
from app.kinds.common.planning.fields import PlanningFields
from app.kinds.common.planning.plan import plan_study
from app.kinds.common.planning.presentation import present_plan
from app.kinds.common.planning.terms import Terms

__all__ = ["PlanningFields", "PlanningResult", "Terms", "plan_study", "present_plan"]
