"""What the benchmarks share: data, a stopwatch, and the shape of a result."""

import io
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import geometric_mean, median
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np

from tests.support.service import Service

Data = tuple[np.ndarray, np.ndarray]


class Row(NamedTuple):
    work: str
    ours: str
    peer: str = ""
    ratio: str = ""


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1e3:.3g} ms"


def faster(work: str, ours: float, peer_name: str, peer: float) -> Row:
    return Row(work, duration(ours), f"{peer_name} {duration(peer)}", f"{peer / ours:.1f} × faster")


def mean_ratio(ratios: Sequence[float]) -> Row:
    return Row("geometric mean; worst", "", "", f"{geometric_mean(ratios):.1f}; {min(ratios):.1f} × faster")


def slower(work: str, ours: float, peer_name: str, peer: float) -> Row:
    return Row(work, duration(ours), f"{peer_name} {duration(peer)}", f"{ours / peer:.2f} × its time")


def seconds(action: Callable[[], object], repeats: int = 1) -> float:
    """The median."""
    times = []
    for _ in range(repeats):
        start = perf_counter()
        action()
        times.append(perf_counter() - start)
    return median(times)


def peak_megabytes(pid: int) -> float:
    """Resident memory, on Linux."""
    return int(Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0]) * 1024 / 1e6


def largest_process(service: Service) -> float:
    """In megabytes, at its peak."""
    return max(peak_megabytes(each.pid) for each in [service.process, *service.process.children(recursive=True)])


def clusters(rows: int, features: int, classes: int = 10) -> Data:
    """Overlapping classes near a subspace of at most 16 dimensions, as real features tend to be."""
    rng, latent = np.random.default_rng(0), min(features, 16)
    labels = rng.integers(classes, size=rows)
    points = rng.normal(size=(classes, latent))[labels] + rng.normal(size=(rows, latent))
    points = points.astype(np.float32) @ rng.standard_normal((latent, features), np.float32)
    return points + 0.3 * rng.standard_normal((rows, features), np.float32), labels


def sixteen_sizes(rows: int) -> list[int]:
    """Up to what five-fold cross-validation can train on."""
    return np.unique(np.geomspace(32, 0.79 * rows, 16).astype(int)).tolist()


@contextmanager
def scratch() -> Iterator[Path]:
    with TemporaryDirectory(prefix="samplewise-benchmark-") as folder:
        yield Path(folder)


@contextmanager
def serving(**settings: Any) -> Iterator[Service]:
    with scratch() as folder, Service(folder, **settings).start() as service:
        yield service.ready()


def store(service: Service, points: np.ndarray, labels: np.ndarray, **arrays: np.ndarray) -> str:
    file = io.BytesIO()
    np.savez(file, X=points, y=labels, **arrays)
    return (
        service.http.post("/v1/datasets", files={"file": ("data.npz", file.getvalue())}).raise_for_status().json()["id"]
    )


def curve_seconds(service: Service, data: Data, repeats: int = 5, **fields: Any) -> float:
    """The k-NN job from submission to result, on a new data set each time."""
    points, labels = data
    fields = {"sizes": sixteen_sizes(len(labels)), "scale": "none", "k": 3} | fields
    times = []
    for drop in range(repeats):
        dataset = store(service, points[drop:], labels[drop:])
        times.append(seconds(lambda: service.run("learning-curve", dataset_id=dataset, **fields)))  # noqa: B023
    return median(times)
