"""A learner's finished work serves later jobs on the same rows, whatever their metric, costs or target."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Mapping

import numpy as np

from samplewise import __version__
from samplewise.learners.base import Arrays, Learner
from samplewise.questions.base import ShardOutput
from samplewise.tables.sample import Sample


def work_key(sample: Sample, learner: Learner) -> str | None:
    """Names all that the learner's outputs depend on, within one data set. None where they are not worth keeping."""
    if (settings := learner.settings) is None:
        return None
    described = __version__, sample.fingerprint, type(learner).__name__, settings
    return hashlib.sha256(repr(described).encode()).hexdigest()[:32]


def packed(by_piece: Mapping[int, Arrays]) -> ShardOutput:
    """Each array is named after its piece."""
    return {f"{piece}.{name}": array for piece, arrays in by_piece.items() for name, array in arrays.items()}


def unpacked(outputs: Iterable[ShardOutput]) -> list[Arrays]:
    """In the order of the pieces."""
    by_piece = defaultdict[int, dict[str, np.ndarray]](dict)
    for output in outputs:
        for key, array in output.items():
            piece, _, name = key.partition(".")
            by_piece[int(piece)][name] = array
    return [by_piece[piece] for piece in sorted(by_piece)]
