"""scikit-learn's `LogisticRegression()`, fitted by Newton's method from a nearby solution.

A learning curve needs dozens of fits, each close to the one before. From there two or three Newton steps do what takes
scikit-learn's solver up to hundreds, and small fits save its millisecond of checks.

The first feature must be all ones, for the intercept. Weights are [class, feature]; two classes need only one row.
"""

from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.linalg import cho_factor, cho_solve
from scipy.special import softmax

from samplewise.learners.pilot import Matrix

MOST_STEPS = 100
MOST_INNER_STEPS = 200
CLOSE_ENOUGH = 0.05
"""In log likelihood. The sampling error of a single weight is worth ten times as much."""
CLOSE_SHARE = 2e-4
"""Of the objective, which is small where a few rows can be separated in many ways."""
INNER_TOLERANCE = 0.02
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

    objective, chances = assess(weights)
    for _ in range(MOST_STEPS):
        gradient = (transposed @ (chances - is_class).T).T + penalty * weights
        step = _conjugate_gradients(curvature, _rough_inverse(features, chances * (1 - chances)), -gradient)
        gain = -float(np.vdot(gradient, step)) / 2
        while gain > min(CLOSE_ENOUGH, CLOSE_SHARE * objective) + _SINGLE_PRECISION * objective:
            tried, chances = assess(weights + step)
            if tried < objective - gain / 10:
                break
            step, gain = step / 2, gain / 2
        else:
            return weights + step
        weights, objective = weights + step, tried
    return weights


def _scores(features: Matrix, weights: np.ndarray) -> np.ndarray:
    """[class, row], since NumPy is slow along short rows."""
    return np.ascontiguousarray((features @ weights.T).T)


def _rough_inverse(features: Matrix, variances: np.ndarray) -> Operator:
    """Of the Hessian, as closely as is cheap: by class for narrow features, and for all classes at once for wide."""
    rows, width = features.shape
    if sparse.issparse(features) or width > max(min(2 * rows, MOST_FACTORED_FEATURES), MOST_INVERTED_FEATURES):
        scale = np.ones((len(variances), width), np.float32)
        scale[:, 0] = 1 / (1 + variances.sum(axis=1))
        return lambda residual: _centred(scale * residual)
    if width > MOST_INVERTED_FEATURES:
        factor = cho_factor(_block(features, variances.mean(axis=0)), check_finite=False)
        return lambda residual: _centred(cho_solve(factor, residual.T, check_finite=False).T)
    inverses = np.linalg.inv([_block(features, by_row) for by_row in variances])
    return lambda residual: _centred((inverses @ residual[:, :, None])[:, :, 0])


def _block(features: Matrix, variances: np.ndarray) -> np.ndarray:
    weighted = features * np.sqrt(variances)[:, None]
    block = weighted.T @ weighted
    diagonal = np.einsum("ii->i", block)
    diagonal += 1 + 100 * _SINGLE_PRECISION * diagonal  # The penalty, and a guard against rounding.
    return block


def _centred(direction: np.ndarray) -> np.ndarray:
    """To move all classes' weights alike changes no probability."""
    return direction - direction.sum(axis=0) / len(direction) if len(direction) > 1 else direction


def _conjugate_gradients(times: Operator, rough_inverse: Operator, wanted: np.ndarray) -> np.ndarray:
    """About the x for which `times(x)` is `wanted`. SciPy's `cg` would stop by a norm that ignores `rough_inverse`."""
    solution, residual = np.zeros_like(wanted), wanted.copy()
    direction = rough_inverse(residual)
    size = first_size = np.vdot(residual, direction)
    for _ in range(MOST_INNER_STEPS):
        if size <= INNER_TOLERANCE * first_size:
            break
        product = times(direction)
        length = size / np.vdot(direction, product)
        solution += length * direction
        residual -= length * product
        nearer = rough_inverse(residual)
        size, last_size = np.vdot(residual, nearer), size
        direction = nearer + size / last_size * direction
    return solution
