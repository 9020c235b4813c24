"""What every learner provides: its cost, a piece of its work, and how the pieces combine into a curve."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from samplewise.findings import Finding
from samplewise.forecast.curves import Floats, PilotCurve
from samplewise.learners.experiment import Experiment
from samplewise.metrics import Scoring
from samplewise.tables.sample import Sample

Arrays = Mapping[str, np.ndarray]


@dataclass(frozen=True)
class LossCurve:
    """One learner's losses under one scoring, in the metric's own unit."""

    sizes: np.ndarray
    """In units, ascending."""
    losses: np.ndarray
    """[weighting, size]."""
    standard_errors: np.ndarray
    for_forecast: PilotCurve
    """The same at the forecaster's sizes, with all else that it reads."""
    k: np.ndarray | None = None


@dataclass(frozen=True)
class Sides:
    """Of a test for the positive class, at one threshold or as arrays over several."""

    sensitivity: Floats
    specificity: Floats
    threshold: Floats

    @classmethod
    def of(cls, hits: np.ndarray, alarms: np.ndarray, positive_share: float, threshold: np.ndarray) -> "Sides":
        """From shares of all items."""
        rates = hits / max(positive_share, 1e-12), 1 - alarms / max(1 - positive_share, 1e-12)
        sensitivity, specificity = np.clip(rates, 0, 1)
        return cls(sensitivity, specificity, threshold)

    def precision(self, positive_share: float) -> np.ndarray:
        hits = positive_share * self.sensitivity
        return hits / np.maximum(hits + (1 - positive_share) * (1 - self.specificity), 1e-12)


@dataclass(frozen=True)
class Portrait:
    """What a learner does at the largest size that was measured, beyond its loss."""

    recall: Floats
    recall_gain: Floats
    """By class: the rise if that class alone had twice its rows."""
    likeness: float
    """How many rows of a test set tell as much as one independent row. It is 1 without groups."""
    sides: Sides | None = None
    """With a named class: at the threshold in use."""
    trade: Sides | None = None
    """With a named class, from scores: at ever lower thresholds."""


class Results(ABC):
    """A learner's finished work, which serves any metric that it was measured for."""

    findings: Sequence[Finding] = ()

    @abstractmethod
    def curve(self, scoring: Scoring) -> LossCurve: ...

    @abstractmethod
    def portrait(self, scoring: Scoring) -> Portrait: ...


class Learner(ABC):
    name: ClassVar[str]

    def __init__(self, experiment: Experiment) -> None:
        self.experiment, self.pilot = experiment, experiment.pilot

    @property
    @abstractmethod
    def title(self) -> str:
        """As it stands in a sentence."""

    @property
    def recipe(self) -> str | None:
        """Lines of Python that build it, as `model`."""
        return None

    @property
    def findings(self) -> list[Finding]:
        """How it was thinned for large or wide data."""
        return []

    @property
    def reason_to_skip(self) -> str | None:
        """Why it is too slow to be tried beside the others on data of this shape."""
        return None

    def as_seen(self, sample: Sample) -> Sample:
        """With its account of the rows made true of this learner."""
        return sample

    @property
    @abstractmethod
    def tested_rows(self) -> int: ...

    @property
    @abstractmethod
    def settings(self) -> tuple[object, ...] | None:
        """All that its outputs depend on besides the pilot, so that they can be reused. None if that would not pay."""

    @property
    @abstractmethod
    def piece_seconds(self) -> list[float]:
        """The estimated time of each piece of its work, on one core. Pieces can run anywhere, in any order."""

    @abstractmethod
    def run(self, piece: int, progress: Callable[[float], None]) -> Arrays: ...

    @abstractmethod
    def combine(self, outputs: Sequence[Arrays]) -> Results:
        """From the output of every piece, in order."""

    def measure(self) -> Results:
        """All the work in one go, for scripts and tests."""
        return self.combine([self.run(piece, lambda _: None) for piece in range(len(self.piece_seconds))])
