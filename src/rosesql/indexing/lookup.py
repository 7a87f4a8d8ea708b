"""Asks the source for a value that the index is too small to hold."""

import string
from collections.abc import Iterable, Sequence
from itertools import chain, islice

from rosesql.catalog.schema import Catalog, Column, Part
from rosesql.indexing.reading import LONGEST_VALUE, Reader, cell, first_rows
from rosesql.indexing.values import ValueIndex
from rosesql.sources.base import Source
from rosesql.state.query import AnyOf, Block, Comparison, Formula, Shown, Value

MOST_QUERIES = 3
LOOKUP_SECONDS = 10

_MOST_TEXTS = 6
_MOST_COLUMNS = 8
_MOST_SPELLINGS = 50
_MOST_REMEMBERED = 10_000
_ASCII_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)


class Lookup:
    def __init__(self, source: Source, catalog: Catalog, index: ValueIndex) -> None:
        self._source = source
        self._catalog = catalog
        self._index = index
        self._asked: set[tuple[str, str]] = set()
        self._partial = {
            table.name: sorted(columns, key=lambda c: c.part is not Part.LABEL)[:_MOST_COLUMNS]
            for table in catalog.indexed
            if (columns := [c for c in table.columns if index.lacks_text_of(c)])
        }

    @property
    def is_needed(self) -> bool:
        return bool(self._partial)

    def find(self, texts: Sequence[str], likeliest: Iterable[str]) -> bool:
        """Adds to the index those of `texts` that are stored, and says whether any was."""
        texts = [text for text in dict.fromkeys(texts) if len(text) <= LONGEST_VALUE][:_MOST_TEXTS]
        near = (table for table in likeliest if table in self._partial)
        tables = list(dict.fromkeys(chain(near, islice(self._partial, MOST_QUERIES))))
        reader, found = Reader(self._source, self._catalog, LOOKUP_SECONDS), False
        if len(self._asked) > _MOST_REMEMBERED:
            self._asked.clear()
        for table in tables[:MOST_QUERIES]:
            new = [text for text in texts if (table, text.lower()) not in self._asked]
            if not new or reader.is_spent:
                continue
            columns = self._partial[table]
            result = reader.read(_query(columns, new), _MOST_SPELLINGS)
            for row in result.rows if result else ():
                for column, value in zip(columns, row, strict=True):
                    if isinstance(value, str):
                        self._index.add(column, value)
                        found = True
            self._asked.update((table, text.lower()) for text in new)
        return found


def _query(columns: list[Column], texts: list[str]) -> Block:
    wanted = tuple(map(Value, sorted({form for text in texts for form in _lowered(text)})))
    as_text = [Formula("CAST(_1 AS TEXT)", (cell(column),), "sqlite") for column in columns]
    tests = [Comparison(Formula("LOWER(_1)", (text,), "sqlite"), "in", wanted) for text in as_text]
    shown = tuple(
        Shown(Formula("CASE WHEN _1 THEN _2 END", pair, "sqlite"))
        for pair in zip(tests, as_text, strict=True)
    )
    matches = AnyOf(tuple(tests))
    return Block(shown, first_rows(columns), (matches,), limit=_MOST_SPELLINGS, distinct=True)


def _lowered(text: str) -> set[str]:
    """SQLite lowers only ASCII, so other letters are tried in each usual case."""
    usual = (text, text.lower(), text.upper(), text.title(), text.capitalize())
    return {form.translate(_ASCII_LOWER) for form in usual}
