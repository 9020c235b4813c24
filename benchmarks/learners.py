"""The three-learner job beside scikit-learn's learning curves, on real pilots."""

import warnings
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import learning_curve
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import samplewise
from benchmarks.harness import Row, clusters, faster, mean_ratio, seconds, serving, store
from scripts.forecaster.tables import REVIEWS, encoded, r_table, real_table
from tests.support.service import Service

TABLES = ("telco-churn", "job-length", "loans", "wife-insured", "storms", "nursery", "magic", "satimage")
EIGHT_SIZES = np.geomspace(0.1, 1, 8)
LINEAR = LogisticRegression(max_iter=1000)
THREE_LEARNERS = [KNeighborsClassifier(3), LINEAR, HistGradientBoostingClassifier()]
GOALS = {
    "balanced accuracy": {"metric": "balanced_accuracy"},
    "AUC": {"metric": "auc"},
    "log loss": {"metric": "log_loss"},
    "a miss worth five false alarms": {"positive_class": "1", "miss_cost": 5, "false_alarm_cost": 1}
    | {"label_cost": 1, "predictions": 10_000},
}


def peer_seconds(
    models: Sequence[Any], features: Any, labels: np.ndarray, sizes: Any = EIGHT_SIZES, repeats: int = 1
) -> float:
    """Five folds on one process a core, which are started off the clock."""
    with warnings.catch_warnings(action="ignore"):
        learning_curve(HistGradientBoostingClassifier(max_iter=2), *clusters(200, 2, 2), n_jobs=-1)
        options = {"train_sizes": sizes, "shuffle": True, "random_state": 0, "n_jobs": -1}
        return seconds(lambda: [learning_curve(model, features, labels, **options) for model in models], repeats)


def _pilot(name: str, rows: int) -> pd.DataFrame:
    return real_table(name).head(rows).rename(columns=str)


def _tables(learner: str, models: Sequence[Any], rows: int) -> Iterator[Row]:
    """Through HTTP, from the upload of a CSV file to the whole plan."""
    ratios = []
    with serving() as service:
        for name in TABLES:
            pilot = _pilot(name, rows)
            label, file = pilot.columns[-1], pilot.to_csv(index=False)
            ours = _upload_seconds(service, file, label=label, learner=learner)
            peer = peer_seconds(models, encoded(pilot.iloc[:, :-1]), pd.factorize(pilot[label])[0])
            ratios.append(peer / ours)
            yield faster(f"{name}, {len(pilot):,} rows, `learner={learner}`", ours, "scikit-learn", peer)
    yield mean_ratio(ratios)


def _upload_seconds(service: Service, file: str, **fields: Any) -> float:
    """Each upload is a new data set, so no fit is reused."""
    return seconds(lambda: service.result(service.upload(content=file, **fields)), 3)


def pilots() -> Iterator[Row]:
    return _tables("best", THREE_LEARNERS, 1_000)


def linear() -> Iterator[Row]:
    for rows in (1_000, 10_000):
        yield from _tables("linear", [LINEAR], rows)


def text() -> Iterator[Row]:
    words = make_pipeline(TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True), LogisticRegression(C=10))
    with serving() as service:
        for rows in (1_000, 4_000):
            reviews = r_table(REVIEWS).head(rows)
            peer = peer_seconds([words], reviews.review, reviews.label)
            for learner in ("linear", "best"):
                ours = _upload_seconds(service, reviews.to_csv(index=False), label="label", learner=learner)
                yield faster(f"{rows:,} reviews, `learner={learner}`", ours, "scikit-learn, linear only", peer)


def estimators() -> Iterator[Row]:
    """In Python, against the same five folds and six sizes."""
    data = clusters(2_000, 16, 3)
    for model in (RandomForestClassifier(), make_pipeline(StandardScaler(), SVC()), LINEAR):
        plan = partial(samplewise.plan, *data, learner=model)
        sizes, title = [point.size for point in plan().curve], plan().learners[0].title
        yield faster(title, seconds(plan, 3), "scikit-learn", peer_seconds([model], *data, sizes, repeats=3))


def goals() -> Iterator[Row]:
    """Each goal in turn, on a data set whose error was measured first."""
    with serving() as service:
        for rows in (1_000, 7_000, 100_000):
            data = clusters(rows, 32, 2)
            run = partial(service.run, "learning-curve", dataset_id=store(service, *data))
            first = seconds(run)
            for name, goal in GOALS.items():
                yield faster(f"{rows:,} × 32, {name}", seconds(partial(run, **goal)), "the first job", first)
            replan = partial(samplewise.plan(*data).replan, metric="auc")
            yield faster(f"{rows:,} × 32, AUC in Python", seconds(replan), "the first job", first)
