"""Reads table and column names as words."""

import re
import unicodedata

_CASE_CHANGE = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_WORD = re.compile(r"[^\W\d_]+|\d+")


def fold(text: str) -> str:
    """Lower case, without accents."""
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def words(name: str) -> tuple[str, ...]:
    """`InvoiceLineID` and `invoice_line_id` both give invoice, line, id."""
    return tuple(_WORD.findall(fold(_CASE_CHANGE.sub(" ", name))))


def spoken(name: str) -> str:
    return " ".join(_WORD.findall(_CASE_CHANGE.sub(" ", name))).lower() or name


def singular(word: str) -> str:
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    if word.endswith(("sses", "xes", "ches", "shes", "uses")) and len(word) > 5:
        return word[:-2]
    if word.endswith("s") and not word.endswith(("ss", "us", "is")) and len(word) > 2:
        return word[:-1]
    return word
