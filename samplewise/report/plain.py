"""Takes the mentions of options out of sentences, for a report's reader who never sees the request."""

import re

# Users' own names stand in quotes, and are never changed.
_QUOTED = r"(?s)(?<!\w)'.*?'(?!\w)"
_OPTION = r"`\w+(?:=\w+)?`"
_REWORDED = {
    "name it in `leave_out`": "leave it out",
    "name it with `label`": "make it the label",
    "`leave_out` names it": "as requested",
    "`skip_rows`": "as requested",
    "`no_group` treats the rows": "the rows were treated",
    "Each of `sizes`": "Each size asked for",
}
_ASIDE = rf" \([^()]*{_OPTION}[^()]*\)"
_REMARK = r"(?:;|, which|, so) [^,.:;]*`"


def without_options(text: str) -> str:
    """Rewords a mention of an option or else leaves out its brackets, its closing remark or its whole sentence."""
    # Until the end, each name's number stands in for it.
    names = re.findall(_QUOTED, text)
    text = re.sub(_QUOTED, lambda name: f"'{names.index(name[0])}'", text)
    for wording, plain in _REWORDED.items():
        text = text.replace(wording, plain)
    sentences = re.split(r"(?<=[.?!]) (?=[^a-z])", re.sub(_ASIDE, "", text))
    shortened = (re.sub(rf"{_REMARK}.*?(\.?)$", r"\1", sentence) for sentence in sentences)
    text = " ".join(sentence for sentence in shortened if not re.search(_OPTION, sentence))
    return re.sub(r"(?<!\w)'(\d+)'(?!\w)", lambda number: names[int(number[1])], text)
