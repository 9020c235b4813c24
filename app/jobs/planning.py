"""The kinds of job, and the check that each job passes before it runs."""

from functools import cache
from pathlib import Path
from typing import Any

from app.errors import LimitExceeded
from app.kinds.base import Context, JobKind, P, Plan
from app.kinds.registry import TITLES, question
from app.limits import Limits
from app.tables.dataset import Dataset


@cache
def job_kinds() -> dict[str, JobKind[Any, Any]]:
    return {name: kind for name in TITLES if isinstance(kind := question(name), JobKind)}


def job_context(dataset_folder: Path | None, limits: Limits) -> Context:
    return Context(limits, Dataset(dataset_folder) if dataset_folder else None)


def plan_job(kind: JobKind[P, Any], parameters: P, context: Context) -> Plan[P]:
    plan = kind.plan(parameters, context)
    if plan.seconds > context.limits.job_seconds:
        raise LimitExceeded(
            "too_much_work",
            f"This job would take about {plan.seconds:,.0f} s on one core, past the limit `job_seconds` of "
            f"{context.limits.job_seconds:,g} s. Ask for less.",
        )
    return plan
