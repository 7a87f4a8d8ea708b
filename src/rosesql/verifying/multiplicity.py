"""Which sources have their rows repeated by a block's joins."""

from collections import defaultdict

from rosesql.indexing import Knowledge
from rosesql.state.columns import table_of
from rosesql.state.query import Block, Field
from rosesql.state.tree import joined_fields


def repeated_sources(block: Block, knowledge: Knowledge) -> set[str]:
    """A row is repeated, within its group, unless it decides the row of every other source."""
    pairs = [p for s in block.sources for condition in s.on if (p := joined_fields(condition))]
    tables = {s.name: t for s in block.sources if (t := table_of(s.name, block, knowledge.catalog))}
    repeated = set()
    for start in tables:
        decided = {start}
        while True:
            known: dict[str, set[str]] = defaultdict(set)
            for one, other in (*pairs, *((b, a) for a, b in pairs)):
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
