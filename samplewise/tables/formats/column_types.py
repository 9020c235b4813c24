"""What a column holds, when some of its cells are not plain numbers."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from samplewise.tables.cells import (
    DATE,
    EXACT_IN_FLOAT64,
    FALSE_WORDS,
    LIMIT,
    LONGEST_NUMBER,
    MISSING_AMONG_NUMBERS,
    NOT_DETECTED,
    TRUE_WORDS,
    alphabetical,
    decimal_mark,
    fold,
    number_text,
    parse_amount,
)
from samplewise.tables.formats.grid import Texts
from samplewise.tables.options import Decimal
from samplewise.tables.steps import spot_check
from samplewise.tables.table import Words

FEW_VALUES = 10
INFINITIES = frozenset(sign + word for sign in ("", "+", "-") for word in ("inf", "infinity"))
CHECKED_LEVELS = 200
MOST_GRADES = 5
MOST_CODES = 100
LEAST_ROWS_OF_A_CODE = 3
CODE = re.compile(r"\d+(?:[.,]0*[1-9]\d*)?")
SHORT_WORDS = frozenset({"ok", "no", "ng", "ja"})


class Typed(NamedTuple):
    values: np.ndarray
    words: Words | None = None
    out_of_range: Sequence[tuple[str, int, float]] = ()
    """Each text such as <4.6 or ND among numbers, with its count and the value that it was given."""


def typed_column(numbers: np.ndarray, cells: Texts, stated: Decimal | None, usual: Decimal, is_category: bool) -> Typed:
    """One column as numbers, or as codes and what they stand for.

    `stated` is the decimal mark that the caller gave, and `usual` the one that the rest of the file uses.
    """
    counts = np.bincount(cells.codes + 1, minlength=len(cells.levels) + 1)[1:]
    count_of = {level: count for level, count in zip(cells.levels, counts.tolist(), strict=True) if count}
    plain = ~np.isnan(numbers)
    amounts = _amounts(list(count_of), stated, usual)
    if is_category:  # two numbers, such as 0 and 1, are as good as their categories
        two_or_fewer = len(count_of) + len(np.unique(numbers[plain])) <= 2
        is_category = not (two_or_fewer and len(set(amounts.values())) == len(count_of))
    if is_category or _are_look_alike_codes(amounts, count_of):
        amounts, is_category = {}, True
    others, bounds = [level for level in count_of if level not in amounts], {}
    if others and (amounts or plain.any()) and not is_category:
        measured = np.r_[numbers[plain], np.repeat(list(amounts.values()), [count_of[text] for text in amounts])]
        decimal = stated or decimal_mark(islice(amounts, CHECKED_LEVELS)) or usual
        bounds = _out_of_range_values(others, measured, decimal)
        others = [level for level in others if level not in bounds and fold(level) not in MISSING_AMONG_NUMBERS]
    if not others and not is_category:
        known = amounts | bounds
        parsed = np.array([known.get(level, np.nan) for level in cells.levels] + [np.nan])
        commonest = sorted(bounds, key=count_of.__getitem__, reverse=True)[:FEW_VALUES]
        told = [(text, count_of[text], bounds[text]) for text in commonest]
        return Typed(np.where(plain, numbers, parsed[cells.codes]), out_of_range=told)

    numerals, positions, repeats = np.unique(numbers[plain], return_inverse=True, return_counts=True)
    # Where part of the column came as plain numbers, 07 in the other part must be the same value as 7.
    alike = {text: number_text(value) for text, value in amounts.items()} if len(numerals) else {}
    spellings = [alike.get(text, text) for text in cells.levels] + [number_text(value) for value in numerals.tolist()]
    codes = cells.codes.copy()
    codes[plain] = len(cells.levels) + positions
    tally: Counter[str] = Counter()
    for text, count in zip(spellings, [*counts.tolist(), *repeats.tolist()], strict=True):
        if count:
            tally[text] += count
    # Sentences and ids are each their own value.
    is_exact = is_category or len(tally) > max(FEW_VALUES, 0.8 * tally.total())
    usual_spelling = {text: text for text in tally} if is_exact else _usual_spellings(tally)
    levels = alphabetical(usual_spelling.values())
    code_of = {level: code for code, level in enumerate(levels)}
    typed = np.array([code_of.get(usual_spelling.get(text, ""), np.nan) for text in spellings] + [np.nan])[codes]
    respelt = {text: usual for text, usual in usual_spelling.items() if text != usual}

    other_cells, distinct_numbers = sum(count_of[level] for level in others), len(numerals) + len(amounts)
    is_mostly_numbers = 2 * other_cells <= tally.total() and (
        distinct_numbers > max(FEW_VALUES, 5 * len(others)) or (other_cells == 1 and distinct_numbers > 2)
    )
    if others and is_mostly_numbers and not is_category and not _is_grade(others[0], distinct_numbers):
        return Typed(typed, Words("text", levels, respelt, stray=code_of[usual_spelling[others[0]]]))
    return _as_words(typed, levels, respelt)


def _as_words(codes: np.ndarray, levels: list[str], respelt: dict[str, str]) -> Typed:
    """A column of booleans, dates or text. False gets the code 0."""
    if len(levels) == 2:
        if fold(levels[0]) in FALSE_WORDS and fold(levels[1]) in TRUE_WORDS:
            return Typed(codes, Words("boolean", levels, respelt))
        if fold(levels[1]) in FALSE_WORDS and fold(levels[0]) in TRUE_WORDS:
            return Typed(1 - codes, Words("boolean", levels[::-1], respelt))
    checked = spot_check(levels, CHECKED_LEVELS)
    is_date = sum(bool(DATE.fullmatch(level)) for level in checked) > 0.8 * len(checked)
    return Typed(codes, Words("date" if is_date else "text", levels, respelt))


def _amounts(levels: list[str], stated: Decimal | None, usual: Decimal) -> dict[str, float]:
    """The value of each text that is a number."""
    checked = spot_check(levels, CHECKED_LEVELS)
    if len(levels) > CHECKED_LEVELS and not any(map(parse_amount, checked)):
        return {}
    decimal = stated or decimal_mark(checked) or usual
    amounts = {level: amount for level in levels if (amount := parse_amount(level, decimal))}
    # 12 mm is a number among other millimetres. 1st, 2nd and 3rd are not, nor are a few doses such as 10 mg.
    units = Counter(amount.unit for amount in amounts.values() if amount.unit)
    allowed = {None, *(units if len(units) == 1 and units.total() > FEW_VALUES else ())}
    values = {level: float(level) for level in levels if level.lower() in INFINITIES}
    return values | {
        level: amount.value
        for level, amount in amounts.items()
        if amount.unit in allowed and not (amount.value >= EXACT_IN_FLOAT64 and level.isdigit())
    }


def _out_of_range_values(texts: list[str], measured: np.ndarray, decimal: Decimal) -> dict[str, float]:
    """Values for the texts that say that a measurement was out of range: the limit, or else the column's lowest.

    Among a few grades such as 1, 2, 3 and >3, they are grades of their own.
    """
    matches = ((text, LIMIT.fullmatch(text)) for text in texts)
    bounds = {text: amount.value for text, match in matches if match and (amount := parse_amount(match[1], decimal))}
    words = {text: fold(text) for text in texts if len(text) < LONGEST_NUMBER}
    # Unless a limit stands beside it, n.d. is as likely to mean "no data".
    undetected = [text for text, word in words.items() if NOT_DETECTED.fullmatch(word) and (bounds or word != "n.d")]
    if not (bounds or undetected) or len(np.unique(measured)) <= max(2, min(MOST_GRADES, len(measured) / 2)):
        return {}
    return bounds | dict.fromkeys(undetected, float(min([measured.min(), *bounds.values()])))


def _is_grade(text: str, distinct_numbers: int) -> bool:
    return distinct_numbers <= MOST_GRADES and bool(LIMIT.match(text) or NOT_DETECTED.fullmatch(fold(text)))


def _are_look_alike_codes(amounts: dict[str, float], count_of: dict[str, int]) -> bool:
    """Whether spellings of one number, such as 1.1 and 1.10, are classes of their own.

    They are not in a measurement, or where the file spells numbers in two ways throughout, as 1 beside 1.0 shows.
    """
    if not len(set(amounts.values())) < len(amounts) <= min(MOST_CODES, sum(count_of.values()) / LEAST_ROWS_OF_A_CODE):
        return False
    spellings = defaultdict(list)
    for text, value in amounts.items():
        spellings[value].append(text)
    shared = [texts for texts in spellings.values() if len(texts) > 1]
    return len(shared) <= max(1, len(spellings) / 2) and all(
        CODE.fullmatch(text) and count_of[text] >= LEAST_ROWS_OF_A_CODE for texts in shared for text in texts
    )


def _usual_spellings(tally: Counter[str]) -> dict[str, str]:
    """For each text, the commonest of those that differ from it in letter case or a closing full stop."""
    usual: dict[str, str] = {}
    keys = {text: fold(text) for text in tally}
    telling = {key for text, key in keys.items() if _case_tells(text, key)}
    keys = {text: text if key in telling else key for text, key in keys.items()}
    if len(set(keys.values())) == len(keys):
        return {text: text for text in keys}
    for text in sorted(tally, key=lambda text: (-tally[text], text)):
        usual.setdefault(keys[text], text)
    return {text: usual[key] for text, key in keys.items()}


def _case_tells(text: str, folded: str) -> bool:
    """Short codes differ by case alone: the letters a and A, the genotypes AaBb and AABB, the vowels hid and hId."""
    if len(folded) <= 2:
        return folded not in SHORT_WORDS
    return len(folded) <= 4 and text not in (text.lower(), text.upper(), text.capitalize())
