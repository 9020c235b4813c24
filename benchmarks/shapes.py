"""The three-learner job on large inputs, and how it grows beside the fits themselves."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from sklearn.base import clone
from threadpoolctl import threadpool_limits

from benchmarks.harness import Data, Row, clusters, duration, largest_process, peak_megabytes, seconds, serving, store
from benchmarks.learners import THREE_LEARNERS
from scripts.forecaster.synthetic_tables import sentences

BASE = {"rows": 5_000, "features": 32, "classes": 3}


def _job(data: Data) -> tuple[float, float, float]:
    """Seconds on a stored data set; the megabytes of the largest process, and the most that a worker grew by."""
    with serving() as service:
        dataset, workers = store(service, *data), service.pool().children()
        before = [peak_megabytes(worker.pid) for worker in workers]
        taken = seconds(partial(service.run, "learning-curve", dataset_id=dataset))
        added = max(peak_megabytes(worker.pid) - idle for worker, idle in zip(workers, before, strict=True))
        return taken, largest_process(service), added


def _usage(taken: float, megabytes: float) -> str:
    return f"{duration(taken)}, {megabytes:,.0f} MB a process"


def large() -> Iterator[Row]:
    for rows, features, classes in ((100_000, 32, 2), (5_000, 768, 10), (1_000_000, 32, 2)):
        yield Row(f"{rows:,} × {features}, {classes} classes", _usage(*_job(clusters(rows, features, classes))[:2]))
    texts, labels = sentences(np.random.default_rng(2), 100_000)
    file = pd.DataFrame({"text": texts, "label": labels}).to_csv(index=False)
    with serving() as service:
        taken = seconds(lambda: service.result(service.upload(content=file)))
        words = np.mean([text.count(" ") + 1 for text in texts])
        yield Row(f"100,000 texts of {words:.0f} words", _usage(taken, largest_process(service)))


def _fits_seconds(data: Data) -> float:
    """One fold of scikit-learn's three learners, on one core."""
    (points, labels), cut = data, len(data[1]) * 4 // 5
    models = [clone(model) for model in THREE_LEARNERS]
    models[-1].set_params(early_stopping=False)
    with threadpool_limits(1):
        return seconds(lambda: [model.fit(points[:cut], labels[:cut]).predict(points[cut:]) for model in models])


def growth() -> Iterator[Row]:
    (base, _, base_added), base_fits = _job(clusters(**BASE)), _fits_seconds(clusters(**BASE))
    yield Row("{rows:,} × {features}, {classes} classes".format(**BASE), f"{duration(base)}, {base_added:.0f} MB added")
    for name, number in BASE.items():
        data = clusters(**BASE | {name: 10 * number})
        (taken, _, added), fits = _job(data), _fits_seconds(data) / base_fits
        grown = f"{taken / base:.1f} × the time, {added / base_added:.1f} × the added memory"
        yield Row(f"ten times the {name}", duration(taken), f"scikit-learn's fits {fits:.1f} ×", grown)
