"""Gives a text file as UTF-8."""

import codecs
import shutil
from pathlib import Path

from charset_normalizer import from_bytes

from rosesql.errors import SourceError
from rosesql.sources.files.grid import Workshop

_CHUNK = 1 << 20
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
}
# What Windows saves in, by region. The first that reads well is taken.
_CODE_PAGES = "utf_16_le utf_16_be cp1252 cp1250 cp1251 cp932 gb18030 cp949 cp950 cp1253".split()


def as_utf8(shop: Workshop, file: Path) -> Path:
    """The file itself, or a copy of it in the workshop. It has no byte-order mark."""
    with file.open("rb") as raw:
        start = raw.read(4096)
    marked = next((name for mark, name in _MARKS.items() if start.startswith(mark)), None)
    encoding = marked or shop.reading.encoding
    if not encoding:
        sample = start if start.count(0) > len(start) // 4 else _lines_that_are_not_utf8(file)
        if not sample:
            return file
        encoding = _guess(file, sample)
        shop.note(file.name, f"is read as {encoding}; if letters look wrong, pass --encoding")
    copy = shop.folder / "utf8.txt"
    try:
        with (
            file.open(encoding=encoding, newline="") as text,
            copy.open("w", encoding="utf-8", newline="") as out,
        ):
            shutil.copyfileobj(text, out, _CHUNK)
    except UnicodeError as error:
        problem = f"{file.name} is not {encoding} text throughout"
        raise SourceError(f"{problem}. Name its encoding with --encoding.") from error
    return copy


def _lines_that_are_not_utf8(file: Path) -> bytes:
    decoder = codecs.getincrementaldecoder("utf-8")()
    chunk = b""
    with file.open("rb") as raw:
        try:
            while more := raw.read(_CHUNK):
                decoder.decode(chunk := more + raw.readline(_CHUNK))
            decoder.decode(b"", final=True)
        except UnicodeDecodeError:
            return b"\n".join([line for line in chunk.splitlines() if not line.isascii()][:500])
    return b""


def _guess(file: Path, sample: bytes) -> str:
    pages = _CODE_PAGES if 0 in sample else _CODE_PAGES[2:]
    matches = from_bytes(sample, cp_isolation=pages, threshold=0.5)
    if not (best := matches.best()):
        raise SourceError(f"{file.name} is not UTF-8 text. Name its encoding with --encoding.")
    tied = {
        name for m in matches if m.chaos <= best.chaos + 0.05 for name in m.could_be_from_charset
    }
    return "cp1252" if "cp1252" in tied else best.encoding
