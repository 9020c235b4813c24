"""The learners' trials as exercises to fit on, and as answers to be judged."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from samplewise.forecast import MeasuredCurve, PilotCurve
from samplewise.forecast.features import describe
from samplewise.forecast.network import Network
from samplewise.forecast.outlook import Outlook, most_promising
from samplewise.questions.learning_curve.bayes_error import lowest_error
from scripts.forecaster.folds import Fit
from scripts.forecaster.learner_tasks import Trial
from scripts.forecaster.scoring import TARGET_TIMES, outcomes
from scripts.forecaster.tasks import Task, size_band

USUAL_METRICS = ("error", "auc", "r2")
SMALLEST_FOR_PEERS = 16
STRETCHES = np.arange(0.75, 1.5, 0.01)
RANKING_COVERAGE = 0.89
"""Set to cover 90% here, the AUC's intervals covered 94% on fresh pilots of the same tables."""
REAL_FALL = 0.15
REAL_SIGNAL = 0.8
"""A loss below this share of the baseline's shows a signal. For an AUC that is 0.6."""


def _alone(curve: PilotCurve, name: str) -> PilotCurve:
    """As if no other learner had been measured. Under another `name`, it stands for a caller's estimator."""
    trace = next(trace for trace in curve.traces if trace.learner == curve.learner)
    return replace(curve, learner=name, traces=(replace(trace, learner=name),))


def _task(trial: Trial, curve: PilotCurve, learner: str, weight: float = 1) -> Task:
    losses, kept = curve.link.to_loss(curve.losses) / (curve.link.unit or 1), curve.sizes >= SMALLEST_FOR_PEERS
    traits = {
        "metric": "text" if curve.width is None and trial.metric == "error" else trial.metric,
        "pilot": size_band(curve.rows),
        "units": "rows" if curve.groups is None else "groups",
        "learner": curve.learner + " alone" * (len(curve.traces) == 1),
    }
    for_peers = MeasuredCurve(sizes=curve.sizes[kept], losses=losses[kept]) if kept.sum() > 2 else None
    return Task(trial.family, curve, trial.sizes, trial.truths[learner], traits, for_peers, weight)


def _single_tasks(trial: Trial, number: int) -> Iterator[Task]:
    """One of the resampled learners alone, and the next one nameless."""
    names = [name for name, curve in trial.curves.items() if name != "best" and not curve.neighbours]
    named, nameless = names[number % len(names)], names[(number + 1) % len(names)]
    yield _task(trial, _alone(trial.curves[named], named), named, 0.6)
    yield _task(trial, _alone(trial.curves[nameless], "own"), nameless, 0.6)


def training_tasks(trials: Sequence[Trial]) -> Iterator[Task]:
    for number, trial in enumerate(trials):
        importance = 2 if trial.metric in USUAL_METRICS else 1
        for name, curve in trial.curves.items():
            if not curve.neighbours:
                yield _task(trial, curve, name, importance * (2 if name == "best" else 0.6))
        yield from _single_tasks(trial, number)


def _outlooks(trial: Trial, network: Network, knn_network: Network) -> tuple[Outlook, dict[str, Outlook], float]:
    """As the default job has them: the best learner's, each learner's, and the baseline."""
    baseline = float(trial.curves["best"].link.to_loss(trial.curves["best"].chance))
    outlooks = {
        name: Outlook.of(curve, baseline, knn_network if curve.neighbours else network)
        for name, curve in trial.curves.items()
        if name != "best"
    }
    return Outlook.of_best(trial.curves["best"], list(outlooks.values()), baseline, network), outlooks, baseline


