"""A plan's chart, tables and methods paragraph."""

from collections.abc import Sequence

from samplewise.forecast import VALIDATED_TIMES
from samplewise.planning.blocks import CostPlan, ForecastPoint, KierAachFit, LearnerPlan, PlanningResult, TargetPlan
from samplewise.planning.chart import Drawn, plan_chart
from samplewise.planning.fields import PlanningFields
from samplewise.planning.proposal import propose
from samplewise.planning.summary import saving_range
from samplewise.planning.terms import Terms, capitalised, level
from samplewise.report.formatting import count
from samplewise.report.model import Cell, Column, Presentation, ReportTable

MOST_COMPARED_SIZES = 3
_OUTCOMES = {
    "already_met": "met already",
    "reachable": "may be met",
    "unreachable": "out of reach",
    "undetermined": "not yet clear",
}
_SELF_CHECKS = {
    "model_holds": "",
    "enough_samples": "fitted on half the data, it misses the result on all of it (which the paper reads as having "
    "enough samples)",
    "model_fails": "fitted on half the data, it is too gloomy about the result on all of it",
}
KIER_AACH = "Kier C, Aach T. Predicting the benefit of sample size extension in multiclass k-NN classification."
LCDB = "Mohr F and others. LCDB 1.0: An Extensive Learning Curves Database for Classification Tasks. ECML PKDD 2022."


def present_plan(
    result: PlanningResult,
    fields: PlanningFields,
    terms: Terms,
    learners: Sequence[Drawn],
    baseline: float | None = None,
) -> Presentation:
    """`baseline` is the loss of always giving one answer."""
    tables = [
        _target_table(result.target, result.held, fields, terms) if result.target else None,
        _forecast_table(result, fields, terms, baseline),
        _cost_table(result.costs, result.held, fields, terms) if result.costs else None,
    ]
    return Presentation(
        proposal=propose(result, fields, terms),
        chart=plan_chart(result, fields, terms, learners, baseline),
        tables=[table for table in tables if table and table.rows],
        appendix=[_kier_aach_table(result.kier_aach, terms)] if result.kier_aach else [],
        methods="The curve was extrapolated by quantile regression, fitted to learning curves whose continuation is "
        "known and calibrated on families of data sets left out of the fit. Forecasts, sizes and costs are read from "
        f"one predictive distribution, with {level(fields.confidence)} ranges. The method is validated up to "
        f"{VALIDATED_TIMES} times the measured size, and assumes that new rows come from the same source.",
        references=[KIER_AACH, LCDB] if result.kier_aach else [LCDB],
    )


def without_empty(title: str, columns: Sequence[Column], rows: Sequence[Sequence[Cell]], note: str = "") -> ReportTable:
    """A table without the columns that have no value in any row."""
    kept = [index for index in range(len(columns)) if any(row[index] is not None for row in rows)]
    return ReportTable(title, [columns[at] for at in kept], [[row[at] for at in kept] for row in rows], note)


def size_columns(terms: Terms) -> list[Column]:
    return [Column("Rows", "count"), Column(capitalised(terms.group_name), "count")]


def learner_table(result: PlanningResult, learners: Sequence[LearnerPlan], terms: Terms, note: str = "") -> ReportTable:
    now, points = result.held, result.forecast[:MOST_COMPARED_SIZES]

    def needed(target: TargetPlan) -> Cell:
        size = target.size_beyond(now.size)
        return now.units_in(size) if size else _OUTCOMES[target.outcome]

    rows: list[Sequence[Cell]] = [
        [
            capitalised(one.title),
            *(terms.value(point.error) for point in one.forecast[:MOST_COMPARED_SIZES]),
            needed(one.target) if one.target else None,
        ]
        for one in learners
    ]
    unit = terms.unit(now)
    columns = [Column(f"{count(point.groups or point.size)} {unit}", terms.format) for point in points]
    return without_empty(
        f"Each learner's own forecast {terms.name}",
        [Column("Learner"), *columns, Column(f"{capitalised(unit)} for the target", "count")],
        rows,
        note,
    )


