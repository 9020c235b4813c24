"""The learning-curve job: its shards run the learners' pieces, and their merge measures and plans."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from samplewise.learners.base import Arrays
from samplewise.questions.base import Context, Progress, ShardOutput, Workload
from samplewise.questions.learning_curve.answer import answer
from samplewise.questions.learning_curve.measurement import measure
from samplewise.questions.learning_curve.parameters import LearningCurveParameters
from samplewise.questions.learning_curve.result import LearningCurveResult
from samplewise.questions.learning_curve.reuse import packed, unpacked, work_key
from samplewise.questions.learning_curve.setup import setup_of


def prepare(parameters: LearningCurveParameters, context: Context) -> Workload[LearningCurveParameters]:
    setup = setup_of(parameters, context)
    return Workload(setup.parameters, len(setup.shards), sum(setup.piece_seconds))


def run_shard(parameters: LearningCurveParameters, context: Context, shard: int, progress: Progress) -> ShardOutput:
    setup, by_piece = setup_of(parameters, context), dict[int, Arrays]()
    positions = setup.shards[shard]
    shares = np.array([setup.piece_seconds[position] for position in positions])
    shares /= shares.sum()
    for position, share, done in zip(positions, shares.tolist(), (shares.cumsum() - shares).tolist(), strict=True):
        progress(done)
        learner, piece = setup.pieces[position]
        by_piece[position] = learner.run(piece, lambda part, share=share, done=done: progress(done + part * share))  # type: ignore[misc]
    return packed(by_piece)


def merge(parameters: LearningCurveParameters, context: Context, outputs: Sequence[ShardOutput]) -> LearningCurveResult:
    setup, fresh, results = setup_of(parameters, context), iter(unpacked(outputs)), []
    for learner in setup.all_learners:
        key = work_key(setup.sample, learner)
        if key and learner in setup.reused:
            pieces = unpacked([context.kept[key]])
        else:
            pieces = list(islice(fresh, len(learner.piece_seconds)))
            if key:
                context.kept[key] = packed(dict(enumerate(pieces)))
        results.append(learner.combine(pieces))
    return answer(setup.parameters, measure(setup, results))


def warm_up() -> None:
    """Compiles or loads every kernel, and imports the learners' libraries. It leaves no thread running."""
    import sklearn.linear_model
    import sklearn.neighbors  # noqa: F401

    from samplewise.learners.boosting import lightgbm
    from samplewise.learners.knn.measure import measure_curve
    from samplewise.learners.knn.ranking import FEWEST_BLAS_FEATURES, FEWEST_SWEPT_ROWS

    lightgbm()
    for rows, features, k in ((FEWEST_SWEPT_ROWS, 1, 3), (300, FEWEST_BLAS_FEATURES, 5)):
        points = np.random.default_rng(0).normal(size=(rows, features))
        measure_curve(points, np.arange(rows) % 2, [rows - 1], ks=(k,))
