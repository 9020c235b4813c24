"""A labelled sample: which rows of a table are used, in what order, and what each column is for."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from samplewise.errors import InvalidInput
from samplewise.findings import Finding
from samplewise.tables.cells import fold, parse_amount
from samplewise.tables.reading import SampleReading, listed, quoted
from samplewise.tables.sampling.features import Encoding, Features, encode
from samplewise.tables.table import Table

LEADING_FINDINGS = frozenset({"group_ignored", "label_is_feature"})
"""Codes of findings that put the whole answer in doubt, and so belong at the head of its summary."""


@dataclass(frozen=True)
class Sample:
    """Rows, groups, classes and features stand in a pseudo-random order that depends on their content alone."""

    labels: np.ndarray
    """int32 positions in `classes`, or float64 quantities for regression."""
    classes: tuple[str, ...]
    """Empty for regression."""
    groups: np.ndarray | None
    """int32 from 0, never decreasing."""
    table_rows: np.ndarray
    """Where each row stands among the table's rows, from 0."""
    feature_columns: tuple[str, ...]
    """The names of the columns that are features, free text too, in the table's order."""
    reading: SampleReading
    findings: tuple[Finding, ...]
    encoding: Encoding
    load_table: Callable[[], Table]

    @property
    def width(self) -> int:
        """The number of columns in `features.values`, known without encoding them."""
        return len(self.encoding.centre)

    @cached_property
    def features(self) -> Features:
        return encode(self.load_table(), self.table_rows, self.encoding)

    @cached_property
    def fingerprint(self) -> str:
        """The same for two samples of one table that have the same rows, labels, groups and features."""
        digest = hashlib.sha256()
        for array in (self.labels, self.groups, self.table_rows, *vars(self.encoding).values()):
            digest.update(b"none" if array is None else f"{array.dtype} {array.shape}".encode() + array.tobytes())
        return digest.hexdigest()

    def class_code(self, name: str, field: str) -> int:
        """The code of the class that a caller means, who may write 'Bad' for 'bad' or '01' for '1'."""
        if name in self.classes:
            return self.classes.index(name)
        matches = [code for code, known in enumerate(self.classes) if _meaning(known) == _meaning(name)]
        if len(matches) == 1:
            return matches[0]
        known = list(self.reading.class_counts)
        raise InvalidInput(
            "no_such_class",
            f"There is no class {quoted(name)} for `{field}`. The classes are {listed(map(quoted, known), 12)}.",
            field=field,
            candidates=known[:50],
        )


def _meaning(name: str) -> object:
    return parse_amount(name.strip()) or fold(name)
