"""gaussian-classifier: what plug-in rules really achieve on given normal classes, beside the bound (Duin's Table I)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.polynomial import Polynomial
from pydantic import Field

from samplewise.bounds import gaussian_table, size_ladder
from samplewise.bounds.error_bound import error_bound
from samplewise.bounds.gaussian_classifier import Figure, simulate
from samplewise.findings import Finding
from samplewise.models import MAX_LIST_LENGTH, MAX_SIZE, Seed, Size
from samplewise.questions import guarantees
from samplewise.questions.base import Context, JobQuestion, Progress, ShardOutput, Workload
from samplewise.questions.gaussian_classifier.classes import NormalClassFields, checked_classes
from samplewise.questions.gaussian_classifier.result import (
    ClassifierPoint,
    ClassifierTarget,
    GaussianClassifierResult,
    RuleTarget,
    present,
    standard_error_field,
    summary,
)
from samplewise.questions.simulations import stream
from samplewise.sharding import shard_count

_POINT_FIGURES = {
    "expected_error": Figure.QUADRATIC_ERROR,
    "linear_expected_error": Figure.LINEAR_ERROR,
    "estimation_error": Figure.ESTIMATION_ERROR,
    "error_bound": Figure.BOUND,
    "mean_gamma": Figure.GAMMA,
    "share_gamma_over_0_15": Figure.GAMMA_OVER_0_15,
    "share_gamma_over_0_2": Figure.GAMMA_OVER_0_2,
}

# Test points of all classes together. A job with few repeats gives each more, which keeps the Bayes error precise.
_TEST_POINTS_PER_JOB = 2**19
_FEWEST_TEST_POINTS, _MOST_TEST_POINTS = 2**11, 2**15
_FEWEST_TEST_POINTS_PER_CLASS = 128

# Measured work on one core, as coefficients of 1, k, k² and k³ for k dimensions.
_NANOSECONDS_PER_SCORE = Polynomial([10, 5, 0.045])
_NANOSECONDS_PER_ESTIMATED_CLASS = Polynomial([5_000, 0, 80, 0.5])
_TEST_SET_WORK_IN_SIZES = 1.5
"""Drawing a repeat's test set takes as long as measuring this many sizes."""

_ROUGH_RELATIVE_ERROR = 0.1


class GaussianClassifierParameters(NormalClassFields):
    n_per_class: list[Size] = Field(
        min_length=1, max_length=MAX_LIST_LENGTH, description="Training samples of each class, at each point."
    )
    target_error: float | None = Field(None, gt=0, lt=1, description="An expected error whose sample size is sought.")
    repeats: int = Field(1_000, ge=2, le=10**7, description="Learning sets drawn at each size.")
    seed: Seed = 0


def _sizes(parameters: GaussianClassifierParameters) -> list[int]:
    """The sizes asked for, and those on which a target is sought, in rising order."""
    ladder = size_ladder.ladder(parameters.dimensions, parameters.classes, MAX_SIZE) if parameters.target_error else []
    return sorted({*parameters.n_per_class, *ladder})


