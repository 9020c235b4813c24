"""What the user calls a group of rows."""

import re

from samplewise.tables.names import ENTITIES, IDS, NUMBERINGS, tokens

_PLURALS = {"person": "people", "child": "children", "mouse": "mice", "fish": "fish", "sheep": "sheep"}
_PLURALS |= dict.fromkeys(["pat", "pt", "mrn", "patientin", "paciente"], "patients")
_PLURALS |= dict.fromkeys(["sub", "subj", "usubjid", "sujet"], "subjects")
_PLURALS |= dict.fromkeys(["los", "lote"], "lots")
_NOT_NOUNS = {"column", "col", "var", "feature", "unnamed", "gruppe", "serial", "unique", "the"}


def group_noun(column: str | None) -> str:
    """In the plural: "patients" for `PatientID` or `patient_no`, and "groups" where the name says nothing."""
    words = [word for word in tokens(column or "") if word in _PLURALS or word not in IDS | NUMBERINGS]
    words = [word.removesuffix("id") if word.removesuffix("id") in ENTITIES else word for word in words]
    word = ([word for word in words if word in ENTITIES or word in _PLURALS] or words or [""])[-1]
    if word in _PLURALS:
        return _PLURALS[word]
    if word in _NOT_NOUNS or not re.fullmatch(r"(?=.*[aeiou])[a-z]{3,20}", word) or word.endswith("id"):
        return "groups"
    if re.search("(ss|us|x|ch|sh)$", word):
        return f"{word}es"
    return re.sub(r"(?<=[^aeiou])y$", "ie", word).removesuffix("s") + "s"
