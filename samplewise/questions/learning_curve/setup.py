"""A request held against its data: which learners are to be measured, and how their work is dealt into shards."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import Literal

import numpy as np

from samplewise.errors import InvalidInput
from samplewise.findings import Finding
from samplewise.learners import LEARNERS
from samplewise.learners.base import Learner
from samplewise.learners.estimator import OwnLearner
from samplewise.learners.experiment import Experiment
from samplewise.learners.knn.learner import K_FOR_CALLS, K_FOR_SCORES, ExactKnn, KnnScores, can_be_exact
from samplewise.learners.pilot import ColumnNames, Pilot
from samplewise.learners.splits import largest_size, resampled_sizes
from samplewise.metrics import METRICS, Scoring
from samplewise.planning.target import check_target
from samplewise.planning.terms import Terms, capitalised
from samplewise.questions.base import Context
from samplewise.questions.learning_curve.parameters import LearningCurveParameters
from samplewise.questions.learning_curve.reuse import work_key
from samplewise.questions.learning_curve.scoring import as_measured, scoring_for
from samplewise.report.formatting import count
from samplewise.sharding import deal, shard_count
from samplewise.tables.cells import parse_amount
from samplewise.tables.reading import quoted
from samplewise.tables.sample import Sample

SECONDS_WORTH_SPLITTING = 0.008
SHARD_SECONDS = 0.12
MOST_SHARDS = 256


@dataclass(frozen=True)
class Setup:
    parameters: LearningCurveParameters
    """With every default filled in."""
    sample: Sample
    scoring: Scoring
    """With the real prevalence. The experiment's own has it only where the metric depends on it."""
    experiment: Experiment
    learners: list[Learner]
    scorer: Learner | None
    """Gives the scores that a lone exact k-NN lacks."""
    findings: list[Finding]
    reused: Sequence[Learner] = ()
    """Those whose work an earlier job has done."""

    @property
    def all_learners(self) -> list[Learner]:
        return [*self.learners, *filter(None, [self.scorer])]

    @cached_property
    def pieces(self) -> list[tuple[Learner, int]]:
        to_run = [learner for learner in self.all_learners if learner not in self.reused]
        return [(learner, piece) for learner in to_run for piece in range(len(learner.piece_seconds))]

    @cached_property
    def piece_seconds(self) -> list[float]:
        return [learner.piece_seconds[piece] for learner, piece in self.pieces]

    @cached_property
    def shards(self) -> list[list[int]]:
        """The positions in `pieces` that each shard runs."""
        seconds, most = sum(self.piece_seconds), min(MOST_SHARDS, len(self.pieces) or 1)
        shards = shard_count(seconds, worth_splitting=SECONDS_WORTH_SPLITTING, shard_seconds=SHARD_SECONDS, most=most)
        return deal(self.piece_seconds, shards)


def setup_of(parameters: LearningCurveParameters, context: Context) -> Setup:
    """Kept for the job's next shard, with the features that it has encoded."""
    setup = context.memo.get("setup")
    if setup is None or setup.parameters != parameters:
        setup = context.memo["setup"] = _set_up(parameters, context)
    return setup


def _set_up(parameters: LearningCurveParameters, context: Context) -> Setup:
    sample = _sample(parameters, context)
    parameters = parameters.model_copy(update={"metric": parameters.metric or ("error" if sample.classes else "r2")})
    pilot, scoring = _pilot(sample), scoring_for(parameters, sample)
    check_target(parameters, Terms.of(scoring.metric), scoring.baseline(sample.labels))
    experiment = Experiment(
        pilot,
        as_measured(scoring, pilot.class_counts),
        _asked_sizes(parameters, pilot, sample.reading.rows_in_file),
        distance=parameters.distance or "euclidean",
        scale=parameters.scale or ("none" if parameters.distance == "cosine" else "standard"),
        seed=parameters.seed,
        needs_costs=parameters.miss_ratio is not None,
    )
    experiment = replace(experiment, k=_neighbours(parameters, experiment))
    learners, findings = _learners(parameters, context, experiment, sample)
    filled: dict[str, object] = {"scale": experiment.scale}
    if parameters.learner == "knn":
        filled |= {"k": experiment.k, "distance": experiment.distance}
    is_exact_alone = len(learners) == 1 and isinstance(learners[0], ExactKnn)
    needs_scorer = is_exact_alone and scoring.metric.about and parameters.target_loss
    scorer = KnnScores(replace(experiment, k=K_FOR_SCORES)) if needs_scorer else None
    findings += context.findings
    findings += _about_sizes(parameters, pilot, pilot.units - 1 if is_exact_alone else largest_size(pilot.units))
    setup = Setup(parameters.model_copy(update=filled), sample, scoring, experiment, learners, scorer, findings)
    reused = [one for one in setup.all_learners if (key := work_key(sample, one)) and key in context.kept]
    return replace(setup, reused=reused)


def _sample(parameters: LearningCurveParameters, context: Context) -> Sample:
    wanted = {
        "metric": parameters.metric and METRICS[parameters.metric].task,
        "learner": context.estimator and context.estimator.task,
    }
    sample = context.sample or _draw(parameters, context, prefers_quantity="regression" in wanted.values())
    for field, task in wanted.items():
        if task and task != sample.reading.task:
            asker = f"The metric '{parameters.metric}'" if field == "metric" else "Your estimator"
            read_as, other = ("classes", "'error' or 'auc'") if sample.classes else ("a quantity", "'r2' or 'rmse'")
            cure = f"Choose a metric such as {other}" if field == "metric" else "Give one for that"
            detail = f"{asker} is for {task}, but {quoted(sample.reading.label)} is read as {read_as}. {cure}"
            raise InvalidInput("metric_does_not_fit", f"{detail}, or set `task={task}`.", field=field)
    return sample


