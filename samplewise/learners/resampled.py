"""Learners that are measured by fitting them again and again."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from samplewise.learners.base import Arrays, Learner, Results
from samplewise.learners.resampled_results import ResampledResults
from samplewise.learners.splits import Split, Splits, resampled_sizes

MOST_TESTED_ROWS = 20_000
FEWEST_TESTED_ROWS = 2_000
MOST_TESTED_CELLS = 200_000
"""Each tested row keeps a probability for every class."""

Predict = Callable[[np.ndarray, np.ndarray], np.ndarray]


class SplitLearner(Learner):
    """Its work is one fit for each split of the pilot."""

    @abstractmethod
    def fit_seconds(self, training_rows: float, test_rows: float) -> float: ...

    @property
    def most_tested(self) -> int:
        return int(np.clip(MOST_TESTED_CELLS / self.pilot.classes, FEWEST_TESTED_ROWS, MOST_TESTED_ROWS))

    @property
    def sizes(self) -> np.ndarray:
        return resampled_sizes(self.pilot.units, self.experiment.asked_sizes)

    @cached_property
    def splits(self) -> Splits:
        return Splits(self.pilot, self.sizes, self.most_tested, self.experiment.seed)

    @property
    def tested_rows(self) -> int:
        return len(self.splits.tested)

    @property
    def settings(self) -> tuple[object, ...]:
        return self.sizes.tolist(), self.experiment.seed

    @cached_property
    def pieces(self) -> list[list[Split]]:
        """The splits that each piece fits, in turn."""
        return [[split] for split in self.splits.all]

    @cached_property
    def piece_seconds(self) -> list[float]:
        by_size = {split.size: split for split in self.splits.all}
        seconds = {size: self.fit_seconds(*self.splits.shape(split)) for size, split in by_size.items()}
        return [sum(seconds[split.size] for split in piece) for piece in self.pieces]


class ResampledLearner(SplitLearner):
    """A subclass only says how to fit, and what that costs."""

    @abstractmethod
    def predict(self, train: np.ndarray, test: np.ndarray) -> np.ndarray:
        """Fits the training rows. Returns the test rows' quantities, or their probabilities by class code."""

    def predictor(self) -> Predict:
        """What makes the fits of one piece."""
        return self.predict

    def run(self, piece: int, progress: Callable[[float], None]) -> Arrays:
        predict = self.predictor()
        outputs = [self.fit(*self.splits.rows(split), predict) for split in self.pieces[piece]]
        return {"outputs": np.concatenate(outputs)}

    def fit(self, train: np.ndarray, test: np.ndarray, predict: Predict) -> np.ndarray:
        """With one class or value to learn from, that is the only answer."""
        pilot, seen = self.pilot, self.pilot.labels[train]
        if len(test) and seen.min() < seen.max():
            outputs = predict(train, test)
        elif pilot.is_regression:
            outputs = np.full(len(test), seen[0])
        else:
            outputs = pilot.by_class_code(np.ones((len(test), 1)), seen[:1])
        return outputs if pilot.is_regression else outputs.astype(np.float32)

    def combine(self, outputs: Sequence[Arrays]) -> Results:
        fits: list[tuple[Split, Arrays]] = []
        for piece, said in zip(self.pieces, outputs, strict=True):
            ends = np.cumsum([len(self.splits.tested_by(split)) for split in piece[:-1]], dtype=int)
            fits += zip(piece, ({"outputs": part} for part in np.split(said["outputs"], ends)), strict=True)
        return ResampledResults(self.name, self.experiment, self.splits, sorted(fits, key=lambda fit: fit[0]))
