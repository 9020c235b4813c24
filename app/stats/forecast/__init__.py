"""Calibrated forecasts of a learning curve."""

from app.stats.forecast.curves import Curve, MeasuredCurve, PilotCurve, pilot_sizes
from app.stats.forecast.distribution import LARGEST_SIZE, VALIDATED_TIMES, Forecast
from app.stats.forecast.forecaster import forecast_curve

__all__ = [
    "LARGEST_SIZE",
    "VALIDATED_TIMES",
    "Curve",
    "Forecast",
    "MeasuredCurve",
    "PilotCurve",
    "forecast_curve",
    "pilot_sizes",
]