def _target_table(target: TargetPlan, now: ForecastPoint, fields: PlanningFields, terms: Terms) -> ReportTable | None:
    """Only sizes that can be planned on, and that are not in hand already."""
    if target.outcome != "reachable":
        return None
    confidence = level(fields.confidence)
    sizes = {
        f"Low end of the {confidence} range": target.size_low,
        "As likely as not": target.size,
        f"{level(fields.assurance)} sure": target.assured_size,
        f"High end of the {confidence} range": target.size_high,
    }
    rows: list[Sequence[Cell]] = [
        [name, size, now.groups_in(size), now.units_in(size) - (now.groups or now.size)]
        for name, size in sorted(sizes.items(), key=lambda entry: entry[1] or 0)
        if size and size > now.size
    ]
    return without_empty(
        f"Training size for {terms.phrase(target.error)}",
        [Column("Estimate"), *size_columns(terms), Column(f"More {terms.unit(now)}", "count")],
        rows,
        "The text and the chart round these up. They leave out the test set and dropout.",
    )


def _forecast_table(
    result: PlanningResult, fields: PlanningFields, terms: Terms, baseline: float | None
) -> ReportTable:
    notes = ["The first line is for the data in hand."] if result.present else []
    if baseline is not None:
        notes.append(f"Without a model, always giving the most typical answer has {terms.phrase(baseline)}.")
    return without_empty(
        f"Forecast {terms.name}{terms.condition}, with {level(fields.confidence)} ranges",
        [*size_columns(terms), *(Column(heading, terms.format) for heading in ("Forecast", "Low", "High"))],
        [
            [point.size, point.groups, terms.value(point.error), *terms.interval(point.low, point.high)]
            for point in [*filter(None, [result.present]), *result.forecast]
        ],
        " ".join(notes),
    )


def _cost_table(costs: CostPlan, now: ForecastPoint, fields: PlanningFields, terms: Terms) -> ReportTable:
    choices = [
        ("Stop now", 0, costs.cost_now),
        ("One more batch", costs.batch, costs.cost_now + costs.batch_cost - costs.batch_worth),
    ]
    note = "The total is the cost of further labels and of the model's mistakes."
    if costs.more_rows:
        choices.append(("Lowest total cost", costs.more_rows, costs.cost_at_best))
    if costs.more_rows and costs.saving is not None:
        note += f" At the lowest, the saving's {level(fields.confidence)} range lies {saving_range(costs)}."
    return ReportTable(
        "Expected costs",
        [
            Column("Choice"),
            Column(f"More {terms.unit(now)}", "count"),
            *(Column(heading, "number") for heading in ("Total cost", "Saving")),
        ],
        [[choice, now.units_in(rows), cost, costs.cost_now - cost] for choice, rows, cost in choices],
        note,
    )


def _kier_aach_table(fit: KierAachFit, terms: Terms) -> ReportTable:
    check = fit.self_check
    faults = [
        f"it ends at {terms.phrase(fit.e_inf)}, which is impossible" if not 0 <= fit.e_inf <= 1 else "",
        "it does not improve with more data" if fit.a <= 0 else "",
        _SELF_CHECKS[check.outcome] if check else "there are too few sizes for the paper's own check",
    ]
    if any(faults):
        verdict = "Its fit is invalid here, so it gives no size. " + " ".join(
            f"{capitalised(one)}." for one in faults if one
        )
    else:
        verdict = "Its fit passes the paper's own check."
        verdict += f" It reaches the target at {count(fit.size)} rows." if fit.size and fit.size > 1 else ""
    fits = {"All sizes": fit, "Up to half the data": check}
    return ReportTable(
        "Kier and Aach's model, for comparison",
        [Column("Fitted on"), Column("Exponent", "number"), Column("With unlimited data", terms.format)],
        [[name, one.a, terms.value(one.e_inf)] for name, one in fits.items() if one],
        f"The plan does not rest on this power law. {verdict}",
    )
