"""Runs the named benchmarks, or all of them, and prints Markdown tables. Use an idle machine."""

import argparse
from collections.abc import Iterator

from threadpoolctl import threadpool_info

from benchmarks import curves, latency, learners, reading, scaling, shapes, simulation
from benchmarks.harness import Row, faster, serving


def simulations() -> Iterator[Row]:
    with serving() as service:
        for name, ours, peer in simulation.compare(service.url):
            yield faster(name, ours, "the paper's procedure", peer)


SUITES = {
    "pilots": learners.pilots,
    "linear": learners.linear,
    "text": learners.text,
    "estimators": learners.estimators,
    "goals": learners.goals,
    "shapes": shapes.large,
    "growth": shapes.growth,
    "real": curves.real_sets,
    "large": curves.large_sets,
    "options": scaling.options,
    "rows": scaling.rows,
    "workers": scaling.workers,
    "overhead": scaling.overhead,
    "estimates": latency.estimates,
    "start": latency.start_up,
    "simulation": simulations,
    "reading": reading.files,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"any of: {', '.join(SUITES)}")
    names = parser.parse_args().suites or SUITES
    if unknown := set(names) - set(SUITES):
        parser.error(f"no such suite: {', '.join(unknown)}")
    print(
        "BLAS:",
        {(pool["version"], pool.get("architecture")) for pool in threadpool_info() if pool["user_api"] == "blas"},
    )
    for name in names:
        print(f"\n## {name}\n\n| work | Samplewise | peer | ratio |\n| --- | --- | --- | --- |")
        for row in SUITES[name]():
            print("|", " | ".join(row), "|", flush=True)
