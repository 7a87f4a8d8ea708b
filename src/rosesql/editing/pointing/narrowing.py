"""Adds the filters that keep, or leave out, the rows with certain values."""

from collections.abc import Sequence

from msgspec.structs import replace

from rosesql.editing.pointing.conditions import among, period_named
from rosesql.indexing import Knowledge
from rosesql.state.columns import column_of
from rosesql.state.operations.scalars import is_missing
from rosesql.state.periods import Span, bound
from rosesql.state.query import AnyOf, Block, Bucket, Comparison, Expression, Value

Pair = tuple[Expression, Value]
_MISSING = Value(None)


def only(block: Block, pairs: Sequence[Pair]) -> Block:
    """Filters that the new ones imply make way, so that one chip stands for one column."""
    filters = list(block.filters)
    for key, value in pairs:
        if span := period_named(key, value):
            first, after = (bound(filters, span.time, sign) for sign in (">=", "<"))
            first = max(span.first, first or span.first)
            span = Span(span.time, first, min(span.after, after or span.after))
            filters = [c for c in filters if not _is_bound(c, span.time)]
            filters += span.condition.conditions
        else:
            filters = [c for c in filters if _listed(c, key, "=", "in") is None]
            filters = [c for c in filters if _excluded(c, key) is None]
            filters.append(is_missing(key) if value == _MISSING else among(key, "=", [value]))
    return replace(block, filters=tuple(dict.fromkeys(filters)), offset=None)


def without(block: Block, pairs: Sequence[Pair], knowledge: Knowledge) -> Block:
    """A row with no value is not this value, although SQL would drop it."""

    def other_than(key: Expression, values: Sequence[Value]) -> list[Expression]:
        if _MISSING in values:
            return [Comparison(key, "is not", (_MISSING,))]
        keeps = _may_be_missing(key, block, knowledge)
        return [among(key, "!=", values), *[is_missing(key)] * keeps]

    filters, (key, value) = list(block.filters), pairs[0]
    if pairs[1:] or value == _MISSING:
        tests = [test for key, value in pairs for test in other_than(key, [value])]
        return replace(block, filters=(*filters, _either(tests)))
    for at, condition in enumerate(filters):
        listed = _listed(condition, key, "in") or ()
        if value in listed and (rest := [each for each in listed if each != value]):
            filters[at] = among(key, "=", rest)
            break
        if excluded := _excluded(condition, key):
            tests = other_than(key, [*excluded, value])
            filters[at] = _either(tests if isinstance(condition, AnyOf) else tests[:1])
            break
    else:
        filters.append(_either(other_than(key, [value])))
    return replace(block, filters=tuple(filters))


def _either(tests: Sequence[Expression]) -> Expression:
    return AnyOf(tuple(tests)) if tests[1:] else tests[0]


def _listed(condition: Expression, key: Expression, *operators: str) -> list[Value] | None:
    if not isinstance(condition, Comparison) or condition.left != key:
        return None
    values = [each for each in condition.right if isinstance(each, Value)]
    is_plain = condition.operator in operators and len(values) == len(condition.right)
    return values if is_plain else None


def _excluded(condition: Expression, key: Expression) -> list[Value] | None:
    if isinstance(condition, AnyOf) and condition.conditions[1:] == (is_missing(key),):
        condition = condition.conditions[0]
    return _listed(condition, key, "!=", "not in")


def _may_be_missing(key: Expression, block: Block, knowledge: Knowledge) -> bool:
    column = column_of(key.time if isinstance(key, Bucket) else key, block, knowledge.catalog)
    is_outer = any(source.join != "inner" for source in block.sources)
    return is_outer or not column or knowledge.values.may_be_null(column)


def _is_bound(condition: Expression, time: Expression) -> bool:
    is_own = isinstance(condition, Comparison)
    return is_own and any(bound([condition], time, sign) for sign in (">=", "<"))
