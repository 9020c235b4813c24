"""What a heading, or a cell that labels a row, says about the numbers under or beside it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, TypeVar

from samplewise.metrics.reported import REPORTED_METRICS

Key = TypeVar("Key")
Side = Literal["train", "test", "validation"]
Statistic = Literal["sd", "other", "mean"]


def _words(alternatives: str) -> re.Pattern[str]:
    """Matches whole words in snake_case, camelCase or prose. A space stands for any separator, or none."""
    hump = r"(?-i:(?<=[a-z])(?=[A-Z]))"
    spelt = alternatives.replace(" ", r"[\W_]{0,3}")
    return re.compile(rf"(?:(?<![^\W\d_])|{hump})(?:{spelt})(?:(?![^\W\d_])|{hump})", re.IGNORECASE)


# The first that matches is taken, so "mean squared error" stands before "error". The last three name no one metric.
MEASURES = {
    "rmse": _words("rmse|rmsd|rms error|root mean squared? error"),
    "mse": _words("mse|(mean )?squared? error"),
    "mae": _words("mae|(mean )?abs(olute)? error"),
    "r2": _words("r (2|²)|r squared?|rsq"),
    "log_loss": _words("m?n? log loss|(binary |categorical )?cross entropy|nll"),
    "brier": _words("brier"),
    "average_precision": _words("av(era)?ge? precision|pr auc|auc pr|au prc?|m?ap"),
    "auc": _words("(roc )?auc( roc)?|au roc|roc|c (statistic|index)"),
    "macro_f1": _words("macro f 1|f 1 (score )?macro"),
    "f1": _words("f 1|f (measure|score)"),
    "balanced_accuracy": _words("bal(anced)? acc(uracy)?|bacc"),
    "balanced_error": _words("balanced err(or)?"),
    "escape_rate": _words("escape rate|miss rate|false negative rate|fnr"),
    "false_reject_rate": _words("false (reject|positive|alarm) rate|fpr"),
    "sensitivity": _words("sensitivity|sens|tpr|true positive rate"),
    "specificity": _words("specificity|tnr|true negative rate"),
    "recall": _words("recall"),
    "precision": _words("precision|ppv"),
    "accuracy": _words("acc|accuracy|accuracies|correct|genauigkeit"),
    "error": _words("errors?|err|misclassifi(cation|ed)|fehler(rate|quote)?"),
    "loss": _words("loss(es)?"),
    "score": _words("scores?|dice|m? iou"),
}
ALSO_STANDS_FOR = {
    "accuracy": {"error", "balanced_accuracy", "balanced_error"},
    "balanced_accuracy": {"balanced_error"},
    "balanced_error": {"balanced_accuracy"},
    "f1": {"macro_f1"},
    "macro_f1": {"f1"},
    "recall": {"sensitivity", "escape_rate"},
    "sensitivity": {"recall", "escape_rate"},
    "specificity": {"false_reject_rate"},
    "log_loss": {"loss"},
    "error": set(REPORTED_METRICS),
    "score": set(REPORTED_METRICS),
    "loss": {name for name, metric in REPORTED_METRICS.items() if not metric.is_score},
}
SIDES: dict[Side, re.Pattern[str]] = {
    "test": _words("test(ing)?|hold out|held out|out of sample"),
    "validation": _words("(cross )?val(id|idation|idated|idierung)?|cv|dev|eval(uation)?|oo[fb]"),
    "train": _words("train(ing)?|in sample|resubstitution"),
}
STATISTICS: dict[Statistic, re.Pattern[str]] = {
    "other": _words(
        r"(std|standard) err(or)?|se|sem|ci|low(er)?|high(er)?|upper|min|max|var(iance)?|rank|gap|"
        r"(n|num|number of) (errors|correct|misclassified)|error count|"
        r"(run ?)?times?|sec(ond)?s?|minutes|hours|duration"
    ),
    "sd": _words("sd|std?( dev)|std|(standard )?deviation|sigma|standardabweichung"),
    "mean": _words("mean|avg|average"),
}
SIZE = _words(
    "sizes?|n|samples?|examples|rows|instances|anchor|count|labels|images|cases|observations|num|"
    "größe|grösse|anzahl|umfang|stichprobe"
)
PERCENT = re.compile(rf"%|{_words('percent(age)?|pct|prozent').pattern}", re.IGNORECASE)
MODEL = _words("models?|modell|learner|algo(rithm)?|classifier|regressor|estimator|method|series|arch(itecture)?")
_REPEAT = "fold|seed|run|rep(eat|etition|licate|lication)?|trial|split|resample|iter(ation)?|random state|cv|lauf"
REPEAT = _words(f"((cv|k|outer|inner|random|data) )?({_REPEAT})s?( (id|no|nr|num|number|index|idx|name))?")
NUMBERED_REPEAT = _words(rf"({_REPEAT}) \d+")
_FILLER = _words("scores?|rates?|values?|results?|neg(ative)?|set|data|of|on|in|the")


@dataclass(frozen=True)
class Heading:
    measure: str | None = None
    """A key of `MEASURES`."""
    side: Side | None = None
    """Which rows it was measured on."""
    statistic: Statistic | None = None
    is_percent: bool = False
    rest: str = ""
    """The words that say none of this, such as a model's name. The number of a fold or a run is not among them."""
    is_repeat: bool = False

    @classmethod
    def of(cls, text: str) -> "Heading":
        rest, is_repeat = NUMBERED_REPEAT.subn(" ", text)
        # In this order, since "std err" names no error, and "mean squared error" no mean.
        rest, is_other = STATISTICS["other"].subn(" ", rest)
        measure, rest = _take(MEASURES, rest)
        statistic, rest = _take(STATISTICS, rest)
        side, rest = _take(SIDES, rest)
        rest, is_percent = PERCENT.subn(" ", rest)
        rest = re.sub(r"[\s_()\[\]]+", " ", _FILLER.sub(" ", rest)).strip(" -–.,:/")
        return cls(measure, side, "other" if is_other else statistic, bool(is_percent), rest, bool(is_repeat))

    def __or__(self, label: "Heading") -> "Heading":
        """With what a row's label adds, which is the more particular unless it only says "score"."""
        adds_no_measure = label.measure is None or (label.measure == "score" and self.measure is not None)
        return Heading(
            self.measure if adds_no_measure else label.measure,
            label.side or self.side,
            label.statistic or self.statistic,
            label.is_percent or self.is_percent,
            ", ".join(filter(None, [label.rest, self.rest])),
            label.is_repeat or self.is_repeat,
        )

    @property
    def same_loss(self) -> set[str | None]:
        """The measures that tell the same as this one."""
        return {"error", "accuracy"} if self.measure in ("error", "accuracy") else {self.measure}

    def may_be(self, metric: str) -> bool:
        return self.measure in (None, metric) or metric in ALSO_STANDS_FOR.get(self.measure or "", ())


def _take(patterns: Mapping[Key, re.Pattern[str]], text: str) -> tuple[Key | None, str]:
    """The key of the first pattern that matches, and the text without its match."""
    for key, pattern in patterns.items():
        if pattern.search(text):
            return key, pattern.sub(" ", text)
    return None, text
