"""Gives a text file as UTF-8."""

import os
import shutil
from itertools import islice
from pathlib import Path

from rosesql.errors import SourceError
from rosesql.sources.encodings import detect_encoding
from rosesql.sources.files.grid import Workshop

_CHUNK = 1 << 15


def as_utf8(shop: Workshop, file: Path) -> Path:
    """The file itself, or a copy of it in the workshop. It has no byte-order mark."""
    with file.open("rb") as raw:
        chunks = iter(lambda: raw.read(_CHUNK) + raw.readline(_CHUNK), b"")
        # Plain ASCII tells nothing, and the first accent may come late.
        sample = b"".join(islice((c for c in chunks if 0 in c or not c.isascii()), 4))
    if 0 not in sample:
        sample = b"".join(line for line in sample.splitlines(True) if not line.isascii())
    encoding = detect_encoding(sample)
    if shop.reading.encoding and encoding not in ("utf-8-sig", "utf-16", "utf-32"):
        encoding = shop.reading.encoding
    elif not encoding.startswith("utf"):
        shop.note(file.name, f"is read as {encoding}; if letters look wrong, pass --encoding")
    copy = None if encoding == "utf-8" else shop.folder / "utf8.txt"
    try:
        with (
            file.open(encoding=encoding, newline="") as text,
            open(copy or os.devnull, "w", encoding="utf-8", newline="") as out,
        ):
            shutil.copyfileobj(text, out)
    except UnicodeError as error:
        problem = f"{file.name} is not {encoding} text throughout"
        raise SourceError(f"{problem}. Name its encoding with --encoding.") from error
    return copy or file
