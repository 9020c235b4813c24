"""Metrics of the classes that are called."""

from dataclasses import replace
from functools import partial

import numpy as np

from samplewise.metrics.base import Metric, Scoring
from samplewise.metrics.predictions import Predictions
from samplewise.metrics.thresholds import outcomes_at_threshold


def label_loss(predictions: Predictions, scoring: Scoring) -> np.ndarray:
    if scoring.threshold:
        found = outcomes_at_threshold(predictions, scoring)
        right, claimed = np.stack([found.passed, found.hits]), np.stack([found.misses, found.false_alarms])
        as_two_classes = replace(scoring, named=1, side="positive").confusion_loss(2)
        return as_two_classes.slopes(right, claimed, right + claimed[::-1]).loss
    truth, calls, classes = predictions.truth, predictions.calls, predictions.outputs.shape[1]
    shares = predictions.weights.by_code(truth, classes)
    # Right calls go to the second half of the codes.
    claimed, right = np.split(predictions.weights.by_code(calls + classes * (calls == truth), 2 * classes), 2)
    return scoring.confusion_loss(classes).slopes(right, claimed, shares).loss


def cost_loss(predictions: Predictions, scoring: Scoring) -> np.ndarray:
    """The cost of the mistakes, as a share of what it would be if every call were wrong."""
    assert scoring.threshold is not None
    found, miss = outcomes_at_threshold(predictions, scoring), scoring.threshold.value
    cost = miss * found.misses + found.false_alarms
    return cost / (cost + miss * found.hits + found.passed)


_overall = partial(Metric, loss=label_loss, family="mistakes", is_percent=True)
_one_class = partial(
    Metric, loss=label_loss, family="one class", is_percent=True, confusion="recall", is_within_classes=True
)

ERROR = _overall(name="error", confusion="error")
ACCURACY = _overall(name="accuracy", confusion="error", is_score=True)
BALANCED_ERROR = _overall(name="balanced error", confusion="balanced_error", is_within_classes=True)
BALANCED_ACCURACY = _overall(
    name="balanced accuracy", confusion="balanced_error", is_score=True, is_within_classes=True
)
MACRO_F1 = _overall(name="macro F1", confusion="macro_f1", is_score=True)
RECALL = _one_class(name="recall", about="positive", is_score=True)
PRECISION = _one_class(
    name="precision", about="positive", is_score=True, confusion="precision", is_within_classes=False
)
SENSITIVITY = _one_class(name="sensitivity", about="positive", is_score=True)
SPECIFICITY = _one_class(name="specificity", about="negative", is_score=True)
ESCAPE_RATE = _one_class(name="escape rate", about="positive")
FALSE_REJECT_RATE = _one_class(name="false-reject rate", about="negative")
COST = Metric(name="cost", loss=cost_loss, family="threshold")
