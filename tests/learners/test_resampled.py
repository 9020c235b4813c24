"""The resampled learners against plain scikit-learn and LightGBM, and their splits against their promises."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.model_selection import ShuffleSplit, cross_val_score
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from samplewise.learners import LEARNERS, boosting
from samplewise.learners.base import LossCurve
from samplewise.learners.best import best_of, compared
from samplewise.learners.experiment import Experiment
from samplewise.learners.likeness import design_effect
from samplewise.learners.splits import Splits, forecast_sizes, largest_size
from samplewise.learners.text import count_words, tf_idf
from tests.forecast.pilots import as_pilot, scoring, waves


def problem(metric, rows=700):
    points, labels = waves(np.random.default_rng(0), rows, dimensions=3)
    quantities = points[:, 0] + np.sin(4 * points[:, 1]) + 0.3 * np.random.default_rng(1).normal(size=rows)
    return points / points.std(axis=0), quantities if metric == "r2" else labels


def measured(name, metric, points, labels, size=300):
    experiment = Experiment(as_pilot(points, labels), scoring(metric), np.array([size]), k=15)
    curve = LEARNERS[name](experiment).measure().curve(experiment.scoring)
    return curve.losses[0, curve.sizes == size].item()


@pytest.mark.parametrize(
    ("name", "metric", "peer", "peers_metric"),
    [
        ("linear", "error", LogisticRegression(), "accuracy"),
        ("linear", "r2", RidgeCV(), "r2"),
        ("boosting", "auc", LGBMClassifier(verbose=-1, n_jobs=1), "roc_auc"),
        ("boosting", "r2", LGBMRegressor(verbose=-1, n_jobs=1), "r2"),
        ("knn", "auc", KNeighborsClassifier(15), "roc_auc"),
        ("knn", "r2", KNeighborsRegressor(15), "r2"),
    ],
)
@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
def test_a_learner_agrees_with_its_librarys_defaults(name, metric, peer, peers_metric):
    points, labels = problem(metric)
    splits = ShuffleSplit(12, train_size=300, test_size=400, random_state=0)
    expected = 1 - cross_val_score(peer, points, labels, cv=splits, scoring=peers_metric).mean()
    assert measured(name, metric, points, labels) == pytest.approx(expected, abs=0.012)


@pytest.mark.parametrize("metric", ["auc", "r2"])
def test_boosting_gives_the_same_without_the_systems_openmp(metric, monkeypatch):
    points, labels = problem(metric)
    with_lightgbm = measured("boosting", metric, points, labels)
    monkeypatch.setattr(boosting, "lightgbm", lambda: None)
    assert measured("boosting", metric, points, labels) == pytest.approx(with_lightgbm, abs=0.01)


def test_tf_idf_is_that_of_the_training_texts_alone():
    texts = ["the cat sat on the mat", "a dog, a dog!", "the dog sat", "", "unseen words and the cat", "zebra"]
    peer = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True).fit(texts[:4]).transform(texts)
    counts = count_words(texts)
    ours = np.vstack([part.toarray() for part in tf_idf(counts[:4], counts[4:])])
    assert np.array(sorted(ours.T.round(5).tolist())) == pytest.approx(
        np.array(sorted(peer.toarray().T.round(5).tolist())), abs=2e-5
    )


@pytest.mark.parametrize(
    "texts", [["这部电影很好看", "电影不好"], ["यह फिल्म अच्छी है", "फिल्म बुरी"], ["หนังดีมาก", "หนังแย่"]]
)
def test_texts_in_any_script_share_their_words(texts):
    first, second = count_words(texts).toarray() > 0
    assert (first & second).any() and (first != second).any()


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.integers(2, 90), st.integers(1, 4), st.integers(2, 4), st.integers(0, 99))
def test_no_fit_is_tested_on_a_unit_that_it_trained_on(units, most_rows, classes, seed):
    rng = np.random.default_rng(seed)
    groups = np.repeat(np.arange(units), rng.integers(1, most_rows + 1, units))
    labels = np.unique(rng.integers(classes, size=len(groups)), return_inverse=True)[1]
    pilot = as_pilot(np.zeros((len(groups), 1)), labels, groups)
    splits = Splits(pilot, np.union1d(forecast_sizes(units), largest_size(units)), 20_000, seed)
    tested = {size: set() for size in splits.sizes}
    for split in splits.all:
        train, test = splits.rows(split)
        assert len(set(groups[train])) == split.size
        assert set(groups[train]).isdisjoint(groups[test]) and len(train) + len(test) == len(groups)
        tested[split.size].update(test)
    assert all(len(rows) == len(groups) for rows in tested.values())


def test_every_training_set_has_the_pilots_class_mix():
    labels = np.random.default_rng(0).permutation(np.repeat([0, 1, 2], [900, 80, 20]))
    splits = Splits(as_pilot(np.zeros((1000, 1)), labels), forecast_sizes(1000), 20_000, 0)
    for split in splits.all:
        counts = np.bincount(labels[splits.rows(split)[0]], minlength=3)
        assert counts == pytest.approx(split.size * np.array([0.9, 0.08, 0.02]), abs=2)


def test_choosing_among_equal_learners_adds_no_optimism():
    """Three learners each err on a random 30% of the rows. The lowest of the three would average 27.7%."""
    rng, rows = np.random.default_rng(0), 300
    experiment = Experiment(as_pilot(*problem("error", rows)), scoring("error"))
    real = LEARNERS["linear"](experiment).measure().curve(experiment.scoring)
    weights = experiment.scoring.weights(np.zeros(rows, int), np.ones(1), experiment.halves(np.arange(rows)))

    def coin():
        losses = np.column_stack([weights.mean(rng.random(rows) < 0.3) for _ in real.sizes])
        return LossCurve(real.sizes, losses, real.standard_errors, real.for_forecast)

    bests = [best_of([coin(), coin(), coin()], experiment.pilot).losses[0] for _ in range(60)]
    assert np.mean(bests) == pytest.approx(0.3, abs=0.006)


def test_the_best_curve_has_every_learner_as_evidence():
    experiment = Experiment(as_pilot(*problem("error", 100)), scoring("error"), forecast_sizes(100))
    curves = [make(experiment).measure().curve(experiment.scoring) for make in LEARNERS.values()]
    _, linear, _, best = compared(curves, experiment.pilot)
    for curve in (linear, best):
        assert sorted(trace.learner for trace in curve.for_forecast.traces) == sorted(LEARNERS)


@pytest.mark.parametrize("correlation", [0, 0.4, 1])
def test_the_design_effect_is_kishs(correlation):
    rng, groups = np.random.default_rng(0), np.repeat(np.arange(2000), 6)
    residuals = correlation**0.5 * rng.normal(size=2000)[groups] + (1 - correlation) ** 0.5 * rng.normal(size=12_000)
    assert design_effect(residuals, groups) == pytest.approx(1 + 5 * correlation, rel=0.08)
