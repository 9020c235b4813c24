"""Checks the normal classes that a caller describes, and brings them to a common scale."""

from typing import Annotated

import numpy as np
from pydantic import Field

from samplewise.bounds.gaussian_classifier import NormalClasses
from samplewise.errors import InvalidInput
from samplewise.models import MAX_LIST_LENGTH, Parameters
from samplewise.questions import guarantees

MAX_CLASSES = 100

Vector = Annotated[list[Annotated[float, Field(ge=-1e100, le=1e100)]], Field(min_length=1, max_length=MAX_LIST_LENGTH)]
Matrix = Annotated[list[Vector], Field(min_length=1, max_length=MAX_LIST_LENGTH)]


class NormalClassFields(Parameters):
    means: list[Vector] = Field(min_length=2, max_length=MAX_CLASSES, description="The mean vector of each class.")
    covariances: list[Matrix] = Field(
        min_length=2, max_length=MAX_CLASSES, description="Each class's symmetric, positive definite covariance matrix."
    )
    priors: guarantees.Priors = None

    @property
    def classes(self) -> int:
        return len(self.means)

    @property
    def dimensions(self) -> int:
        return len(self.means[0])


def checked_classes(fields: NormalClassFields) -> NormalClasses:
    """Shifting and scaling the features changes no error, and keeps the arithmetic exact enough in any units."""
    count, k = fields.classes, fields.dimensions
    if any(len(mean) != k for mean in fields.means):
        raise InvalidInput("shape_mismatch", "All `means` need the same number of values.", field="means")
    square = all(len(matrix) == k and all(len(row) == k for row in matrix) for matrix in fields.covariances)
    if len(fields.covariances) != count or not square:
        detail = f"`covariances` needs {count} matrices of {k} × {k} values, one for each of the `means`."
        raise InvalidInput("shape_mismatch", detail, field="covariances")
    priors = np.array(guarantees.checked_priors(fields.priors, count))

    factors = np.array([_factor(np.array(matrix), number) for number, matrix in enumerate(fields.covariances, 1)])
    means = np.array(fields.means) - np.mean(fields.means, axis=0)
    deviations = np.sqrt(np.diagonal(fields.covariances, axis1=1, axis2=2))
    for field, extents in (("covariances", deviations), ("means", np.abs(means))):
        if (extents.max(axis=0) > 1e6 * deviations.min(axis=0)).any():
            detail = f"On one feature the `{field}` span over a million times the smallest standard deviation."
            raise InvalidInput("scales_too_far_apart", detail, field=field)
    scale = deviations.max(axis=0)
    return NormalClasses(means / scale, factors / scale[:, None], priors)


def _factor(covariance: np.ndarray, number: int) -> np.ndarray:
    """The lower triangular factor. The checks are made on the correlations, so that units do not matter."""
    subject = f"Matrix {number} of `covariances`"
    deviations = np.sqrt(np.maximum(np.diag(covariance), 0))
    products = np.outer(deviations, deviations)
    if (products > 0).all() and (np.abs(covariance) < 2 * products).all():
        correlation = covariance / products
        if not np.allclose(correlation, correlation.T, rtol=0, atol=1e-6):
            raise InvalidInput("not_symmetric", f"{subject} is not symmetric.", field="covariances")
        if np.linalg.eigvalsh(correlation)[0] > 1e-10:
            return deviations[:, None] * np.linalg.cholesky(correlation)
    detail = f"{subject} is not positive definite: some combination of the features has no variance, or a negative one."
    raise InvalidInput("not_positive_definite", detail, field="covariances")
