"""States with their names and values abstracted, and whether two are the same shape."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any

from msgspec.structs import asdict

from rosesql.state.query import Field, Node, Query, Source, Star, Value
from rosesql.state.roles import roles
from rosesql.state.tree import joined_fields

_UNORDERED = frozenset({"shown", "filters", "groups", "group_filters", "on", "conditions"})
_IGNORED = frozenset({"label", "name", "table", "columns", "dialect", "sql", "uses"})
_COUNTS = frozenset({"limit", "offset"})
# Many conditions of one shape can be paired in factorially many ways.
_MAX_PAIRINGS = 5_000

_Renaming = frozenset[tuple[Any, Any]]


def shape(node: Node) -> str:
    """Equal for isomorphic states. It does not record which roles share a column."""
    if isinstance(node, Field | Star | Value):
        return type(node).__name__
    parts = []
    for name, value in _structure(node).items():
        if isinstance(value, tuple):
            shapes = [shape(item) for item in value]
            value = ",".join(sorted(shapes) if name in _UNORDERED else shapes)
        if value:
            parts.append(f"{name}={shape(value) if isinstance(value, Node) else value}")
    return f"{type(node).__name__}({' '.join(parts)})"


def isomorphic(first: Query, second: Query) -> bool:
    """Whether renaming sources and columns one to one, and changing values, makes them equal."""
    if shape(first) != shape(second):
        return False
    return any(True for _ in _Matcher().pair(first, second, frozenset()))


def resemblance(first: Query, second: Query) -> float:
    """The share of roles, from 0 to 1, that have the same shape in both."""
    one, other = (
        Counter((role.kind, shape(role.element)) for role in roles(query))
        for query in (first, second)
    )
    return (one & other).total() / (one | other).total()


def _structure(node: Node) -> dict[str, Any]:
    return {
        name: value is not None if name in _COUNTS else value
        for name, value in asdict(node).items()
        if name not in _IGNORED
    }


class _Matcher:
    """Yields each renaming under which two nodes of equal shape agree."""

    def __init__(self) -> None:
        self._budget = iter(range(_MAX_PAIRINGS))

    def pair(self, one: Any, other: Any, renaming: _Renaming) -> Iterator[_Renaming]:
        if isinstance(one, Field):
            yield from _extend(renaming, (one.source, other.source), (one, other))
        elif isinstance(one, Node) and not isinstance(one, Star | Value):
            names = [(one.name, other.name)] if isinstance(one, Source) else []
            for extended in _extend(renaming, *names):
                for variant in _orientations(other):
                    mine, theirs = _structure(one), _structure(variant)
                    parts = [(name, mine[name], theirs[name]) for name in mine]
                    yield from self._all(parts, extended)
        else:
            yield renaming

    def _all(self, parts: list[tuple[str, Any, Any]], renaming: _Renaming) -> Iterator[_Renaming]:
        if not parts:
            yield renaming
            return
        (name, one, other), *rest = parts
        if not isinstance(one, tuple):
            for extended in self.pair(one, other, renaming):
                yield from self._all(rest, extended)
        elif not one or all(isinstance(item, Value) for item in one):
            yield from self._all(rest, renaming)
        else:
            for index, item in enumerate(other if name in _UNORDERED else other[:1]):
                if shape(item) == shape(one[0]) and list(islice(self._budget, 1)):
                    remaining = (name, one[1:], other[:index] + other[index + 1 :])
                    for extended in self.pair(one[0], item, renaming):
                        yield from self._all([remaining, *rest], extended)


def _orientations(node: Any) -> list[Node]:
    """A join's equality reads the same both ways."""
    fields = joined_fields(node)
    return [node, type(node)(fields[1], "=", (fields[0],))] if fields else [node]


def _extend(renaming: _Renaming, *pairs: tuple[Any, Any]) -> Iterator[_Renaming]:
    extended = renaming | set(pairs)
    if len({a for a, _ in extended}) == len({b for _, b in extended}) == len(extended):
        yield extended
