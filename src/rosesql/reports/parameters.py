"""The parts of a query that a rerun may change. Saved files rely on the names given here."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, count
from typing import Any, Literal

from msgspec.structs import astuple, replace

from rosesql.catalog.names import singular, words
from rosesql.state.operations.labels import free_name
from rosesql.state.periods import as_day, as_span, span_of
from rosesql.state.query import (
    AllOf,
    Block,
    Comparison,
    Expression,
    Field,
    Live,
    Node,
    Query,
    Source,
    Value,
)
from rosesql.state.tree import children, rewrite

Kind = Literal["period", "day", "values", "bound", "limit"]

_LIMIT = Value("limit")
_DAY_ENDINGS = {">=": "from", ">": "after", "<": "before", "<=": "until"}
_ENDINGS = {
    ">=": "at_least", ">": "above", "<": "below", "<=": "at_most",
    "!=": "not", "not in": "not", "like": "like", "not like": "not_like",
    "between": "between", "not between": "not_between",
}  # fmt: skip


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: Kind
    node: Expression
    """The condition, wherever in the query it stands; for the limit, a mark."""
    subject: Expression
    values: tuple[Any, ...]


def parameters_of(query: Query) -> list[Parameter]:
    found: list[Parameter] = []
    taken = {"limit", "today"}
    for node in dict.fromkeys(_conditions(_paired(query))):
        tests = [test for test in (*children(node), node) if _is_settable(test)]
        first = tests[0]
        assert isinstance(first, Comparison)
        values = tuple(v.value for t in tests for v in astuple(t)[2])
        kind = _kind(node, first.operator, values)
        ending = {"period": {}, "day": _DAY_ENDINGS}.get(kind, _ENDINGS).get(first.operator, "")
        taken.add(name := next(n for n in _names(first.left, ending) if n not in taken))
        found.append(Parameter(name, kind, node, first.left, values))
    if query.limit is not None:
        found.append(Parameter("limit", "limit", _LIMIT, _LIMIT, (query.limit,)))
    return found


def filled(query: Query, changes: Mapping[Expression, Any]) -> Query:
    """All at once, so that two periods can swap. The limit's mark stands for a number."""

    def visit(part: Any) -> Any:
        if isinstance(part, tuple):
            return tuple(map(visit, part))
        if not isinstance(part, Node) or isinstance(part, Value) or _is_excluding(part):
            return part
        if isinstance(part, Comparison | AllOf) and part in changes:
            return changes[part]
        if isinstance(part, AllOf) and _is_period(part):
            return part
        return type(part)(*map(visit, astuple(part)))

    changed: Query = rewrite(visit(_paired(query)), _unpaired)
    return replace(changed, limit=changes.get(_LIMIT, query.limit))


def _conditions(node: Node) -> Iterator[Expression]:
    if isinstance(node, Comparison | AllOf) and (_is_period(node) or _is_settable(node)):
        yield node
    elif not _is_excluding(node):
        for child in children(node):
            yield from _conditions(child)


def _is_excluding(node: Node) -> bool:
    """That is the glossary's to say."""
    return isinstance(node, Live) and bool(node.phrase)


def _is_period(node: Expression) -> bool:
    return bool(as_span(node))


def _is_settable(node: Node) -> bool:
    return (
        isinstance(node, Comparison)
        and node.operator not in ("is", "is not")
        and bool(node.right)
        and all(isinstance(side, Value) and side.value is not None for side in node.right)
    )


def _kind(node: Expression, operator: str, values: tuple[Any, ...]) -> Kind:
    are_days = all(str(as_day(value)) == value != "None" for value in values)
    if are_days and (isinstance(node, AllOf) or operator in ("=", "between")):
        return "period"
    if are_days and operator in _DAY_ENDINGS:
        return "day"
    return "values" if operator in ("=", "!=", "in", "not in") else "bound"


def _names(subject: Expression, ending: str) -> Iterator[str]:
    own = words(free_name(subject, ())) or ["value"]
    owner = singular("_".join(words(subject.source))) if isinstance(subject, Field) else ""
    # "name" alone would not say whose.
    parts = [owner, *own] if list(own) in (["name"], ["title"], ["id"]) else own
    plain = "_".join(filter(None, [*parts, ending]))
    return chain([plain], (f"{plain}_{number}" for number in count(2)))


def _paired(query: Query) -> Query:
    """With the two ends of each date range as one condition."""

    def pair(conditions: tuple[Expression, ...]) -> tuple[Expression, ...]:
        tests = [c for c in conditions if isinstance(c, Comparison)]
        for time in dict.fromkeys(test.left for test in tests):
            if span := span_of(tests, time):
                first, after = span.condition.conditions
                rest = (c for c in conditions if c != after)
                conditions = tuple(span.condition if c == first else c for c in rest)
        return conditions

    def change(node: Node) -> Node:
        match node:
            case Block():
                return replace(node, filters=pair(node.filters))
            case Source():
                return replace(node, on=pair(node.on))
            case AllOf(conditions) if not _is_period(node):
                return AllOf(pair(conditions))
        return node

    return rewrite(query, change)


def _unpaired(node: Node) -> Node:
    if not isinstance(node, Block):
        return node
    ends = (c.conditions if isinstance(c, AllOf) and _is_period(c) else (c,) for c in node.filters)
    return replace(node, filters=tuple(chain.from_iterable(ends)))
