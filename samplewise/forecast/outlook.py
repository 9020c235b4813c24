"""A curve together with its forecast and its trend: all that a plan is read from."""

from collections.abc import Sequence
from dataclasses import dataclass

from samplewise.forecast.curves import Curve
from samplewise.forecast.distribution import Forecast, lowest_of
from samplewise.forecast.forecaster import forecast_curve
from samplewise.forecast.network import Network
from samplewise.forecast.trend import LOOK_AHEAD, Trend, trend_of


@dataclass(frozen=True)
class Outlook:
    curve: Curve
    forecast: Forecast
    trend: Trend

    @classmethod
    def of(cls, curve: Curve, baseline: float | None = None, network: Network | None = None) -> "Outlook":
        forecast = forecast_curve(curve, network)
        return cls(curve, forecast, trend_of(curve, forecast, baseline))

    @classmethod
    def of_best(
        cls, curve: Curve, learners: Sequence["Outlook"], baseline: float | None, network: Network | None = None
    ) -> "Outlook":
        """Of the best learner at each size. No quantile of one learner's own forecast beats it."""
        forecast = lowest_of([forecast_curve(curve, network), *(one.forecast for one in learners)])
        return cls(curve, forecast, trend_of(curve, forecast, baseline))


def most_promising(outlooks: Sequence[Outlook], goal: float | None, farthest: int) -> int:
    """The position of the one that reaches the goal first, within `farthest` rows; or else is best with more data."""

    def promise(position: int) -> tuple[int, float]:
        forecast, rows = outlooks[position].forecast, outlooks[position].curve.rows
        size = min((goal and forecast.size_for(goal, 0.5)) or farthest, farthest)
        return max(size, rows), float(forecast.quantile(0.5, rows if size <= rows else LOOK_AHEAD * rows))

    return min(range(len(outlooks)), key=promise)
