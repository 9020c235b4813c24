"""The plan that both kinds of learning curve end in: its fields, its result, and how it is shown."""

from app.kinds.planning.blocks import PlanningResult
from app.kinds.planning.fields import PlanningFields
from app.kinds.planning.plan import plan_study
from app.kinds.planning.presentation import present_plan
from app.kinds.planning.terms import Terms

__all__ = ["PlanningFields", "PlanningResult", "Terms", "plan_study", "present_plan"]
