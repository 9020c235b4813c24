"""The separate test set that measures a result to a margin."""

import math
from dataclasses import dataclass
from typing import Literal

from scipy.special import ndtri

from samplewise.bounds.test_size import MAX_CASES, cases_for_auc, cases_for_width
from samplewise.metrics.link import Link

CONFIDENCE = 0.95
FEWEST_GROUPS = 20
"""With fewer, the test set's own spread between groups is too uncertain for the margin to hold."""


@dataclass(frozen=True)
class Scatter:
    """The standard error that the pilot showed, at a loss and with so many rows tested."""

    standard_error: float
    loss: float
    rows: int


@dataclass(frozen=True)
class TestSet:
    """Sizes come from the formula, or from the pilot's own `scatter` if that asks for more.

    `share` is that of the items which a proportion counts, or of the positive ones for an AUC. `likeness` is how many
    rows tell as much as one independent row.
    """

    __test__ = False  # pytest would collect it by its name.

    formula: Literal["proportion", "auc"] | None = "proportion"
    share: float = 1.0
    likeness: float = 1.0
    rows_per_group: float | None = None
    scatter: Scatter | None = None

    def size(self, loss: float, margin: float, link: Link) -> int | None:
        if margin < 1e-12 * (link.unit or 1):
            return None
        rows = max(self._by_formula(loss, margin) * self.likeness, self._by_scatter(loss, margin, link))
        rows = max(rows, FEWEST_GROUPS * (self.rows_per_group or 0), 1)
        return math.ceil(rows) if rows <= MAX_CASES / self.share else None

    def _by_formula(self, loss: float, margin: float) -> float:
        if self.formula == "auc":
            return cases_for_auc(max(1 - loss, 0.5), self.share, 2 * margin, CONFIDENCE) or math.inf
        if self.formula == "proportion":
            return (cases_for_width(loss, 2 * margin, CONFIDENCE) or math.inf) / self.share
        return 0

    def _by_scatter(self, loss: float, margin: float, link: Link) -> float:
        if not self.scatter or not self.scatter.loss:
            return 0
        # A rate's standard error shrinks with its root, and that of a squared or absolute error in proportion.
        error = self.scatter.standard_error * (loss / self.scatter.loss) ** (0.5 if link.unit is None else 1)
        return self.scatter.rows * float(ndtri((1 + CONFIDENCE) / 2) * error / margin) ** 2


def usual_margin(loss: float, link: Link) -> float:
    """A quarter of the loss, or of the distance to the worst if that is less. RMSE's is that of its square."""
    if link.unit is None:
        return min(loss, 1 - loss) / 4
    relative = float(link.relative(loss))
    return loss * min(1, max(abs(1 - relative) / max(relative, 1e-12), 0.1)) / (4 * link.power)
