"""Distances around each row. They tell how a curve will go on with less noise than its last points do."""

import numpy as np
from scipy.special import expit

RANKS = np.array([1, 4, 16])
_SOFTNESS = np.array([[0.07], [0.2]])
_TINY = 1e-30


def neighbourhoods(distances: np.ndarray, same_label: np.ndarray, lengths: np.ndarray, *, squared: bool) -> np.ndarray:
    """From each row's sorted neighbours, of which the first `lengths` are real, a row of four numbers.

    They are the log distances at `RANKS`, then the margin: the log of the distance to the row's own class over that
    to any other. It is infinite where the last of those ranks is passed before both are met.
    """
    width = min(RANKS[-1], same_label.shape[1])
    ranks = np.minimum(np.arange(width), np.minimum(lengths, width)[:, None] - 1)
    rows = np.arange(len(ranks))[:, None]
    near, same = distances[rows, ranks], same_label[rows, ranks]
    # A repeated row is at distance zero, which has no logarithm.
    logs = np.log(np.maximum(near, 1e-3 * near[:, -1:] + _TINY)) * (0.5 if squared else 1)
    margin = np.where(same, logs, np.inf).min(axis=1) - np.where(same, np.inf, logs).min(axis=1)
    return np.column_stack([logs[:, np.minimum(RANKS, width) - 1], margin]).astype(np.float32)


def distance_growth(around: np.ndarray) -> np.ndarray:
    """The mean rise of the log distance between `RANKS`. It is inversely proportional to the intrinsic dimension."""
    return np.diff(around[:, :-1].mean(axis=0, dtype=float)) + 0.005


def softened_errors(around: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The weighted 1-NN error, then the same with near misses and near hits counted in part, at two strengths."""
    margins = around[:, -1] / distance_growth(around).sum()
    return np.vstack([(np.sign(margins) + 1) / 2, expit(margins / _SOFTNESS)]) @ weights / weights.sum()