def _test_points_per_class(parameters: GaussianClassifierParameters) -> int:
    per_repeat = min(max(_TEST_POINTS_PER_JOB // parameters.repeats, _FEWEST_TEST_POINTS), _MOST_TEST_POINTS)
    return max(per_repeat // parameters.classes, _FEWEST_TEST_POINTS_PER_CLASS)


def _seconds(parameters: GaussianClassifierParameters) -> float:
    classes, k = parameters.classes, parameters.dimensions
    scores = classes**2 * _test_points_per_class(parameters)
    nanoseconds_per_size = scores * _NANOSECONDS_PER_SCORE(k) + classes * _NANOSECONDS_PER_ESTIMATED_CLASS(k)
    return float(1e-9 * parameters.repeats * (len(_sizes(parameters)) + _TEST_SET_WORK_IN_SIZES) * nanoseconds_per_size)


def _shards(parameters: GaussianClassifierParameters) -> int:
    return min(shard_count(_seconds(parameters)), parameters.repeats)


def prepare(parameters: GaussianClassifierParameters, _: Context) -> Workload[GaussianClassifierParameters]:
    checked_classes(parameters)
    return Workload(parameters, _shards(parameters), _seconds(parameters))


def run_shard(parameters: GaussianClassifierParameters, _: Context, shard: int, progress: Progress) -> ShardOutput:
    repeats = len(range(shard, parameters.repeats, _shards(parameters)))
    normals, rng = checked_classes(parameters), stream(parameters.seed, shard)
    return {"sums": simulate(normals, _sizes(parameters), repeats, _test_points_per_class(parameters), rng, progress)}


@dataclass(frozen=True)
class _Figures:
    """The mean of each figure over the repeats and its standard error, with a row for each size."""

    k: int
    classes: int
    sizes: list[int]
    means: np.ndarray
    standard_errors: np.ndarray

    @property
    def bayes_error(self) -> float:
        return float(self.means[0, Figure.BAYES_ERROR])

    def point(self, n: int) -> ClassifierPoint:
        row = self.sizes.index(n)
        fields: dict[str, float | None] = {"n_per_class": n}
        for name, figure in _POINT_FIGURES.items():
            known = figure.exists(self.k, n, self.classes)
            fields[name] = self.means[row, figure] if known else None
            fields[standard_error_field(name)] = self.standard_errors[row, figure] if known else None
        excess = self.means[row, Figure.BOUND] - self.bayes_error
        fields["error_bound"] = error_bound(self.bayes_error, excess, self.classes)
        return ClassifierPoint.model_validate(fields)

    def target(self, error: float) -> ClassifierTarget:
        quadratic, margin = self._reach(Figure.QUADRATIC_ERROR, error), error - self.bayes_error
        provable = quadratic.outcome == "reachable" and margin > 1e-9
        return ClassifierTarget(
            error=error,
            quadratic=quadratic,
            linear=self._reach(Figure.LINEAR_ERROR, error),
            guaranteed_n_per_class=gaussian_table.size_for_error(self.k, margin / 2) if provable else None,
        )

    def _reach(self, figure: Figure, error: float) -> RuleTarget:
        rows = [figure.exists(self.k, n, self.classes) for n in self.sizes]
        sizes = np.array(self.sizes)[rows]
        found = size_ladder.crossing(sizes, self.means[rows, figure], self.standard_errors[rows, figure], error)
        return RuleTarget(outcome=found.outcome, n_per_class=found.size, standard_error=found.standard_error)


def merge(
    parameters: GaussianClassifierParameters, _: Context, outputs: Sequence[ShardOutput]
) -> GaussianClassifierResult:
    means, squares = np.sum([output["sums"] for output in outputs], axis=0) / parameters.repeats
    standard_errors = np.sqrt(np.maximum(squares - means**2, 0) / (parameters.repeats - 1))
    figures = _Figures(parameters.dimensions, parameters.classes, _sizes(parameters), means, standard_errors)
    points = [figures.point(n) for n in parameters.n_per_class]
    target = figures.target(parameters.target_error) if parameters.target_error else None
    bayes_standard_error = standard_errors[0, Figure.BAYES_ERROR]
    findings = [guarantees.singular_finding(figures.k)] if min(parameters.n_per_class) <= figures.k else []
    if bayes_standard_error >= _ROUGH_RELATIVE_ERROR * figures.bayes_error:
        message = "The classes overlap so little that few test points fell between them. Read tiny errors as rough."
        findings.append(Finding("overlap_barely_sampled", message))
    return GaussianClassifierResult(
        summary=summary(figures.bayes_error, points, target),
        findings=findings,
        bayes_error=figures.bayes_error,
        bayes_error_standard_error=bayes_standard_error,
        points=points,
        target=target,
    )


QUESTION = JobQuestion(
    description="Simulates the quadratic and linear classifiers on normal classes that you describe: the Bayes "
    "error, their true expected errors beside the bound, and the sample size that really reaches a target error.",
    parameters=GaussianClassifierParameters,
    result=GaussianClassifierResult,
    example={
        "means": [[0, 0], [2, 0]],
        "covariances": [[[1, 0], [0, 1]], [[2, 0], [0, 1]]],
        "n_per_class": [10, 20, 50, 200],
        "target_error": 0.21,
        "repeats": 200,
    },
    has_chart=True,
    prepare=prepare,
    run_shard=run_shard,
    merge=merge,
    present=present,
)
