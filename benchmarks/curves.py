"""The k-NN job beside scikit-learn, faiss and a bare matrix product."""

import warnings
from collections.abc import Iterator

import faiss
import numpy as np
from sklearn.model_selection import KFold, learning_curve
from sklearn.neighbors import KNeighborsClassifier

from benchmarks.harness import (
    Data,
    Row,
    clusters,
    curve_seconds,
    faster,
    mean_ratio,
    seconds,
    serving,
    sixteen_sizes,
    slower,
)
from scripts.forecaster.sources import REAL_SETS, real_set

FOLDS = KFold(5, shuffle=True, random_state=0)


def scikit_learn_seconds(data: Data) -> float:
    """The better of one process with all threads and one process per core."""
    options = {"train_sizes": sixteen_sizes(len(data[1])), "cv": FOLDS, "shuffle": True}
    with warnings.catch_warnings(action="ignore"):
        learning_curve(KNeighborsClassifier(3), *clusters(200, 2, 2), n_jobs=-1)  # starts its processes off the clock
        return min(
            seconds(lambda jobs=jobs: learning_curve(KNeighborsClassifier(3), *data, n_jobs=jobs, **options))
            for jobs in (None, -1)
        )


def faiss_curve(points: np.ndarray, labels: np.ndarray) -> np.ndarray:
    sizes, rng, errors = sixteen_sizes(len(labels)), np.random.default_rng(0), []
    for train, test in FOLDS.split(points):
        rng.shuffle(train)
        queries, ordered = points[test], points[train]
        for size in sizes:
            first, second, third = labels[train][faiss.knn(queries, ordered[:size], 3)[1]].T
            errors.append(np.mean(np.where(second == third, second, first) != labels[test]))
    return np.reshape(errors, (5, -1)).mean(axis=0)


def real_sets() -> Iterator[Row]:
    ratios = []
    with serving() as service:
        for name in REAL_SETS:
            data = real_set(name)
            if len(data[1]) >= 4000:
                ours, peer = curve_seconds(service, data), scikit_learn_seconds(data)
                ratios.append(peer / ours)
                yield faster("{}, {:,} × {}".format(name, *data[0].shape), ours, "scikit-learn", peer)
    yield mean_ratio(ratios)


def large_sets() -> Iterator[Row]:
    with serving() as service:
        for rows, features in ((100_000, 2), (50_000, 128), (10_000, 784)):
            data, name = clusters(rows, features), f"{rows:,} × {features}"
            ours = curve_seconds(service, data)
            yield faster(name, ours, "scikit-learn", scikit_learn_seconds(data))
            yield faster(name, ours, "faiss", seconds(lambda data=data: faiss_curve(*data)))
        yield slower(name, ours, "float32 `X @ X.T`", seconds(lambda: data[0] @ data[0].T, 3))
