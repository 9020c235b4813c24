"""From a learning curve and its forecast to a plan."""

from collections.abc import Sequence

from samplewise.forecast import LARGEST_SIZE, VALIDATED_TIMES, Curve, Forecast
from samplewise.forecast.costs import CostModel
from samplewise.forecast.outlook import Outlook
from samplewise.forecast.trend import Trend
from samplewise.planning.blocks import CostPlan, ErrorFloor, ForecastBand, ForecastPoint, PlanningResult
from samplewise.planning.comparison import fit_kier_aach
from samplewise.planning.fields import PlanningFields
from samplewise.planning.findings import plan_findings
from samplewise.planning.summary import summarise
from samplewise.planning.target import HORIZON_TIMES, plan_target
from samplewise.planning.terms import Terms, groups_for
from samplewise.planning.test_set import TestSet
from samplewise.planning.verdict import give_verdict

DEFAULT_TIMES = (2, 4, 8, 16)
BAND_POINTS = 9


def make_plan(
    outlook: Outlook,
    fields: PlanningFields,
    terms: Terms,
    *,
    test_set: TestSet | None = None,
    cost_model: CostModel | None = None,
    kier_aach_curve: Curve | None = None,
) -> PlanningResult:
    curve, forecast, trend = outlook.curve, outlook.forecast, outlook.trend
    target = plan_target(outlook, fields, test_set or TestSet())
    cheapest_size = cost_model.best_size() if cost_model and trend not in (Trend.TOO_SMALL, Trend.NO_SIGNAL) else None
    verdict = give_verdict(outlook, terms, target, cheapest_size)
    costs = (
        _costs(curve, cost_model, cheapest_size, verdict.next_batch, fields) if cost_model and cheapest_size else None
    )
    at = fields.at or [min(times * curve.rows, LARGEST_SIZE) for times in DEFAULT_TIMES]
    present, *points = forecast_points(outlook, [curve.rows, *at], fields, terms)
    named_sizes = [*at, fields.budget, cheapest_size]
    if target and target.outcome == "reachable":
        named_sizes += [target.size, target.assured_size]
    farthest = max(size or 0 for size in [*named_sizes, target.size_high if target else None])
    result = PlanningResult(
        summary="",
        findings=list(plan_findings(curve, trend, terms, named_sizes)),
        verdict=verdict,
        target=target,
        costs=costs,
        present=present,
        forecast=points,
        floor=ErrorFloor.model_validate(_intervals(forecast, [LARGEST_SIZE], fields, terms)[0]),
        kier_aach=kier_aach_curve and fit_kier_aach(kier_aach_curve, fields.target_loss),
        band=forecast_band(forecast, _band_sizes(curve, farthest), fields),
    )
    result.summary = summarise(fields, terms, result)
    return result


def plain_cost_model(outlook: Outlook, fields: PlanningFields, share: float = 1) -> CostModel | None:
    """Each unit of the loss costs `error_cost` in this share of the predictions."""
    if not (fields.label_cost and fields.error_cost and fields.predictions):
        return None
    return CostModel(
        outlook.forecast, outlook.curve.rows, fields.label_cost, fields.error_cost * fields.predictions * share
    )


def forecast_points(
    outlook: Outlook, sizes: Sequence[int], fields: PlanningFields, terms: Terms
) -> list[ForecastPoint]:
    return [
        ForecastPoint(size=size, groups=groups_for(outlook.curve, size), **interval)
        for size, interval in zip(sizes, _intervals(outlook.forecast, sizes, fields, terms), strict=True)
    ]


def forecast_band(forecast: Forecast, sizes: list[int], fields: PlanningFields) -> ForecastBand:
    errors, low, high = ([float(f"{loss:.6g}") for loss in path] for path in _quantiles(forecast, sizes, fields))
    return ForecastBand(sizes=sizes, errors=errors, low=low, high=high)


def _quantiles(forecast: Forecast, sizes: Sequence[int], fields: PlanningFields) -> list[list[float]]:
    return forecast.quantiles((0.5, *fields.interval_levels), sizes).tolist()


def _intervals(
    forecast: Forecast, sizes: Sequence[int], fields: PlanningFields, terms: Terms
) -> list[dict[str, float]]:
    return [
        {"error": error, "low": low, "high": high}
        | ({"score": 1 - error, "score_low": 1 - high, "score_high": 1 - low} if terms.is_score else {})
        for error, low, high in zip(*_quantiles(forecast, sizes, fields), strict=True)
    ]


def _band_sizes(curve: Curve, largest_named: int) -> list[int]:
    times = min(max(1.25 * largest_named / curve.rows, VALIDATED_TIMES), HORIZON_TIMES)
    return [round(curve.rows * times ** (step / (BAND_POINTS - 1))) for step in range(BAND_POINTS)]


def _costs(curve: Curve, model: CostModel, best_size: int, next_batch: int, fields: PlanningFields) -> CostPlan:
    batch = next_batch or curve.rows
    now, at_best, after_batch = model.expected_cost([curve.rows, best_size, curve.rows + batch]).tolist()
    low, high = (model.saving(level, best_size) for level in fields.interval_levels)
    return CostPlan(
        best_size=best_size,
        best_groups=groups_for(curve, best_size),
        more_rows=best_size - curve.rows,
        cost_now=now,
        cost_at_best=at_best,
        saving=now - at_best,
        saving_low=min(low, now - at_best),
        saving_high=max(high, now - at_best),
        batch=batch,
        batch_cost=model.label_cost * batch,
        batch_worth=now - after_batch + model.label_cost * batch,
    )
