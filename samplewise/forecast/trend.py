"""What a curve and its forecast say about the use of more data."""

import math
from enum import Enum, auto

import numpy as np

from samplewise.forecast.curves import Curve, PilotCurve
from samplewise.forecast.distribution import Forecast
from samplewise.forecast.scale import loss_per_logit
from samplewise.forecast.signal import Signal, signal_of

FEWEST_ROWS = 30
FEWEST_ROWS_PER_CLASS = 5
FEWEST_CASES = 10
FEWEST_MISTAKES = 3
LOOK_AHEAD = 4
"""The trend is judged at this multiple of the data."""
WORTHWHILE_FALL = 0.05
"""The share of the loss that must go for more data to count as helping."""
NEAR_BASELINE = 0.9
"""A loss above this share of the baseline's is hardly better."""


_LEAST_SCORE = 0.1
_LOPSIDED = 1 / 3


class Trend(Enum):
    TOO_SMALL = auto()
    TOO_FEW_MISTAKES = auto()
    NO_SIGNAL = auto()
    AT_BASELINE = auto()
    RISING = auto()
    UNCLEAR = auto()
    LEVEL = auto()
    FALLING = auto()


def rows_to_judge(curve: PilotCurve) -> int:
    """The fewest rows from which a pilot like this one can say anything."""
    for_cases = math.ceil(FEWEST_CASES * curve.rows / max(curve.independent_cases, 1))
    return max(FEWEST_ROWS, FEWEST_ROWS_PER_CLASS * curve.classes, for_cases)


def trend_of(curve: Curve, forecast: Forecast, baseline: float | None = None) -> Trend:
    """`baseline` is the loss of always giving one answer."""
    if isinstance(curve, PilotCurve):
        if curve.rows < rows_to_judge(curve):
            return Trend.TOO_SMALL
        if (signal := signal_of(curve)) is not Signal.PRESENT:
            return Trend.NO_SIGNAL if signal is Signal.ABSENT else Trend.UNCLEAR
        if curve.losses[-1] * curve.cases < FEWEST_MISTAKES:
            return Trend.TOO_FEW_MISTAKES
    elif curve.losses[-1] == 0:
        return Trend.TOO_FEW_MISTAKES
    elif not has_fallen(curve):
        is_flat = np.ptp(curve.losses) <= 4 * WORTHWHILE_FALL * loss_per_logit(curve.losses[-1])
        return Trend.LEVEL if is_flat else Trend.RISING if curve.losses[-1] > curve.losses[0] else Trend.UNCLEAR
    sizes = [curve.rows, LOOK_AHEAD * curve.rows]
    now, likely = curve.link.relative(forecast.quantile(0.5, sizes))
    # Near a loss of 1, as for the recall of a rare class, a fall counts against the small score instead.
    worthwhile = WORTHWHILE_FALL * min(now, 1 - now if curve.link.unit is None else max(1 - now, _LEAST_SCORE))
    plain = float(curve.link.relative(baseline or 0))
    is_at_baseline = 0 < NEAR_BASELINE * plain < likely
    # Where one class is most of the rows, a fall towards the baseline is only a model learning to say nothing.
    if now - likely > worthwhile and not (is_at_baseline and plain < _LOPSIDED):
        return Trend.FALLING
    if is_at_baseline:
        return Trend.AT_BASELINE  # The scores may still be improving, where this metric cannot show it.
    hopeful_now, hopeful = curve.link.relative(forecast.quantile(0.05, sizes))
    return Trend.LEVEL if hopeful_now - hopeful <= 3 * worthwhile else Trend.UNCLEAR


def has_fallen(curve: Curve) -> bool:
    """Whether the fitted fall over the measured sizes stands out from the scatter about it."""
    first, last = curve.power_law.at(curve.doublings[[0, -1]])
    return bool(first - last > 2 * curve.power_law.residual + 1e-9)