def calibrated_on_whole_tables(fit: Fit, knn: Fit, trials: Sequence[Trial]) -> Fit:
    """Joining the learners' forecasts changes their spread, so the finished answer is calibrated once more.

    Each family of metric gets the least stretch at which it covers 90% on the unaltered tables, out of fold.
    """

    def stretched(network: Network, factors: np.ndarray | float) -> Network:
        return replace(network, widening=network.widening * factors)

    def coverage(some: Sequence[Trial], factor: float) -> float:
        covers = []
        for trial in some:
            network = stretched(fit.unseen_by[trial.family], factor)
            forecast = _outlooks(trial, network, knn.unseen_by.get(trial.family, knn.network))[0].forecast
            low, high = (forecast.link.to_rate(forecast.quantile(level, trial.sizes[1:4])) for level in (0.05, 0.95))
            covers += [*((low <= trial.truths["best"][1:4]) & (trial.truths["best"][1:4] <= high))]
        return float(np.mean(covers))

    factors, of_tables = np.ones(len(fit.network.widening)), [one for one in trials if one.curves["best"].width]
    for family in {trial.curves["best"].family for trial in of_tables}:
        some = [trial for trial in of_tables if trial.curves["best"].family == family]
        stratum = describe(some[0].curves["best"]).stratum  # that of single learners is the one before
        wanted = RANKING_COVERAGE if family == "ranking" else 0.9
        factors[stratum - 1 : stratum + 1] = next(factor for factor in STRETCHES if coverage(some, factor) >= wanted)
    return Fit(stretched(fit.network, factors), {name: stretched(one, factors) for name, one in fit.unseen_by.items()})


def best_records(trial: Trial, network: Network, knn_network: Network) -> list[dict[str, float | str]]:
    """The default job's answer. The record at four times the data also judges its claims about the learners."""
    best, outlooks, baseline = _outlooks(trial, network, knn_network)
    records = outcomes(_task(trial, best.curve, "best"), best)  # type: ignore[arg-type]
    chosen = list(outlooks)[most_promising(list(outlooks.values()), None, 1)]
    for at, record in enumerate(records):
        if record["times"] == TARGET_TIMES:
            truth, its_truth = (
                best.curve.link.relative(best.curve.link.to_loss(trial.truths[name][at])) for name in ("best", chosen)
            )
            record["share of baseline"] = float(truth / max(best.curve.link.relative(baseline), 1e-9))
            record["regret"] = float(its_truth - truth)
            if trial.metric == "error" and (knn := trial.curves["knn"]).neighbours:
                reached = np.min(trial.truths["best"][trial.sizes <= 16.5 * knn.rows])
                record["bound beaten"] = float(lowest_error(knn, best.forecast, 0.05, knn_network) > reached)
    return records


def single_records(trial: Trial, number: int, network: Network) -> list[dict[str, float | str]]:
    return [
        record
        for task in _single_tasks(trial, number)
        for record in outcomes(task, Outlook.of(task.curve, None, network))
    ]


def claims_table(records: pd.DataFrame) -> str:
    """How often each claim about all the learners is made, and is wrong with four times the data."""
    usual = records[records.metric.isin([*USUAL_METRICS, "text"])].dropna(subset="trend")
    level, has_bound = usual[usual.trend == "LEVEL"], usual["bound beaten"].notna()
    is_wrong = {
        "no signal": usual["share of baseline"][usual.trend == "NO_SIGNAL"] < REAL_SIGNAL,
        **{f"levelled off, {metric}": part.fall > REAL_FALL for metric, part in level.groupby("metric")},
        "unreachable, of reachable targets": usual["called unreachable"] > 0,
        "already met, of targets that need four times the data": usual["called met"] > 0,
        "lower bound on the error": usual["bound beaten"][has_bound] > 0,
        "the learner named, by over a point": usual.regret > 0.01,
    }
    rows = {claim: {"cases": len(wrong), "wrong, %": round(100 * wrong.mean(), 1)} for claim, wrong in is_wrong.items()}
    regret = f"The learner named is {100 * usual.regret.mean():.2f} points behind the best on average."
    return f"{pd.DataFrame(rows).T.to_string()}\n{regret}"