def _draw(parameters: LearningCurveParameters, context: Context, *, prefers_quantity: bool) -> Sample:
    """A metric or an estimator for quantities makes one of a label such as a rating, which could be either."""
    assert context.dataset is not None
    options = parameters
    if parameters.learner == "knn" and parameters.text is None:
        options = parameters.model_copy(update={"text": []})
    sample = context.dataset.sample(options, context.limits)
    could_be_either = len(sample.classes) > 2 and all(parse_amount(name) is not None for name in sample.classes)
    if prefers_quantity and parameters.task == "auto" and could_be_either:
        return context.dataset.sample(options.model_copy(update={"task": "regression"}), context.limits)
    return sample


def _pilot(sample: Sample) -> Pilot:
    encoding, is_sparse = sample.encoding, sample.reading.features > sample.width
    is_category = np.isin(np.sort(np.r_[encoding.amounts, encoding.categories, encoding.texts]), encoding.categories)
    columns = ColumnNames(tuple(compress(sample.feature_columns, is_category)), tuple(sample.reading.text_columns))
    return Pilot(sample.labels, sample.groups, sample.width, lambda: sample.features, columns, is_sparse)


def _neighbours(parameters: LearningCurveParameters, experiment: Experiment) -> int | Literal["best"]:
    pilot = experiment.pilot
    if parameters.k == "best" and not can_be_exact(experiment):
        detail = "`k=best` is for dense features and metrics of the called class. Give a number, or leave `k` out."
        raise InvalidInput("invalid_field", detail, field="k")
    k = parameters.k or (K_FOR_SCORES if experiment.scoring.needs_scores or experiment.needs_costs else K_FOR_CALLS)
    fewest = K_FOR_CALLS if k == "best" else k
    has_room = fewest * pilot.units <= (pilot.units - 1) * pilot.rows
    if not has_room and (parameters.k or parameters.learner == "knn") and can_be_exact(experiment):
        held_out = "one row" if pilot.groups is None else f"one of the {pilot.units:,} groups"
        detail = f"With {held_out} held out, {pilot.rows:,} rows are too few for {fewest} neighbours."
        raise InvalidInput("too_few_rows", f"{detail} Add rows or lower `k`.", field="k")
    if parameters.sizes and min(parameters.sizes) < fewest and parameters.learner in ("knn", "best"):
        detail = f"`sizes` asks for {min(parameters.sizes)} rows, too few for {fewest} neighbours."
        raise InvalidInput("size_below_k", detail, field="sizes")
    return k if has_room or not can_be_exact(experiment) else 1


def _learners(
    parameters: LearningCurveParameters, context: Context, experiment: Experiment, sample: Sample
) -> tuple[list[Learner], list[Finding]]:
    if context.estimator:
        if parameters.k or parameters.distance:
            field = "k" if parameters.k else "distance"
            raise InvalidInput("conflicting_options", f"`{field}` has no effect on your own estimator.", field=field)
        return [OwnLearner(experiment, context.estimator, sample.table_rows, sample.classes)], []
    if parameters.learner != "best":
        learner = LEARNERS[parameters.learner](experiment)
        return [learner], learner.findings
    # Learners are compared size by size, so exact k-NN is also measured at those of the others.
    shared = resampled_sizes(experiment.pilot.units, experiment.asked_sizes)
    experiment = replace(experiment, asked_sizes=np.union1d(experiment.asked_sizes, shared))
    learners, findings = [], []
    for learner in (make(experiment) for make in LEARNERS.values()):
        if reason := learner.reason_to_skip:
            message = f"{capitalised(learner.title)} was not tried, as {reason}. `learner={learner.name}` measures it."
            findings.append(Finding("learner_thinned", message))
        else:
            learners.append(learner)
            findings += learner.findings
    return learners, findings


def _asked_sizes(parameters: LearningCurveParameters, pilot: Pilot, rows_in_file: int) -> np.ndarray:
    sizes = np.array(parameters.sizes or [], int)
    if sizes.max(initial=0) >= rows_in_file:
        raise InvalidInput(
            "size_beyond_data",
            f"`sizes` asks for {sizes.max():,} rows, but {rows_in_file:,} rows can be measured only up to "
            f"{rows_in_file - 1:,}, since one is held out. Use `at` to forecast larger sizes.",
            field="sizes",
        )
    return np.clip(np.rint(sizes * pilot.units / pilot.rows).astype(int), 1, pilot.units - 1)


def _about_sizes(parameters: LearningCurveParameters, pilot: Pilot, largest: int) -> Iterator[Finding]:
    if parameters.sizes and pilot.groups is not None:
        message = f"Each of `sizes` was measured at the nearest whole number of groups, up to {count(largest)}."
        yield Finding("sizes_in_groups", message)
    elif parameters.sizes and max(parameters.sizes) > largest:
        message = (
            f"{count(pilot.rows)} rows are used and some held out, so no size above {count(largest)} was measured."
        )
        yield Finding("sizes_lowered", message)
