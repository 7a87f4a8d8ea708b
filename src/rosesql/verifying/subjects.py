"""Whose column is shown, and whose rows are counted. A small model takes a neighbouring table's."""

from msgspec.structs import replace

from rosesql.linking.mentions import Loose, Name
from rosesql.state.columns import column_of
from rosesql.state.query import (
    Aggregate,
    Block,
    Comparison,
    Expression,
    Field,
    Nested,
    Query,
    Shown,
    Star,
)
from rosesql.state.tree import find, sources_used, substituted, with_tables
from rosesql.turns.context import Context
from rosesql.turns.history import Plan
from rosesql.verifying.joins import with_sources
from rosesql.verifying.mentions import names_a_column


def with_own_columns(plan: Query, context: Context) -> Query:
    """After a question about ships, "their names" are not those of the sailors."""
    links, block, base = context.links, Plan(plan).block, context.base
    if not block or not base or block.groups or links.all(Loose):
        return plan
    catalog, said = context.knowledge.catalog, links.all(Name)
    rows = catalog[block.sources[0].name]
    known = base.tables.union([rows.name], *(name.tables for name in said))
    own = {
        field: Field(rows.name, column.name)
        for field in find(Field, block.shown)
        if field.source not in known and rows.name in base.tables
        if (column := rows.column(field.column)) and any(names_a_column(n, field) for n in said)
    }
    shown = tuple(substituted(item, own) for item in block.shown)
    return with_sources(replace(block, shown=shown)) if own else plan


def with_counted_children(plan: Query, context: Context) -> Query:
    """A count of ships for each ship is 1. What is spoken of and refers to them was meant."""
    block, knowledge = Plan(plan).block, context.knowledge
    counts = {a for a in find(Aggregate, plan) if isinstance(a.argument, Star)}
    if not block or len(counts) != 1:
        return plan
    [count] = counts
    keys = (column_of(group, block, knowledge.catalog) for group in block.groups)
    rows = sources_used(count)
    if not any(key and key.unique and [key.table] == rows for key in keys):
        return plan
    graph, earlier = knowledge.graph, context.dependency.turn
    children = {step.end for step in graph.steps_from(rows[0]) if graph.multiplies(step)}
    named = {name.table for name in context.links.all(Name)}
    match [*(children & named or children.intersection(earlier.tables if earlier else ()))]:
        case [child] if child != rows[0]:
            counted = substituted(block, {count: Aggregate("count", Star(child))})
            return replace(counted, sources=with_tables(block.sources, [child]))
    return plan


def with_linking_keys(plan: Query, context: Context) -> Query:
    """`x IN (SELECT x FROM other)` tests nothing unless both tables have x. Their key does."""
    if not (block := Plan(plan).block):
        return plan
    catalog, graph = context.knowledge.catalog, context.knowledge.graph
    rows, mended = block.sources[0].name, dict[Expression, Expression]()
    for test in block.filters:
        match test:
            case Comparison(
                Field(_, name),
                "in" | "not in",
                (Nested(Block((Shown(item),), (other, *_)) as inner),),
            ) if isinstance(item, Field) and item.column == name and other.table:
                steps = [s for s in graph.steps_from(rows) if s.end == other.table]
                holders = [t for t in (rows, other.table) if catalog[t].column(name)]
                is_the_rows_own = item.source == rows and not inner.sources[1:]
                if len(steps) == 1 == len(steps[0].pairs) and (
                    is_the_rows_own or len(holders) == 1
                ):
                    own, partner = steps[0].pairs[0]
                    keys = replace(inner, shown=(Shown(Field(other.name, partner)),))
                    mended[test] = replace(test, left=Field(rows, own), right=(Nested(keys),))
    filters = tuple(mended.get(test, test) for test in block.filters)
    return with_sources(replace(block, filters=filters)) if mended else plan
