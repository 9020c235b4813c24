"""Which of the caller's columns their estimator is given: the features, and those that it asks for itself."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from importlib.util import find_spec
from typing import Any

import numpy as np
import pyarrow as pa
from scipy.sparse import diags_array, issparse

from samplewise.errors import InvalidInput
from samplewise.interface.memory_data import ArrayData, FrameData, MemoryData
from samplewise.tables.cells import EXACT_IN_FLOAT64, tidy
from samplewise.tables.formats.frames import is_frame
from samplewise.tables.options import ColumnOptions
from samplewise.tables.reading import quoted
from samplewise.tables.sample import Sample
from samplewise.tables.sampling.label import choose_label
from samplewise.tables.table import Table, unique_names

COLUMN_PARAMETER = re.compile(r"col(umn)?s?\b|features?\b|variables?\b")
"""The parameters in which libraries take column names: `cols`, `categorical_features`, `variables`."""


@dataclass
class Wanted:
    """The columns that a pipeline asks for, by their names in the table."""

    used: set[str] = field(default_factory=set)
    dropped: set[str] = field(default_factory=set)
    """Named only to be dropped, which still fails if they are absent."""
    counts_positions: bool = False


class EstimatorInputs:
    def __init__(self, model: Any, data: MemoryData | None, table: Table, options: ColumnOptions) -> None:
        """With no `data`, the table came from a file."""
        self._table, self._options = table, options
        self._label = table.names[choose_label(table, options.label)]
        self._group = self._find([options.group] if options.group else [], "group")
        self._left_out = self._find(options.leave_out, "leave_out")
        self._given, self._names = _given_columns(data, table)
        # What the caller has set apart by name is no part of the X whose positions a pipeline counts.
        set_apart = {self._label, *self._group, *self._left_out} if is_frame(self._given) else set()
        self._positions = [name for name in self._names if name not in set_apart]
        self._wanted = _wanted(model, self._positions)

    def keep(self) -> list[str]:
        """The `keep` field, with the columns that the pipeline names."""
        used = self._wanted.used
        if self._label in used:
            detail = f"The pipeline reads the label {quoted(self._label)} as a feature, which gives the answer away."
            raise InvalidInput("conflicting_options", detail, field="learner", column=self._label)
        if is_frame(self._given) and (clashes := used & self._left_out):
            detail = f"The pipeline reads column {quoted(min(clashes))}, and `leave_out` names it."
            raise InvalidInput("conflicting_options", detail, field="leave_out", column=min(clashes))
        named = used - self._group - self._left_out - self._find(self._options.keep, "keep")
        return [*self._options.keep, *(name for name in self._table.names if name in named)]

    def inputs(self, sample: Sample) -> Any:
        """Where taking a column out would shift the positions that a pipeline counts, it holds zeros instead."""
        features = set(sample.feature_columns)
        absent = self._names_of([at for at, name in enumerate(self._table.names) if name not in features])
        wanted = self._wanted
        if _is_records(self._given):
            return [{key: cell for key, cell in row.items() if tidy(str(key)) not in absent} for row in self._given]
        if not is_frame(self._given):
            return _zeroed_array(self._given, [at for at, name in enumerate(self._names) if name in absent])
        absent |= {tidy(name) for name in self._table.file.skipped_columns}
        absent -= wanted.used | (set() if wanted.counts_positions else wanted.dropped)
        shown = {*self._positions, *wanted.used} if wanted.counts_positions else set(self._names) - absent
        frame = _select(self._given, [at for at, name in enumerate(self._names) if name in shown])
        return _zeroed_frame(frame, [name in absent for name in self._names if name in shown])

    def _find(self, references: Iterable[str], option: str) -> set[str]:
        return self._names_of(self._table.find_all(references, option))

    def _names_of(self, columns: list[int]) -> set[str]:
        """With the names of whole vectors too, since the caller's frame has one column for each."""
        return {*(self._table.names[column] for column in columns), *self._table.short_names(columns)}


