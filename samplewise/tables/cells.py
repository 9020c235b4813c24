"""What the text of one cell means."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from samplewise.tables.options import Decimal

MISSING = frozenset(
    {"", "?", "NA", "N/A", "n/a", "NaN", "nan", "NAN", "NULL", "null", "<NA>", "\\N", "NaT"}
    | {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#NV", "#WERT!"}
)
# Among words these are values: "None" is a kind of defect, and "-" a test result.
MISSING_AMONG_NUMBERS = frozenset(
    {"-", "--", "---", "–", "—", ".", "..", "...", "none", "na", "n.a", "n.d", "n/a", "nan", "k.a", "null"}
    | {"missing", "unknown"}
)
NOT_DETECTED = re.compile(
    r"n\.?/?d|b\.?[dq]\.?l|blq|(?:<=?|≤|below) ?(?:l?lo[dq]|[mr]?dl|rl)|(?:not |non-?|un)detect(?:ed)?"
)
LIMIT = re.compile(r"(?:[<>]=?|[≤≥＜＞]) ?(.+)")
FALSE_WORDS = frozenset({"false", "no", "n", "f", "falsch", "nein", "faux", "non"})
TRUE_WORDS = frozenset({"true", "yes", "y", "t", "wahr", "ja", "vrai", "oui"})

INVISIBLE = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1f\u200b\ufeff]")
MONTH = r"(?:jan|feb|m[aä]r|apr|ma[yi]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]*\.?"
CLOCK = r"\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[ap]m)? ?(?:z|utc|[+-]\d\d:?\d*)?"
DAY = (
    r"\d{4}([-/.])\d\d?\1\d\d?|\d\d?([-/.])\d\d?\2(?:\d{4}|\d\d)"
    rf"|\d\d?\.?[- ]{MONTH}[- ,]+\d{{2,4}}|{MONTH} \d\d?,? \d{{4}}"
)
DATE = re.compile(rf"(?:{DAY})(?:[t ,]+{CLOCK})?|{CLOCK}", re.IGNORECASE)
AMOUNT = re.compile(
    r"(?P<open>\()?(?P<sign>[-+])?[$€£¥]? ?(?P<inner_sign>-)?(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?\.?)"
    r"(?:[eE](?P<exponent>[-+]?\d{1,3}))?(?P<last_sign>-)? ?(?:[$€£¥]|(?P<unit>%|°?[^\W\d_]{1,4}(?:/\w{1,3})?|°))?"
    r"(?(open)\))"
)
DIGITS: dict[Decimal, re.Pattern[str]] = {
    ".": re.compile(r"(\d*|[1-9]\d{0,2}(?:,\d\d)*(?:[,' ]\d{3})+)(?:\.(\d*))?"),
    ",": re.compile(r"(\d*|[1-9]\d{0,2}(?:[.' ]\d{3})+)(?:,(\d*))?"),
}
SIGNS = str.maketrans("−–’", "--'")
SEPARATORS = str.maketrans("", "", ".,' ")
LONGEST_NUMBER = 80
EXACT_IN_FLOAT64 = 2**53
"""From here on, a float loses the last digits of a whole number."""


class Amount(NamedTuple):
    value: float
    unit: str | None


def tidy(text: str) -> str:
    """The text without stray spaces, invisible characters, or two ways to write one letter."""
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", INVISIBLE.sub("", text))
    return " ".join(text.split())


def fold(text: str) -> str:
    """What is left of a word when letter case, letter width and a closing full stop do not count."""
    folded = unicodedata.normalize("NFKC", tidy(text)).casefold()
    return folded.rstrip(".") or folded


def alphabetical(texts: Iterable[str]) -> list[str]:
    """The distinct texts, with letter case only breaking ties."""
    return sorted(set(texts), key=lambda text: (text.casefold(), text))


def number_text(value: float) -> str:
    return repr(float(value) + 0.0).removesuffix(".0")


def _match_amount(text: str) -> re.Match[str] | None:
    if len(text) > LONGEST_NUMBER:
        return None
    return AMOUNT.fullmatch(text if text.isascii() else unicodedata.normalize("NFKC", text).translate(SIGNS))


def parse_amount(text: str, decimal: Decimal = ".") -> Amount | None:
    """A number as people type it: 1 234,5 or (12.5) or $1,200 or 7 mm. `decimal` only settles doubtful cases."""
    match = _match_amount(text)
    if not match:
        return None
    other: Decimal = "," if decimal == "." else "."
    digits = DIGITS[decimal].fullmatch(match["digits"]) or DIGITS[other].fullmatch(match["digits"])
    if not digits:
        return None
    percent = match["unit"] == "%"
    exponent = int(match["exponent"] or 0) - 2 * percent
    value = float(f"0{digits[1].translate(SEPARATORS)}.{digits[2] or 0}e{exponent}")
    negative = match["open"] or match["sign"] == "-" or match["inner_sign"] or match["last_sign"]
    return Amount(-value if negative else value, None if percent else match["unit"])


def decimal_mark(texts: Iterable[str]) -> Decimal | None:
    """The mark that most of the telling numbers use. 1,5 tells; 1,500 does not."""
    votes: Counter[Decimal] = Counter()
    for text in texts:
        if match := _match_amount(text):
            fits = [mark for mark, pattern in DIGITS.items() if pattern.fullmatch(match["digits"])]
            if len(fits) == 1:
                votes[fits[0]] += 1
    return votes.most_common(1)[0][0] if votes else None
