"""Every metric against scikit-learn's, under every weighting."""

import numpy as np
import pytest
from scipy import stats
from scipy.special import softmax
from sklearn import metrics

from samplewise.metrics import METRICS, Scoring
from samplewise.metrics.base import Threshold
from samplewise.metrics.labels import COST
from samplewise.metrics.link import Link
from samplewise.metrics.predictions import Halves, Predictions, standard_error
from samplewise.metrics.thresholds import outcomes_at_threshold


def predicted(scoring, truth, outputs, fits=None):
    is_classes = outputs.ndim == 2
    shares = np.bincount(truth) / len(truth) if is_classes else np.ones(1)
    weights = scoring.weights(truth, shares, Halves.of(np.arange(len(truth)), 32))
    calls = outputs.argmax(axis=1) if is_classes else outputs
    return Predictions(truth, outputs, calls, np.zeros(len(truth), int) if fits is None else fits, weights, shares)


def scored_classes(classes, rows=400, seed=0):
    """Scores with many ties, as k-NN gives."""
    rng = np.random.default_rng(seed)
    truth = rng.choice(classes, rows, p=softmax(-0.4 * np.arange(classes)))
    return truth, softmax(np.round(rng.normal(size=(rows, classes)) + 1.5 * np.eye(classes)[truth]), axis=1)


def normal_scores(rng, rows, gap, share):
    """The true probabilities of two normal classes."""
    truth = (rng.random(rows) < share).astype(int)
    logits = gap * (rng.normal(size=rows) + gap * truth - gap / 2) + np.log(share / (1 - share))
    return truth, softmax(np.column_stack([np.zeros(rows), logits]), axis=1)


def of_calls(score, **options):
    return lambda y, p, w: 1 - score(y, p.argmax(axis=1), sample_weight=w, **options)


def against_rest(score):
    return lambda y, p, w: 1 - np.mean([score(y == c, p[:, c], sample_weight=w) for c in range(p.shape[1])])


ORACLES = {
    ("error", None): of_calls(metrics.accuracy_score),
    ("balanced_accuracy", None): of_calls(metrics.balanced_accuracy_score),
    ("macro_f1", None): of_calls(metrics.f1_score, average="macro"),
    ("recall", 1): of_calls(metrics.recall_score, labels=[1], average="macro"),
    ("precision", 1): of_calls(metrics.precision_score, labels=[1], average="macro"),
    ("specificity", 1): lambda y, p, w: 1 - metrics.recall_score(y != 1, p.argmax(axis=1) != 1, sample_weight=w),
    ("auc", None): against_rest(metrics.roc_auc_score),
    ("auc", 1): lambda y, p, w: 1 - metrics.roc_auc_score(y == 1, p[:, 1], sample_weight=w),
    ("average_precision", None): against_rest(metrics.average_precision_score),
    ("average_precision", 1): lambda y, p, w: 1 - metrics.average_precision_score(y == 1, p[:, 1], sample_weight=w),
    ("log_loss", None): lambda y, p, w: metrics.log_loss(y, p, sample_weight=w),
    ("brier", None): lambda y, p, w: metrics.brier_score_loss(y, p, sample_weight=w),
}


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize(("name", "named"), ORACLES)
def test_class_metrics_equal_scikit_learns(name, named, classes):
    truth, outputs = scored_classes(classes)
    scoring, oracle = Scoring(METRICS[name], named), ORACLES[name, named]
    predictions = predicted(scoring, truth, outputs)
    losses = scoring.losses(predictions)
    assert losses[0] == pytest.approx(oracle(truth, outputs, None))
    assert losses[5] == pytest.approx(oracle(truth, outputs, predictions.weights.table[predictions.weights.cells, 5]))


@pytest.mark.parametrize("name", ["error", "macro_f1", "average_precision"])
def test_prevalence_weights_the_test_cases(name):
    (truth, outputs), prevalence = scored_classes(3), np.array([0.9, 0.08, 0.02])
    scoring = Scoring(METRICS[name], prevalence=prevalence)
    expected = ORACLES[name, None](truth, outputs, (prevalence / np.bincount(truth))[truth])
    assert scoring.losses(predicted(scoring, truth, outputs))[0] == pytest.approx(expected)


def test_probabilities_are_moved_to_the_real_prevalence():
    rng, scoring = np.random.default_rng(0), Scoring(METRICS["log_loss"], prevalence=np.array([0.95, 0.05]))
    from_balanced_pilot = scoring.losses(predicted(scoring, *normal_scores(rng, 20_000, 2, 0.5)))[0]
    assert from_balanced_pilot == pytest.approx(metrics.log_loss(*normal_scores(rng, 200_000, 2, 0.05)), rel=0.03)


