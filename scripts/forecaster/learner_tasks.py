"""Exercises for the three learners: pilots of a population, in several metrics, with its own curves as the truth."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from samplewise.forecast import PilotCurve
from samplewise.learners import LEARNERS
from samplewise.learners.base import Learner
from samplewise.learners.best import compared
from samplewise.learners.experiment import Experiment
from samplewise.learners.knn.learner import K_FOR_CALLS, K_FOR_SCORES, ExactKnn
from samplewise.learners.resampled import ResampledLearner
from samplewise.learners.resampled_results import AtSize
from samplewise.metrics import METRICS, Scoring
from samplewise.metrics.base import Threshold
from samplewise.metrics.labels import COST
from samplewise.metrics.predictions import Halves
from scripts.forecaster.problems import Population, draw_learner_population, whole_table
from scripts.forecaster.sources import REAL_SETS
from scripts.forecaster.synthetic import FAMILIES, log_uniform
from scripts.forecaster.tables import KEEL_TABLES, R_TABLES

POPULATIONS = 496
FAMILY_TURNS = (
    *R_TABLES, *["records"] * 6, *KEEL_TABLES, *REAL_SETS, "reviews", *FAMILIES,
    *R_TABLES, *["records"] * 5, "reviews", "sentences",
)  # fmt: skip
WHOLE_TABLES = (
    *R_TABLES, "diamond-prices", *KEEL_TABLES,
    "magic", "phoneme", "spambase", "twonorm", "satimage", "penbased", "mnist5k", "reviews",
)  # fmt: skip
TIMES = np.array([1, 2, 4, 8, 16, 64])
PILOTS = 6
FOLDS = 5


@dataclass(frozen=True)
class Trial:
    """One pilot under one metric. `curves` and `truths` are by learner, `best` included; truths are rates."""

    family: str
    metric: str
    curves: dict[str, PilotCurve]
    sizes: np.ndarray
    truths: dict[str, np.ndarray]


def _learners(population: Population, scoring: Scoring) -> list[Learner]:
    experiment = Experiment(population.pilot, scoring, k=K_FOR_SCORES if scoring.needs_scores else K_FOR_CALLS)
    return [make(experiment) for make in LEARNERS.values()]


def _kind(learner: Learner) -> object:
    """Learners of one kind make the same predictions, whatever the metric."""
    if isinstance(learner, ExactKnn):
        return learner
    return learner.title


def _true_fits(learner: ResampledLearner, sizes: np.ndarray, rng: Generator) -> list[AtSize]:
    """Plain random training sets, with each row tested once in five folds; twice at sizes where fits scatter most."""
    pilot, found = learner.pilot, []
    for size in sizes:
        fits = []
        for _ in range(2 if pilot.in_rows(size) < 600 else 1):
            places = rng.permutation(pilot.units)[pilot.unit_of_row]
            for fold in range(FOLDS):
                shifted = (places - pilot.units * fold // FOLDS) % pilot.units
                train, test = (
                    np.flatnonzero(shifted >= pilot.units - size),
                    np.flatnonzero(shifted < pilot.units // FOLDS),
                )
                fits.append((test, {"outputs": learner.fit(train, test, learner.predict)}))
        found.append(AtSize.of(learner.experiment, fits))
    return found


def _true_losses(
    population: Population, scorings: Sequence[Scoring], sizes: np.ndarray, rng: Generator
) -> list[dict[str, np.ndarray]]:
    fits: dict[object, list[AtSize]] = {}

    def losses(learner: Learner, scoring: Scoring) -> np.ndarray:
        if not isinstance(learner, ResampledLearner):
            curve = learner.measure().curve(scoring)
            return np.interp(np.log(sizes), np.log(curve.sizes), curve.losses[0])
        if _kind(learner) not in fits:
            fits[_kind(learner)] = _true_fits(learner, sizes, rng)
        blocks = 4 if scoring.threshold else 2
        halves = [(at, Halves.of(learner.pilot.unit_of_row[at.rows], blocks)) for at in fits[_kind(learner)]]
        return np.array([scoring.losses(at.weighted(scoring, its))[0] for at, its in halves])

    def with_sizes(learner: Learner) -> Learner:
        return type(learner)(replace(learner.experiment, asked_sizes=sizes))

    return [
        {one.name: losses(with_sizes(one), scoring) for one in _learners(population, scoring)} for scoring in scorings
    ]


def _trials(
    family: str, population: Population, scorings: dict[str, Scoring], pilot_sizes: Sequence[int], rng: Generator
) -> Iterator[Trial]:
    largest = population.units * (FOLDS - 1) // FOLDS
    true_sizes = np.unique(np.rint(largest / 2.0 ** np.arange(np.log2(largest / min(pilot_sizes)) + 1)).astype(int))
    true_losses = _true_losses(population, list(scorings.values()), true_sizes, rng)
    for units in pilot_sizes:
        pilot, results = population.sample(units, rng), {}
        is_whole = pilot.pilot.classes == population.pilot.classes and pilot.pilot.class_counts.all()
        if not is_whole:  # a rare class is missing, so the codes of the others change
            pilot = replace(pilot, labels=np.unique(pilot.labels, return_inverse=True)[1])
        if np.ptp(pilot.labels) == 0:
            continue
        asked = TIMES[TIMES * units <= 1.01 * largest] * units
        for (name, scoring), truth in zip(scorings.items(), true_losses, strict=True):
            if not is_whole and (scoring.named is not None or scoring.prevalence is not None):
                continue
            learners = _learners(pilot, scoring)
            results |= {_kind(one): one.measure() for one in learners if _kind(one) not in results}
            curves = compared([results[_kind(one)].curve(scoring) for one in learners], pilot.pilot)
            seen = {curve.for_forecast.learner: curve.for_forecast for curve in curves}
            truths = {
                learner: seen["best"].link.to_rate(
                    np.exp(np.interp(np.log(asked), np.log(true_sizes), np.log(losses + 1e-9)))
                )
                for learner, losses in truth.items()
            }
            truths["best"] = np.min(list(truths.values()), axis=0)
            yield Trial(family, name, seen, pilot.pilot.in_rows(asked), truths)


def _usual_scorings(population: Population) -> dict[str, Scoring]:
    pilot = population.pilot
    if pilot.is_regression:
        return {"r2": Scoring(METRICS["r2"])}
    ranking = {"auc": Scoring(METRICS["auc"], int(pilot.class_counts.argmin()))} if pilot.classes == 2 else {}
    return {"error": Scoring(METRICS["error"])} | ranking


def _other_scoring(population: Population, rng: Generator) -> tuple[str, Scoring]:
    pilot = population.pilot
    if pilot.is_regression:
        return "mae", Scoring(METRICS["mae"])
    named = int(
        pilot.class_counts.argmin() if pilot.classes == 2 and rng.random() < 0.8 else rng.integers(pilot.classes)
    )
    prevalence = rng.dirichlet(np.full(pilot.classes, 2)) if pilot.classes < 6 and rng.random() < 0.08 else None
    share = (pilot.class_counts / pilot.rows if prevalence is None else prevalence)[named]
    thresholds = {
        "at_specificity": (METRICS["recall"], Threshold("specificity", 1 - log_uniform(rng, 0.03, 0.3))),
        "at_precision": (METRICS["recall"], Threshold("precision", share + (1 - share) * rng.uniform(0.2, 0.85))),
        "miss_cost": (COST, Threshold("cost", log_uniform(rng, 0.5, 20))),
    }
    plain = [
        "balanced_error",
        "macro_f1",
        "recall",
        "specificity",
        "precision",
        "average_precision",
        "log_loss",
        "brier",
    ]
    name = str(rng.choice([*thresholds, *plain, *["auc"] * 3 * (pilot.classes > 2)]))
    metric, threshold = thresholds.get(name) or (METRICS[name], None)
    is_named = threshold or metric.about or (metric.is_one_against_rest and pilot.classes == 2)
    return name, Scoring(metric, named if is_named else None, "positive", prevalence, threshold)


def simulated_trials(number: int) -> list[Trial]:
    """The pilots of one population. Its number is its seed."""
    rng, family = np.random.default_rng([3, number]), FAMILY_TURNS[number % len(FAMILY_TURNS)]
    population = draw_learner_population(family, rng)
    scorings = _usual_scorings(population) | dict(_other_scoring(population, rng) for _ in range(3))
    # A larger share of the population would lie closer to its curve than a real pilot does to the truth.
    largest = population.units // 4
    smallest = 10 if population.groups is not None else 25 if rng.random() < 0.25 else min(120, largest // 2)
    sizes = [round(log_uniform(rng, smallest, largest)) for _ in range(PILOTS)]
    return list(_trials(family, population, scorings, sizes, rng))


def whole_table_trials(number: int) -> list[Trial]:
    """An unaltered real table: eight pilots each of 250, 500 and 1,000 rows."""
    rng, name = np.random.default_rng([4, number]), WHOLE_TABLES[number]
    population = whole_table(name)
    family = "diamonds" if name == "diamond-prices" else name
    return list(_trials(family, population, _usual_scorings(population), (250, 500, 1000) * 8, rng))
