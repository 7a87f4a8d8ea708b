"""Finds stored text, however it is cased, accented, spaced or mistyped."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import islice
from typing import TypeVar

import msgspec
from rapidfuzz import fuzz, process

from rosesql.catalog.names import fold
from rosesql.catalog.profile import Form, Plain
from rosesql.catalog.schema import Catalog, Column, Holds
from rosesql.indexing.samples import Sample, Samples

T = TypeVar("T")
Places = dict[Column, list[str]]
"""Each column that holds a value, with every spelling that it has there."""

# + and # are kept, because they alone tell B+ from B and C# from C.
_WORD = re.compile(r"[^\W_]+[+#]*")
_NOT_DIGITS = re.compile(r"\D+")
_TRUTHS = ({"1", "0"}, {"t", "f"}, {"y", "n"}, {"yes", "no"}, {"true", "false"})
_TRUE = frozenset({"1", "t", "y", "yes", "true"})
_TYPO_SIMILARITY = 86
_MOST_PARTIAL_MATCHES = 200


def search_key(text: str) -> str:
    return " ".join(_WORD.findall(fold(text)))


def _spelling_key(text: str) -> str:
    """Stricter than the search key: O- and O are found together, but are different values."""
    return " ".join(fold(text).split())


class Spellings(msgspec.Struct, frozen=True):
    """The stored texts by search key. Plain data, because it is slow to make and quick to load."""

    places: dict[str, tuple[tuple[int, str], ...]]
    """Each spelling, after its column's position among all of the catalog's."""
    keys_by_word: dict[str, tuple[str, ...]]
    keys_by_digits: dict[str, tuple[str, ...]]
    """Another number is another value, not a typo."""


def index_spellings(catalog: Catalog, samples: Samples) -> Spellings:
    places: dict[str, list[tuple[int, str]]] = defaultdict(list)
    for position, column in enumerate(_columns(catalog)):
        sample = samples.get((column.table, column.name))
        for value in sample.values if sample and _is_words(column) else ():
            if isinstance(value, str) and (key := search_key(value)):
                places[key].append((position, value))
    by_word: dict[str, list[str]] = defaultdict(list)
    by_digits: dict[str, list[str]] = defaultdict(list)
    for key in places:
        by_digits[_NOT_DIGITS.sub("", key)].append(key)
        for word in dict.fromkeys(key.split()):
            by_word[word].append(key)
    return Spellings(_frozen(places), _frozen(by_word), _frozen(by_digits))


def _is_words(column: Column) -> bool:
    return column.holds is Holds.TEXT and column.profile.form in (Form.PLAIN, Form.FLAG)


def _frozen(lists: dict[str, list[T]]) -> dict[str, tuple[T, ...]]:
    return {key: tuple(items) for key, items in lists.items()}


def _columns(catalog: Catalog) -> list[Column]:
    return [column for table in catalog.tables for column in table.askable]


class ValueIndex:
    def __init__(self, catalog: Catalog, samples: Samples, spellings: Spellings) -> None:
        self._samples = samples
        self._spellings = spellings
        self._columns = _columns(catalog)

    def with_catalog(self, catalog: Catalog) -> "ValueIndex":
        return ValueIndex(catalog, self._samples, self._spellings)

    def of(self, column: Column) -> Sequence[Plain]:
        """The column's sampled values, commonest first."""
        return self._sample(column).values

    def lacks_text_of(self, column: Column) -> bool:
        return _is_words(column) and not self._sample(column).complete

    def add(self, column: Column, value: str) -> None:
        """For `exactly` to find, until the source is closed."""
        known, entry = self._spellings.places, (self._columns.index(column), value)
        if (key := search_key(value)) and entry not in known.get(key, ()):
            known[key] = (*known.get(key, ()), entry)

    def may_be_null(self, column: Column) -> bool:
        sample = self._sample(column)
        return column.nullable and (sample.has_null or not sample.whole)

    def holds_number(self, column: Column, number: float) -> bool:
        values = self.of(column)
        return (number in values or str(number) in values) and not isinstance(values[0], bool)

    def exactly(self, text: str) -> Places:
        places = self._places(search_key(text))
        return {
            column: [v for v in values if _spelling_key(v) == _spelling_key(text)] or values
            if len(values) > 1
            else values
            for column, values in places.items()
        }

    def nearly(self, text: str) -> Places:
        key = search_key(text)
        keys = self._spellings.keys_by_digits.get(_NOT_DIGITS.sub("", key), ())
        close = process.extractOne(key, keys, scorer=fuzz.ratio, score_cutoff=_TYPO_SIMILARITY)
        # A word with more at its front is another word: "unresolved" is no slip for 'resolved'.
        return self._places(close[0]) if close and not key[2:].endswith(close[0]) else {}

    def containing(self, text: str) -> Places:
        """Values that have these words among theirs."""
        key = search_key(text)
        found: Places = defaultdict(list)
        keys = self._spellings.keys_by_word.get(key.partition(" ")[0], ())
        for longer in islice((k for k in keys if f" {key} " in f" {k} "), _MOST_PARTIAL_MATCHES):
            for column, values in self._places(longer).items():
                found[column] += values
        return dict(found)

    def flag(self, column: Column) -> dict[bool, Plain]:
        """What a yes-or-no column stores for each; nothing for any other column."""
        values = self.of(column)[:3]
        if values and isinstance(values[0], bool):
            return {True: True, False: False}
        folded = {str(value).lower() for value in values}
        if len(values) != 2 or folded not in _TRUTHS:
            return {}
        return {str(value).lower() in _TRUE: value for value in values}

    def _sample(self, column: Column) -> Sample:
        return self._samples.get((column.table, column.name)) or Sample()

    def _places(self, key: str) -> Places:
        places: Places = {}
        for position, value in self._spellings.places.get(key, ()):
            places.setdefault(self._columns[position], []).append(value)
        return places
