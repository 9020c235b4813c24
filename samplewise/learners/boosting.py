"""Gradient-boosted trees, by LightGBM.

The settings give the error of LightGBM's defaults in a fraction of the time: half the trees at twice the step, and
no more bins than the training rows can fill.
"""

from functools import cache
from importlib import import_module
from math import log2
from types import ModuleType

import numpy as np
from scipy.sparse import csr_matrix

from samplewise.findings import Finding
from samplewise.learners.experiment import MANY_CLASSES
from samplewise.learners.pilot import Matrix
from samplewise.learners.recipes import recipe
from samplewise.learners.resampled import ResampledLearner

TREES = 50
LEARNING_RATE = 0.2
LEAVES = 31
ROWS_PER_LEAF = 20
ROWS_PER_BIN = 6
MOST_BINS = 255
LARGEST_STEP = 4
"""Caps a leaf's value. A class of a few rows otherwise sends the fit astray."""
LEAF_PENALTY = 0.01
"""Too small to change the error. It saves splitting leaves whose rows are all called right already."""
WIDE = 128
WIDE_BINS = 31
WORD_BINS = 7
COLUMNS_PER_TREE = 64
"""What each tree draws from data that is wider than `WIDE`."""
MOST_DENSE_COLUMNS = 300

_SECONDS_PER_FIT = 1e-3
_SECONDS_PER_LEAF = 3e-6
_SECONDS_PER_BIN = 3e-9
_SECONDS_PER_ROW = 4e-8
_SECONDS_PER_CELL = 1.5e-9


@cache
def lightgbm() -> ModuleType | None:
    """Its wheel needs the system's OpenMP library. Without that, scikit-learn fits the same model more slowly."""
    try:
        return import_module("lightgbm")
    except OSError:
        return None


def _common_columns(training: csr_matrix, testing: csr_matrix) -> tuple[csr_matrix, csr_matrix]:
    """The commonest first. A word that is too rare to fill a leaf can never split one."""
    filled = np.bincount(training.indices, minlength=1)
    common = np.argsort(-filled, kind="stable")[: max(np.count_nonzero(filled >= ROWS_PER_LEAF), 1)]
    return training[:, common], testing[:, common]


class Boosting(ResampledLearner):
    name = "boosting"

    @property
    def title(self) -> str:
        return "gradient boosting"

    @property
    def _column_share(self) -> float:
        return 1.0 if self.pilot.width <= WIDE else float(f"{COLUMNS_PER_TREE / self.pilot.width:.2g}")

    @property
    def _most_bins(self) -> int:
        """Among very many numbers or words, no single one needs to be cut finely."""
        pilot = self.pilot
        if pilot.is_text_alone:
            return WORD_BINS
        return WIDE_BINS if pilot.width > WIDE and not pilot.columns.categories else MOST_BINS

    @property
    def _settings(self) -> dict[str, float]:
        settings = {"n_estimators": TREES, "learning_rate": LEARNING_RATE, "min_data_in_bin": ROWS_PER_BIN}
        settings |= {} if self.pilot.is_regression else {"max_delta_step": LARGEST_STEP, "reg_lambda": LEAF_PENALTY}
        settings |= {"max_bin": self._most_bins} if self._most_bins < MOST_BINS else {}
        return settings | ({"colsample_bytree": self._column_share} if self._column_share < 1 else {})

    @property
    def recipe(self) -> str:
        model = "LGBMRegressor" if self.pilot.is_regression else "LGBMClassifier"
        settings = ", ".join(f"{name}={value}" for name, value in self._settings.items())
        return recipe(self.pilot, "lightgbm", f"{model}({settings})")

    @property
    def findings(self) -> list[Finding]:
        if self._column_share == 1:
            return []
        message = f"With {self.pilot.width:,} features, each boosted tree drew about {COLUMNS_PER_TREE} at random."
        return [Finding("learner_thinned", message)]

    @property
    def reason_to_skip(self) -> str | None:
        if self.pilot.classes <= MANY_CLASSES:
            return None
        return f"it grows {TREES} trees for each of the {self.pilot.classes:,} classes"

    def fit_seconds(self, training_rows: float, test_rows: float) -> float:
        pilot = self.pilot
        leaves = np.clip(training_rows / ROWS_PER_LEAF, 1, LEAVES)
        bins = min(training_rows / ROWS_PER_BIN, self._most_bins)
        columns = pilot.cells_per_row * self._column_share
        per_tree = leaves * (_SECONDS_PER_LEAF + _SECONDS_PER_BIN * columns * bins)
        per_tree += (training_rows + test_rows) * _SECONDS_PER_ROW + training_rows * columns * _SECONDS_PER_CELL
        binning = training_rows * pilot.cells_per_row * log2(bins + 2) * 4 * _SECONDS_PER_CELL
        return float(_SECONDS_PER_FIT + binning + TREES * (1 if pilot.classes <= 2 else pilot.classes) * per_tree)

    def predict(self, train: np.ndarray, test: np.ndarray) -> np.ndarray:
        (training, testing), labels = self.pilot.matrices(train, test), self.pilot.labels[train]
        if not self.pilot.is_dense:
            training, testing = _common_columns(csr_matrix(training), csr_matrix(testing))
        fit = self._by_lightgbm if lightgbm() else self._by_scikit_learn
        if self.pilot.is_regression:
            # Trees work in single precision, which a label's offset or unit must not strain.
            centre, spread = labels.mean(), labels.std()
            return centre + spread * fit(training, (labels - centre) / spread, testing, 1)
        classes, codes = np.unique(labels, return_inverse=True)
        return self.pilot.by_class_code(fit(training, codes, testing, len(classes)), classes)

    def _by_lightgbm(self, training: Matrix, labels: np.ndarray, testing: Matrix, classes: int) -> np.ndarray:
        library = lightgbm()
        assert library is not None
        settings = self._settings
        parameters = settings | {
            "objective": "regression" if classes == 1 else "binary" if classes == 2 else "multiclass",
            "num_class": classes if classes > 2 else 1,
            "force_row_wise" if self._column_share == 1 else "force_col_wise": True,
            "enable_bundle": not self.pilot.is_text_alone,  # Words overlap too much to share a column.
            "num_threads": 1,
            "verbose": -1,
        }
        model = library.train(parameters, library.Dataset(training, labels), keep_training_booster=True)
        outputs = model.predict(testing, num_threads=1)
        return np.column_stack([1 - outputs, outputs]) if classes == 2 else outputs

    def _by_scikit_learn(self, training: Matrix, labels: np.ndarray, testing: Matrix, classes: int) -> np.ndarray:
        from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

        if not self.pilot.is_dense:  # it takes dense input only
            training, testing = (csr_matrix(part)[:, :MOST_DENSE_COLUMNS].toarray() for part in (training, testing))
        model = (HistGradientBoostingRegressor if classes == 1 else HistGradientBoostingClassifier)(
            learning_rate=LEARNING_RATE,
            max_iter=TREES,
            max_bins=int(np.clip(len(labels) // ROWS_PER_BIN, 2, self._most_bins)),
            max_features=self._column_share,
            l2_regularization=0 if classes == 1 else 1 / LARGEST_STEP,
            early_stopping=False,
            random_state=0,
        ).fit(training, labels)
        return model.predict(testing) if classes == 1 else model.predict_proba(testing)
