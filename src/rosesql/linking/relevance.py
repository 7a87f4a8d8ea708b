"""Ranks the tables of a wide database by how much of a question each could answer."""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterable, Mapping

from rosesql.catalog.names import singular, table_words, words
from rosesql.catalog.schema import Catalog

WIDE = 32
"""With more tables than this, only the relevant ones are weighed or shown to the model."""

_MOST_RELEVANT = 16
_IN_A_COMMENT = 0.5
_IN_A_COLUMN = 1.0
_IN_THE_NAME = 2.5
_AS_THE_WHOLE_NAME = 1.5
_HOLDS_THE_VALUE = 2.0


class Relevance:
    def __init__(self, catalog: Catalog) -> None:
        self._size = len(catalog.tables)
        self._weights: dict[str, dict[str, float]] = defaultdict(dict)
        for table in catalog.tables:
            name = table_words(table.name)
            comments = filter(None, (table.comment, *(c.comment for c in table.columns)))
            for found, weight in (
                ({word for comment in comments for word in words(comment)}, _IN_A_COMMENT),
                ({word for c in table.columns for word in words(c.name)}, _IN_A_COLUMN),
                (name, _IN_THE_NAME + _AS_THE_WHOLE_NAME / max(len(name), 1)),
            ):
                for word in found:
                    self._weights[singular(word)][table.name] = weight

    def rank(
        self, asked: Iterable[Mapping[str, float]], homes: Iterable[set[str]]
    ) -> tuple[str, ...]:
        """`asked` has, for each word, the names' words that it resembles and how strongly.

        `homes` has, for each value, the tables that hold it. What few tables have counts most.
        """
        scores: dict[str, float] = defaultdict(float)
        for alike in asked:
            best: dict[str, float] = {}
            for word, strength in alike.items():
                tables = self._weights.get(word, {})
                worth = strength**3 * self._rarity(len(tables))
                for table, weight in tables.items():
                    if weight * worth > best.get(table, 0):
                        best[table] = weight * worth
            for table, score in best.items():
                scores[table] += score
        for home in homes:
            worth = _HOLDS_THE_VALUE * self._rarity(len(home))
            for table in sorted(home):
                scores[table] += worth
        return tuple(heapq.nlargest(_MOST_RELEVANT, scores, key=scores.__getitem__))

    def _rarity(self, tables: int) -> float:
        return math.log((self._size + 1) / (tables + 0.5))
