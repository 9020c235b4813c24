"""k nearest neighbours as a learner: exact where only the called class counts, and resampled otherwise."""

from collections.abc import Callable, Sequence
from functools import cached_property
from math import ceil

import numpy as np

from samplewise.forecast import pilot_sizes
from samplewise.learners.base import Arrays, Learner, Results
from samplewise.learners.experiment import Experiment
from samplewise.learners.knn.design import CANDIDATE_KS, Design
from samplewise.learners.knn.points import to_points
from samplewise.learners.knn.results import ExactResults
from samplewise.learners.recipes import recipe
from samplewise.learners.resampled import FEWEST_TESTED_ROWS, ResampledLearner
from samplewise.learners.splits import forecast_sizes
from samplewise.sharding import shard_count

K_FOR_CALLS = 3
K_FOR_SCORES = 15
"""Three votes make too coarse a score, or too noisy a mean."""
MOST_PIECES = 256
FEWEST_ROWS_PER_PIECE = 64
MOST_PAIRS = 3e9
"""Of a tested row and a row of the pilot. Resampling compares each such pair a few times."""

_SECONDS_PER_PAIR = 0.2e-9
_SECONDS_PER_PAIR_AND_COLUMN = 0.025e-9
_SECONDS_PER_RANK = 15e-9
_SECONDS_PER_RANK_AND_DEPTH = 0.05e-9
_SECONDS_PER_DRAWN_CLASS = 0.02e-9
_SECONDS_PER_CELL = 6e-9
_SECONDS_PER_COLUMN = 1e-5
"""To encode the features and lay out the points."""
_SECONDS_WORTH_SPLITTING = 0.008
_SECONDS_WORTH_KEEPING = 0.1
_PIECE_SECONDS = 0.5
_SECONDS_PER_FIT = 2e-4
_SECONDS_PER_LIST = 6e-7
_SECONDS_PER_SPARSE_PAIR = 3e-8


def nearest_neighbours(experiment: Experiment) -> Learner:
    return ExactKnn(experiment) if can_be_exact(experiment) else ResampledKnn(experiment)


def can_be_exact(experiment: Experiment) -> bool:
    return experiment.pilot.is_dense and not experiment.scoring.needs_scores and not experiment.needs_costs


class _Knn(Learner):
    name = "knn"

    @property
    def title(self) -> str:
        k = self.experiment.k
        return "the best k nearest neighbours" if k == "best" else f"{k} nearest neighbour{'s' * (k != 1)}"

    @property
    def _distance(self) -> str:
        """By length, a text with no known word would be every other text's neighbour."""
        distance = self.experiment.distance
        return "cosine" if self.pilot.is_text_alone and distance == "euclidean" else distance

    @property
    def _geometry(self) -> tuple[object, ...]:
        return self.experiment.k, self.experiment.distance, self.experiment.scale

    @property
    def recipe(self) -> str:
        k = K_FOR_CALLS if self.experiment.k == "best" else self.experiment.k
        model = "KNeighborsRegressor" if self.pilot.is_regression else "KNeighborsClassifier"
        call = f'{model}({k}, metric="{self._distance}")'
        lines = recipe(self.pilot, "sklearn.neighbors", call, scaled=self.experiment.scale == "standard")
        return lines + "# Take the number of neighbours from the measured curve's last point.\n" * (
            k != self.experiment.k
        )

    @cached_property
    def points(self) -> np.ndarray:
        features, experiment = self.pilot.load_features(), self.experiment
        return to_points(features.values, features.centre, features.spread, experiment.scale, experiment.distance)


