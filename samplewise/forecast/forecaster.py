"""From a curve to its predictive distribution. docs/forecasting.md explains each step."""

from collections.abc import Iterator

import numpy as np
from scipy.special import betaincinv, ndtri

from samplewise.forecast.curves import Curve, MeasuredCurve, PilotCurve
from samplewise.forecast.distribution import LARGEST_SIZE, VALIDATED_TIMES, Forecast
from samplewise.forecast.features import Description, describe, network_name
from samplewise.forecast.network import LEVELS, MEDIAN, Network, fitted_network
from samplewise.forecast.power_law import PowerLaw, fit_power_law
from samplewise.forecast.scale import to_logit
from samplewise.forecast.signal import Signal, signal_of

_SCORES = ndtri(LEVELS)
_OUTER_SCORE = 5.0
_ALL_SCORES = np.r_[-_OUTER_SCORE, _SCORES, _OUTER_SCORE]
_KNOTS_PER_DOUBLING = 8
_AHEAD = np.arange(30 * _KNOTS_PER_DOUBLING + 1) / _KNOTS_PER_DOUBLING
_LAST_VALIDATED = int(np.log2(VALIDATED_TIMES)) * _KNOTS_PER_DOUBLING
_UNVALIDATED_DOUBT = 0.3
"""Past the validated sizes, the standard deviation of a log-normal factor on any further fall. It is a judgement."""
_MOST_RISE = 1.0
"""In logits above the baseline or the last point. An unbounded loss could otherwise get an endless upper end."""

_EXACT_LAW_RESIDUAL = 0.001
"""A power law that misses by this share of the curve's fall gets half the weight. Real curves miss by far more."""
_EXACT_LAW_SPREAD = 0.1


def forecast_curve(curve: Curve, network: Network | None = None) -> Forecast:
    """`network` replaces the shipped fit, for judging the method out of fold."""
    ahead = _ahead(describe(curve), network or fitted_network(network_name(curve)))
    if isinstance(curve, MeasuredCurve):
        ahead = _with_test_error(_towards_law(ahead, curve), curve)
    else:
        ahead = _allowing_for_no_signal(ahead, curve)
        if curve.link.unit is not None:
            ahead = np.minimum(ahead, to_logit(max(curve.losses[-1], curve.chance)) + _MOST_RISE)
    doublings, behind = _behind(curve, ahead[:, 0])
    log_sizes = np.log2(curve.sizes[-1]) + np.concatenate([doublings, _AHEAD])
    knots = np.searchsorted(log_sizes, np.log2(LARGEST_SIZE)) + 1
    logits = _with_tails(np.hstack([behind, ahead])[:, :knots])
    return Forecast(_ALL_SCORES, log_sizes[:knots], _never_rising(logits), curve.link)


def _law_weight(law: PowerLaw, values: np.ndarray) -> float:
    """Near 1 for points that lie on a falling power law, and near 0 for any with visible noise."""
    spare_points = len(values) - 3
    # With one spare point, noise alone now and then gives a close fit.
    tolerance = _EXACT_LAW_RESIDUAL * min(spare_points / 3, 1) ** 2 * (values[0] - values[-1])
    return float(1 / (1 + (law.residual / tolerance) ** 4)) if tolerance > 1e-9 else 0.0


def _ahead(description: Description, network: Network) -> np.ndarray:
    paths = description.anchor + description.scale * network.paths(description.features[None], _AHEAD)[0]
    paths = paths[MEDIAN] + network.widening[description.stratum] * (paths - paths[MEDIAN])
    edge = paths[:, _LAST_VALIDATED, None]
    paths[:, _LAST_VALIDATED:] = edge + (paths[:, _LAST_VALIDATED:] - edge) * np.exp(
        -_UNVALIDATED_DOUBT * _SCORES[:, None]
    )
    return paths


def _towards_law(paths: np.ndarray, curve: MeasuredCurve) -> np.ndarray:
    weight, rates = max(_laws(curve), key=lambda law: law[0])
    if weight < 1e-6:
        return paths
    lawful = to_logit(rates) + _EXACT_LAW_SPREAD * (paths - paths[MEDIAN])
    return paths + weight * (lawful - paths)


