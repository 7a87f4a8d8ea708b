"""Joins come from the key graph, not from the model."""

from collections.abc import Callable, Iterable

from msgspec.structs import replace

from rosesql.catalog.joins import JoinGraph, Step
from rosesql.errors import RoseSQLError
from rosesql.state.query import Block, Comparison, Expression, Field, Source
from rosesql.state.tree import find, sources_used

Discount = Callable[[Step], float]


class NoJoinError(RoseSQLError):
    def __init__(self, one: str, other: str) -> None:
        super().__init__(
            f"No key links {one} with {other}, so they cannot be asked about together."
        )


def with_sources(block: Block, extra: Iterable[str] = ()) -> Block:
    """A plan's block, with just the tables that its roles use. They are not joined yet."""
    roles = replace(block, sources=())
    used = sources_used(roles)
    subject = [block.sources[0].name]
    tables = dict.fromkeys([*subject, *used, *extra])
    return replace(block, sources=tuple(Source(table, table) for table in tables))


def connect(block: Block, graph: JoinGraph, discount: Discount) -> Block:
    """Join each table that has no condition, through other tables where it takes them."""
    if all(source.on or not source.table for source in block.sources[1:]):
        return block
    tables = [source.table for source in block.sources]
    if len(set(tables)) < len(tables) and not any(source.on for source in block.sources):
        raise NoJoinError(str(max(tables, key=tables.count)), "itself")
    joined = {block.sources[0].name: block.sources[0]}
    waiting = list(block.sources[1:])
    while waiting:
        ready = next((s for s in waiting if _can_follow(s, joined)), None)
        for source in [ready] if ready else _nearest(waiting, joined, graph, discount):
            joined[source.name] = source
        waiting = [source for source in waiting if source.name not in joined]
    return replace(block, sources=tuple(joined.values()))


def _can_follow(source: Source, joined: dict[str, Source]) -> bool:
    names = {field.source for field in find(Field, source.on)} - {source.name}
    return not source.table or (bool(names) and names <= set(joined))


def _nearest(
    waiting: list[Source], joined: dict[str, Source], graph: JoinGraph, discount: Discount
) -> list[Source]:
    """The sources on the way to the waiting table that is closest."""
    names = {s.table: s.name for s in reversed(joined.values()) if s.table}
    paths = (graph.path(names, source.table or "", discount) for source in waiting)
    steps = min(filter(None, paths), key=len, default=None)
    if not steps:
        raise NoJoinError(next(iter(joined)), waiting[0].table or waiting[0].name)
    wanted = {source.table: source for source in waiting}
    sources = []
    for step in steps:
        source = wanted.get(step.end) or Source(step.end, step.end, join=wanted[steps[-1].end].join)
        names[step.end] = source.name
        sources.append(
            replace(source, on=key_conditions(step, names[step.start], source.name) + source.on)
        )
    return sources


def key_conditions(step: Step, start: str, end: str) -> tuple[Expression, ...]:
    return tuple(Comparison(Field(start, a), "=", (Field(end, b),)) for a, b in step.pairs)
