"""NumPy's npz archives, with a dense array of features or the parts of a sparse one."""

import math
import re
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import numpy as np
import scipy
from numpy.lib import format as npy

from samplewise.errors import InvalidInput
from samplewise.limits import Limits
from samplewise.tables.formats.arrays import array_table, dense_if_full
from samplewise.tables.options import FileOptions
from samplewise.tables.reading import listed, quoted
from samplewise.tables.size import check_limit, check_shape
from samplewise.tables.table import Table

FEATURES = ("x", "features", "data", "embeddings", "images", "text", "texts", "arr_0")
LABELS = ("y", "labels", "label", "target", "targets", "arr_1")
GROUPS = ("group", "groups")
SPLIT = re.compile(r"^(?:train|val|valid|test)_|_(?:train|val|valid|test)$")
SPARSE_PART = re.compile(r"(?:\w+_)?(data|indices|indptr|row|col|shape)")


def read_npz(path: Path, options: FileOptions, limits: Limits) -> Table:
    with ZipFile(path) as archive:
        members = {name.removesuffix(".npy").lower(): name for name in archive.namelist()}

        def read(names: tuple[str, ...]) -> np.ndarray | None:
            """The first of these arrays that exists, or else its training and test parts together."""
            for name in names:
                parts = [name] if name in members else sorted(_parts(name, list(members)), key=_split_of)
                if arrays := [_read_array(archive, members[part], limits) for part in parts]:
                    return np.concatenate(arrays) if len(arrays) > 1 else arrays[0]
            return None

        parts = {match[1]: members[name] for name in members if (match := SPARSE_PART.fullmatch(name))}
        is_sparse = {"data", "indices", "indptr"} <= parts.keys() or {"data", "row", "col"} <= parts.keys()
        X = _read_sparse(path, archive, parts, limits) if is_sparse else read(FEATURES)
        y, groups = read(LABELS), read(GROUPS)
    if X is None or y is None:
        held = [name.removesuffix(".npy") for name in members.values()]
        arrays = "**numpy.load(saved_matrix)" if is_sparse else "X=X"
        raise InvalidInput(
            "missing_array",
            f"An npz file must hold features `X` and labels `y`, and this one holds {listed(map(quoted, held))}. "
            f"Save it with numpy.savez(file, {arrays}, y=y).",
            candidates=held[:50],
        )
    if X.dtype.kind == "U" and X.ndim == 1:
        from samplewise.tables.formats.frames import read_arrays

        return read_arrays(X, y, groups, limits, options)
    return array_table("npz", dense_if_full(X, limits) if is_sparse else X, y, groups, options, limits)


def _parts(name: str, members: list[str]) -> list[str]:
    """Such as `x_train` and `x_test` for `x`."""
    return [member for member in members if SPLIT.sub("", member) == name]


def _split_of(member: str) -> list[str]:
    return [split.strip("_") for split in SPLIT.findall(member)]


def _read_sparse(path: Path, archive: ZipFile, parts: dict[str, str], limits: Limits) -> Any:
    """As scipy.sparse.save_npz writes it, or as the bare attributes of a CSR or COO matrix."""
    if "format.npy" in archive.namelist() and parts["data"] == "data.npy":
        for member in archive.namelist():
            _check_header(archive, member, limits)
        matrix = scipy.sparse.load_npz(path)
    else:
        arrays = {part: _read_array(archive, member, limits, is_rows=False) for part, member in parts.items()}
        shape = tuple(arrays["shape"]) if "shape" in arrays else None
        if "indptr" in arrays:
            matrix = scipy.sparse.csr_array((arrays["data"], arrays["indices"], arrays["indptr"]), shape)
        else:
            matrix = scipy.sparse.coo_array((arrays["data"], (arrays["row"], arrays["col"])), shape)
    if hasattr(matrix, "check_format"):
        matrix.check_format(full_check=True)  # SciPy's native code trusts the indices
    return matrix


def _read_array(archive: ZipFile, member: str, limits: Limits, is_rows: bool = True) -> np.ndarray:
    _check_header(archive, member, limits, is_rows)
    with archive.open(member) as file:
        return npy.read_array(file, allow_pickle=False)


def _check_header(archive: ZipFile, member: str, limits: Limits, is_rows: bool = False) -> None:
    """The header is checked first, because NumPy allocates whatever it claims."""
    with archive.open(member) as file:
        read_header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
        shape, _, dtype = read_header(file)
    if dtype.hasobject:
        raise InvalidInput(
            "pickled_array",
            f"Array {quoted(member.removesuffix('.npy'))} holds pickled Python objects, which are never loaded. "
            "Save numbers with .astype(float), text with .astype(str), and a sparse X with "
            "numpy.savez(file, data=X.data, indices=X.indices, indptr=X.indptr, shape=X.shape, y=y) after X.tocsr().",
        )
    if is_rows:
        check_shape(limits, math.prod(shape[:1]), math.prod(shape[1:]))
    check_limit(limits, "unpacked_bytes", math.prod(shape) * dtype.itemsize)
    if math.prod(shape) * dtype.itemsize > archive.getinfo(member).file_size:
        raise EOFError(f"array {member} is cut short")