def _laws(curve: MeasuredCurve) -> Iterator[tuple[float, np.ndarray]]:
    """Each power law's weight, and its rates ahead. An RMSE may follow one itself, or its square may."""
    if (link := curve.link).unit is None:
        yield _law_weight(curve.power_law, curve.losses), curve.power_law.at(_AHEAD)
        return
    for power in range(1, link.power + 1):
        values = (link.to_loss(curve.losses) / link.unit) ** power
        law = fit_power_law(curve.doublings, values)
        yield _law_weight(law, values), link.to_rate(link.unit * law.at(_AHEAD) ** (1 / power))


def _with_test_error(paths: np.ndarray, curve: MeasuredCurve) -> np.ndarray:
    """A finite test set shifts the whole curve, which the points' scatter cannot show."""
    loss = curve.losses[-1]
    # No mistakes at all would claim certainty, so they are taken to come from cross-validation on the rows at hand.
    cases = curve.test_size or (curve.rows if loss == 0 else None)
    if cases is None:
        return paths
    sides = np.sign(_SCORES)[:, None]
    bounds = betaincinv(loss * cases + 1, (1 - loss) * cases + 1, LEVELS[:, None])
    shifts = np.maximum(sides * (to_logit(bounds) - to_logit(loss)), 0)
    return paths[MEDIAN] + sides * np.hypot(paths - paths[MEDIAN], shifts)


def _allowing_for_no_signal(paths: np.ndarray, curve: PilotCurve) -> np.ndarray:
    """Most fitted problems have some signal, but without any the curve stays level. The pilot must show otherwise."""
    if (signal := signal_of(curve)) is Signal.PRESENT:
        return paths
    # A resampled learner's early points show it learning to give one answer, and not the level where that ends.
    level = to_logit(np.median(curve.losses)) if curve.neighbours else paths[MEDIAN, 0]
    first_held = MEDIAN if signal is Signal.ABSENT else MEDIAN + 1
    held = paths[first_held:, :1] + (level - paths[MEDIAN, 0] if signal is Signal.ABSENT else 0)
    return np.vstack([paths[:first_held], np.maximum(paths[first_held:], held)])


def _behind(curve: Curve, start: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Paths from one row up to the largest measured size: the measurements, bent to meet the forecast's `start`."""
    measured, logits = curve.doublings, to_logit(curve.losses)
    top = np.log2(curve.sizes[-1])
    doublings = np.linspace(-top, 0, int(top * _KNOTS_PER_DOUBLING) + 1)[:-1]
    unmeasured = np.maximum(measured[0] - doublings, 0)
    mean_fall = max(logits[0] - logits[-1], 0) / max(-measured[0], 1)
    median = np.interp(doublings, measured, logits) + (start[MEDIAN] - logits[-1]) * 4**doublings
    median += mean_fall * unmeasured
    spread = (start - start[MEDIAN])[:, None] + _SCORES[:, None] * unmeasured * (0.05 + mean_fall / 2)
    # Where the measurements rise, the largest sizes decide.
    return doublings, np.maximum.accumulate(np.column_stack([median + spread, start])[:, ::-1], axis=1)[:, :0:-1]


def _with_tails(paths: np.ndarray) -> np.ndarray:
    """Continue the outermost quantiles in a straight line on the normal scale."""
    paths = np.sort(paths, axis=0)
    reach = (_OUTER_SCORE - _SCORES[-1]) / (_SCORES[-1] - _SCORES[-2])
    return np.vstack([paths[0] + reach * (paths[0] - paths[1]), paths, paths[-1] + reach * (paths[-1] - paths[-2])])


def _never_rising(paths: np.ndarray) -> np.ndarray:
    """Remove any rise that the adjustments brought in, always by widening the interval."""
    upper = len(paths) // 2 + 1
    return np.vstack(
        [np.minimum.accumulate(paths[:upper], axis=1), np.maximum.accumulate(paths[upper:, ::-1], axis=1)[:, ::-1]]
    )
