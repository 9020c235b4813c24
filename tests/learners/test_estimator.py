"""A caller's estimator is scored on its own calls, however few predictions that takes."""

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.utils import all_estimators

from samplewise.learners.estimator import CALL_THE_LIKELIEST, CallersEstimator, OwnLearner
from samplewise.learners.experiment import Experiment
from tests.forecast.pilots import as_pilot, scoring

MODELS = [
    *(dict(all_estimators("classifier"))[name]() for name in sorted(CALL_THE_LIKELIEST)),
    make_pipeline(StandardScaler(), SVC()),
    make_pipeline("passthrough", make_pipeline(StandardScaler(), LogisticRegression())),
    make_pipeline(StandardScaler(), FixedThresholdClassifier(LogisticRegression(), threshold=0.1)),
]


@pytest.mark.parametrize("model", MODELS, ids=lambda model: type(model).__name__)
def test_its_calls_are_those_of_predict(model):
    """The classes' codes are not in the order of their names, and five neighbours often tie."""
    rng, names = np.random.default_rng(0), np.array(["b", "a"] if "Fixed" in repr(model) else ["c", "a", "b"])
    labels = rng.integers(len(names), size=200)
    points = rng.normal(size=(200, 3)) + 0.5 * labels[:, None]
    experiment = Experiment(as_pilot(points, labels), scoring("error"))
    learner = OwnLearner(experiment, CallersEstimator(model, points, False), np.arange(200), names.tolist())
    train, test = learner.splits.rows(learner.splits.all[-1])
    seeds = {name: 0 for name in model.get_params() if name.endswith("random_state")}
    expected = clone(model).set_params(**seeds).fit(points[train], names[labels[train]]).predict(points[test])
    assert (names[learner.run(len(learner.splits.all) - 1, lambda _: None)["calls"]] == expected).all()
