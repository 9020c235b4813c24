"""A request held against its data: what exactly is to be measured."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from samplewise.learners.knn.points import Distance, Scale
from samplewise.learners.pilot import Pilot
from samplewise.metrics import Scoring
from samplewise.metrics.predictions import Halves

MANY_CLASSES = 50


@dataclass(frozen=True)
class Experiment:
    pilot: Pilot
    scoring: Scoring
    asked_sizes: np.ndarray = field(default_factory=lambda: np.empty(0, int))
    """In units. They are measured beside the sizes that the forecaster reads."""
    k: int | Literal["best"] = 3
    distance: Distance = "euclidean"
    scale: Scale = "standard"
    seed: int = 0
    needs_costs: bool = False
    """Whether the predictions must also serve a threshold that costs set."""

    def halves(self, rows: np.ndarray) -> Halves:
        """The same halves for every learner, so that the luck that they share cancels when they are compared."""
        return Halves.of(self.pilot.unit_of_row[rows], 8 if self.pilot.classes > MANY_CLASSES else 32)
