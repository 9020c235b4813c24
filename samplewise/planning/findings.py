"""What to know before acting on a plan."""

from collections.abc import Iterable, Iterator

from samplewise.findings import Finding
from samplewise.forecast import VALIDATED_TIMES, Curve, MeasuredCurve, PilotCurve
from samplewise.forecast.trend import Trend, has_fallen, rows_to_judge
from samplewise.planning.terms import Terms, groups_for
from samplewise.report.formatting import count


def plan_findings(curve: Curve, trend: Trend, terms: Terms, sizes: Iterable[int | None]) -> Iterator[Finding]:
    """`sizes` are those that the plan speaks of."""
    if isinstance(curve, PilotCurve):
        yield from _about_pilot(curve, trend, terms)
    else:
        yield from _about_measurements(curve, terms)
    validated = VALIDATED_TIMES * curve.rows
    if any(size is not None and size > validated for size in sizes):
        limit = terms.amount(validated, groups_for(curve, validated))
        yield Finding(
            "beyond_validated_range",
            f"Figures for more than {limit} are a rough guide only: forecasts have been checked up to "
            f"{VALIDATED_TIMES} times the data.",
        )


def _about_pilot(curve: PilotCurve, trend: Trend, terms: Terms) -> Iterator[Finding]:
    if trend is Trend.TOO_SMALL:
        yield Finding(
            "pilot_too_small",
            f"A pilot like this needs at least {count(rows_to_judge(curve))} rows before its {terms.name} can be "
            f"forecast, and twice that is better. It has {count(curve.rows)}.",
        )
    elif trend is Trend.TOO_FEW_MISTAKES:
        yield Finding(
            "few_mistakes",
            f"With almost no mistakes among {count(curve.cases)} cases, the pilot shows that they are rare, "
            "but not how rare. Rely on the cautious end of each range.",
        )
    elif trend is Trend.NO_SIGNAL and curve.learner == "best":
        message = (
            "None of the learners beats chance. Check the labels, or find better features, before you collect more."
        )
        yield Finding("no_signal", message)
    elif trend is Trend.NO_SIGNAL:
        yield Finding(
            "no_signal", "Another learner may find a signal that this one misses (`learner=best` tries three)."
        )


def _about_measurements(curve: MeasuredCurve, terms: Terms) -> Iterator[Finding]:
    if not has_fallen(curve):
        yield Finding(
            "trend_not_identified",
            f"The {terms.name} does not clearly improve as the size grows, so its trend is unknown. "
            "Measure over a wider range of sizes, with more runs at each.",
        )
    elif curve.power_law.floor == 0 and curve.power_law.residual > 1e-6:
        yield Finding(
            "floor_not_identified",
            "The curve shows no sign of levelling off yet, so these points cannot tell where it will end.",
        )
    if curve.test_size is None:
        yield Finding(
            "test_size_not_given",
            f"The ranges are for the {terms.name} on the test cases that you used. With under a few thousand of those, "
            "it may differ more on new cases. Give `test_size` to allow for that.",
        )
