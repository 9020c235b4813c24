"""Columns of free text."""

import re
from collections import defaultdict

import numpy as np

from samplewise.limits import Limits
from samplewise.tables.cells import number_text
from samplewise.tables.reading import quoted
from samplewise.tables.sampling.features import texts_of
from samplewise.tables.sampling.likeness import Likeness, spaced
from samplewise.tables.size import check_limit
from samplewise.tables.steps import spot_check
from samplewise.tables.table import Table

CHECKED_TEXTS = 200
CHECKED_CHARACTERS = 300
FEWEST_TEXTS = 10
JUDGED_TEXTS = 1_000
JUDGED_CHARACTERS = 2_000
MOST_MARKS = 5
# Thai, Lao, Tibetan, Burmese, Khmer, Japanese and Chinese put no spaces between words: two characters count as one.
UNSPACED = "\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
WORD = re.compile(rf"[{UNSPACED}]{{1,2}}|[^\s{UNSPACED}]+")
SPACED_LETTER = rf"[^\W{UNSPACED}]"
LETTERS = re.compile(rf"[{UNSPACED}]|[^\W\d{UNSPACED}]+")
NUMBER = re.compile(r"-?\d+(?:\.\d*[1-9])?")


def looks_like_text(table: Table, column: int) -> bool:
    """Whether most cells are phrases of their own. Ids, codes and paths have no words, and categories repeat."""
    words = table.words.get(column)
    distinct, filled = table.profile.distinct[column], len(table) - table.profile.missing[column]
    if words is None or words.type != "text" or distinct <= FEWEST_TEXTS:
        return False
    checked = spot_check(words.levels, CHECKED_TEXTS)
    length = np.mean([sum(map(_as_word, WORD.findall(text[:CHECKED_CHARACTERS]))) for text in checked])
    return bool(length >= 2.5 and distinct > filled / 2) or bool(length >= 5 and distinct > 5 * FEWEST_TEXTS)


def _as_word(token: str) -> float:
    """How far a token counts as a word. A capital counts half, so that a person's name is not a sentence."""
    if not any(map(str.isalpha, token)):
        return 0
    if any(map(str.isdigit, token)):
        return 1 / 3  # one code is an id, but a long list of them is a bag of words
    return 1 if token == token.lower() else 0.5


def states_label(likeness: Likeness, column: int, is_only_feature: bool) -> bool:
    """Whether the texts were written about the label, as an inspector's remarks are."""
    table = likeness.table
    rows = spaced(np.lexsort((table.values[:, column], likeness.labels)), JUDGED_TEXTS)
    texts = [text[:JUDGED_CHARACTERS].casefold() for text in texts_of(table, rows, column)]
    if not likeness.has_classes:
        amounts = (number_text(value) for value in table.values[rows, likeness.label])
        stated = sum(amount in NUMBER.findall(text) for amount, text in zip(amounts, texts, strict=True))
        return stated > 0.8 * len(rows)
    values, labels = np.unique(table.values[rows, likeness.label], return_inverse=True)
    names = [table.text_of(likeness.label, value).casefold().replace("_", " ") for value in values]
    # A few telling words may be the task itself where there is nothing else to learn from.
    return _names_its_class(texts, labels, names) or (not is_only_feature and _few_words_decide(texts, labels))


def _names_its_class(texts: list[str], labels: np.ndarray, names: list[str]) -> bool:
    """Whether many texts name one class, and it is nearly always their own."""
    choices = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    mention = re.compile(rf"(?<!{SPACED_LETTER})({choices})(?:s|ed)?(?!{SPACED_LETTER})")
    mentioned = [set(mention.findall(text.replace("_", " "))) for text in texts]
    naming = np.array([len(found) == 1 for found in mentioned])
    is_own = np.array([found == {names[label]} for found, label in zip(mentioned, labels.tolist(), strict=True)])
    is_rarer = labels != np.bincount(labels).argmax()
    is_common = is_own[is_rarer].sum() >= max(FEWEST_TEXTS / 2, is_rarer.sum() / 3)
    return bool(is_common and is_own.sum() >= 0.95 * naming.sum())


def _few_words_decide(texts: list[str], labels: np.ndarray) -> bool:
    """Whether every class, or all but one, is marked by a few words that no other class has."""
    rows_by_word = defaultdict(list)
    for row, text in enumerate(texts):
        for word in set(LETTERS.findall(text)):
            rows_by_word[word].append(row)
    marks = defaultdict(list)
    for rows in rows_by_word.values():
        if len(rows) >= 3 and (counts := np.bincount(labels[rows])).max() >= 0.98 * len(rows):
            marks[int(counts.argmax())].append(set(rows))
    sizes, marked = np.bincount(labels), []
    for label, size in enumerate(sizes.tolist()):
        left = set(np.flatnonzero(labels == label).tolist())
        for _ in range(min(MOST_MARKS, size // 8)):
            left -= max(marks[label], key=lambda rows: len(rows & left), default=set())
        marked.append(len(left) <= 0.03 * size)
    # The class that goes unmarked must be the largest: nearly any common word is absent from a very rare class.
    return any(marked) and all(np.delete(marked, sizes.argmax()))


def check_text_size(table: Table, columns: list[int], limits: Limits) -> None:
    characters = 0
    for column in filter(table.words.__contains__, columns):
        codes, name = table.word_codes(column), table.names[column]
        lengths = np.array([len(text) for text in table.words[column].levels])
        characters += int(lengths[codes[codes >= 0]].sum())
        advice = f"Send fewer rows or shorter texts, or name {quoted(name)} in `leave_out`."
        check_limit(limits, "text_characters", characters, advice, name)
