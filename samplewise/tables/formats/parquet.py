"""Parquet to a table, without trusting what the file says of its own size."""

from collections.abc import Iterator
from itertools import cycle
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from samplewise.errors import InvalidInput
from samplewise.limits import Limits
from samplewise.tables.formats.arrow import CELLS_PER_BATCH, read_batches
from samplewise.tables.options import FileOptions
from samplewise.tables.reading import FileReading
from samplewise.tables.size import check_limit, check_shape
from samplewise.tables.table import Table


def read_parquet(path: Path, options: FileOptions, limits: Limits) -> Table:
    with pq.ParquetFile(path, pre_buffer=True) as file:
        metadata, schema = file.metadata, file.schema_arrow
        check_shape(limits, metadata.num_rows, metadata.num_columns)
        # pyarrow aborts the process when asked about a column chunk whose metadata is damaged. Preparing to read
        # batches of no rows checks every chunk first, and raises.
        next(file.reader.iter_batches(0, range(metadata.num_row_groups)), None)
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    chunks = [group.column(index) for group in groups for index in range(metadata.num_columns)]
    cells = sum(chunk.num_values for chunk in chunks)
    check_limit(limits, "cells", cells)
    check_limit(limits, "unpacked_bytes", _unpacked_bytes(metadata, chunks))
    if not cells or not metadata.num_rows:
        raise InvalidInput("no_rows", "The file has no rows of data.")
    # One long text in every row would unpack without bound. So text stays in its dictionary, and text that is
    # stored as differences, which has none, is read in batches that fit even if each row is as long as can be.
    deltas = [chunk for chunk in chunks if any("BYTE_ARRAY" in encoding for encoding in chunk.encodings)]
    coded = {chunk.path_in_schema for chunk in chunks} - {chunk.path_in_schema for chunk in deltas}
    longest = sum(chunk.total_uncompressed_size for chunk in deltas) + 1
    batch_rows = max(1, min(CELLS_PER_BATCH * metadata.num_rows // cells, limits.unpacked_bytes // longest))

    def batches() -> Iterator[pa.RecordBatch]:
        unpacked = 0
        with pq.ParquetFile(path, metadata=metadata, read_dictionary=list(coded)) as file:
            for batch in file.iter_batches(batch_rows, use_threads=False):
                batch.validate(full=True)
                unpacked += batch.nbytes if deltas else 0
                check_limit(limits, "unpacked_bytes", unpacked)
                yield batch

    return read_batches(batches(), schema, metadata.num_rows, FileReading(format="parquet"), options, limits)


def _unpacked_bytes(metadata: pq.FileMetaData, chunks: list[pq.ColumnChunkMetaData]) -> int:
    fixed_widths = cycle(metadata.schema.column(index).length for index in range(metadata.num_columns))
    return sum(max(chunk.total_uncompressed_size, chunk.num_values * next(fixed_widths)) for chunk in chunks)
