"""gaussian-classifier: what plug-in rules really achieve on given normal classes, beside the bound (Table I)."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from pydantic import Field

from app.findings import Finding
from app.kinds import guarantees
from app.kinds.base import (
    MAX_LIST_LENGTH,
    MAX_SIZE,
    Block,
    Context,
    JobKind,
    Partial,
    Plan,
    Progress,
    Result,
    Seed,
    Size,
)
from app.kinds.normal_classes import NormalClassFields, checked_classes
from app.kinds.simulations import SE_DESCRIPTION, shard_count, simulated_series, stream
from app.report.formatting import percent
from app.report.model import Chart, Column, Level, Presentation, Table
from app.stats import gaussian_table, size_ladder
from app.stats.error_bound import error_bound
from app.stats.gaussian_classifier import Figure, has_linear_rule, has_quadratic_rule, simulate

Rule = Literal["quadratic", "linear"]


class GaussianClassifierParameters(NormalClassFields):
    n_per_class: list[Size] = Field(
        min_length=1, max_length=MAX_LIST_LENGTH, description="Training samples of each class, at each point."
    )
    target_error: float | None = Field(None, gt=0, lt=1, description="An expected error whose sample size is sought.")
    repeats: int = Field(1_000, ge=2, le=10**7, description="Learning sets drawn at each size.")
    seed: Seed = 0


class ClassifierPoint(Block):
    """A figure is null where its rule does not exist, for lack of samples."""

    n_per_class: int
    expected_error: float | None = Field(description="Of the quadratic rule: a covariance matrix for each class.")
    standard_error: float | None = Field(description=SE_DESCRIPTION)
    linear_expected_error: float | None = Field(description="Of the linear rule: one pooled covariance matrix.")
    linear_expected_error_standard_error: float | None
    estimation_error: float = Field(description="The expected estimation error, summed over the classes.")
    estimation_error_standard_error: float
    error_bound: float = Field(description="The guarantee for the quadratic rule's expected error.")
    error_bound_standard_error: float
    mean_gamma: float | None = Field(
        description="The mean of γ: a learning set's error above the Bayes error, over its summed estimation errors."
    )
    mean_gamma_standard_error: float | None
    share_gamma_over_0_15: float | None = Field(description="The share of learning sets with γ above 0.15.")
    share_gamma_over_0_15_standard_error: float | None
    share_gamma_over_0_2: float | None = Field(description="The share of learning sets with γ above 0.2.")
    share_gamma_over_0_2_standard_error: float | None


class RuleTarget(Block):
    outcome: size_ladder.Outcome = Field(description="`undetermined`: too near the rule's lowest error to tell.")
    n_per_class: int | None = Field(description="The size from which the expected error is at or below the target.")
    standard_error: float | None = Field(description="The Monte Carlo standard error of that size, in samples.")


class ClassifierTarget(Block):
    quadratic: RuleTarget
    linear: RuleTarget
    guaranteed_n_per_class: int | None = Field(description="The size that the bound asks for, for the quadratic rule.")


class GaussianClassifierResult(Result):
    bayes_error: float = Field(description="The lowest error that any classifier can reach.")
    bayes_error_standard_error: float
    points: list[ClassifierPoint] = Field(description="In the order of `n_per_class`.")
    target: ClassifierTarget | None = Field(description="Null without `target_error`.")


def _sizes(parameters: GaussianClassifierParameters) -> list[int]:
    """The sizes asked for, and those on which a target is sought, in rising order."""
    ladder = size_ladder.ladder(len(parameters.means[0]), MAX_SIZE) if parameters.target_error else []
    return sorted({*parameters.n_per_class, *ladder})


def _test_points(parameters: GaussianClassifierParameters) -> int:
    """Per class and repeat. Few repeats get more each, which keeps the Bayes error precise."""
    in_all = min(max(2**19 // parameters.repeats, 2**11), 2**15)
    return max(in_all // len(parameters.means), 128)


def _seconds(parameters: GaussianClassifierParameters) -> float:
    count, k = len(parameters.means), len(parameters.means[0])
    scores = count**2 * _test_points(parameters) * (12 + 2.5 * k + 0.06 * k**2)
    matrices = count * (5_000 + 80 * k**2 + 0.5 * k**3)
    return 1e-9 * parameters.repeats * (len(_sizes(parameters)) + 1.5) * (scores + matrices)


def _shards(parameters: GaussianClassifierParameters) -> int:
    return min(shard_count(_seconds(parameters)), parameters.repeats)


def plan(parameters: GaussianClassifierParameters, _: Context) -> Plan[GaussianClassifierParameters]:
    checked_classes(parameters)
    return Plan(parameters, _shards(parameters), _seconds(parameters))


def run_shard(parameters: GaussianClassifierParameters, _: Context, shard: int, progress: Progress) -> Partial:
    repeats = len(range(shard, parameters.repeats, _shards(parameters)))
    classes, rng = checked_classes(parameters), stream(parameters.seed, shard)
    return {"sums": simulate(classes, _sizes(parameters), repeats, _test_points(parameters), rng, progress)}


def merge(
    parameters: GaussianClassifierParameters, _: Context, partials: Sequence[Partial]
) -> GaussianClassifierResult:
    count, k, sizes = len(parameters.means), len(parameters.means[0]), _sizes(parameters)
    means, squares = np.sum([partial["sums"] for partial in partials], axis=0) / parameters.repeats
    errors = np.sqrt(np.maximum(squares - means**2, 0) / (parameters.repeats - 1))
    bayes_error = float(means[0, Figure.BAYES_ERROR])
    points = [_point(n, k, count, means[sizes.index(n)], errors[sizes.index(n)]) for n in parameters.n_per_class]
    findings = [guarantees.singular_finding(k)] if min(parameters.n_per_class) <= k else []

    target = None
    if (goal := parameters.target_error) is not None:

        def reach(figure: Figure, exists: list[bool]) -> RuleTarget:
            found = size_ladder.crossing(np.array(sizes)[exists], means[exists, figure], errors[exists, figure], goal)
            return RuleTarget(outcome=found.outcome, n_per_class=found.size, standard_error=found.standard_error)

        quadratic = reach(Figure.QUADRATIC_ERROR, [has_quadratic_rule(k, n) for n in sizes])
        provable = quadratic.outcome == "reachable" and goal - bayes_error > 1e-9
        target = ClassifierTarget(
            quadratic=quadratic,
            linear=reach(Figure.LINEAR_ERROR, [has_linear_rule(k, n, count) for n in sizes]),
            guaranteed_n_per_class=gaussian_table.size_for_error(k, (goal - bayes_error) / 2) if provable else None,
        )
    if errors[0, Figure.BAYES_ERROR] >= 0.1 * bayes_error:
        message = "The classes overlap so little that few test points fell between them. Read tiny errors as rough."
        findings.append(Finding("overlap_barely_sampled", message))
    return GaussianClassifierResult(
        summary=_summary(bayes_error, max(points, key=lambda point: point.n_per_class), goal, target),
        findings=findings,
        bayes_error=bayes_error,
        bayes_error_standard_error=errors[0, Figure.BAYES_ERROR],
        points=points,
        target=target,
    )


def _point(n: int, k: int, count: int, means: np.ndarray, errors: np.ndarray) -> ClassifierPoint:
    quadratic, bayes_error = has_quadratic_rule(k, n), means[Figure.BAYES_ERROR]
    fields = {}
    for name, figure, exists in (
        ("expected_error", Figure.QUADRATIC_ERROR, quadratic),
        ("linear_expected_error", Figure.LINEAR_ERROR, has_linear_rule(k, n, count)),
        ("estimation_error", Figure.ESTIMATION_ERROR, True),
        ("error_bound", Figure.BOUND, True),
        ("mean_gamma", Figure.GAMMA, quadratic),
        ("share_gamma_over_0_15", Figure.GAMMA_OVER_0_15, quadratic),
        ("share_gamma_over_0_2", Figure.GAMMA_OVER_0_2, quadratic),
    ):
        fields[name], fields[f"{name}_standard_error"] = (means[figure], errors[figure]) if exists else (None, None)
    fields["standard_error"] = fields.pop("expected_error_standard_error")
    fields["error_bound"] = error_bound(bayes_error, means[Figure.BOUND] - bayes_error, count)
    return ClassifierPoint.model_validate({"n_per_class": n, **fields})


def _summary(bayes_error: float, point: ClassifierPoint, goal: float | None, target: ClassifierTarget | None) -> str:
    def error(rule: Rule, value: float | None) -> str:
        return f"the {rule} rule {'cannot be fitted' if value is None else f'is expected to err {percent(value)}'}"

    def need(rule: Rule, found: RuleTarget) -> str:
        if found.n_per_class is not None:
            return f"the {rule} rule needs {found.n_per_class:,} per class"
        if found.outcome == "unreachable":
            return f"the {rule} rule never gets there"
        return f"the {rule} rule's lowest error is too near it to tell without more repeats"

    summary = (
        f"For these normal classes the Bayes error is {percent(bayes_error)}. With {point.n_per_class:,} samples per "
        f"class, {error('quadratic', point.expected_error)} and {error('linear', point.linear_expected_error)}; "
        f"the bound guarantees {percent(point.error_bound)}."
    )
    if goal is None or target is None:
        return summary
    needs = f"{need('quadratic', target.quadratic)} and {need('linear', target.linear)}"
    return f"{summary} For an error of {percent(goal)}, {needs}."


def present(parameters: GaussianClassifierParameters, result: GaussianClassifierResult) -> Presentation:
    rows = [list(point.model_dump().values()) for point in result.points]
    size = Column("Samples per class", "count")
    names = ["Quadratic rule", "Linear rule", "Estimation error", "Bound", "Mean γ", "γ > 0.15", "γ > 0.20"]

    def table(title: str, first: int, last: int) -> Table:
        columns = [Column(heading, "percent") for name in names[first:last] for heading in (name, f"{name}, SE")]
        return Table(title, [size, *columns], [[row[0], *row[1 + 2 * first : 1 + 2 * last]] for row in rows])

    curves = {
        names[index]: [(row[0], *row[1 + 2 * index : 3 + 2 * index]) for row in rows if row[1 + 2 * index] is not None]
        for index in (0, 1, 3)
    }
    tables = [table("Expected error", 0, 2), table("The bound", 2, 4), table("Share of the bound that is used", 4, 7)]
    levels = [Level(f"Bayes error {percent(result.bayes_error)}", result.bayes_error)]
    if parameters.target_error and (target := result.target):
        levels.append(Level(f"Target {percent(parameters.target_error)}", parameters.target_error))
        columns = [Column("Rule"), Column("Outcome"), size, Column("Standard error of the size", "number")]
        needs = [
            [names[0], *target.quadratic.model_dump().values()],
            [names[1], *target.linear.model_dump().values()],
            ["By the bound", None, target.guaranteed_n_per_class, None],
        ]
        tables.insert(0, Table("Samples for the target", columns, needs))
    series = [simulated_series(name, curve) for name, curve in curves.items() if curve]
    return Presentation(
        chart=Chart("Expected error on the given normal classes", size.heading, "Error", series, levels),
        tables=tables,
        methods=f"At each size, {parameters.repeats:,} sets of maximum-likelihood means and covariance matrices were "
        "drawn from their sampling distributions. The quadratic rule uses each class's matrix, the linear rule their "
        "mean, and both the true priors. Each rule's error was integrated over fresh test points with the true "
        f"posterior probabilities. SE is the Monte Carlo standard error. {guarantees.BOUND_METHOD}",
        references=[guarantees.DUIN],
    )


QUESTION = JobKind(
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
    plan=plan,
    run_shard=run_shard,
    merge=merge,
    present=present,
)