def _given_columns(data: MemoryData | None, table: Table) -> tuple[Any, list[str]]:
    """The caller's data, and the table's name for each of its columns."""
    if isinstance(data, FrameData):
        columns = data.columns.drop_columns(list(data.roles.values()))
        given = _as_frame(columns) if isinstance(data.given, dict) else data.given
        return given, unique_names([tidy(name) for name in columns.column_names])
    if not table.is_arrays:
        return _as_frame(pa.table({name: _column(table, at) for at, name in enumerate(table.names)})), table.names
    names = [name for name in table.names if name not in ("group", "y")]
    if isinstance(data, ArrayData):
        return data.given, names
    if names and 0 in table.words:  # an npz file of sentences
        return _column(table, 0).to_pylist(), names
    return table.values[:, : len(names)] if table.sparse is None else table.sparse, names


def _is_records(given: Any) -> bool:
    return not (is_frame(given) or issparse(given)) and isinstance(next(iter(given)), Mapping)


def _as_frame(columns: pa.Table) -> Any:
    return columns.to_pandas() if find_spec("pandas") else columns


def _column(table: Table, at: int) -> pa.Array:
    if at in table.words:
        codes = table.word_codes(at)
        return pa.array(table.words[at].levels).take(pa.array(codes, mask=codes < 0))
    values = table.values[:, at].astype(np.float64)
    is_whole = table.profile.distinct[at] and not table.profile.missing[at] and np.abs(values).max() < EXACT_IN_FLOAT64
    return pa.array(values.astype(np.int64) if is_whole else values)


def _wanted(model: Any, positions: list[str]) -> Wanted:
    wanted = Wanted()
    for selector, is_dropped in _selectors(model):
        names = wanted.dropped if is_dropped else wanted.used
        if isinstance(selector, slice):
            wanted.counts_positions = True
            names.update(_sliced(positions, selector))
            continue
        items = np.atleast_1d(np.array(selector, object)).tolist()
        names.update(tidy(item) for item in items if isinstance(item, str))
        if items and all(isinstance(item, bool | np.bool_) for item in items):
            items = np.flatnonzero(items).tolist()
        for item in items:
            if isinstance(item, int | np.integer):
                wanted.counts_positions = True
                names.update(positions[item:][:1])
    return wanted


def _selectors(model: Any) -> Iterator[tuple[Any, bool]]:
    """Each choice of columns at any depth of the model, and whether it is made only to drop them."""
    for path, value in (model.get_params(deep=True) if hasattr(model, "get_params") else {}).items():
        parameter = path.rpartition("__")[2]
        if parameter == "transformers" and isinstance(value, list):  # a ColumnTransformer's
            yield from ((step[2], isinstance(step[1], str) and step[1] == "drop") for step in value if len(step) == 3)
        elif COLUMN_PARAMETER.search(parameter) and isinstance(value, list | tuple):
            yield value, False


def _sliced(positions: list[str], part: slice) -> list[str]:
    """A slice of names includes its end, as in pandas."""
    start, stop = part.start, part.stop
    if isinstance(start, str):
        start = positions.index(start) if start in positions else len(positions)
    if isinstance(stop, str):
        stop = positions.index(stop) + 1 if stop in positions else 0
    return positions[start : stop : part.step]


def _select(frame: Any, places: list[int]) -> Any:
    if hasattr(frame, "iloc"):
        return frame.iloc[:, places]
    return frame.select(places) if isinstance(frame, pa.Table | pa.RecordBatch) else frame[:, places]


def _zeroed_frame(frame: Any, is_zeroed: list[bool]) -> Any:
    zeros = np.zeros(len(frame))
    for at in np.flatnonzero(is_zeroed).tolist():
        if hasattr(frame, "iloc"):
            frame = frame.copy(deep=False)
            frame.isetitem(at, zeros)
        elif isinstance(frame, pa.Table | pa.RecordBatch):
            frame = frame.set_column(at, frame.column_names[at], pa.array(zeros))
        else:
            frame = frame.with_columns(**{frame.columns[at]: zeros})
    return frame


def _zeroed_array(given: Any, places: Collection[int]) -> Any:
    if not places or np.ndim(given) < 2:  # sentences have no positions
        return given
    if issparse(given):
        return given @ diags_array(np.isin(np.arange(given.shape[1]), list(places), invert=True).astype(given.dtype))
    array = np.array(given, dtype=object if isinstance(given, list | tuple) else None)
    array.reshape(len(array), -1)[:, list(places)] = 0
    return array