class ExactKnn(_Knn):
    """Each piece of its work ranks the neighbours of some of the tested rows."""

    @property
    def fewest_units(self) -> int:
        """The exact 3-NN count, which `k=best` includes, needs three rows."""
        k = self.experiment.k
        return ceil((K_FOR_CALLS if k == "best" else k) * self.pilot.units / self.pilot.rows)

    @cached_property
    def design(self) -> Design:
        pilot, k = self.pilot, self.experiment.k
        ks = tuple(k for k in CANDIDATE_KS if k < pilot.rows) if k == "best" else (k,)
        asked = np.clip(self.experiment.asked_sizes, self.fewest_units, pilot.units - 1)
        return Design(pilot.labels, pilot.groups, ks, np.union1d(pilot_sizes(pilot.units, self.fewest_units), asked))

    @property
    def tested_rows(self) -> int:
        return len(self.design.tested)

    @property
    def settings(self) -> tuple[object, ...] | None:
        if sum(self.piece_seconds) < _SECONDS_WORTH_KEEPING:
            return None
        pilot, loss = self.pilot, self.experiment.scoring.confusion_loss(self.pilot.classes)
        counted = loss.watched(pilot.classes).tolist(), loss.shares(pilot.class_counts).tolist()
        return self.design.sizes.tolist(), self.experiment.seed, self._geometry, counted

    @cached_property
    def piece_seconds(self) -> list[float]:
        design, rows, width = self.design, self.pilot.rows, self.pilot.width
        tested = len(design.tested)
        ranks = tested * len(design.levels) * design.depth * len(design.ks)
        per_rank = _SECONDS_PER_RANK + _SECONDS_PER_RANK_AND_DEPTH * design.depth
        laying_out = rows * width * _SECONDS_PER_CELL + width * _SECONDS_PER_COLUMN
        seconds = tested * rows * (_SECONDS_PER_PAIR + _SECONDS_PER_PAIR_AND_COLUMN * width) + laying_out
        seconds += ranks * (per_rank + _SECONDS_PER_DRAWN_CLASS * self.pilot.classes)
        # With many features, a long piece also saves the distances among its own rows.
        piece_seconds = max(_PIECE_SECONDS, 2 * laying_out, min(width / 500, 3 * _PIECE_SECONDS))
        most = min(MOST_PIECES, ceil(tested / FEWEST_ROWS_PER_PIECE))
        pieces = shard_count(seconds, worth_splitting=_SECONDS_WORTH_SPLITTING, shard_seconds=piece_seconds, most=most)
        return [seconds / pieces] * pieces

    def run(self, piece: int, progress: Callable[[float], None]) -> Arrays:
        from samplewise.learners.knn.tally import tally  # numba is imported only where pieces run

        experiment = self.experiment
        return tally(
            self.points,
            self.design,
            experiment.scoring.confusion_loss(self.pilot.classes),
            manhattan=experiment.distance == "manhattan",
            seed=experiment.seed,
            shard=piece,
            shards=len(self.piece_seconds),
            progress=progress,
        )

    def combine(self, outputs: Sequence[Arrays]) -> Results:
        return ExactResults(self.experiment, self.design, outputs)


class ResampledKnn(_Knn, ResampledLearner):
    """A class's probability is its share of the votes."""

    @property
    def settings(self) -> tuple[object, ...]:
        return *super().settings, self._geometry

    @property
    def most_tested(self) -> int:
        pilot = self.pilot
        dearness = 1 + pilot.width / 120 if pilot.is_dense else 10 + pilot.width
        return min(super().most_tested, max(round(MOST_PAIRS / dearness / pilot.rows), FEWEST_TESTED_ROWS))

    def fit_seconds(self, training_rows: float, test_rows: float) -> float:
        pilot = self.pilot
        copying = (training_rows + test_rows) * pilot.cells_per_row * _SECONDS_PER_CELL
        if pilot.is_dense:
            sorting = _SECONDS_PER_LIST * (1 + self._k**2 / 1_000)
            per_row = sorting + training_rows * _SECONDS_PER_PAIR_AND_COLUMN * (2 + pilot.width)
        else:
            per_row = training_rows * _SECONDS_PER_SPARSE_PAIR * (1 + pilot.width / 10)
        return _SECONDS_PER_FIT + copying + test_rows * per_row

    @property
    def _k(self) -> int:
        assert self.experiment.k != "best"
        return self.experiment.k

    def _dense_neighbours(self, train: np.ndarray, test: np.ndarray, k: int) -> np.ndarray:
        from samplewise.learners.knn.ranking import TrainingRanker

        points, manhattan = self.points.take(np.r_[train, test], axis=0), self.experiment.distance == "manhattan"
        return TrainingRanker(points, len(train), k, manhattan=manhattan).neighbours()

    def _sparse_neighbours(self, train: np.ndarray, test: np.ndarray, k: int) -> np.ndarray:
        from sklearn import config_context
        from sklearn.neighbors import NearestNeighbors

        training, testing = self.pilot.matrices(train, test, scaled=self.experiment.scale == "standard")
        with config_context(working_memory=64, assume_finite=True, skip_parameter_validation=True):
            search = NearestNeighbors(n_neighbors=k, metric=self._distance, algorithm="brute").fit(training)
            return search.kneighbors(testing, return_distance=False)

    def predict(self, train: np.ndarray, test: np.ndarray) -> np.ndarray:
        pilot, k = self.pilot, min(self._k, len(train))
        search = self._dense_neighbours if pilot.is_dense else self._sparse_neighbours
        votes = pilot.labels[train][search(train, test, k)]
        if pilot.is_regression:
            return votes.mean(axis=1)
        cells = (np.arange(len(test))[:, None] * pilot.classes + votes).ravel()
        return np.bincount(cells, minlength=len(test) * pilot.classes).reshape(len(test), -1) / k


class KnnScores(ResampledKnn):
    """At the largest size only: what moving the threshold would do, which the exact curve cannot tell."""

    @property
    def sizes(self) -> np.ndarray:
        return forecast_sizes(self.pilot.units)[-1:]
