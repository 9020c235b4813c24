"""A sample as a small file beside its table. It holds a few numbers for each row and column, and no feature."""

import uuid
from collections.abc import Callable
from pathlib import Path

import numpy as np
from pydantic import BaseModel

from samplewise.findings import Finding
from samplewise.packing import pack, unpack
from samplewise.tables.reading import SampleReading
from samplewise.tables.sample import Sample
from samplewise.tables.sampling.features import Encoding
from samplewise.tables.table import Table


class _Contents(BaseModel):
    classes: tuple[str, ...]
    feature_columns: tuple[str, ...]
    reading: SampleReading
    findings: tuple[Finding, ...]


def write_sample(sample: Sample, path: Path) -> None:
    """Processes that race here write the same bytes, and a reader sees a whole file or none."""
    arrays = {"labels": sample.labels, "table_rows": sample.table_rows, **vars(sample.encoding)}
    if sample.groups is not None:
        arrays["groups"] = sample.groups
    contents = _Contents.model_validate(sample, from_attributes=True).model_dump_json()
    draft = path.with_suffix(f".{uuid.uuid4().hex}.draft")
    try:
        draft.write_bytes(pack(arrays | {"contents": np.frombuffer(contents.encode(), np.uint8)}))
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def read_sample(path: Path, load_table: Callable[[], Table]) -> Sample | None:
    """None for a file that is missing or spoilt."""
    try:
        arrays = unpack(path.read_bytes())
    except FileNotFoundError:
        return None
    if arrays is None:
        return None
    contents = _Contents.model_validate_json(arrays.pop("contents").tobytes())
    return Sample(
        labels=arrays.pop("labels"),
        classes=contents.classes,
        groups=arrays.pop("groups", None),
        table_rows=arrays.pop("table_rows"),
        feature_columns=contents.feature_columns,
        reading=contents.reading,
        findings=contents.findings,
        encoding=Encoding(**arrays),
        load_table=load_table,
    )
