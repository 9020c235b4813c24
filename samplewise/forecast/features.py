"""What the quantile regression sees of a curve."""

from typing import Any

import numpy as np

from samplewise.forecast.curves import Curve, MeasuredCurve, Neighbours, PilotCurve
from samplewise.forecast.description import Description, smoothed_logit, squash
from samplewise.forecast.learner_features import describe_learner
from samplewise.forecast.scale import loss_per_logit, to_logit, to_loss

_MEASURED_FAMILIES = ("mistakes", "one class", "ranking", "probabilities", "quantities")
_LOOK_BACK = np.array([-0.5, -1, -1.5, -2, -3, -4, -5])
_BANDWIDTHS = np.array([[0.5], [1.2], [3.0]])
_LAW_AHEAD = np.array([0.0, 1, 3])
_PILOT_POINTS = np.array([0, -0.5, -1, -2, -3, -4, -5, -6])


def _recent_lines(doublings: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The last level, slope and scatter of straight lines that forget earlier points at three rates."""
    weights = np.exp(doublings / _BANDWIDTHS) + 1e-9
    weights /= weights.sum(axis=1, keepdims=True)
    mean_doubling, mean_value = weights @ doublings, weights @ values
    centred = doublings - mean_doubling[:, None]
    slopes = (weights * centred) @ values / (weights * centred**2).sum(axis=1)
    residuals = values - mean_value[:, None] - slopes[:, None] * centred
    return mean_value - slopes * mean_doubling, slopes, np.sqrt((weights * residuals**2).sum(axis=1))


def _roughness(doublings: np.ndarray, logits: np.ndarray) -> np.ndarray:
    """How far points lie from the line through their neighbours, and how much the curve rises, lately."""
    steps, changes = np.diff(doublings), np.diff(logits)
    kinks = np.abs(changes[:-1] * steps[1:] - changes[1:] * steps[:-1]) / (steps[:-1] + steps[1:])
    weights = np.exp(doublings[1:] / 1.5)
    return np.array([kinks @ weights[1:] / weights[1:].sum(), np.maximum(changes, 0) @ weights])


def _companion(doublings: np.ndarray, values: np.ndarray | None, anchor: float) -> np.ndarray:
    """Whether an optional curve is given, its last level, its gap to the anchor, and its slopes."""
    if values is None:
        return np.zeros(4 + len(_BANDWIDTHS))
    levels, slopes, _ = _recent_lines(doublings, values)
    return np.concatenate([[1, levels[0] + 3, levels[0] - anchor], squash(levels[0] - anchor), squash(slopes)])


def network_name(curve: Curve) -> str:
    """Each kind of curve has noise of its own, and so a fit of its own."""
    return "measured" if isinstance(curve, MeasuredCurve) else "knn" if curve.neighbours else "learners"


def describe(curve: Curve) -> Description:
    if isinstance(curve, MeasuredCurve):
        return _describe_measured(curve)
    return _describe_knn(curve, curve.neighbours) if curve.neighbours else describe_learner(curve)


def _describe_measured(curve: MeasuredCurve) -> Description:
    doublings, logits, law = curve.doublings, to_logit(curve.losses), curve.power_law
    anchor = float(logits[-1])
    levels, slopes, scatter = _recent_lines(doublings, logits)
    log_sd = None if curve.sd is None else np.log(curve.sd / loss_per_logit(curve.losses) + 0.01)
    train_logits = None if curve.train_losses is None else to_logit(curve.train_losses)
    features: list[Any] = [
        [anchor, np.log2(min(max(curve.rows, 32), 32_768)), max(doublings[0], -8), np.log(-doublings[-2] + 0.1)],
        [np.log(min(len(logits), 20)), np.log(law.exponent + 0.05)],
        squash(np.interp(_LOOK_BACK, doublings, logits) - anchor),
        squash(levels - anchor, 0.03),
        squash(slopes),
        squash(to_logit(law.at(_LAW_AHEAD)) - anchor),
        squash([*scatter, law.residual / loss_per_logit(curve.losses[-1]), *_roughness(doublings, logits)], 0.005),
        _companion(doublings, log_sd, anchor),
        _companion(doublings, train_logits, anchor),
        [curve.family == family for family in _MEASURED_FAMILIES],
    ]
    return Description(anchor, np.concatenate(features), _MEASURED_FAMILIES.index(curve.family))


def _describe_knn(curve: PilotCurve, neighbours: Neighbours) -> Description:
    def read(values: np.ndarray) -> np.ndarray:
        return np.interp(_PILOT_POINTS, curve.doublings, values)

    logits, softened = (
        smoothed_logit(read(curve.losses), curve.cases),
        smoothed_logit(neighbours.softened_errors, curve.cases),
    )
    errors, nearest = (
        smoothed_logit(read(neighbours.errors), curve.rows),
        smoothed_logit(read(neighbours.nearest_errors), curve.rows),
    )
    anchor = float(logits[1:4].mean())
    noise = (read(np.minimum(curve.standard_errors, 0.5)) + 0.5 / curve.cases) / loss_per_logit(to_loss(logits))
    rows_per_group = curve.rows / (curve.groups or curve.rows)
    features: list[Any] = [
        [anchor, anchor - to_logit(curve.chance), to_logit(neighbours.chance_error), max(curve.doublings[0], -6)],
        np.log([min(curve.rows, 8000), min(curve.cases, 8000), rows_per_group, neighbours.k, min(curve.classes, 30)]),
        [neighbours.k == 1, curve.groups is not None, curve.metric == "precision", curve.metric == "macro_f1"],
        squash(np.diff(logits), 0.2),
        np.log(noise[[0, 3, 5]] * np.sqrt(curve.cases)),
        squash(nearest - errors, 0.2),
        squash((logits - errors)[[0, 3, 5]], 0.5),
        squash(softened - logits[1], 0.2),
        np.log(neighbours.distance_growth),
    ]
    is_default = curve.metric == "error" and neighbours.k == 3
    return Description(anchor, np.concatenate(features), 2 if curve.groups else 0 if is_default else 1)
