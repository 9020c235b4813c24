"""How long reading takes beside pandas.read_csv, and how much memory. Each reading runs in a fresh process.

usage: python benchmarks/reading.py [--megabytes 100]

"Reading" goes from bytes to a typed table, as pandas does. "Upload" also stores the table, finds repeats and leaks,
and builds the default sample; memory and stall are the upload's.
"""

import argparse
import resource
import statistics
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np

from app.limits import Limits
from app.tables.dataset import Dataset
from app.tables.formats import read_table
from app.tables.options import ColumnOptions, FileOptions

MEGABYTE = 10**6
T = TypeVar("T")


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    longest_stall: float


def read(path: Path) -> None:
    read_table(path, FileOptions(), Limits())


def upload(path: Path) -> None:
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        Dataset.from_file(Path(folder), path, path.name, FileOptions(), Limits()).sample(ColumnOptions(), Limits())


def read_with_pandas(path: Path) -> None:
    import pandas

    pandas.read_csv(path, **({"sep": ";", "decimal": ","} if "comma" in path.name else {}))


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / MEGABYTE


def measure(work: Callable[[Path], None], path: Path, small: Path) -> Cost:
    """The stall is the longest that another thread, standing for the event loop, had to wait."""
    work(small)
    before, start = peak_megabytes(), time.perf_counter()
    reading = threading.Thread(target=work, args=(path,))
    reading.start()
    ticks = [start]
    while reading.is_alive():
        reading.join(0.005)
        ticks.append(time.perf_counter())
    return Cost(ticks[-1] - start, peak_megabytes() - before, max(np.diff(ticks)))


def in_fresh_process(function: Callable[..., T], *arguments: object) -> T:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def csv_lines(columns: int, cell_format: str) -> Iterator[str]:
    rng = np.random.default_rng(0)
    yield ",".join([*(f"f{column}" for column in range(columns)), "label"]) + "\n"
    row_format = ",".join([cell_format] * columns) + ",class %d\n"
    while True:
        row = rng.normal(size=columns)
        yield row_format % (*(np.abs(row) * 60 if cell_format == "%d" else row), rng.integers(3))


def write_csv(path: Path, columns: int, cell_format: str, size: int) -> None:
    marks = str.maketrans(",.", ";,") if "comma" in path.name else {}
    with path.open("w") as file:
        for line in csv_lines(columns, cell_format):
            size -= file.write(line.translate(marks))
            if size <= 0:
                return


def write_npz(path: Path, rows: int) -> None:
    rng = np.random.default_rng(0)
    np.savez(path, X=rng.standard_normal((rows, 32), np.float32), y=rng.integers(10, size=rows))


def median_milliseconds(work: Callable[[Path], None], path: Path) -> float:
    times = []
    for _ in range(51):
        start = time.perf_counter()
        work(path)
        times.append(time.perf_counter() - start)
    return 1e3 * statistics.median(times)


def main(megabytes: int) -> None:
    shapes = {
        "20 columns, 6 decimals": (20, "%.6f"),
        "50 columns, 17 digits": (50, "%.17g"),
        "200 columns, decimal comma": (200, "%.4f"),
        "784 columns, whole numbers": (784, "%d"),
        "10,000 columns": (10_000, "%.4f"),
    }
    print(f"CSV files of {megabytes} MB; seconds, and the ratio to pandas\n")
    print("| file | pandas | reading | upload | memory / size | longest stall, ms |\n|" + " --- |" * 6)
    with tempfile.TemporaryDirectory() as scratch:
        small = Path(scratch, "small.csv")
        write_csv(small, 4, "%.2f", 4_500)
        for name, (columns, cell_format) in shapes.items():
            path = Path(scratch, f"{name}.csv")
            write_csv(path, columns, cell_format, megabytes * MEGABYTE)
            peer, *ours = (in_fresh_process(measure, work, path, small) for work in (read_with_pandas, read, upload))
            times = " | ".join(f"{cost.seconds:.2f} ({cost.seconds / peer.seconds:.1f})" for cost in ours)
            load = f"{ours[1].megabytes / megabytes:.1f} | {1e3 * ours[1].longest_stall:.0f}"
            print(f"| {name} | {peer.seconds:.2f} | {times} | {load} |", flush=True)
            path.unlink()
        path, rows = Path(scratch, "large.npz"), 10_000 * megabytes
        in_fresh_process(write_npz, path, rows)
        cost = in_fresh_process(measure, upload, path, small)
        print(f"\nnpz, {rows:,} × 32: {cost.seconds:.2f} s, {cost.megabytes:.0f} MB")
        print(f"CSV, about 150 rows: {in_fresh_process(median_milliseconds, upload, small):.1f} ms")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=100, help="the size of each CSV file")
    main(parser.parse_args().megabytes)
