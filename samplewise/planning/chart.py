"""The picture of a plan: what was measured, what is forecast, and where that meets the target."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from samplewise.planning.blocks import CurvePoint, ForecastBand, ForecastPoint, PlanningResult
from samplewise.planning.fields import PlanningFields
from samplewise.planning.terms import Terms, capitalised, level, rounded_up
from samplewise.report.formatting import count, number
from samplewise.report.model import Chart, Level, Series, Span

LOG_AXIS_RATIO = 6
"""Past this ratio of the largest error to the smallest, a linear axis would squash the forecast flat."""

WORST_SHOWN = 4
"""A pilot's points this many times worse than today's level would squash a linear axis."""

SMALLEST_SHOWN = 1 / 32
"""Below this share of a pilot's rows, points would only take room from the forecast."""

FEWEST_SHOWN = 3

BASELINE_SHOWN = 1.5
"""A baseline that is over this many times the worst point would squash the curves, and is left to the tables."""


@dataclass(frozen=True)
class Drawn:
    """One learner's measured points. Of several learners, each has a `title` and a `band` for its forecast."""

    sizes: Sequence[float]
    losses: Sequence[float]
    standard_errors: Sequence[float] | None = None
    title: str = ""
    band: ForecastBand | None = None

    @classmethod
    def of(cls, points: Sequence[CurvePoint], title: str = "", band: ForecastBand | None = None) -> "Drawn":
        ordered = sorted(points, key=lambda point: point.size)
        errors = [point.standard_error for point in ordered if point.standard_error is not None]
        return cls([point.size for point in ordered], [point.error for point in ordered], errors, title, band)


def plan_chart(
    result: PlanningResult, fields: PlanningFields, terms: Terms, learners: Sequence[Drawn], baseline: float | None
) -> Chart:
    band, target, now = result.band, result.target, result.held
    learners = [_legible(learner, now, terms) for learner in learners]
    measured = [loss for learner in learners for loss in learner.losses]
    central = [*measured, *band.errors, *([target.error] if target else [])]
    log_y = not terms.is_score and 0 < LOG_AXIS_RATIO * min(central) < max(central)
    lowest, highest = min(central) / 3 if log_y else 0, 1 if terms.is_percent else 2 * max(central)

    def shown(values: Sequence[float] | np.ndarray) -> list[float]:
        return [terms.value(loss) for loss in np.clip(values, lowest, highest).tolist()]

    def ends(low: Sequence[float] | np.ndarray, high: Sequence[float] | np.ndarray) -> tuple[list[float], list[float]]:
        return (shown(high), shown(low)) if terms.is_score else (shown(low), shown(high))

    series, is_several = [], len(learners) > 1
    for hue, learner in enumerate(learners):
        if is_several:
            series.append(
                Series(capitalised(learner.title), learner.sizes, shown(learner.losses), "joined", hue=hue + 1)
            )
        elif errors := learner.standard_errors:
            bars = ends(np.subtract(learner.losses, errors), np.add(learner.losses, errors))
            series.append(
                Series("Measured, ± one standard error", learner.sizes, shown(learner.losses), "points", *bars, hue=0)
            )
        else:
            series.append(Series("Measured", learner.sizes, shown(learner.losses), "points", hue=0))
        if is_several and learner.band:
            series.append(Series("", learner.band.sizes, shown(learner.band.errors), "dashed", hue=hue + 1))
    label = f"{'Best of them' if is_several else 'Forecast'}, with its {level(fields.confidence)} range"
    series.append(Series(label, band.sizes, shown(band.errors), "line", *ends(band.low, band.high), hue=0))
    if result.present:
        series.append(Series(f"Now: {terms.rate(now.error)}", [now.size], shown([now.error]), "marker", hue=0))
    levels = [Level(f"Target: {terms.rate(target.error)}", terms.value(target.error))] if target else []
    is_trivial = terms.is_percent and baseline == 1
    if baseline and not is_trivial and baseline <= BASELINE_SHOWN * max(central):
        levels.append(Level(f"Without a model: {terms.rate(baseline)}", terms.value(baseline), for_reference=True))
    name = capitalised(terms.name)
    chart = Chart(
        title=f"{name}{terms.condition} by training size",
        x_label="Training rows",
        y_label=name,
        series=series,
        levels=levels,
        spans=[*_size_range(result, terms), *_cheapest(result, terms)],
        log_y=log_y,
        percent_y=terms.is_percent,
    )
    return _in_groups(chart, terms.group_name, now.size / now.groups) if now.groups else chart


def _legible(learner: Drawn, now: ForecastPoint, terms: Terms) -> Drawn:
    """Without the start of a pilot's curve. Points that a caller measured are all shown."""
    if not learner.standard_errors:
        return learner
    kept = np.greater_equal(learner.sizes, SMALLEST_SHOWN * now.size)
    if terms.is_score:
        kept &= np.less_equal(learner.losses, WORST_SHOWN * now.high)
    if kept.sum() < FEWEST_SHOWN:
        return learner
    sizes, losses, errors = (
        np.compress(kept, values).tolist() for values in (learner.sizes, learner.losses, learner.standard_errors)
    )
    return replace(learner, sizes=sizes, losses=losses, standard_errors=errors)


def _in_groups(chart: Chart, name: str, rows_each: float) -> Chart:
    def groups(rows: float | None) -> float | None:
        return rows and rows / rows_each

    return replace(
        chart,
        x_label=f"{capitalised(name)} for training (about {number(rows_each, 2)} rows each)",
        series=[replace(series, x=[rows / rows_each for rows in series.x]) for series in chart.series],
        spans=[Span(span.label, groups(span.low), groups(span.middle), groups(span.high)) for span in chart.spans],
    )


def _on_axis(rows: int, result: PlanningResult) -> str:
    """A forecast size in the axis's unit, rounded as the summary has it."""
    rows = rows if rows == result.held.size else rounded_up(rows)
    return count(result.held.units_in(rows))


def _size_range(result: PlanningResult, terms: Terms) -> list[Span]:
    target, now = result.target, result.held
    if not target or not (size := target.size_beyond(now.size)):
        return []
    low = max(target.size_low or 0, now.size)
    high = f"to {_on_axis(target.size_high, result)}" if target.size_high else "or more"
    label = f"Likely: {_on_axis(size, result)} {terms.unit(now)} ({_on_axis(low, result)} {high})"
    return [Span(label, low, size, target.size_high)]


def _cheapest(result: PlanningResult, terms: Terms) -> list[Span]:
    if not result.costs:
        return []
    size = result.costs.best_size
    return [Span(f"Cheapest: {_on_axis(size, result)} {terms.unit(result.held)}", size, size, size)]
