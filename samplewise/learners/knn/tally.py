"""Measures a design for a share of its tested rows: the unit of work that workers divide."""

from collections.abc import Callable

import numpy as np

from samplewise.learners.knn.design import Design
from samplewise.learners.knn.exact_votes import ExactVoter
from samplewise.learners.knn.neighbourhoods import RANKS, neighbourhoods
from samplewise.learners.knn.ranking import STRIP, PoolRanker
from samplewise.learners.knn.sampled_votes import ROWS_PER_DRAW, SampledVoter
from samplewise.learners.knn.votes import Ballot, Voter
from samplewise.metrics.confusion import ConfusionLoss
from samplewise.metrics.predictions import sum_by


def tally(
    points: np.ndarray,
    design: Design,
    metric: ConfusionLoss,
    *,
    manhattan: bool = False,
    seed: int = 0,
    shard: int = 0,
    shards: int = 1,
    progress: Callable[[float], None] = lambda _: None,
) -> dict[str, np.ndarray]:
    """The fields of `Votes` for each k, each row's nearest neighbours, and each class's right votes by 1-NN."""
    class_weights = metric.shares(design.class_counts) / design.tested_counts
    ballot = Ballot(np.array(design.labels, np.int32), metric.watched(len(class_weights)), class_weights)
    voters = [_voter(design, k, ballot, seed) for k in design.ks]
    nearest_voter = (
        None if 1 in design.ks else _voter(design, 1, ballot._replace(watched=np.zeros_like(ballot.watched)), seed)
    )

    batches = -(-len(design.tested) // ROWS_PER_DRAW)
    first, stop = (batches * part // shards * ROWS_PER_DRAW for part in (shard, shard + 1))
    tested = design.tested[first:stop]
    ranker = PoolRanker(points, design, manhattan=manhattan, last_row=tested[-1])
    strips, nearest, around, nearest_right = [], [], [], np.zeros((len(class_weights), len(design.sizes)))
    for start in range(0, len(tested), STRIP):
        progress(start / len(tested))
        rows = tested[start : start + STRIP]
        ranked = ranker.rank(rows)
        strips.append([voter.count(rows, ranked) for voter in voters])
        nearest.append(ranked.neighbours[:, -1, 0].copy())
        same_label = ballot.labels.take(ranked.neighbours[:, -1, : RANKS[-1]], mode="clip") == ballot.labels[rows, None]
        around.append(neighbourhoods(ranked.distances, same_label, ranked.lengths[:, -1], squared=not manhattan))
        nearest_votes = nearest_voter.count(rows, ranked) if nearest_voter else strips[-1][design.ks.index(1)]
        nearest_right += sum_by(ballot.labels[rows], nearest_votes.right.astype(float), len(class_weights))
    by_k = list(zip(*strips, strict=True))
    return {
        "right": np.stack([np.concatenate([votes.right for votes in column]) for column in by_k]),
        "blamed": np.stack([np.concatenate([votes.blamed for votes in column]) for column in by_k]),
        "claimed": np.stack([np.sum([votes.claimed for votes in column], axis=0, dtype=float) for column in by_k]),
        "nearest": np.concatenate(nearest),
        "neighbourhoods": np.concatenate(around),
        "nearest_right": nearest_right,
    }


def _voter(design: Design, k: int, ballot: Ballot, seed: int) -> Voter:
    if k in (1, 3) and design.groups is None:
        return ExactVoter(design, k, ballot)
    return SampledVoter(design, k, ballot, seed)
