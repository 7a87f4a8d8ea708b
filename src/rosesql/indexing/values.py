"""Finds stored text, however it is cased, accented, spaced or mistyped."""

import re
from collections import defaultdict
from typing import Any

from rapidfuzz import fuzz, process

from rosesql.catalog.names import fold
from rosesql.catalog.schema import Catalog, Column, Holds
from rosesql.indexing.samples import Samples

Places = dict[Column, list[str]]
"""Each column that holds a value, with every spelling that it has there."""

# + and # are kept, because they alone tell B+ from B and C# from C.
_WORD = re.compile(r"[^\W_]+[+#]*")
_TRUTHS = ({"1", "0"}, {"t", "f"}, {"y", "n"}, {"yes", "no"}, {"true", "false"})
_TRUE = frozenset({"1", "t", "y", "yes", "true"})
_TYPO_SIMILARITY = 86
_MOST_PARTIAL_MATCHES = 200


def search_key(text: str) -> str:
    return " ".join(_WORD.findall(fold(text)))


def _spelling_key(text: str) -> str:
    """Stricter than the search key: O- and O are found together, but are different values."""
    return " ".join(fold(text).split())


class ValueIndex:
    def __init__(self, catalog: Catalog, samples: Samples) -> None:
        self._samples = samples
        self._places: dict[str, Places] = {}
        self._keys_by_word: dict[str, list[str]] = defaultdict(list)
        for table in catalog.tables:
            for column in (c for c in table.columns if c.holds is Holds.TEXT):
                for value in self.of(column):
                    if isinstance(value, str) and (key := search_key(value)):
                        self._places.setdefault(key, {}).setdefault(column, []).append(value)
        self._keys = list(self._places)
        for key in self._keys:
            for word in set(key.split()):
                self._keys_by_word[word].append(key)

    def of(self, column: Column) -> list[Any]:
        """The column's sampled values, commonest first."""
        sample = self._samples.get((column.table, column.name))
        return [value for value in sample.counts if value is not None] if sample else []

    def may_be_null(self, column: Column) -> bool:
        sample = self._samples.get((column.table, column.name))
        return column.nullable and (not sample or not sample.complete or None in sample.counts)

    def holds_number(self, column: Column, number: float) -> bool:
        sample = self._samples.get((column.table, column.name))
        return sample is not None and (number in sample.counts or str(number) in sample.counts)

    def exactly(self, text: str) -> Places:
        return {
            column: [v for v in values if _spelling_key(v) == _spelling_key(text)] or values
            for column, values in self._places.get(search_key(text), {}).items()
        }

    def nearly(self, text: str) -> Places:
        key = search_key(text)
        close = process.extract(key, self._keys, scorer=fuzz.ratio, score_cutoff=_TYPO_SIMILARITY)
        # Another number is another value, not a typo.
        same = [
            found for found, _, _ in close if re.findall(r"\d", found) == re.findall(r"\d", key)
        ]
        return self._places[same[0]] if same else {}

    def containing(self, text: str) -> Places:
        """Values that have these words among theirs."""
        key = search_key(text)
        found: Places = defaultdict(list)
        keys = self._keys_by_word.get(key.partition(" ")[0], [])
        for longer in [k for k in keys if f" {key} " in f" {k} "][:_MOST_PARTIAL_MATCHES]:
            for column, values in self._places[longer].items():
                found[column] += values
        return dict(found)

    def flag(self, column: Column) -> dict[bool, Any]:
        """What a yes-or-no column stores for each; nothing for any other column."""
        values = self.of(column)[:3]
        folded = {str(value).lower() for value in values}
        if len(values) != 2 or folded not in _TRUTHS:
            return {}
        return {str(value).lower() in _TRUE: value for value in values}
