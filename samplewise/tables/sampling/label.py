"""Which column is the label."""

import string
from collections import Counter

import numpy as np

from samplewise.errors import InvalidInput
from samplewise.tables.names import LabelHint, label_hint, names_class, names_counter, names_entity, names_event
from samplewise.tables.reading import listed, quoted
from samplewise.tables.sampling.likeness import share_explained, spaced, standardised
from samplewise.tables.table import Table

MOST_CANDIDATES = 20
FEW_VALUES = 12
MANY_COLUMNS = 8
SERIES = 3
JUDGED_ROWS = 5_000


def label_candidates(table: Table) -> list[int]:
    """Columns that could hold classes, the likeliest first, and the last column if it could be a quantity."""
    if table.is_arrays:
        return [len(table.names) - 1]
    plausible, last = _plausible(table), len(table.names) - 1
    ranked = _ranked(table, plausible)[:MOST_CANDIDATES]
    is_quantity = table.type_of(last) == "number" and table.profile.low[last] < table.profile.high[last]
    if is_quantity and last not in plausible and not _names_id(table, last):
        ranked.insert(sum(bool(_hint(table, column)) for column in ranked), last)
    return ranked


def choose_label(table: Table, named: str | None = None) -> int:
    """The column that the caller `named`, or else the one that clearly is the label."""
    if named is not None:
        return table.find(named, "label")
    if table.is_arrays:
        return len(table.names) - 1
    if table.file.declared_label in table.names:
        return table.names.index(table.file.declared_label)
    plausible = _plausible(table)
    contenders = _ranked(table, _by_name(table, plausible) or _last_if_plain(table, _by_position(table, plausible)))
    # A class's name and its number are one label.
    if contenders and all(table.same_partition(contenders[0], other) for other in contenders[1:]):
        return contenders[0]
    names = [table.names[column] for column in contenders[:MOST_CANDIDATES] or label_candidates(table)]
    if contenders or plausible:
        raise InvalidInput(
            "ambiguous_label",
            f"It is not clear which column is the label. The candidates are {listed(map(quoted, names))}. "
            "Name one with `label`.",
            field="label",
            candidates=names,
        )
    raise InvalidInput(
        "no_label",
        "No column looks like a label. Name the column to predict with `label`.",
        field="label",
        candidates=table.names[-MOST_CANDIDATES:],
    )


def _ranked(table: Table, columns: list[int]) -> list[int]:
    """The best named first, then the last column, then words before numbers, then from the right."""

    def claim(column: int) -> tuple[bool, LabelHint, bool, bool, int]:
        name, is_last = table.names[column], column == len(table.names) - 1
        hint = label_hint(name)
        is_plain = names_event(name) or (hint >= LabelHint.LIKELY and not names_class(name))
        return is_plain, hint, is_last, table.type_of(column) == "text", column

    return sorted(columns, key=claim, reverse=True)


def _plausible(table: Table) -> list[int]:
    """Columns that could hold classes: a few repeated values that are no dates or ids."""
    filled, distinct = len(table) - table.profile.missing, table.profile.distinct
    few = (distinct >= 2) & (distinct <= np.maximum(filled / 2, np.minimum(filled - 1, 4)))
    undated = (column for column in np.flatnonzero(few).tolist() if table.type_of(column) != "date")
    return [column for column in undated if label_hint(table.names[column]) or not _names_id(table, column)]


def _names_id(table: Table, column: int) -> bool:
    return names_entity(table.names[column]) or names_counter(table.names[column])


def _by_name(table: Table, plausible: list[int]) -> list[int]:
    hints = [_hint(table, column) for column in range(len(table.names))]
    certain = [column for column, hint in enumerate(hints) if hint == LabelHint.CERTAIN]
    likely = [column for column, hint in enumerate(hints) if hint == LabelHint.LIKELY]
    named, last = certain or likely, len(table.names) - 1
    two_valued = [column for column in plausible if table.profile.distinct[column] == 2]
    events = [column for column in two_valued if names_event(table.names[column])]
    if not named:
        # A customer's past `default` in the middle of a table is a feature.
        return [column for column in events if column in (0, last)] or (events * (last not in plausible))
    if all(names_class(table.names[column]) for column in named):  # it may be a passenger's
        named = [*named, *events, *likely]
        if last in two_valued and table.profile.distinct[named[0]] > 2 and 0 < named[0] < last:
            named.append(last)
    # A column that is named as the label is the label even if it is unfit, so that the refusal says what is wrong.
    return list(set(named).intersection(plausible)) or [
        c for c in named if table.names[c].lower() != "y" or c in (0, last)
    ]


def _last_if_plain(table: Table, contenders: list[int]) -> list[int]:
    """The last column alone, if the measurements depend on it far more than on any rival."""
    last = len(table.names) - 1
    if (
        last not in contenders
        or not 1 < len(contenders) <= MOST_CANDIDATES
        or table.profile.distinct[last] > FEW_VALUES
    ):
        return contenders
    rivals = [column for column in contenders if column != last]
    if any(_hint(table, column) for column in rivals):
        return contenders
    rows = spaced(np.arange(len(table)), JUDGED_ROWS)
    points = standardised(table, rows, np.setdiff1d(np.arange(last), [*rivals, *table.words]))
    shares = [share_explained(points, table.codes(column)[rows]) for column in (last, *rivals)]
    return [last] if shares[0] > 2 * max(shares[1:]) else contenders


def _hint(table: Table, column: int) -> LabelHint:
    """As the name gives it, except that a `y` beside an `x` is a coordinate."""
    name = table.names[column]
    is_coordinate = name in ("y", "Y") and len(table.names) > 2 and ("x" in table.names or "X" in table.names)
    return LabelHint.NONE if is_coordinate else label_hint(name)


def _by_position(table: Table, plausible: list[int]) -> list[int]:
    """The plausible column at either end of the table, with the columns that have as good a claim."""
    distinct = table.profile.distinct
    plausible = [c for c in plausible if not (_names_id(table, c) and distinct[c] > FEW_VALUES)]
    if not plausible:
        return []

    def is_margin(column: int) -> bool:
        """Ids, dates, remarks and constant words, which stand around a table's features and label."""
        if column in plausible:
            return False
        return table.type_of(column) != "number" or _names_id(table, column) or distinct[column] == len(table)

    order = range(len(table.names))
    first, last = (next(c for c in columns if not is_margin(c)) for columns in (order, reversed(order)))
    # Columns q1, q2, q3, … are features, when the table also has a candidate with a name of its own.
    stems = Counter(name.rstrip(string.digits) for name in table.names)
    in_series = {c for c in plausible if table.file.header and stems[table.names[c].rstrip(string.digits)] >= SERIES}
    plausible = [column for column in plausible if column not in in_series] or plausible
    texts = [column for column in plausible if table.type_of(column) == "text"]
    hinted = [column for column in plausible if _hint(table, column)]
    if last in texts:
        return [last] if hinted == [last] else list({*texts, *hinted})
    coded = [column for column in plausible if table.type_of(column) != "text"]
    if len(coded) >= MANY_COLUMNS:  # pixels, counts or ratings: small whole numbers say nothing here
        if texts == [first]:
            return list({first, *hinted})
        coded = [column for column in coded if column in (first, last)]
    ends = [column for column in (last, first) if column in plausible]
    if not ends:
        return hinted if len(hinted) == 1 and hinted == plausible else []
    if hinted == [last]:
        return hinted
    most = max(FEW_VALUES, min(distinct[ends])) if not texts else FEW_VALUES
    return list({*texts, *hinted, *(column for column in coded if distinct[column] <= most)})
