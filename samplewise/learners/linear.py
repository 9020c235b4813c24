"""Logistic regression for classes and ridge regression for quantities, with scikit-learn's settings."""

from functools import cached_property, partial

import numpy as np

from samplewise.learners.logistic import fit_logistic, probabilities
from samplewise.learners.pilot import TEXT_WEIGHT
from samplewise.learners.recipes import recipe
from samplewise.learners.resampled import Predict, ResampledLearner
from samplewise.learners.ridge import ridge_predictions
from samplewise.learners.splits import Split

SPARSE_PENALTY = round(TEXT_WEIGHT**2)
"""On sparse features, choosing one by leave-one-out error would need a dense matrix of all pairs of rows."""

_SECONDS_PER_FIT = 3e-4
_SECONDS_PER_ROW = 6e-8
_SECONDS_PER_CELL = 4e-9
_SECONDS_PER_SPARSE_CELL = 3e-8


class Linear(ResampledLearner):
    name = "linear"

    @property
    def title(self) -> str:
        return "ridge regression" if self.pilot.is_regression else "logistic regression"

    @property
    def recipe(self) -> str:
        if not self.pilot.is_regression:
            model = "LogisticRegression(max_iter=1000)"
        elif self.pilot.is_dense:
            model = "RidgeCV(alphas=[10 ** (power / 2) for power in range(-6, 9)])"
        else:
            model = f"Ridge(alpha={SPARSE_PENALTY})"
        return recipe(self.pilot, "sklearn.linear_model", model)

    def fit_seconds(self, training_rows: float, test_rows: float) -> float:
        pilot = self.pilot
        per_cell = _SECONDS_PER_CELL if pilot.is_dense else _SECONDS_PER_SPARSE_CELL
        outputs = 1 if pilot.classes <= 2 else pilot.classes
        # Wider features take more steps, or a larger factorisation. One product serves many classes.
        passes = (1 + min(pilot.width, training_rows) / 200) * (1 + outputs / 4)
        per_row = _SECONDS_PER_ROW * outputs + per_cell * pilot.cells_per_row * passes
        return _SECONDS_PER_FIT + (training_rows + test_rows / 10) * per_row

    @cached_property
    def pieces(self) -> list[list[Split]]:
        return self.splits.nested if self._starts_warm else super().pieces

    @property
    def _starts_warm(self) -> bool:
        """Whether a fit starts from the one before it, which saw a part of its rows. Words differ from fit to fit."""
        return not (self.pilot.is_regression or self.pilot.text_columns)

    def predictor(self) -> Predict:
        return partial(self._logistic, []) if self._starts_warm else self.predict

    def predict(self, train: np.ndarray, test: np.ndarray) -> np.ndarray:
        if not self.pilot.is_regression:
            return self._logistic([], train, test)
        (training, testing), labels = self.pilot.matrices(train, test), self.pilot.labels[train]
        if self.pilot.is_dense:
            return ridge_predictions(training, labels, testing)
        from sklearn.linear_model import Ridge

        return Ridge(SPARSE_PENALTY).fit(training.astype(float), labels).predict(testing)

    def _logistic(self, fitted: list[np.ndarray], train: np.ndarray, test: np.ndarray) -> np.ndarray:
        """`fitted` holds the weights of the earlier fits, and gets this one's."""
        training, testing = self.pilot.matrices(train, test, intercept=True)
        classes, codes = np.unique(self.pilot.labels[train], return_inverse=True)
        fitted.append(fit_logistic(training, codes, len(classes), fitted[-1] if fitted else None))
        return self.pilot.by_class_code(probabilities(testing, fitted[-1]), classes)
