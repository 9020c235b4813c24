"""Runs a job's shards on all of this machine's cores."""

import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from samplewise.questions.base import Progress, ShardOutput

MOST_THREADS = 16
"""Each shard holds its own working memory, and the Python between kernels runs on one core anyway."""
WATCH_SECONDS = 0.1

RunShard = Callable[[int, Progress], ShardOutput]


class _Stopped(BaseException):
    """Ends a shard whose job has failed or was interrupted. No `except Exception` around a fit can swallow it."""


def in_threads(run_shard: RunShard, shards: int, show: Progress) -> list[ShardOutput]:
    """For shards whose kernels release the GIL."""
    from threadpoolctl import threadpool_limits

    shares, is_over = [0.0] * shards, threading.Event()

    def progress(shard: int, share: float) -> None:
        if is_over.is_set():
            raise _Stopped
        shares[shard] = share
        show(sum(shares) / shards)

    def run(shard: int) -> ShardOutput:
        output = run_shard(shard, partial(progress, shard))
        progress(shard, 1)
        return output

    # Each thread has an OpenMP limit of its own.
    pool = ThreadPoolExecutor(
        min(shards, _cores(), MOST_THREADS), initializer=threadpool_limits, initargs=(1, "openmp")
    )
    try:
        futures = [pool.submit(run, shard) for shard in range(shards)]
        for future in as_completed(futures):
            future.result()
    finally:
        is_over.set()
        pool.shutdown(wait=False, cancel_futures=True)  # A kernel that is being compiled would hold up Ctrl-C.
    return [future.result() for future in futures]


def in_processes(run_shard: RunShard, shards: int, show: Progress) -> list[ShardOutput]:
    """For shards that may hold the GIL. These are the processes that scikit-learn itself uses."""
    from joblib import cpu_count, parallel_config
    from sklearn.utils.parallel import Parallel, delayed  # They carry the caller's `sklearn.set_config` along.

    if min(shards, cores := cpu_count()) == 1:
        return in_threads(run_shard, shards, show)
    with TemporaryDirectory(prefix="samplewise-", ignore_cleanup_errors=True) as folder:
        shares = np.memmap(Path(folder, "shares"), np.float64, "w+", shape=shards)
        with _watched(shares, show), parallel_config("loky", inner_max_num_threads=1):
            parallel = Parallel(n_jobs=cores, batch_size=1)  # A batch of the last shards would leave cores idle.
            outputs = parallel(delayed(_run_noting)(run_shard, shard, shares) for shard in range(shards))
    show(1)
    return outputs


def _run_noting(run_shard: RunShard, shard: int, shares: np.ndarray) -> ShardOutput:
    output = run_shard(shard, partial(shares.__setitem__, shard))
    shares[shard] = 1
    return output


@contextmanager
def _watched(shares: np.ndarray, show: Progress) -> Iterator[None]:
    is_over = threading.Event()

    def watch() -> None:
        while not is_over.wait(WATCH_SECONDS):
            show(float(shares.mean()))

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        is_over.set()
        watcher.join()


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class _OneBlasThread:
    """BLAS's own threads only get in the shards' way.

    The limit is the whole process's, so where jobs overlap the first sets it and the last restores the caller's.
    """

    def __init__(self) -> None:
        self._lock, self._jobs, self._limit = threading.Lock(), 0, ExitStack()

    def __enter__(self) -> None:
        import scipy.linalg  # noqa: F401 - SciPy has a BLAS of its own, and only a loaded one can be limited
        from threadpoolctl import threadpool_limits

        with self._lock:
            if not self._jobs:
                self._limit.enter_context(threadpool_limits(1, "blas"))
            self._jobs += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._jobs -= 1
            if not self._jobs:
                self._limit.close()


ONE_BLAS_THREAD = _OneBlasThread()
