"""Orders inner joins so that each $lookup has an index. Without one, it scans for every row."""

from collections.abc import Callable, Sequence

from rosesql.sources.mongodb.layout import Layout
from rosesql.state.query import Expression, Source
from rosesql.state.tree import joined_fields

_INDEXED, _SCANNED, _UNRELATED = 0, 1, 100


def join_order(
    sources: Sequence[Source],
    conditions: Sequence[Expression],
    table_of: Callable[[Source], Layout | None],
) -> list[Source]:
    """As written, unless another order scans less. Nothing moves past a left join."""
    count = next((n for n, source in enumerate(sources) if source.join != "inner"), len(sources))
    pairs = [pair for condition in conditions if (pair := joined_fields(condition))]
    steps = [*pairs, *((second, first) for first, second in pairs)]

    def cost(source: Source, earlier: list[Source]) -> int:
        names, table = {each.name for each in earlier}, table_of(source)
        keys = [to.column for at, to in steps if at.source in names and to.source == source.name]
        if table and any(map(table.is_indexed, keys)):
            return _INDEXED
        return _SCANNED if keys else _UNRELATED

    def starting_at(first: Source) -> tuple[int, list[Source]]:
        total, order = 0, [first]
        while rest := [source for source in sources[:count] if source not in order]:
            best = min(rest, key=lambda source: cost(source, order))
            total += cost(best, order)
            order.append(best)
        return total, order

    _, order = min(map(starting_at, sources[:count]), key=lambda plan: plan[0])
    return [*order, *sources[count:]]
