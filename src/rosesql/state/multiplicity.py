"""How a block's sources hang together, and whose rows its joins repeat."""

from collections import defaultdict
from collections.abc import Collection

from msgspec.structs import replace

from rosesql.catalog.schema import Catalog
from rosesql.state.columns import table_of
from rosesql.state.query import Block, Field
from rosesql.state.tree import free_sources, joined_fields


def repeated_sources(block: Block, catalog: Catalog) -> set[str]:
    """A row is repeated, within its group, unless it decides the row of every other source."""
    tables = {s.name: t for s in block.sources if (t := table_of(s.name, block, catalog))}
    repeated = set()
    for start in tables:
        decided = {start}
        while True:
            known: dict[str, set[str]] = defaultdict(set)
            for one, other in join_pairs(block):
                if one.source in decided:
                    known[other.source].add(other.column)
            for key in block.groups:
                if isinstance(key, Field):
                    known[key.source].add(key.column)
            more = {
                name
                for name, table in tables.items()
                if any(c.unique and c.name in known[name] for c in table.columns)
                or (table.primary_key and known[name] >= set(table.primary_key))
            }
            if more <= decided:
                break
            decided |= more
        if decided != set(tables):
            repeated.add(start)
    return repeated


def join_pairs(block: Block) -> list[tuple[Field, Field]]:
    """The columns that the joins equate, each way round."""
    pairs = [p for s in block.sources for condition in s.on if (p := joined_fields(condition))]
    return [*pairs, *((other, one) for one, other in pairs)]


def with_parents(start: str, block: Block, catalog: Catalog) -> set[str]:
    """A source, and all that its foreign keys lead to."""
    tables, found = {source.name: source.table for source in block.sources}, {start}
    for _ in block.sources:
        found |= {
            other.source
            for own, other in join_pairs(block)
            for key in (
                catalog.keys_of(tables.get(own.source) or "") if own.source in found else ()
            )
            if key.target == tables.get(other.source)
            and (own.column, other.column) in zip(key.columns, key.target_columns, strict=True)
        }
    return found


def is_tree(block: Block, catalog: Catalog) -> bool:
    """Whether it stands alone, and each source is a table that hangs on one before it."""
    names = [source.name for source in block.sources]
    return not free_sources(block) and all(
        table_of(source.name, block, catalog)
        and source.join in ("inner", "left")
        and (not at or any(map(joined_fields, source.on)))
        and len(partners := free_sources(*source.on) - {source.name}) == min(at, 1)
        and partners <= set(names[:at])
        for at, source in enumerate(block.sources)
    )


def path(block: Block, start: str, end: str) -> list[str]:
    """The sources from one to the other, in a tree."""
    paths = {start: [start]}
    for _ in block.sources:
        for one, other in join_pairs(block):
            if one.source in paths:
                paths.setdefault(other.source, [*paths[one.source], other.source])
    return paths[end]


def cut_to(names: Collection[str], block: Block) -> Block:
    """With only these sources of a tree, and the conditions that are about no others."""
    first, *rest = (source for source in block.sources if source.name in names)
    filters = tuple(c for c in (*first.on, *block.filters) if free_sources(c) <= set(names))
    return replace(block, sources=(replace(first, join="inner", on=()), *rest), filters=filters)
