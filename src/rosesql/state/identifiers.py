"""Quotes a name only where it must be, so that the SQL stays easy to read."""

import re

from sqlglot import Dialect, exp

_PLAIN = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
# Reserved in SQLite or in the standard, though sqlglot does not count them as keywords.
_RESERVED = frozenset(
    "add cast check deferrable foreign group nothing order primary raise to transaction".split()
)
# Keywords to sqlglot, which every engine takes as a column's name.
_HARMLESS = frozenset("date datetime number text time timestamp year".split())


def needs_quotes(name: str, dialect: str) -> bool:
    keywords = Dialect.get_or_raise(dialect).tokenizer_class.KEYWORDS
    is_keyword = name.upper() in keywords and name.lower() not in _HARMLESS
    return is_keyword or name.lower() in _RESERVED or not _PLAIN.fullmatch(name)


def identifier(name: str, dialect: str) -> exp.Identifier:
    return exp.Identifier(this=name, quoted=needs_quotes(name, dialect))
