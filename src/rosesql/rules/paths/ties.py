"""The relationships between rows of one table, and which end of one a word names."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

from rosesql.catalog.names import singular, table_words, words
from rosesql.catalog.schema import Catalog
from rosesql.linking.lexicon import PATHS
from rosesql.state.paths import one_step
from rosesql.state.query import Comparison, Expression, Field, Nested, Query, Reachable

_DOER = re.compile(r"\w{3,}[eo]r")
_ENDING = re.compile(r"(?<=\w{3})(e[dre]?|or|ing|[iy])$")
_DONE_TO = re.compile(r"\w{2,}(ed|ee|ing)")


@dataclass(frozen=True)
class Tie:
    """Each row of `edges` says that the row in `doer` does something to the row in `other`."""

    rows: str
    key: str
    edges: str
    doer: str
    other: str

    @property
    def is_pairs(self) -> bool:
        return self.edges != self.rows

    @property
    def upper(self) -> str | None:
        """The end that stands higher, if it is a hierarchy."""
        if not self.is_pairs:
            return self.across(self.key)
        for end in (self.doer, self.other):
            if _roots(self._names(end)) & _roots(PATHS["chief"] | PATHS["elder"]):
                return end
        if _roots(self._actions) & _roots(PATHS["chief"] | PATHS["elder"]):
            return self.doer
        return self.other if _roots(self._actions) & _roots(PATHS["underling"]) else None

    def across(self, end: str) -> str:
        return self.other if end == self.doer else self.doer

    def end_called(self, word: str) -> str | None:
        """The end that a noun stands for."""
        noun = singular(word)
        for end in (self.doer, self.other):
            if noun in self._names(end) and not self._points_onward(end):
                return end
        if _root(noun) not in _roots(self._actions):
            return self._end_by_rank(noun)
        if noun in PATHS["fellow"]:
            return self.other
        # "Ada's followers" are people, but "Ada's messages" are rows of the table of that name.
        return self.end_doing(noun) if _DOER.fullmatch(noun) or noun in PATHS["underling"] else None

    def end_doing(self, word: str) -> str | None:
        """The end that does what a verb says."""
        root = _root(singular(word))
        for end in (self.doer, self.other):
            for name in (name for name in self._names(end) if _root(name) == root):
                if _DOER.fullmatch(name) or "by" in words(end):
                    return end
                if _DONE_TO.fullmatch(name) or _is_onward(end):
                    return self.across(end)
        if root in _roots(self._table_words):
            return self.doer
        return self._end_by_rank(singular(word))

    def condition(self, wanted: str, origins: Query, is_deep: bool) -> Expression:
        """The rows at the end `wanted`, starting from `origins` at the other."""
        node = Field(self.rows, self.key)
        path = Reachable(node, self.edges, self.across(wanted), wanted, origins)
        if is_deep:
            return path
        if not self.is_pairs and wanted == self.key:
            return Comparison(Field(self.rows, path.start), "in", (Nested(origins),))
        return Comparison(node, "in", (Nested(one_step(path, self.edges)),))

    def _end_by_rank(self, noun: str) -> str | None:
        if not (upper := self.upper):
            return None
        is_office = _roots(self._actions) & _roots(PATHS["chief"] | PATHS["underling"])
        if noun in PATHS["elder"] or (is_office and _root(noun) in _roots(PATHS["chief"])):
            return upper
        is_part = noun.startswith("sub") and noun[3:] in self._own_nouns
        if (
            is_part
            or noun in PATHS["offspring"]
            or (is_office and _root(noun) in _roots(PATHS["underling"]))
        ):
            return self.across(upper)
        return None

    @property
    def _own_nouns(self) -> set[str]:
        return set(map(singular, table_words(self.rows)))

    @property
    def _table_words(self) -> set[str]:
        return set(map(singular, table_words(self.edges))) - self._own_nouns

    @property
    def _actions(self) -> set[str]:
        return self._table_words | self._names(self.doer) | self._names(self.other)

    def _names(self, end: str) -> set[str]:
        if not self.is_pairs and end == self.key:
            return set()
        said = {singular(word) for word in words(end) if word.isalpha() and len(word) > 2}
        return said - self._own_nouns - PATHS["no_role"]

    def _points_onward(self, end: str) -> bool:
        """`reports_to` holds no report."""
        return not self.is_pairs and _is_onward(end)


def ties_in(catalog: Catalog) -> Iterator[Tie]:
    for table in catalog.self_relating:
        keys = [key for key in catalog.keys_of(table.name) if len(key.columns) == 1]
        for key in (key for key in keys if key.target == table.name):
            own, held = key.target_columns[0], key.columns[0]
            ends = (own, held) if _is_onward(held) else (held, own)
            yield Tie(table.name, own, table.name, *ends)
        places = {column.name: at for at, column in enumerate(table.columns)}
        for one, other in combinations(sorted(keys, key=lambda k: places.get(k.columns[0], 0)), 2):
            is_alike = (one.target, one.target_columns) == (other.target, other.target_columns)
            if is_alike and one.target != table.name and not table.labels:
                doer, done_to = sorted((one.columns[0], other.columns[0]), key=_passiveness)
                yield Tie(one.target, one.target_columns[0], table.name, doer, done_to)


def _is_onward(column: str) -> bool:
    return not {"to", "of", "on"}.isdisjoint(words(column)[1:])


def _passiveness(column: str) -> int:
    """Where the names do not tell, the first column is the doer."""
    said = words(column)
    if "by" in said or not PATHS["origin"].isdisjoint(said):
        return -1
    if not PATHS["goal"].isdisjoint(said) or any(map(_DONE_TO.fullmatch, said)):
        return 1
    return -any(_DOER.fullmatch(word) and word not in PATHS["no_role"] for word in said)


def _roots(said: set[str] | frozenset[str]) -> set[str]:
    return set(map(_root, said))


def _root(word: str) -> str:
    """The same for manager, manage and managed."""
    shorter = re.sub(r"(\w)\1$", r"\1", _ENDING.sub("", word))
    return word if shorter == word else _root(shorter)
