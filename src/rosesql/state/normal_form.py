"""Gives each condition one home, however the SQL was written."""

from msgspec.structs import replace

from rosesql.state.query import Block, Expression
from rosesql.state.tree import joined_fields


def place_join_conditions(block: Block) -> Block:
    """Equalities between two sources become joins, and all other conditions become filters.

    With an outer join, a condition's place is part of its meaning, so nothing moves.
    """
    if any(source.join != "inner" for source in block.sources):
        return block
    position = {source.name: index for index, source in enumerate(block.sources)}
    joins: list[list[Expression]] = [[] for _ in block.sources]
    filters = []
    for condition in (*(c for source in block.sources for c in source.on), *block.filters):
        fields = joined_fields(condition)
        if fields and all(field.source in position for field in fields):
            joins[max(position[field.source] for field in fields)].append(condition)
        else:
            filters.append(condition)
    sources = tuple(replace(s, on=tuple(on)) for s, on in zip(block.sources, joins, strict=True))
    return replace(block, sources=sources, filters=tuple(filters))
