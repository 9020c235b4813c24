"""Whether a batch comes from another population than the rows before it, and which columns show that.

Each column gives a few scores for each row, such as its rank. The largest standardised difference in any score's mean
is held against the largest under random splits of the same rows (Westfall and Young, 1993). That keeps false alarms at
`FALSE_ALARMS` for any number of columns, however they depend on each other. Groups are split whole.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import islice

import numpy as np
from scipy.sparse import csr_array

from samplewise.findings import Finding
from samplewise.tables.reading import listed, quoted
from samplewise.tables.sample import Sample
from samplewise.tables.sampling.features import texts_of, with_dates_as_days
from samplewise.tables.table import Table

FALSE_ALARMS = 0.01
SPLITS = 999
MOST_ROWS = 2_000
"""On each side."""
FEWEST_UNITS = 3
FEWEST_OF_A_KIND = 10
MOST_KINDS = 50
MOST_CLASSES = 4
SCORES_PER_STEP = 512

Scores = Iterator[tuple[str, np.ndarray]]
"""A column's name, and a number for each row."""


def moved_columns(table: Table, sample: Sample, split: int) -> list[str]:
    """The clearest first. The table's rows from `split` on are the batch."""
    random = np.random.default_rng(0)
    chosen, units, is_new = _units(sample, split, random)
    if min(is_new.sum(), (~is_new).sum()) < FEWEST_UNITS:
        return []
    splits = np.vstack([is_new, random.permuted(np.tile(is_new, (SPLITS, 1)), axis=1)]).astype(np.float32)
    unit_means = csr_array((1 / np.bincount(units)[units], (units, np.arange(len(units)))))
    scores, largest = _scores(table, sample, chosen), np.zeros(len(splits))
    seen: dict[str, float] = {}
    while step := list(islice(scores, SCORES_PER_STEP)):
        means = unit_means @ np.column_stack([score for _, score in step])
        standard = (means - means.mean(axis=0)) / np.maximum(means.std(axis=0), 1e-6)
        differences = np.abs(splits @ standard.astype(np.float32))
        largest = np.maximum(largest, differences.max(axis=1))
        for (name, _), difference in zip(step, differences[0].tolist(), strict=True):
            seen[name] = max(seen.get(name, 0), difference)
    # The factor keeps a tie from passing the threshold by rounding.
    threshold = np.sort(largest)[-1 - round(FALSE_ALARMS * len(splits))] * 1.0001
    return sorted((name for name in seen if seen[name] > threshold), key=lambda name: -seen[name])


def about_drift(moved: list[str], sample: Sample) -> list[Finding]:
    if not moved:
        return []
    if moved == [sample.reading.label] and sample.classes:
        message = (
            f"The latest batch has another mix of classes in {quoted(moved[0])} than the rows before it. If that is "
            "on purpose, `prevalence` keeps the results true to the real mix."
        )
    else:
        message = (
            f"The latest batch differs from the rows before it in {listed(map(quoted, moved))}, by more than chance "
            "explains. Check whether the source, the instrument or the labelling changed: forecasts assume that new "
            "rows are like the old."
        )
    return [Finding("batch_differs", message)]


def _units(sample: Sample, split: int, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The sample's rows that are compared, the row's or group's number of each, and which of those are new.

    Further rows of a known group are no draw from the population, and are left out.
    """
    units = np.arange(len(sample.labels)) if sample.groups is None else sample.groups
    is_new_row = sample.table_rows >= split
    is_new = np.bincount(units, ~is_new_row) == 0
    most = max(MOST_ROWS * len(is_new) // len(units), 10 * FEWEST_UNITS)
    kept = np.sort(np.concatenate([random.permutation(np.flatnonzero(side))[:most] for side in (is_new, ~is_new)]))
    chosen = np.flatnonzero(np.isin(units, kept) & (is_new_row == is_new[units]))
    return chosen, np.searchsorted(kept, units[chosen]), is_new[kept]


def _scores(table: Table, sample: Sample, chosen: np.ndarray) -> Scores:
    """Features are compared within classes, so that another mix of classes shows in the label alone."""
    labels, name = sample.labels[chosen], sample.reading.label
    features = _feature_scores(table, sample, sample.table_rows[chosen])
    if not sample.classes:
        yield from _of_numbers(name, labels)
        level = _centred_ranks(labels)
        for column, score in features:
            yield from ((column, score), (column, (score - score.mean()) * level))
        return
    yield from _of_kinds(name, labels)
    counts = np.bincount(labels)
    largest = [labels == code for code in np.argsort(-counts)[:MOST_CLASSES] if counts[code] >= FEWEST_OF_A_KIND]
    for column, score in features:
        within = score - (np.bincount(labels, score) / np.maximum(counts, 1))[labels]
        yield column, within
        # A change in what the labels mean moves the classes in opposite directions.
        yield from ((column, within * (members - members.mean())) for members in largest[: len(counts) - 1])


def _feature_scores(table: Table, sample: Sample, rows: np.ndarray) -> Scores:
    encoding = sample.encoding
    table = with_dates_as_days(table.take(rows), encoding.amounts)
    for column in encoding.amounts.tolist():
        yield from _of_numbers(table.names[column], table.values[:, column])
    for column in encoding.categories.tolist():
        yield from _of_kinds(table.names[column], table.codes(column))
    for column in encoding.texts.tolist():
        yield from _of_texts(table.names[column], texts_of(table, np.arange(len(table)), column))
    if table.sparse is not None:
        columns, counts = np.unique(table.sparse.indices, return_counts=True)
        for column in columns[np.argsort(-counts)[:SCORES_PER_STEP]].tolist():
            yield from _if_common(f"x{column + 1}", table.sparse[:, [column]].toarray()[:, 0] != 0)


def _of_numbers(name: str, cells: np.ndarray) -> Scores:
    """Their level, their spread and their gaps."""
    is_missing = np.isnan(cells)
    yield from _if_common(name, is_missing)
    values, counts = np.unique(cells[~is_missing], return_counts=True)
    if counts.sum() - counts.max(initial=0) < FEWEST_OF_A_KIND:
        return
    level, spread = np.zeros((2, len(cells)))
    level[~is_missing] = ranks = _centred_ranks(cells[~is_missing])
    spread[~is_missing] = ranks**2 - (ranks**2).mean()
    yield name, level
    if len(values) > 2:
        yield name, spread


def _of_kinds(name: str, codes: np.ndarray) -> Scores:
    for code in np.argsort(-np.bincount(codes))[:MOST_KINDS]:
        yield from _if_common(name, codes == code)


def _of_texts(name: str, texts: list[str]) -> Scores:
    """Their length and their commonest words."""
    yield from _of_numbers(name, np.array([len(text) for text in texts], np.float64))
    words = [dict.fromkeys(text.casefold().split()) for text in texts]
    for word, _ in Counter(word for found in words for word in found).most_common(MOST_KINDS):
        yield from _if_common(name, np.array([word in found for found in words]))


def _if_common(name: str, is_so: np.ndarray) -> Scores:
    """A rare kind can tell little, and its luck would raise the bar for every other column."""
    if FEWEST_OF_A_KIND <= is_so.sum() <= len(is_so) - FEWEST_OF_A_KIND:
        yield name, is_so.astype(np.float64)


def _centred_ranks(numbers: np.ndarray) -> np.ndarray:
    _, positions, ties = np.unique(numbers, return_inverse=True, return_counts=True)
    return ((ties.cumsum() - ties / 2) / len(numbers) - 0.5)[positions]
