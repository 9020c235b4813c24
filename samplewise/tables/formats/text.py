"""Text files: decoded, then read as the format that their first lines show."""

import re
from functools import partial
from pathlib import Path

import chardet

from samplewise.errors import InvalidInput
from samplewise.limits import Limits
from samplewise.tables.formats import arff, json_records, libsvm
from samplewise.tables.formats.delimited import read_delimited
from samplewise.tables.formats.interpret import interpret
from samplewise.tables.formats.refusals import unsupported
from samplewise.tables.options import FileOptions
from samplewise.tables.reading import FileReading
from samplewise.tables.table import Table

SAMPLE_BYTES = 2**16
# Tables hold too few words to choose among all the world's code pages.
USUAL_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1250", "cp1251", "cp932", "gb18030", "big5"),
)
# chardet judges by the share of bytes beyond ASCII, so columns of numbers would drown a table's few words.
NOT_ASCII = re.compile(rb"\A[^\0]*+\0[\s\S]*|(?<![^\t\r\n,;])[^\t\r\n,;\x80-\xff]*+[^\t\r\n,;]++")
READERS = {
    arff.OPENING: arff.read_arff,
    json_records.OPENING: json_records.read_json,
    libsvm.OPENING: libsvm.read_libsvm,
}
MARKUP = re.compile(r"\s*<(?:\?xml|!doctype|html|table)", re.IGNORECASE)


def read_text(path: Path, options: FileOptions, limits: Limits) -> Table:
    encoding = options.encoding or _encoding(path)
    with path.open(encoding=encoding) as text:
        try:
            start = text.read(SAMPLE_BYTES)
            text.seek(0)
            if start.startswith("\ufeff"):
                start = start[len(text.read(1)) :]
            if MARKUP.match(start):
                raise unsupported("HTML or XML")
            for opening, read in READERS.items():
                if opening.match(start) and (options.separator is None or read is arff.read_arff):
                    table = read(text, options, limits)
                    table.file.encoding = encoding
                    return table
            grid, dialect = read_delimited(text, path.stat().st_size, options, limits)
        except UnicodeError:
            raise InvalidInput(
                "bad_encoding",
                f"The file is not valid {encoding} text throughout. Save it as UTF-8, or set `encoding`.",
                field="encoding",
            ) from None
    reading = FileReading(format="csv", encoding=encoding, separator=dialect.separator, decimal=dialect.decimal)
    return interpret(grid, reading, options)


def _encoding(path: Path) -> str:
    """Judged on the first part of the file that is not all ASCII."""
    with path.open("rb") as file:
        words = NOT_ASCII.findall(min(iter(partial(file.read, SAMPLE_BYTES), b""), key=bytes.isascii))
    guess = chardet.detect(b" ".join(dict.fromkeys(words)), include_encodings=USUAL_ENCODINGS, compat_names=False)
    if not guess["encoding"]:
        raise unsupported(f"binary ({guess['mime_type']}), not a table")
    return guess["encoding"]
