"""Reads table and column names as words."""

import re
import unicodedata
from functools import lru_cache

_CASE_CHANGE = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_WORD = re.compile(r"[^\W\d_]+|\d+")
_SPOKEN_WORD = re.compile(r"(?:[A-Za-z]|[^\x00-\x7f\s])+|[0-9]+")
_IRREGULAR = {"people": "person", "children": "child", "buses": "bus"}
_UNCHANGED = ("series", "species", "news", "ss", "us", "is")
# These only look as if they took -ies or -es.
_PLAIN_S = ("movies", "cookies", "calories", "rookies", "ouses", "auses", "caches", "niches")
# Warehouses mark the kind of a table in its name.
_TABLE_KINDS = frozenset({"dim", "fct", "fact", "stg", "tbl", "vw"})


def fold(text: str) -> str:
    """Lower case, without accents."""
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


@lru_cache(maxsize=100_000)
def words(name: str) -> tuple[str, ...]:
    """`InvoiceLineID` and `invoice_line_id` both give invoice, line, id."""
    return tuple(_WORD.findall(fold(_CASE_CHANGE.sub(" ", name))))


def table_words(name: str) -> tuple[str, ...]:
    """`DIM_CUSTOMER` and `customer_dim` both give customer."""
    return tuple(word for word in words(name) if word not in _TABLE_KINDS) or words(name)


def spoken(name: str) -> str:
    """Unlike `words`, this keeps accents and the vowel signs of other scripts."""
    return " ".join(_SPOKEN_WORD.findall(_CASE_CHANGE.sub(" ", name))).lower() or name


@lru_cache(maxsize=100_000)
def singular(word: str) -> str:
    if word in _IRREGULAR or word.endswith(_UNCHANGED):
        return _IRREGULAR.get(word, word)
    if word.endswith(_PLAIN_S):
        return word[:-1]
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    if word.endswith("xes") or (word.endswith(("sses", "ches", "shes", "uses")) and len(word) > 5):
        return word[:-2]
    if word.endswith("s") and len(word) > 2:
        return word[:-1]
    return word


def is_family_name(name: str) -> bool:
    return "".join(words(name)).endswith(("lastname", "lname", "surname", "familyname", "lstnm"))
