"""A join, or an IN over a nested query, that pairs columns which are no key to each other."""

from msgspec.structs import replace

from rosesql.catalog.schema import Catalog, Column, Part
from rosesql.state.columns import column_of
from rosesql.state.query import Block, Comparison, Field, Nested, Shown
from rosesql.state.tree import joined_fields
from rosesql.turns.context import Context
from rosesql.verifying.checks.problem import Problem
from rosesql.verifying.finish import join_tables


def wrong_key(block: Block, context: Context) -> Problem | None:
    catalog, graph = context.knowledge.catalog, context.knowledge.graph
    for index, source in enumerate(block.sources):
        for condition in source.on:
            one, other = (
                column_of(f, block, catalog) for f in joined_fields(condition) or (None, None)
            )
            if one and other and _mismatched(one, other, catalog):
                if not graph.distance(one.table, other.table):
                    return Problem(_message(one, other))
                rest = replace(source, on=tuple(c for c in source.on if c != condition))
                sources = (*block.sources[:index], rest, *block.sources[index + 1 :])
                return Problem(
                    _message(one, other), join_tables(replace(block, sources=sources), context)
                )
    for condition in block.filters:
        match condition:
            case Comparison(
                Field() as left, "in" | "not in", (Nested(Block(shown=(item,)) as inner),)
            ):
                one, other = (
                    column_of(left, block, catalog),
                    column_of(item.expression, inner, catalog),
                )
                if not (one and other and _mismatched(one, other, catalog)):
                    continue
                steps = graph.path([one.table], other.table) or []
                if len(steps) != 1 or not isinstance(item.expression, Field):
                    return Problem(_message(one, other))
                own, partner = steps[0].pairs[0]
                shown = (Shown(replace(item.expression, column=partner)),)
                right = replace(
                    condition,
                    left=replace(left, column=own),
                    right=(Nested(replace(inner, shown=shown)),),
                )
                filters = tuple(right if c == condition else c for c in block.filters)
                return Problem(_message(one, other), replace(block, filters=filters))
    return None


def _mismatched(one: Column, other: Column, catalog: Catalog) -> bool:
    """Columns that are not keys may be compared freely: two cities, two dates."""
    if Part.KEY not in (one.part, other.part) or not catalog.foreign_keys:
        return False
    same_name = one.name.lower() == other.name.lower() != "id"
    return not same_name and _referents(one, catalog).isdisjoint(_referents(other, catalog))


def _referents(column: Column, catalog: Catalog) -> set[tuple[str, str]]:
    return {(column.table, column.name)} | {
        (key.target, key.target_columns[key.columns.index(column.name)])
        for key in catalog.foreign_keys
        if key.table == column.table and column.name in key.columns
    }


def _message(one: Column, other: Column) -> str:
    return f"{one.table}.{one.name} is not a key to {other.table}.{other.name}."
