"""scikit-learn's `RidgeCV`, from one eigendecomposition."""

import numpy as np

PENALTIES = 10 ** (np.arange(-6, 9) / 2)


def ridge_predictions(training: np.ndarray, labels: np.ndarray, testing: np.ndarray) -> np.ndarray:
    """With the penalty whose leave-one-out error is least. That error has a closed form, from each row's leverage."""
    centre, mean = training.mean(axis=0, dtype=float), labels.mean()
    training, labels = training - centre, labels - mean
    if len(training) > training.shape[1]:
        variances, axes = np.linalg.eigh(training.T @ training)
        scores = training @ axes
    else:  # the smaller of the two products
        variances, by_row = np.linalg.eigh(training @ training.T)
        is_real = variances > 1e-12 * variances[-1]
        variances, by_row = variances[is_real], by_row[:, is_real]
        scores, axes = by_row * np.sqrt(variances), training.T @ (by_row / np.sqrt(variances))
    shrinkage = 1 / (variances[:, None] + PENALTIES)  # [axis, penalty]
    slopes = (labels @ scores)[:, None] * shrinkage
    misses = labels[:, None] - scores @ slopes
    misses /= 1 - 1 / len(labels) - np.square(scores, out=scores) @ shrinkage
    best = np.einsum("ij,ij->j", misses, misses).argmin()
    return mean + (testing - centre) @ (axes @ slopes[:, best])
