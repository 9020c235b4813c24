"""Our logistic and ridge fits against scikit-learn's, run to full convergence."""

import numpy as np
import pytest
from scipy import sparse
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression, RidgeCV

from samplewise.learners.logistic import fit_logistic, probabilities
from samplewise.learners.ridge import PENALTIES, ridge_predictions

TESTED = 200


def correlated(rng, rows, width):
    features = rng.normal(size=(rows, 4)) @ rng.normal(size=(4, width)) + 0.5 * rng.normal(size=(rows, width))
    return features / features.std(axis=0)


def one_hot(rng, rows, width):
    """Its columns sum to the intercept's."""
    return np.eye(width)[rng.integers(width, size=rows)]


def with_outlier(rng, rows, width):
    features = rng.normal(size=(rows, width))
    features[-1] *= 100
    return features


def words(rng, rows, width):
    return sparse.random_array((rows, width), density=10 / width, rng=rng, format="csr")


@pytest.mark.parametrize("classes", [2, 5])
@pytest.mark.parametrize("clearness", [0, 2, 50])
@pytest.mark.parametrize(
    ("make", "rows", "width"),
    [
        (correlated, 12, 1),
        (correlated, 20_000, 8),
        (correlated, 200, 150),
        (correlated, 40, 300),
        (one_hot, 2_000, 30),
        (with_outlier, 300, 5),
        (words, 300, 1_000),
    ],
)
def test_logistic_probabilities_are_scikit_learns(make, rows, width, clearness, classes):
    rng = np.random.default_rng(0)
    features = make(rng, TESTED + rows, width)
    scores = features @ rng.normal(size=(width, classes))
    noise = rng.gumbel(size=scores.shape) - np.arange(classes) / 2
    codes = (clearness * (scores - scores.mean(axis=0)) / scores.std() + noise).argmax(axis=1)[TESTED:]
    codes[:classes] = np.arange(classes)
    peer = LogisticRegression(solver="newton-cg", tol=1e-7, max_iter=1000).fit(features[TESTED:], codes)
    expected = peer.predict_proba(features[:TESTED])

    ones = np.ones((TESTED + rows, 1))
    design = sparse.hstack([ones, features], "csr") if make is words else np.hstack([ones, features])
    testing, training = design.astype(np.float32)[:TESTED], design.astype(np.float32)[TESTED:]
    earlier = fit_logistic(training[: rows // 2], codes[: rows // 2], classes)
    for start in (None, earlier):
        found = probabilities(testing, fit_logistic(training, codes, classes, start))
        assert abs(found - expected).mean() < 0.003 and abs(found - expected).max() < 0.03


def test_features_that_never_vary_give_the_class_shares():
    features, codes = np.tile(np.float32([1, 0]), (100, 1)), np.repeat([0, 1, 2], [80, 19, 1])
    weights = fit_logistic(features, codes, 3)
    assert softmax(weights[:, 0]) == pytest.approx([0.8, 0.19, 0.01], abs=0.002)


@pytest.mark.parametrize(
    ("make", "rows", "width"), [(correlated, 300, 8), (correlated, 30, 100), (one_hot, 40, 20), (one_hot, 15, 20)]
)
def test_ridge_predictions_are_scikit_learns(make, rows, width):
    rng = np.random.default_rng(0)
    features = make(rng, TESTED + rows, width)
    labels = 1e6 + features[TESTED:] @ rng.normal(size=width) + rng.normal(size=rows)
    expected = RidgeCV(PENALTIES).fit(features[TESTED:], labels).predict(features[:TESTED])
    assert ridge_predictions(features[TESTED:], labels, features[:TESTED]) == pytest.approx(expected, abs=1e-4)
