"""The curve of whichever learner is best at each size."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from samplewise.learners.base import LossCurve
from samplewise.learners.pilot import Pilot
from samplewise.learners.splits import forecast_sizes
from samplewise.metrics.predictions import other_half, standard_error


def compared(curves: Sequence[LossCurve], pilot: Pilot) -> list[LossCurve]:
    """Each learner's curve, with the others as evidence for its forecast, and then that of the best."""
    best = best_of(curves, pilot)

    def among_rivals(curve: LossCurve) -> LossCurve:
        return replace(curve, for_forecast=replace(curve.for_forecast, traces=best.for_forecast.traces))

    return [*(curve if curve.for_forecast.neighbours else among_rivals(curve) for curve in curves), best]


def best_of(curves: Sequence[LossCurve], pilot: Pilot) -> LossCurve:
    """The lowest of several noisy losses flatters. So each half of the pilot scores the other half's pick."""
    curves = curves[::-1]  # a tie goes to the learner that is listed last
    # All have the sizes of a resampled learner, and exact k-NN has more.
    lead = next(curve for curve in curves if not curve.for_forecast.neighbours)
    sizes = lead.sizes
    losses = np.stack([_at(curve, sizes) for curve in curves])
    picks = other_half(losses.argmin(axis=0))
    # Each half's loss is held against the mean over halves, since a metric such as precision is biased in small parts.
    halves = losses[:, 1:] + (losses[:, :1] - losses[:, 1:].mean(axis=1, keepdims=True))
    whole = np.take_along_axis(halves, picks[None], axis=0)[0].mean(axis=0)
    whole = np.clip(whole, losses[:, 0].min(axis=0), losses[:, 0].max(axis=0))
    shares = np.stack([(picks == index).mean(axis=0) for index in range(len(curves))])
    by_weighting = np.vstack([whole, np.einsum("ls,lws->ws", shares, halves)])

    read, link = np.isin(sizes, forecast_sizes(pilot.units)), lead.for_forecast.link
    rates = link.to_rate(np.maximum(by_weighting[:, read], 0))
    for_forecast = replace(
        lead.for_forecast,
        losses=rates[0],
        standard_errors=standard_error(rates),
        learner="best",
        traces=tuple(curve.for_forecast.traces[0] for curve in curves),
    )
    return LossCurve(sizes, by_weighting, standard_error(by_weighting), for_forecast)


def _at(curve: LossCurve, sizes: np.ndarray) -> np.ndarray:
    """A size below k stands for the smallest that k-NN has."""
    return curve.losses[:, np.minimum(np.searchsorted(curve.sizes, sizes), len(curve.sizes) - 1)]
