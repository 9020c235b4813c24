"""A new learner or metric is a class and a line. These two have curves that are known."""

import numpy as np
import pytest

from samplewise.learners import LEARNERS
from samplewise.learners.resampled import ResampledLearner
from samplewise.limits import Limits
from samplewise.metrics import METRICS, Metric
from samplewise.questions.base import Context
from samplewise.questions.learning_curve import QUESTION
from samplewise.running import run_question
from samplewise.tables.dataset import Dataset

ROWS = 2_000


def known_curve(size):
    return 0.1 + 2 * size**-0.5


class Cheat(ResampledLearner):
    """Looks the label up, and misses it by just so much that 1 − R² follows `known_curve`."""

    name = "cheat"
    title = "a cheat"

    def fit_seconds(self, training_rows, test_rows):
        return 0.01

    def predict(self, train, test):
        labels = self.pilot.labels
        return labels[test] + labels.std() * known_curve(len(train)) ** 0.5 * (-1) ** test


def answer(folder, **fields):
    rng = np.random.default_rng(0)
    dataset = Dataset.from_arrays(folder, rng.normal(size=(ROWS, 2)), rng.normal(size=ROWS), Limits())
    parameters = QUESTION.parameters(dataset_id="pilot").model_copy(update=fields)
    return run_question(QUESTION, parameters, Context(Limits(), dataset)).result


def test_a_new_learner_joins_the_best(tmp_path, monkeypatch):
    monkeypatch.setitem(LEARNERS, "cheat", Cheat)
    result = answer(tmp_path)
    assert (result.learner, len(result.learners)) == ("cheat", 4)
    assert result.curve[-1].error == pytest.approx(known_curve(result.curve[-1].size), rel=0.01)


def test_a_new_learner_gets_the_whole_plan(tmp_path, monkeypatch):
    monkeypatch.setitem(LEARNERS, "cheat", Cheat)
    result = answer(tmp_path, learner="cheat", target_error=known_curve(4 * ROWS))
    assert (result.learner, result.summary[:12]) == ("cheat", "With a cheat")
    assert [point.error for point in result.curve] == pytest.approx(
        [known_curve(p.size) for p in result.curve], rel=0.01
    )
    assert all(point.low < known_curve(point.size) < point.high for point in result.forecast)
    assert result.target.size_low < 4 * ROWS < (result.target.size_high or np.inf)


def test_a_new_metric_gets_the_whole_plan(tmp_path, monkeypatch):
    def quartic(predictions, _):
        return predictions.weights.mean((predictions.outputs - predictions.truth) ** 4)

    metric = Metric(name="quartic loss", loss=quartic, family="quantities", task="regression", link_power=1)
    monkeypatch.setitem(METRICS, "quartic", metric)
    monkeypatch.setitem(LEARNERS, "cheat", Cheat)
    result = answer(tmp_path, learner="cheat", metric="quartic")
    assert result.curve[-1].error == pytest.approx(known_curve(result.curve[-1].size) ** 2, rel=0.1)
    assert result.baseline.error == pytest.approx(3, rel=0.15)  # the normal's fourth moment
    assert "a quartic loss of" in result.summary
