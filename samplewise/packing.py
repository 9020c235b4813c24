"""Named arrays as one run of bytes. NumPy's own npz takes a tenth of a millisecond for each array."""

import json
import math
import zlib
from collections.abc import Mapping
from functools import reduce

import numpy as np

ALIGNMENT = 8
NUMBER_BYTES = 4


def pack(arrays: Mapping[str, np.ndarray]) -> bytes:
    """A checksum, the length of a JSON header, that header, and then each array."""
    header = json.dumps({name: (array.dtype.str, array.shape) for name, array in arrays.items()}).encode()
    parts: list[bytes | memoryview] = [len(header).to_bytes(NUMBER_BYTES), header, _padding(len(header))]
    for array in arrays.values():
        parts += [np.ascontiguousarray(array).data.cast("B") if array.size else b"", _padding(array.nbytes)]
    checksum = reduce(lambda so_far, part: zlib.crc32(part, so_far), parts, 0)
    return b"".join([checksum.to_bytes(NUMBER_BYTES), *parts])


def _padding(length: int) -> bytes:
    return bytes(-length % ALIGNMENT)


def unpack(packed: bytes | None) -> dict[str, np.ndarray] | None:
    """None if it is missing or fails its checksum: such files are not flushed, so a power cut can spoil them."""
    memory = memoryview(bytearray(packed or b""))  # writeable, so that compiled kernels need no read-only signature
    checksum, body = memory[:NUMBER_BYTES], memory[NUMBER_BYTES:]
    if not body or zlib.crc32(body) != int.from_bytes(checksum):
        return None
    offset = 2 * NUMBER_BYTES + int.from_bytes(body[:NUMBER_BYTES])
    arrays = {}
    for name, (dtype, shape) in json.loads(bytes(memory[2 * NUMBER_BYTES : offset])).items():
        offset += -offset % ALIGNMENT
        arrays[name] = np.frombuffer(memory, dtype, math.prod(shape), offset).reshape(shape)
        offset += arrays[name].nbytes
    return arrays
