"""Losses, sizes and probabilities in the caller's own terms."""

import math
import re
from dataclasses import dataclass
from typing import Literal

from samplewise.forecast import Curve, PilotCurve
from samplewise.metrics import Metric
from samplewise.planning.blocks import ForecastPoint
from samplewise.report.formatting import count, figure, number, percent


@dataclass(frozen=True)
class Terms:
    """The words in which one plan is told. A score is shown as one minus the loss."""

    name: str = "error"
    is_score: bool = False
    is_percent: bool = True
    condition: str = ""
    """What follows the name, such as " at 90% specificity"."""
    other_side: str = ""
    """What follows the present level, such as ", with 97% specificity"."""
    threshold: str = ""
    """A sentence on where costs put the threshold."""
    learner: str = ""
    """What was measured, if that is known, to follow "With"."""
    group_name: str = "groups"
    subject: str = ""
    """What follows a goal, such as " in predicting 'churn'"."""

    @classmethod
    def of(cls, metric: Metric) -> "Terms":
        return cls(metric.name, metric.is_score, metric.is_percent)

    @property
    def has_score(self) -> bool:
        """Whether one minus the loss means anything."""
        return self.is_score or self.is_percent

    @property
    def format(self) -> Literal["percent", "figure"]:
        return "percent" if self.is_percent else "figure"

    def value(self, loss: float) -> float:
        return 1 - loss if self.is_score else loss

    def interval(self, low_loss: float, high_loss: float) -> tuple[float, float]:
        return (1 - high_loss, 1 - low_loss) if self.is_score else (low_loss, high_loss)

    def figure(self, value: float) -> str:
        if self.is_percent:
            return re.sub(r"\.0+%|(\.\d*[1-9])0+%", r"\1%", percent(value))
        return figure(value)

    def rate(self, loss: float) -> str:
        return self.figure(self.value(loss))

    def difference(self, amount: float) -> str:
        points = number(100 * amount, 2)
        return f"{points} point{'s' * (points != '1')}" if self.is_percent else number(amount, 2)

    def phrase(self, loss: float, hedge: str = "") -> str:
        """Such as "about 5% error" or "an AUC of about 0.9"."""
        figure = f"{hedge} {self.rate(loss)}".strip()
        if self.is_percent and not self.name.endswith(" rate"):
            return f"{figure} {self.name}{self.condition}"
        # R and M are spoken with a vowel first.
        return f"{'an' if self.name[0] in 'aeiouAEIOURM' else 'a'} {self.name} of {figure}{self.condition}"

    def unit(self, like: ForecastPoint) -> str:
        """What a study counts in."""
        return self.group_name if like.groups else "rows"

    def amount(self, rows: int, groups: int | None) -> str:
        text = f"{count(rows)} {'row' if rows == 1 else 'rows'}"
        return text if groups is None else f"{text} ({count(groups)} {self.group_name})"

    def exact(self, rows: int, like: ForecastPoint) -> str:
        """A size, with its groups where the rows of `like` have any."""
        return self.amount(rows, like.groups_in(rows))

    def rounded(self, rows: int, like: ForecastPoint) -> str:
        """The same for a forecast size, which has no more than two good digits."""
        return self.exact(rounded_up(rows), like)

    def more(self, rows: int, groups: int | None) -> str:
        """Groups come first, as it is they that are recruited."""
        if groups is None:
            return f"another {self.amount(rows, None)}"
        return f"another {count(groups)} {self.group_name} ({self.amount(rows, None)})"


def groups_for(curve: Curve, rows: int | None) -> int | None:
    """How many groups of the pilot's mean size hold so many rows."""
    if rows is None or not isinstance(curve, PilotCurve) or curve.groups is None:
        return None
    return -(-rows * curve.groups // curve.rows)


def rounded_up(size: int) -> int:
    """To two digits, which is all that a forecast can bear. Rounding down could leave a plan short."""
    unit = 10 ** max(len(str(size)) - 2, 0)
    return math.ceil(size / unit) * unit


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def continued(sentence: str) -> str:
    """The sentence as the second part of another."""
    return sentence[:1].lower() + sentence[1:]


def money(amount: float) -> str:
    """To two digits, as sizes are."""
    return number(float(f"{amount:.2g}"))


def chance(probability: float) -> str:
    """A forecast probability, never as a certainty."""
    return "over 99%" if probability > 0.99 else "under 1%" if probability < 0.01 else f"{probability:.0%}"


def level(share: float) -> str:
    """A confidence or an assurance, just as it was asked for."""
    return f"{100 * share:.10g}%"
