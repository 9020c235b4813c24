"""What a metric is, and a metric as one request means it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from samplewise.metrics.confusion import ConfusionLoss, ConfusionName
from samplewise.metrics.link import Link
from samplewise.metrics.predictions import Halves, Predictions, Weights

Task = Literal["classification", "regression"]

Side = Literal["positive", "negative"]

Family = Literal["mistakes", "one class", "ranking", "threshold", "probabilities", "quantities"]
"""Metrics whose curves behave alike. The forecaster is calibrated for each family."""


@dataclass(frozen=True, kw_only=True)
class Metric:
    name: str
    """As it stands in a sentence."""
    loss: Callable[[Predictions, "Scoring"], np.ndarray]
    """The loss under each weighting: for a score, 1 minus the score."""
    family: Family
    task: Task = "classification"
    is_score: bool = False
    is_percent: bool = False
    link_power: int | None = None
    """None for a loss that cannot pass 1. Else the power of the loss that grows as a squared error does."""
    confusion: ConfusionName | None = None
    """For a metric of the classes that are called, which k-NN measures exactly."""
    about: Side | None = None
    """For a metric that needs a class to be named."""
    is_one_against_rest: bool = False
    """Whether a class may be named, to be told from all others."""
    is_within_classes: bool = False
    """Whether it is made of rates within classes, so that their prevalence need not matter."""


@dataclass(frozen=True)
class Threshold:
    """How the threshold on the positive class's score is chosen. For `cost`, `value` is a miss in false alarms."""

    rule: Literal["specificity", "sensitivity", "precision", "cost"]
    value: float


@dataclass(frozen=True)
class Scoring:
    """`named` is the code of the class that the caller named, as the `side` of the test that it stands for."""

    metric: Metric
    named: int | None = None
    side: Side = "positive"
    prevalence: np.ndarray | None = None
    threshold: Threshold | None = None

    @property
    def family(self) -> Family:
        return "threshold" if self.threshold else self.metric.family

    @property
    def needs_scores(self) -> bool:
        """Whether the called class, alone, does not tell the loss."""
        return self.metric.confusion is None or self.threshold is not None

    def positives(self, classes: int) -> np.ndarray:
        """Whether each class counts as positive."""
        return (np.arange(classes) == self.named) == (self.side == "positive")

    def confusion_loss(self, classes: int) -> ConfusionLoss:
        name, about = self.metric.confusion, self.metric.about
        assert name is not None
        if about is None or self.named is None:
            return ConfusionLoss(name, (), self.prevalence)
        if self.side == about:
            return ConfusionLoss(name, (self.named,), self.prevalence)
        if classes == 2:
            return ConfusionLoss(name, (1 - self.named,), self.prevalence)
        # Mistaking one defect for another is no escape: only votes for the named class count.
        return ConfusionLoss("fallout", (self.named,), self.prevalence)

    def importance(self, class_counts: np.ndarray) -> np.ndarray:
        """The share of the metric that rests on each class's rows."""
        classes = len(class_counts)
        shares = class_counts / class_counts.sum() if self.prevalence is None else self.prevalence
        if self.named is not None and self.family in ("ranking", "threshold"):
            positives = self.positives(classes)
            return shares / np.where(positives, shares @ positives, shares @ ~positives) / 2
        if self.family == "ranking" or self.metric.confusion in ("balanced_error", "macro_f1"):
            return np.full(classes, 1 / classes)
        counted = shares * self.confusion_loss(classes).chosen(classes) if self.metric.confusion else shares
        return counted / counted.sum()

    def cases(self, class_counts: np.ndarray, tested_counts: np.ndarray) -> float:
        """How many equally weighted rows the metric is worth."""
        return float(1 / (self.importance(class_counts) ** 2 / np.maximum(tested_counts, 1)).sum())

    def weights(self, truth: np.ndarray, pilot_shares: np.ndarray, halves: Halves) -> Weights:
        """Each class gets its share of the pilot, however many of its rows were tested, or else its prevalence."""
        blocks, signs = halves
        cells = blocks if self.metric.task == "regression" else truth * len(signs) + blocks
        counts = np.bincount(cells, minlength=len(pilot_shares) * len(signs)).reshape(-1, len(signs))
        is_inside = np.column_stack([np.ones(len(signs)), signs > 0, signs < 0])
        tested = counts @ is_inside  # [class, weighting]
        if self.prevalence is None:
            each = pilot_shares[:, None] / np.maximum(tested[:, :1], 1)
        else:
            each = self.prevalence[:, None] / np.maximum(tested, 1)
        each = each * (tested > 0) / np.maximum((each * tested).sum(axis=0), 1e-300)
        return Weights(cells, (each[:, None] * is_inside).reshape(counts.size, -1))

    def losses(self, predictions: Predictions) -> np.ndarray:
        """By weighting. A half that lacks what the metric needs takes the whole's loss, and then the whole takes 1."""
        with np.errstate(divide="ignore", invalid="ignore"):
            losses = self.metric.loss(predictions, self)
        whole = losses[0] if np.isfinite(losses[0]) else 1.0
        is_known = np.isfinite(losses) & predictions.weights.table.any(axis=0)
        return np.clip(np.where(is_known, losses, whole), 0, None if self.metric.link_power else 1)

    def baseline(self, labels: np.ndarray) -> float:
        """The loss of always giving the mean, or the commonest class with each class's share as its probability."""
        if self.metric.task == "regression":
            truth, weights, in_pilot = labels, np.array([1 / len(labels)]), np.empty(0)
            outputs = calls = np.full(len(labels), labels.mean())
        else:
            in_pilot = np.bincount(labels) / len(labels)
            truth, weights = np.arange(len(in_pilot)), in_pilot if self.prevalence is None else self.prevalence
            outputs, calls = np.tile(in_pilot, (len(truth), 1)), np.full(len(truth), weights.argmax())
        fits = np.zeros(len(truth), int)
        # Both halves are the whole.
        thrice = Weights(truth if len(in_pilot) else fits, np.tile(weights[:, None], 3))
        always = Predictions(truth, outputs, calls, fits, thrice, in_pilot)
        return float(self.losses(always)[0])

    def link(self, labels: np.ndarray) -> Link:
        return Link(self.baseline(labels), self.metric.link_power) if self.metric.link_power else Link()
