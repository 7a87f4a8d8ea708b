"""Holds earlier turns against the tables as they are now."""

from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from typing import Any

import msgspec

from rosesql.deciding.memory import Memory
from rosesql.deciding.options import Alternative
from rosesql.indexing import Knowledge
from rosesql.state.describe import listing
from rosesql.state.paths import without_paths
from rosesql.state.query import Block, Definition, Field, Node, Source, Star
from rosesql.state.tree import find
from rosesql.turns.history import Turn
from rosesql.turns.preferences import Preferences

_ROW_NUMBERS = ("rowid", "oid", "_rowid_")

Place = tuple[str, str]
"""A table, and one of its columns. With "" for the column, the table itself."""


class Outline(msgspec.Struct, frozen=True):
    columns: dict[str, tuple[str, ...]]
    """Those that can be read, by table."""
    views: tuple[str, ...]
    hidden: tuple[Place, ...]
    glossary: str
    """Where its file is, or would be."""


def outline_of(knowledge: Knowledge) -> Outline:
    tables = knowledge.catalog.tables
    return Outline(
        {table.name: tuple(column.name for column in table.columns) for table in tables},
        tuple(table.name for table in tables if table.is_view),
        tuple(sorted(knowledge.glossary.hidden)),
        str(path.absolute()) if (path := knowledge.glossary.path) else "",
    )


def places_in(node: Node, outline: Outline | None = None) -> set[Place]:
    """With `outline`, also the columns that a star shows."""
    node = without_paths(node)
    defined = {definition.name for definition in find(Definition, node, nested=True)}
    sources = find(Source, node, nested=True)
    tables = {s.name: s.table for s in sources if s.table and s.table not in defined}
    fields = find(Field, node, nested=True)
    if not sources:
        tables = {field.source: field.source for field in fields}
    places = {(table, "") for table in tables.values()}
    places |= {(tables[f.source], f.column) for f in fields if f.source in tables}
    places |= {place for source in sources if source.verbatim for place in source.verbatim.uses}
    for block in find(Block, node, nested=True):
        stars = {s.expression.source for s in block.shown if isinstance(s.expression, Star)}
        for source in block.sources:
            if outline and source.table and not stars.isdisjoint({None, source.name}):
                places |= {(source.table, name) for name in outline.columns.get(source.table, ())}
    return places


@lru_cache(maxsize=10_000)
def _named_in(node: Node) -> frozenset[Place]:
    """Each turn looks at all those before it."""
    return frozenset(places_in(node))


def missing(places: Iterable[Place], outline: Outline) -> list[Place]:
    """A table that is gone stands for all of its columns."""
    gone = {
        (table, column if table in outline.columns else "")
        for table, column in places
        if table not in outline.columns
        or column not in ("", *outline.columns[table], *_ROW_NUMBERS)
    }
    return sorted(gone)


def misfits(uses: Iterable[Iterable[Place]], outline: Outline) -> list[str]:
    """`uses` has the places of each turn."""
    turns: dict[Place, list[str]] = {}
    for number, places in enumerate(uses, start=1):
        for place in missing(places, outline):
            turns.setdefault(place, []).append(str(number))
    return [
        f"{say_gone(place, outline)}, so {'turns' if numbers[1:] else 'turn'} {listing(numbers)} "
        "cannot be run again or built on."
        for place, numbers in turns.items()
    ]


def say_gone(place: Place, outline: Outline) -> str:
    table, column = place
    if any(place in (each, (each[0], "")) for each in outline.hidden):
        return f"The glossary now hides {table}.{column}".removesuffix(".")
    return f"The column {table}.{column} is gone" if column else f"The table {table} is gone"


def fitted(memory: Memory, outline: Outline) -> Memory:
    """The history starts after the last turn that no longer fits."""

    def fits(*nodes: Node) -> bool:
        return not any(missing(_named_in(node), outline) for node in nodes)

    def is_sound(turn: Turn) -> bool:
        return fits(turn.state.query, turn.plan.query)

    def meanings(pairs: tuple[Any, ...]) -> tuple[Any, ...]:
        return tuple(pair for pair in pairs if fits(pair[1]))

    def preferences(chosen: Preferences) -> Preferences:
        return replace(chosen, meanings=meanings(chosen.meanings), metrics=meanings(chosen.metrics))

    def turn(old: Turn) -> Turn:
        return old if not old.before or fits(old.before) else replace(old, before=None)

    def options(all_of: Iterable[Alternative]) -> tuple[Alternative, ...]:
        """All or none, since each is chosen by its number."""
        if not all(is_sound(option.candidate.turn) for option in all_of):
            return ()
        return tuple(
            Alternative(
                o.label,
                replace(o.candidate, turn=turn(o.candidate.turn)),
                preferences(o.preferences),
            )
            for o in all_of
        )

    start = max((at + 1 for at, old in enumerate(memory.turns) if not is_sound(old)), default=0)
    has_last, unsettled = start < len(memory.turns), memory.unsettled
    return Memory(
        turns=tuple(map(turn, memory.turns[start:])),
        preferences=tuple(map(preferences, memory.preferences[start:])),
        last=memory.last if has_last else None,
        passed_over=options(memory.passed_over) if has_last else (),
        options=options(memory.options),
        asked_back=memory.asked_back,
        unsettled=turn(unsettled) if unsettled and is_sound(unsettled) else None,
        metrics=meanings(memory.metrics),
        pending=memory.pending,
    )


def carried_over(memory: Memory, knowledge: Knowledge) -> Memory:
    """For a database that has changed since. What was offered must be run again."""

    def unrun(options: Iterable[Alternative]) -> tuple[Alternative, ...]:
        return tuple(replace(o, candidate=replace(o.candidate, result=None)) for o in options)

    memory = fitted(memory, outline_of(knowledge))
    return replace(memory, options=unrun(memory.options), passed_over=unrun(memory.passed_over))
