"""The pilot job's learners, metrics and claims, on problems whose right answer is known."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats
from sklearn.datasets import load_diabetes
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier

import samplewise
from tests.forecast.pilots import shifted_classes, waves
from tests.questions.asking import codes

pytestmark = pytest.mark.filterwarnings("error")


def normal_classes(rows=500, gap=1.5, share=0.3, seed=0):
    return shifted_classes(np.random.default_rng(seed), rows, gap, share=share)


def reviews(
    rows=300, words=("good fine great tasty", "bad awful stale bitter"), filler="the a it was very and so", join=" "
):
    rng = np.random.default_rng(0)
    labels = rng.integers(2, size=rows)
    texts = [
        join.join(
            rng.permutation(
                [
                    *rng.choice(filler.split(), 9),
                    *rng.choice(words[label].split(), 2),
                    rng.choice(words[1 - label].split()),
                ]
            )
        )
        for label in labels
    ]
    return pd.DataFrame({"review": texts, "label": np.array(["pos", "neg"])[labels]})


def test_the_default_finds_the_learner_that_suits_the_problem():
    rng = np.random.default_rng(0)
    plans = [samplewise.plan(*shifted_classes(rng, 400, 2.5, dimensions=20)) for _ in range(12)]
    assert [one.name for one in plans[0].learners] == ["knn", "linear", "boosting"]
    # Boosting is still falling at this size, so it is named for about one pilot in eight.
    straight = [plan for plan in plans if plan.learner == "linear"]
    assert len(straight) >= 9 and all(plan.summary.startswith("With logistic regression") for plan in straight)
    least = stats.norm.cdf(-1.25) + 0.001  # as 6,400 rows all but reach the Bayes error
    assert sum(plan.forecast[-1].low < least < plan.forecast[-1].high for plan in plans) >= 9

    points = rng.uniform(size=(600, 12))
    boxes = samplewise.plan(points, ((points[:, 0] > 0.3) & (points[:, 1] < 0.7)).astype(int), target_error=0.03)
    assert boxes.learner == "boosting" and boxes.target.outcome != "unreachable"
    assert boxes.bayes_error.lower <= boxes.forecast[-1].error
    for learner in boxes.learners:
        assert all(best.error <= own.error + 1e-9 for best, own in zip(boxes.forecast, learner.forecast, strict=True))


def test_k_means_knn_and_its_exact_curve_is_the_same_among_the_three():
    pilot = waves(np.random.default_rng(0), 300)
    alone, among = samplewise.plan(*pilot, k=3), samplewise.plan(*pilot)
    assert [one.name for one in alone.learners] == ["knn"]
    assert [point.error for point in among.learners[0].curve] == pytest.approx([p.error for p in alone.curve], abs=1e-6)
    assert among.kier_aach.a == pytest.approx(alone.kier_aach.a, rel=1e-3)


def test_the_seed_alone_decides_the_result():
    first, again, other = (samplewise.plan(*normal_classes(120), seed=seed) for seed in (1, 1, 2))
    assert first == again and first.curve != other.curve


def test_auc_is_forecast_near_that_of_the_best_possible_ranking():
    result = samplewise.plan(*normal_classes(), metric="auc")
    assert result.forecast[-1].score_low < stats.norm.cdf(1.5 / 2**0.5) < result.forecast[-1].score_high
    assert (result.baseline.error, result.learners[0].title) == (0.5, "15 nearest neighbours")


@pytest.mark.parametrize("learner", ["best", "knn"])
def test_a_rare_class_that_can_be_ranked_is_never_no_signal(learner):
    result = samplewise.plan(*normal_classes(900, 0.9, 0.05), learner=learner, target_error=0.06)
    assert result.verdict.outcome != "no_signal"
    assert result.baseline.error == pytest.approx(0.05)
    assert result.summary.startswith("Always answering '0'") and "target_at_baseline" in codes(result)


def test_random_labels_give_no_learner_a_signal():
    results = [samplewise.plan(*normal_classes(700, 0, 0.5, seed), target_error=0.2) for seed in range(6)]
    verdicts = [result.verdict.outcome for result in results]
    assert set(verdicts) <= {"no_signal", "cannot_tell"} and verdicts.count("no_signal") >= 3
    assert {result.target.outcome for result in results} <= {"unreachable", "undetermined"}
    assert sum(result.forecast[-1].low < 0.5 < result.forecast[-1].high for result in results) >= 5


@pytest.mark.parametrize("learner", ["linear", "knn"])
def test_a_sensitivity_comes_with_its_other_side_and_the_price_of_moving_the_threshold(learner):
    result = samplewise.plan(
        *normal_classes(1500), learner=learner, metric="sensitivity", positive_class=1, target_score=0.9
    )
    assert result.target.outcome != "unreachable" and "specificity" in result.summary and "threshold" in result.summary
    best_possible = stats.norm.cdf(1.5 - stats.norm.ppf(0.9))
    assert best_possible - 0.2 < result.threshold_for_target.specificity < best_possible + 0.06
    assert result.threshold_for_target.sensitivity >= 0.9 > result.operating_point.sensitivity


@pytest.mark.parametrize("fields", [{"k": 3}, {"learner": "linear", "at_specificity": 0.8}])
def test_prevalence_changes_no_plan_whose_metric_does_not_depend_on_it(fields):
    fields = fields | {"metric": "sensitivity", "positive_class": 1}
    plain, rare = (samplewise.plan(*normal_classes(200), **fields, prevalence=share) for share in (None, {"1": 0.02}))
    assert (rare.curve, rare.forecast, rare.verdict) == (plain.curve, plain.forecast, plain.verdict)
    assert rare.screening is None or rare.screening.more_rows == rare.verdict.next_batch


def test_a_bare_prevalence_is_that_of_the_positives_whichever_class_is_named():
    fields = {"k": 3, "metric": "precision", "prevalence": 0.02}
    by_positive = samplewise.plan(*normal_classes(200), positive_class=1, **fields)
    assert samplewise.plan(*normal_classes(200), negative_class=0, **fields).curve == by_positive.curve


def test_costs_set_the_threshold_and_the_bill():
    costs = {"miss_cost": 9, "false_alarm_cost": 1, "label_cost": 1, "predictions": 1e6}
    result = samplewise.plan(*normal_classes(3000), learner="linear", positive_class=1, **costs)
    cut = 0.75 + np.log(0.7 / (9 * 0.3)) / 1.5
    least = 9 * 0.3 * stats.norm.cdf(cut - 1.5) + 0.7 * stats.norm.sf(cut)
    assert result.operating_point.threshold == pytest.approx(0.1, abs=0.04)
    assert result.costs.cost_now == pytest.approx(1e6 * least, rel=0.1)
    assert result.costs.saving_low <= result.costs.saving <= result.costs.saving_high


def test_costs_count_real_mistakes_whatever_the_metric():
    pilot, costs = waves(np.random.default_rng(0), 400, cut=0.8), {"label_cost": 1, "error_cost": 5, "predictions": 1e5}
    error, balanced = (samplewise.plan(*pilot, k=3, metric=metric, **costs) for metric in ("error", "balanced_error"))
    assert balanced.costs.cost_now == pytest.approx(error.costs.cost_now)


def test_a_quantity_in_whole_numbers_is_a_regression_whose_unit_changes_no_size():
    features, progress = load_diabetes(return_X_y=True)
    plain = samplewise.plan(features, progress.astype(int))
    assert (plain.data.task, plain.learner, plain.classes) == ("regression", "linear", [])
    assert plain.present.score == pytest.approx(0.48, abs=0.05)  # as published for this table
    small, large = (
        samplewise.plan(features, unit * progress, learner="linear", metric="rmse", target_error=unit * 54)
        for unit in (1, 1024)
    )
    assert large.present.error == pytest.approx(1024 * small.present.error)
    assert (large.target.size, large.target.size_low) == (small.target.size, small.target.size_low)
    assert large.target.test_size == small.target.test_size


@pytest.mark.parametrize(
    "frame",
    [
        reviews(words=("e11 e66 i10 k21", "j45 j30 l20 r05"), filler="z00 z01 z12 z23 m54 r51 h52"),
        reviews(),
        reviews(
            words=("好看 精彩 喜欢 感人", "难看 无聊 讨厌 糟糕"), filler="这部 电影 我们 觉得 非常 真的 今天", join=""
        ),
    ],
    ids=["codes", "english", "chinese"],
)
def test_sentences_are_features(frame):
    result = samplewise.plan(frame)
    assert result.data.text_columns == ["review"] and result.curve[-1].error < 0.15


def test_sparse_features_stay_sparse_for_every_learner():
    points, labels = normal_classes(200, 4, 0.5)
    result = samplewise.plan(sparse.hstack([sparse.csr_array(points), sparse.csr_array((200, 500_000))]), labels)
    assert all(learner.curve[-1].error < 0.1 for learner in result.learners)


@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
def test_each_learners_code_builds_what_was_measured():
    points, _ = normal_classes(300)
    frame = reviews().assign(amount=points[:, 0], shop=np.random.default_rng(5).choice(["north", "south"], 300))
    for learner in samplewise.plan(frame).learners:
        scope = {}
        exec(learner.code, scope)
        error = 1 - cross_val_score(scope["model"], frame.drop(columns="label"), frame.label).mean()
        assert learner.curve[-1].error == pytest.approx(error, abs=0.06), learner.name


def test_a_fit_that_fails_is_reported_and_never_scored():
    result = samplewise.plan(*normal_classes(200), learner=KNeighborsClassifier(25))
    assert [point.size for point in result.curve] == [40, 80, 113, 160]
    assert "10 and 20 rows" in next(found.message for found in result.findings if found.code == "fits_failed")
    with pytest.raises(samplewise.SamplewiseError, match="n_neighbors"):
        samplewise.plan(*normal_classes(200), learner=KNeighborsClassifier(150))


def test_a_test_set_of_alike_rows_gets_the_margin_that_it_was_promised():
    def patients(rng, count):
        centres, labels = shifted_classes(rng, count, 2)
        patient = np.repeat(np.arange(count), 6)
        return centres[patient] + 0.3 * rng.normal(size=(6 * count, 4)), labels[patient], patient

    rng = np.random.default_rng(0)
    points, labels, patient = patients(rng, 150)
    target = samplewise.plan(points, labels, groups=patient, learner="linear", target_error=0.17).target
    errors = [np.mean((x.sum(axis=1) > 2) != y) for x, y, _ in (patients(rng, target.test_groups) for _ in range(400))]
    assert 0.91 <= np.mean(np.abs(errors - np.mean(errors)) <= target.test_margin) <= 0.99


@pytest.mark.parametrize(
    ("fields", "field", "cure"),
    [
        ({"metric": "rmse"}, "metric", "task=regression"),
        ({"metric": "sensitivity", "positive_class": 1, "at_specificity": 0.99}, "at_specificity", "300 negative rows"),
        ({"metric": "recall", "positive_class": 1, "at_precision": 0.99}, "at_precision", "Lower"),
        ({"metric": "auc", "at_specificity": 0.9}, "at_specificity", "set `metric`"),
        ({"metric": "auc", "target_error": 0.9}, "target_error", "target_score"),
        ({"target_error": 0.95}, "target_error", "target_score"),
        ({"metric": "log_loss", "target_score": 0.3}, "target_score", "target_error"),
        ({"miss_cost": 5, "false_alarm_cost": 1}, "positive_class", "classes are"),
        ({"miss_cost": 5}, "false_alarm_cost", "both"),
        ({"learner": "linear", "k": 5}, "k", "no effect"),
        ({"metric": "auc", "k": "best"}, "k", "number"),
    ],
)
def test_a_goal_that_does_not_fit_is_refused_with_its_field_and_cure(fields, field, cure):
    with pytest.raises(samplewise.SamplewiseError) as caught:
        samplewise.plan(*normal_classes(100), **fields)
    assert caught.value.field == field and cure in caught.value.detail


def test_a_metric_of_classes_is_refused_for_a_quantity():
    with pytest.raises(samplewise.SamplewiseError, match="r2"):
        samplewise.plan(*load_diabetes(return_X_y=True), metric="auc")
