"""scikit-learn's `LogisticRegression()`, fitted by Newton's method from a nearby solution.

A learning curve needs dozens of fits, each close to the one before. From there a few Newton steps usually do what
takes scikit-learn's solver dozens, and small fits save its millisecond of checks.

The first feature must be all ones, for the intercept. Weights are [class, feature]; two classes need only one row.
"""

from collections.abc import Callable
from math import inf

import numpy as np
from scipy import sparse
from scipy.linalg import cho_factor, cho_solve
from scipy.special import softmax

from samplewise.learners.pilot import Matrix

MOST_STEPS = 100
MOST_INNER_STEPS = 200
MOST_HALVINGS = 20
CLOSE_ENOUGH = 0.05
"""A fit ends with a step that gains less log likelihood than this. One weight's sampling error is worth 0.5."""
CLOSE_SHARE = 3e-4
"""The step must also gain little of the objective, which is small where a few rows can be separated in many ways."""
INNER_TOLERANCE = 0.1
MOST_INVERTED_FEATURES = 128
MOST_FACTORED_FEATURES = 2_048
_SINGLE_PRECISION = 1e-6

Operator = Callable[[np.ndarray], np.ndarray]


def probabilities(features: Matrix, weights: np.ndarray) -> np.ndarray:
    """[row, class]."""
    scores = _scores(features, weights).astype(float)
    return softmax(np.vstack([np.zeros_like(scores), scores]) if len(scores) == 1 else scores, axis=0).T


def fit_logistic(features: Matrix, codes: np.ndarray, classes: int, start: np.ndarray | None = None) -> np.ndarray:
    """Minimises the summed log loss plus half the squared weights. `start` is ignored if its shape does not fit."""
    is_class = (codes == np.arange(classes)[int(classes == 2) :, None]).astype(np.float32)
    shape, transposed = (len(is_class), features.shape[1]), features.T
    weights = start if start is not None and start.shape == shape else np.zeros(shape, np.float32)
    penalty = np.r_[0, np.ones(shape[1] - 1)].astype(np.float32)

    def assess(weights: np.ndarray) -> tuple[float, np.ndarray]:
        """The objective, and each class's probability in each row."""
        scores = _scores(features, weights)
        top = scores.max(axis=0, initial=0 if classes == 2 else -np.inf)
        odds = np.exp(scores - top)
        total = odds.sum(axis=0) + (np.exp(-top) if classes == 2 else 0)
        losses = top - (scores * is_class).sum(axis=0) + np.log(total)
        return losses.sum(dtype=float) + float(np.vdot(weights, penalty * weights)) / 2, odds / total

    def curvature(direction: np.ndarray) -> np.ndarray:
        """The Hessian at `chances`, times a direction."""
        moved = chances * _scores(features, direction)
        moved -= chances * moved.sum(axis=0)
        return (transposed @ moved.T).T + penalty * direction

    solver = _Solver(features, len(weights))
    objective, chances = assess(weights)
    for _ in range(MOST_STEPS):
        gradient = (transposed @ (chances - is_class).T).T + penalty * weights
        step = solver.step(gradient, chances, curvature)
        gain = -float(np.vdot(gradient, step)) / 2
        if gain <= min(CLOSE_ENOUGH, CLOSE_SHARE * objective) + _SINGLE_PRECISION * objective:
            return weights + step
        for _ in range(MOST_HALVINGS):
            tried, chances = assess(weights + step)
            if tried < objective - gain / 10:
                break
            step, gain = step / 2, gain / 2
        else:  # Rounding hides any further gain.
            break
        weights, objective = weights + step, tried
    return weights


def _scores(features: Matrix, weights: np.ndarray) -> np.ndarray:
    """[class, row], since NumPy is slow along short rows."""
    return np.ascontiguousarray((features @ weights.T).T)


class _Solver:
    """Solves for Newton steps by conjugate gradients, helped by a rough inverse of the Hessian.

    That inverse is made anew once the steps have cost as much as a new one would. Narrow features have one for each
    class, wide ones share one, and sparse ones do without.
    """

    def __init__(self, features: Matrix, outputs: int) -> None:
        rows, width = features.shape
        self._features, self._is_narrow = features, width <= MOST_INVERTED_FEATURES
        # Both count products with the Hessian: what a new inverse costs, and those made since the last one.
        self._renewal_products = width / 8 * (1 + width / rows) / (1 if self._is_narrow else outputs)
        if sparse.issparse(features) or width > MOST_FACTORED_FEATURES:
            self._renewal_products = inf
        self._products = inf if self._is_narrow else 0
        scale = np.r_[4 / (4 + rows), np.ones(width - 1)].astype(np.float32)
        self._inverse: Operator = lambda residual: scale * residual

    def step(self, gradient: np.ndarray, chances: np.ndarray, curvature: Operator) -> np.ndarray:
        """SciPy's `cg` would stop by a norm that ignores the rough inverse."""
        if self._products >= self._renewal_products < inf:
            self._renew(chances * (1 - chances))
        step, residual = np.zeros_like(gradient), -gradient
        direction = _centred(self._inverse(residual))
        size = first_size = np.vdot(residual, direction)
        for _ in range(MOST_INNER_STEPS):
            if size <= INNER_TOLERANCE * first_size:
                break
            product = curvature(direction)
            if (bend := np.vdot(direction, product)) <= 0:  # only by rounding
                break
            self._products += 1
            step += size / bend * direction
            residual -= size / bend * product
            nearer = _centred(self._inverse(residual))
            size, last_size = np.vdot(residual, nearer), size
            direction = nearer + size / last_size * direction
        return step

    def _renew(self, variances: np.ndarray) -> None:
        self._products = 0
        if self._is_narrow:
            inverses = np.linalg.inv([_block(self._features, by_row) for by_row in variances])
            self._inverse = lambda residual: (inverses @ residual[:, :, None])[:, :, 0]
        else:
            factor = cho_factor(_block(self._features, variances.mean(axis=0)), check_finite=False)
            self._inverse = lambda residual: cho_solve(factor, residual.T, check_finite=False).T


def _block(features: Matrix, variances: np.ndarray) -> np.ndarray:
    weighted = features * np.sqrt(variances)[:, None]
    block = weighted.T @ weighted
    diagonal = np.einsum("ii->i", block)
    diagonal += 1 + 100 * _SINGLE_PRECISION * diagonal  # The penalty, and a guard against rounding.
    return block


def _centred(direction: np.ndarray) -> np.ndarray:
    """To move all classes' weights alike changes no probability."""
    return direction - direction.sum(axis=0) / len(direction) if len(direction) > 1 else direction
