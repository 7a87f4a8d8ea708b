"""What pointing needs to know about a block: its columns, its joins, and what its groups settle."""

from collections.abc import Collection, Iterable

from msgspec.structs import replace

from rosesql.catalog.schema import Catalog
from rosesql.state.columns import table_of
from rosesql.state.query import Block, Expression, Field, Output, Query, Source, Star
from rosesql.state.tree import find, joined_fields, sources_used


def plain(query: Query) -> Query:
    """With no filled periods, and no column named by a position that an edit could shift."""
    if not isinstance(query, Block):
        return query
    shown = [item.expression for item in query.shown]

    def named(key: Expression) -> Expression:
        if not isinstance(key, Output) or any(isinstance(e, Star) for e in shown[: key.position]):
            return key
        return shown[key.position - 1] if key.position <= len(shown) else key

    order = tuple(replace(each, expression=named(each.expression)) for each in query.order)
    return replace(query, groups=tuple(map(named, query.groups)), order=order, empty_periods=())


def expressions_shown(block: Block, catalog: Catalog) -> list[Expression]:
    """One for each column of the result. None at all if a star's columns are unknown."""
    shown: list[Expression] = []
    for expression in (item.expression for item in block.shown):
        if not isinstance(expression, Star):
            shown.append(expression)
            continue
        for name in (s.name for s in block.sources if expression.source in (None, s.name)):
            if not (table := table_of(name, block, catalog)):
                return []
            shown += (Field(name, column.name) for column in table.columns)
    return shown


def is_settled(
    expression: Expression, keys: Iterable[Expression], block: Block, catalog: Catalog
) -> bool:
    """Whether it has one value for each value of the keys, as a name has for an id."""
    known = set(keys)
    pairs = [p for source in block.sources for c in source.on if (p := joined_fields(c))]
    settled: set[str] = set()
    for _ in block.sources:
        for name in (source.name for source in block.sources):
            known |= {field for pair in pairs if not known.isdisjoint(pair) for field in pair}
            table = table_of(name, block, catalog)
            if table and table.identity and {Field(name, c.name) for c in table.identity} <= known:
                known |= {Field(name, column.name) for column in table.columns}
                settled.add(name)
    if isinstance(expression, Star):
        return settled >= {s.name for s in block.sources if expression.source in (None, s.name)}
    return expression in known or set(find(Field, expression)) <= known


def without_idle_joins(block: Block, needed: Collection[str]) -> Block:
    for source in reversed(block.sources):
        if source.name not in needed and (shorter := without_source(block, source)):
            return without_idle_joins(shorter, needed)
    return block


def without_source(block: Block, source: Source) -> Block | None:
    """None unless no role uses it, and it hangs on the others by one key."""
    roles, others = replace(block, sources=()), [s for s in block.sources if s is not source]
    shows_all = Star() in (item.expression for item in block.shown)
    if not others or shows_all or source.name in sources_used(roles, nested=True):
        return None
    leaning = [other for other in others if source.name in sources_used(other, nested=True)]
    if source is not block.sources[0]:
        is_keyed = bool(source.on) and source.join in ("inner", "left")
        is_leaf = is_keyed and not leaning and len(sources_used(source.on)) == 2
        return replace(block, sources=tuple(others)) if is_leaf else None
    second = others[0]
    if leaning != [second] or second.join != "inner" or not all(map(joined_fields, second.on)):
        return None
    return replace(block, sources=(replace(second, on=()), *others[1:]))
