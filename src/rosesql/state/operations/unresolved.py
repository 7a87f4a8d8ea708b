"""Takes out of a state what was read from the data, so that the next run reads it afresh."""

from msgspec.structs import replace

from rosesql.state import query as q
from rosesql.state.tree import aggregates, find, free_sources, rewrite


def unfilled(query: q.Query) -> q.Query:
    """Which periods are empty is a fact about the data of the day."""
    return replace(query, empty_periods=()) if isinstance(query, q.Block) else query


def unresolved(block: q.Block) -> q.Block:
    def blank(node: q.Node) -> q.Node:
        if isinstance(node, q.Movement):
            return replace(node, days=None, is_searched=False)
        return replace(node, value=None) if isinstance(node, q.Pivot) else node

    if any(movement.is_searched for movement in find(q.Movement, block)):
        figures = tuple(filter(aggregates, block.shown))
        block = replace(block, shown=figures, groups=(), order=(), limit=None)
        for source in [s for s in reversed(block.sources) if s.join == "left"]:
            rest = replace(block, sources=tuple(s for s in block.sources if s != source))
            block = block if source.name in free_sources(rest) else rest
    block = rewrite(block, blank, nested=False)
    if not find(q.Pivot, block):
        return block
    shown = (q.Shown(s.expression) if find(q.Pivot, s) else s for s in block.shown)
    return replace(block, shown=tuple(dict.fromkeys(shown)))