@pytest.mark.parametrize(
    ("name", "oracle"),
    [
        ("r2", lambda *pair: 1 - metrics.r2_score(*pair)),
        ("rmse", metrics.root_mean_squared_error),
        ("mae", metrics.mean_absolute_error),
    ],
)
def test_regression_metrics_and_their_baselines_equal_scikit_learns(name, oracle):
    rng, scoring = np.random.default_rng(0), Scoring(METRICS[name])
    truth = 1e9 + rng.lognormal(size=300)
    outputs = truth + rng.normal(size=300)
    assert scoring.losses(predicted(scoring, truth, outputs))[0] == pytest.approx(oracle(truth, outputs))
    assert scoring.baseline(truth) == pytest.approx(oracle(truth, np.full(300, truth.mean())))


def test_auc_compares_rows_within_each_fit_only():
    truth, outputs = scored_classes(2)
    fits, scoring = np.arange(400) // 200, Scoring(METRICS["auc"], 1)
    shifted = outputs + 10 * fits[:, None]
    areas = [metrics.roc_auc_score(truth[fits == fit], outputs[fits == fit, 1]) for fit in (0, 1)]
    pairs = [np.bincount(truth[fits == fit]).prod() for fit in (0, 1)]
    assert 1 - scoring.losses(predicted(scoring, truth, shifted, fits))[0] == pytest.approx(
        np.average(areas, weights=pairs)
    )


@pytest.mark.parametrize("share", [0.01, 0.5])
@pytest.mark.parametrize(("name", "tolerance"), [("auc", 1e-9), ("average_precision", 2e-3)])
def test_many_distinct_scores_rank_as_in_scikit_learn(name, tolerance, share):
    """Past 2,000 scores, not every one is tried as a threshold."""
    (truth, outputs), scoring = normal_scores(np.random.default_rng(0), 50_000, 2, share), Scoring(METRICS[name], 1)
    expected = ORACLES[name, 1](truth, outputs, None)
    assert scoring.losses(predicted(scoring, truth, outputs))[0] == pytest.approx(expected, abs=tolerance)


def test_operating_points_match_the_binormal_curve():
    truth, outputs = normal_scores(np.random.default_rng(0), 20_000, 1.5, 0.3)
    at_specificity = Scoring(METRICS["sensitivity"], 1, threshold=Threshold("specificity", 0.9))
    expected = stats.norm.cdf(stats.norm.ppf(0.9) - 1.5)
    assert at_specificity.losses(predicted(at_specificity, truth, outputs))[0] == pytest.approx(expected, abs=0.015)

    at_precision = Scoring(METRICS["recall"], 1, threshold=Threshold("precision", 0.7))
    precision, recall, _ = metrics.precision_recall_curve(truth, outputs[:, 1])
    found = 1 - at_precision.losses(predicted(at_precision, truth, outputs))[0]
    assert found == pytest.approx(recall[precision >= 0.7].max(), abs=0.01)

    by_cost = Scoring(COST, 1, threshold=Threshold("cost", 9))
    is_called = outputs[:, 1] > 1 / (1 + 9)
    least = (9 * (truth & ~is_called).sum() + ((1 - truth) & is_called).sum()) / (9 * truth.sum() + (1 - truth).sum())
    assert by_cost.losses(predicted(by_cost, truth, outputs))[0] == pytest.approx(least, abs=0.003)


def test_a_threshold_chosen_on_noise_gains_nothing():
    """With equal costs and random labels, any threshold errs half the time. The best in sample would err about 44%."""
    rng, scoring = np.random.default_rng(0), Scoring(COST, 1, threshold=Threshold("cost", 1))
    noise = [(rng.integers(2, size=100), softmax(rng.normal(size=(100, 2)), axis=1)) for _ in range(100)]
    found = [outcomes_at_threshold(predicted(scoring, y, p), scoring) for y, p in noise]
    assert np.mean([one.misses[0] + one.false_alarms[0] for one in found]) == pytest.approx(0.5, abs=0.015)


@pytest.mark.parametrize(
    "scoring",
    [
        *(Scoring(METRICS[name], 1) for name in ("error", "auc", "average_precision", "log_loss")),
        Scoring(METRICS["sensitivity"], 1, threshold=Threshold("specificity", 0.85)),
    ],
    ids=lambda scoring: scoring.metric.name,
)
def test_half_samples_give_the_spread_between_samples(scoring):
    rng = np.random.default_rng(0)
    losses = np.column_stack(
        [scoring.losses(predicted(scoring, *normal_scores(rng, 400, 1.5, 0.3))) for _ in range(150)]
    )
    assert standard_error(losses).mean() == pytest.approx(losses[0].std(), rel=0.25)


def test_a_link_has_no_unit_and_undoes_itself():
    losses = np.array([0, 0.3, 2, 40])
    assert Link(2, 2).to_loss(Link(2, 2).to_rate(losses)) == pytest.approx(losses)
    assert Link(2000, 2).to_rate(1000 * losses) == pytest.approx(Link(1, 1).to_rate((losses / 2) ** 2))
