"""Free text as TF-IDF of words and pairs of words. Texts are split once; the weights are fitted per training set."""

import re
from array import array
from collections import defaultdict
from collections.abc import Sequence
from itertools import count

import numpy as np
from scipy.sparse import csr_array

# Thai, Lao, Myanmar, Khmer, kana and Han put no spaces between words, so each character counts as one.
_UNSPACED = r"\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
# The scripts of India write vowels as marks, which `\w` takes for the end of a word.
_INDIC = r"\u0900-\u0963\u0966-\u0dff"
WORD = rf"[{_UNSPACED}]|(?:[^\W{_UNSPACED}]|[{_INDIC}]){{2,}}"
_PLAIN_WORD = r"\w\w+"
"""scikit-learn's default, which is quicker to match."""


def needs_own_pattern(texts: Sequence[str]) -> bool:
    """Whether `WORD` splits any of them otherwise than scikit-learn does by default."""
    search = re.compile(rf"[{_UNSPACED}{_INDIC}]").search
    return any(not text.isascii() and search(text) for text in texts)


def count_words(texts: Sequence[str]) -> csr_array:
    """[text, term]: 1 plus the logarithm of each count. Pairs are made from the words' codes, and not as strings."""
    split = re.compile(WORD if needs_own_pattern(texts) else _PLAIN_WORD).findall
    code_of, codes, ends = defaultdict[str, int](count().__next__), array("i"), [0]
    for text in texts:
        codes.extend(map(code_of.__getitem__, split(text.lower())))
        ends.append(len(codes))
    words, rows = np.array(codes), np.repeat(np.arange(len(texts), dtype=np.int32), np.diff(ends))
    is_pair = rows[1:] == rows[:-1]
    pairs = np.unique((words[:-1] * np.int64(len(code_of)) + words[1:])[is_pair], return_inverse=True)[1]
    terms, rows = np.r_[words, len(code_of) + pairs.astype(np.int32)], np.r_[rows, rows[1:][is_pair]]
    counts = csr_array((np.ones(len(terms), np.float32), (rows, terms)), shape=(len(texts), terms.max(initial=0) + 1))
    counts.data = 1 + np.log(counts.data)
    return counts


def tf_idf(training: csr_array, testing: csr_array, length: float = 1) -> tuple[csr_array, csr_array]:
    """As scikit-learn's TfidfVectorizer gives when it is fitted on `training`: other terms have no column."""
    texts_with_term = np.bincount(training.indices, minlength=training.shape[1])
    known = np.flatnonzero(texts_with_term)
    weights, columns = np.zeros(training.shape[1], np.float32), np.zeros(training.shape[1], np.int32)
    weights[known] = 1 + np.log((1 + training.shape[0]) / (1 + texts_with_term[known]))
    columns[known] = np.arange(len(known))

    def weighted(counts: csr_array) -> csr_array:
        entries = counts.data * weights.take(counts.indices), columns.take(counts.indices), counts.indptr.copy()
        matrix = csr_array(entries, shape=(counts.shape[0], max(len(known), 1)))
        matrix.eliminate_zeros()
        sizes = np.diff(matrix.indptr)
        norms = np.sqrt(np.add.reduceat(matrix.data**2, matrix.indptr[:-1][sizes > 0]))
        matrix.data *= np.repeat(length / norms, sizes[sizes > 0])
        return matrix

    return weighted(training), weighted(testing)
