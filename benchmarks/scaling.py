"""How the k-NN job grows with its options, its rows and its workers."""

import io
import itertools
from collections.abc import Iterator
from functools import partial
from statistics import median

import numpy as np
import pyarrow as pa
import pyarrow.parquet

from benchmarks.harness import (
    Row,
    clusters,
    curve_seconds,
    duration,
    faster,
    largest_process,
    scratch,
    seconds,
    serving,
    slower,
    store,
)
from tests.support.service import Redis

OPTIONS = {
    "k = 1": {"k": 1},
    "k = 5": {"k": 5},
    "k = 15": {"k": 15},
    "best k": {"k": "best"},
    "macro F1": {"metric": "macro_f1"},
    "precision": {"metric": "precision", "positive_class": "1"},
    "cosine": {"distance": "cosine"},
    "Manhattan": {"distance": "manhattan"},
    "groups of 5": {"group": "a"},
    "groups of 200": {"group": "b"},
}


def options() -> Iterator[Row]:
    seeds = itertools.count()  # A job with a seed of its own reuses no work.
    with serving() as service:
        for rows, features in ((2_000, 16), (20_000, 16), (10_000, 384)):
            points, labels = clusters(rows, features)
            columns = {f"x{index}": column for index, column in enumerate(points.T)}
            file = io.BytesIO()
            groups = {"a": np.arange(rows) // 5, "b": np.arange(rows) // 200}
            pyarrow.parquet.write_table(pa.table(columns | groups | {"label": labels}), file)
            dataset = service.http.post("/v1/datasets", files={"file": ("data.parquet", file.getvalue())}).json()["id"]

            def timed(dataset: str = dataset, **fields: object) -> float:
                fields["leave_out"] = sorted({"a", "b"} - {fields.get("group")})
                run = partial(service.run, "learning-curve", dataset_id=dataset, learner="knn", **fields)
                return median(seconds(partial(run, seed=next(seeds))) for _ in range(5))

            default = timed()
            for name, fields in OPTIONS.items():
                yield slower(f"{rows:,} × {features}, {name}", timed(**fields), "default", default)


def rows() -> Iterator[Row]:
    for count, features in ((18_668, 16), (100_000, 32), (1_000_000, 32)):
        with serving() as service:
            taken = curve_seconds(service, clusters(count, features), repeats=1)
            yield Row(f"{count:,} × {features}", f"{duration(taken)}, {largest_process(service):,.0f} MB a process")


def workers() -> Iterator[Row]:
    data = clusters(50_000, 128)
    with scratch() as folder, Redis(folder).start() as redis:
        for name, settings in (("embedded", {}), ("on Redis", {"redis_url": redis.ready().url})):
            times = []
            for count in (2, 1):
                with serving(workers=count, **settings) as service:
                    times.append(curve_seconds(service, data, repeats=3))
            yield faster(f"50,000 × 128, two workers, {name}", times[0], "one worker", times[1])


def overhead() -> Iterator[Row]:
    """What a job of two shards costs the parts that all workers share."""
    jobs = 300
    with scratch() as folder, Redis(folder).start() as redis, serving(redis_url=redis.ready().url) as service:
        dataset = store(service, *clusters(2_000, 16))

        def counters() -> np.ndarray:
            processor = (sum(program.process.cpu_times()[:2]) for program in (service, redis))
            return np.array([*processor, redis.client.info("persistence")["rdb_changes_since_last_save"]])

        before = counters()
        taken = seconds(lambda: service.run("learning-curve", dataset_id=dataset, k=3), jobs)
        api, store_seconds, changes = (counters() - before) / jobs
        yield Row("2,000 × 16 on Redis, submit to result", duration(taken))
        yield Row("processor time in the API, per job", duration(api))
        yield Row("processor time in Redis, per job", f"{duration(store_seconds)}, for {changes:.0f} changed keys")
        yield Row("one flushed write to Redis", duration(seconds(lambda: redis.client.incr("benchmark"), jobs)))
