"""Rows that the caller holds in memory, as a table for this process or as a file for a service."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array, issparse

from samplewise.errors import InvalidInput
from samplewise.interface.values import class_name
from samplewise.limits import Limits
from samplewise.tables.cells import fold, tidy
from samplewise.tables.formats.arrays import dense_if_full
from samplewise.tables.formats.frames import as_array_or_columns, as_arrow, as_labels, is_frame, read_arrays, read_frame
from samplewise.tables.options import FileOptions
from samplewise.tables.reading import counted
from samplewise.tables.table import Table


@dataclass(frozen=True)
class FrameData:
    """Named columns. Labels and groups that came apart are further columns, so one set of rules finds every leak."""

    given: Any
    """The caller's own object, for their estimator."""
    columns: pa.Table
    roles: dict[str, str] = field(default_factory=dict)
    """The `label` and `group` fields that name those further columns."""

    def table(self, options: FileOptions, limits: Limits) -> Table:
        return read_frame(self.columns, limits, options)

    def save(self, folder: Path) -> Path:
        from pyarrow.parquet import write_table

        try:
            write_table(self.columns, path := folder / "frame.parquet")
        except pa.ArrowNotImplementedError as error:
            raise InvalidInput("not_a_table", f"The frame has a column that cannot be sent: {error}.") from None
        return path


@dataclass(frozen=True)
class ArrayData:
    """Features that are all numbers, dense or sparse."""

    given: Any
    y: Any
    groups: Any
    roles: dict[str, str]

    def table(self, options: FileOptions, limits: Limits) -> Table:
        X = dense_if_full(self.given, limits) if issparse(self.given) else self.given
        return read_arrays(X, self.y, self.groups, limits, options)

    def save(self, folder: Path) -> Path:
        X, named = self.given, {"y": self.y, "group": self.groups}
        arrays: dict[str, Any] = {
            name: _without_objects(as_labels(cells)) for name, cells in named.items() if cells is not None
        }
        if not issparse(X):
            arrays["X"] = X
        else:  # as scipy.sparse.save_npz writes it
            arrays |= {"format": "csr", "shape": X.shape, "data": X.data, "indices": X.indices, "indptr": X.indptr}
        np.savez(path := folder / "arrays.npz", **arrays)
        return path


MemoryData = FrameData | ArrayData


def memory_data(data: Any, y: Any, groups: Any, limits: Limits) -> MemoryData:
    if hasattr(type(data), "collect"):
        raise InvalidInput("not_a_table", "`data` is a lazy frame. Give `data.collect()`.", field="data")
    if is_frame(data) or isinstance(data, dict):
        return frame_data(data, y, groups)
    features = csr_array(data) if issparse(data) else as_array_or_columns(data, limits)
    if isinstance(features, dict) and (y is not None or len(features) > 1):
        return frame_data(features, y, groups, given=data)
    if y is None:
        detail = f"`data` is a {type(data).__name__}, not a path or a frame, so `y` must give each row's label."
        raise InvalidInput("missing_field", detail, field="y")
    return ArrayData(features, y, groups, {} if groups is None else {"group": "group"})


def frame_data(frame: Any, y: Any = None, groups: Any = None, given: Any = None) -> FrameData:
    columns, roles = as_arrow(frame), {}
    for role, argument, values in (("group", "groups", groups), ("label", "y", y)):
        if values is None:
            continue
        cells = as_labels(values)
        if cells.shape not in ((len(columns),), (len(columns), 1)):
            detail = f"`data` has {counted(len(columns), 'row')}, so `{argument}` must be a flat list of as many."
            raise InvalidInput("length_mismatch", detail, field=argument)
        own_name = getattr(values, "name", None)
        name = tidy(own_name) if isinstance(own_name, str) and own_name.strip() else argument
        while fold(name) in {fold(tidy(taken)) for taken in columns.column_names}:
            name += f" ({role})"
        columns, roles[role] = columns.append_column(name, as_arrow({name: cells.ravel()}).column(0)), name
    return FrameData(frame if given is None else given, columns, roles)


def _without_objects(labels: np.ndarray) -> np.ndarray:
    """Objects as words, with "" for a missing one, since a service reads no pickle."""
    if labels.dtype != object:
        return labels
    words = ["" if label is None else class_name(label) for label in labels.ravel()]
    return np.array(words, str).reshape(labels.shape)
