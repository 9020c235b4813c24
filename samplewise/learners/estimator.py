"""A caller's own scikit-learn estimator as the learner. It runs only in the caller's process."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import softmax

from samplewise.errors import InvalidInput
from samplewise.findings import Finding
from samplewise.learners.base import Arrays, Results
from samplewise.learners.experiment import Experiment
from samplewise.learners.resampled import SplitLearner
from samplewise.learners.resampled_results import ResampledResults
from samplewise.learners.splits import forecast_sizes
from samplewise.tables.reading import listed
from samplewise.tables.sample import Sample

FEWEST_SIZES = 3
TIDIED_CELLS = {"missing_codes", "limits_as_values", "spellings_merged"}
"""The codes of findings about cells that were read as something else."""
CALL_THE_LIKELIEST = {
    "ExtraTreesClassifier", "GradientBoostingClassifier", "HistGradientBoostingClassifier", "KNeighborsClassifier",
    "LogisticRegression", "RandomForestClassifier",
}  # fmt: skip
"""Their `predict` follows from `predict_proba`, and so need not run as well."""
SHOWN_CHARACTERS = 300
_SECONDS_PER_FIT = 0.03
_SECONDS_PER_ROW = 3e-5
"""Guesses, which only deal the fits out among the cores."""


@dataclass(frozen=True)
class CallersEstimator:
    model: Any
    """Any scikit-learn estimator or pipeline."""
    inputs: Any
    """The feature columns as the caller gave them: a frame, an array, a sparse matrix or a list.

    There is one row for each row of the stored table. The label, the group and the columns left out are absent.
    """
    is_from_file: bool
    """Then its cells were tidied as they were read."""

    @property
    def task(self) -> str | None:
        from sklearn.base import is_classifier, is_regressor

        if not hasattr(self.model, "__sklearn_tags__"):
            return None
        return "regression" if is_regressor(self.model) else "classification" if is_classifier(self.model) else None


class OwnLearner(SplitLearner):
    name = "own"

    def __init__(
        self, experiment: Experiment, estimator: CallersEstimator, table_rows: np.ndarray, classes: Sequence[str]
    ) -> None:
        super().__init__(experiment)
        self._estimator, self._table_rows, self._classes = estimator, table_rows, _as_given(classes)
        scoring, model = experiment.scoring, estimator.model
        needed = ["predict_proba"] + ["decision_function"] * (scoring.family != "probabilities")
        needs_scores = (scoring.needs_scores or experiment.needs_costs) and not self.pilot.is_regression
        if needs_scores and not any(hasattr(model, method) for method in needed):
            detail = f"This goal needs scores, and {self.title} has no {' or '.join(needed)}. Choose another `metric`."
            raise InvalidInput("metric_does_not_fit", detail, field="metric")

    @property
    def title(self) -> str:
        model = self._estimator.model
        return (
            f"your {type(model.steps[-1][1]).__name__} pipeline"
            if hasattr(model, "steps")
            else f"your {type(model).__name__}"
        )

    def as_seen(self, sample: Sample) -> Sample:
        """Without what it says of imputing and tidying, which only the built-in learners get."""
        findings = tuple(
            replace(found, message=f"{found.message} Your estimator was given its columns unchanged.")
            if found.code in TIDIED_CELLS and not self._estimator.is_from_file
            else found
            for found in sample.findings
            if found.code != "missing_imputed"
        )
        return replace(sample, findings=findings, reading=sample.reading.model_copy(update={"imputed_cells": 0}))

    def fit_seconds(self, training_rows: float, test_rows: float) -> float:
        return _SECONDS_PER_FIT + _SECONDS_PER_ROW * training_rows

    def run(self, piece: int, progress: Callable[[float], None]) -> Arrays:
        try:
            said = self._fit(*self.splits.rows(self.splits.all[piece]))
            if not np.isfinite(said["outputs"]).all():
                raise ValueError("its predictions are not all finite")
        except Exception as error:
            return {"failure": np.array(f"{type(error).__name__}: {' '.join(str(error).split())[:SHOWN_CHARACTERS]}")}
        return said

    def _fit(self, train: np.ndarray, test: np.ndarray) -> Arrays:
        from sklearn.base import clone
        from sklearn.pipeline import Pipeline
        from sklearn.utils import _safe_indexing

        training, testing = (_safe_indexing(self._estimator.inputs, self._table_rows[rows]) for rows in (train, test))
        labels = self.pilot.labels[train]
        model = self._seeded(clone(self._estimator.model))
        model.fit(training, labels if self.pilot.is_regression else self._classes[labels])
        if type(model) is Pipeline and len(model) > 1:  # so that the test rows are transformed only once
            model, testing = model[-1], model[:-1].transform(testing)
        if type(model).__module__.startswith("sklearn.") and type(model).__name__ in CALL_THE_LIKELIEST:
            scores, seen = model.predict_proba(testing), self._codes(model.classes_)
            return {"outputs": self.pilot.by_class_code(scores, seen), "calls": seen[scores.argmax(axis=1)]}
        calls = np.asarray(model.predict(testing)).reshape(len(test))
        if self.pilot.is_regression:
            return {"outputs": calls.astype(float)}
        # Its own calls count, as they need not follow its scores.
        codes = self._codes(calls)
        return {"outputs": self._scores(model, testing, codes), "calls": codes}

    def _seeded(self, model: Any) -> Any:
        unset = [name for name, value in model.get_params().items() if name.endswith("random_state") and value is None]
        return model.set_params(**dict.fromkeys(unset, self.experiment.seed % 2**32))

    def _codes(self, classes: np.ndarray) -> np.ndarray:
        code_of = {name: code for code, name in enumerate(self._classes.tolist())}
        return np.array([code_of[name] for name in classes.tolist()])

    def _scores(self, model: Any, testing: Any, calls: np.ndarray) -> np.ndarray:
        if hasattr(model, "predict_proba"):
            scores = model.predict_proba(testing)
        elif hasattr(model, "decision_function"):
            margins = np.asarray(model.decision_function(testing), float)
            margins = np.column_stack([np.zeros(len(calls)), margins]) if margins.ndim == 1 else margins
            scores = softmax(np.arcsinh(margins), axis=1)  # only their order counts, which must survive rounding
        else:
            return np.eye(self.pilot.classes)[calls]
        return self.pilot.by_class_code(scores, self._codes(np.asarray(model.classes_)))

    def combine(self, outputs: Sequence[Arrays]) -> Results:
        """A size at which any fit failed is left out, since the fits that survive are the lucky ones."""
        fits = list(zip(self.splits.all, outputs, strict=True))
        failures = {split.size: str(said["failure"]) for split, said in fits if "failure" in said}
        needed = forecast_sizes(self.pilot.units)[-FEWEST_SIZES:].tolist()
        if fatal := [size for size in needed if size in failures]:
            detail = f"Fitting {self.title} on {self._rows(fatal[-1])} rows failed. {failures[fatal[-1]]}"
            raise InvalidInput("learner_failed", detail, field="learner")
        results = ResampledResults(
            self.name, self.experiment, self.splits, [fit for fit in fits if fit[0].size not in failures]
        )
        if failures:
            sizes, cause = listed(map(self._rows, failures)), failures[max(failures)]
            message = f"Fitting {self.title} failed on {sizes} rows, so the curve leaves those sizes out. {cause}"
            results.findings = [Finding("fits_failed", message)]
        return results

    def _rows(self, units: int) -> str:
        return f"{units * self.pilot.rows / self.pilot.units:,.0f}"


def _as_given(classes: Sequence[str]) -> np.ndarray:
    """Classes in the type that a frame would hold, for settings such as `class_weight` that name them."""
    if all(re.fullmatch(r"0|-?[1-9]\d{0,17}", name) for name in classes):
        return np.array([int(name) for name in classes])
    if {name.lower() for name in classes} == {"true", "false"}:
        return np.array([name.lower() == "true" for name in classes])
    return np.array(classes, object)
