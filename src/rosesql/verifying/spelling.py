"""Writes each value of a plan as it is stored, and where it is stored."""

import re

from msgspec.structs import replace

from rosesql.catalog.schema import Column, Holds
from rosesql.indexing import Knowledge
from rosesql.indexing.values import Places
from rosesql.state.columns import column_of, field
from rosesql.state.query import Block, Comparison, Field, Node, Query, Value
from rosesql.state.tree import rewrite, sources_used, with_tables
from rosesql.verifying.own_blocks import rewrite_own_blocks

_EQUALITIES = ("=", "!=", "in", "not in")
_FARTHEST_JOINS = 2


def with_stored_spellings(query: Query, knowledge: Knowledge) -> Query:
    return rewrite_own_blocks(query, lambda block: _spelled(block, knowledge))


def compared_texts(
    node: Node, block: Block, knowledge: Knowledge
) -> tuple[Column, list[str]] | None:
    """The column and the texts of a condition such as `city IN ('Oslo', 'Graz')`."""
    if not isinstance(node, Comparison) or node.operator not in _EQUALITIES:
        return None
    column = column_of(node.left, block, knowledge.catalog)
    texts = [v.value for v in node.right if isinstance(v, Value) and isinstance(v.value, str)]
    if not column or column.is_date or column.profile.true or not 0 < len(texts) == len(node.right):
        return None
    is_numeric = column.is_numeric and all(text.replace(".", "").isdigit() for text in texts)
    return None if is_numeric or column.holds is Holds.OTHER else (column, texts)


def _spelled(block: Block, knowledge: Knowledge) -> Block:
    added: list[str] = []

    def spell(node: Node) -> Node:
        if not isinstance(node, Comparison) or not (
            found := compared_texts(node, block, knowledge)
        ):
            return node
        column, texts = found
        home = _home_of(texts, column, knowledge)
        spellings = [s for text in texts for s in _spellings(text, home, knowledge) or [text]]
        values = tuple(map(Value, dict.fromkeys(spellings)))
        left = node.left
        if home != column and isinstance(left, Field):
            left = replace(left, column=home.name) if home.table == column.table else field(home)
            added.extend([home.table] * (home.table != column.table))
        if node.operator in ("=", "in"):
            return Comparison(left, "in" if values[1:] else "=", values)
        return Comparison(left, "not in" if values[1:] else "!=", values)

    spelled = rewrite(block, spell, nested=False)
    if not added:
        return spelled
    roles = (replace(each, sources=()) for each in (block, spelled))
    was_used, is_used = map(sources_used, roles)
    kept = [
        source
        for at, source in enumerate(block.sources)
        if not at or source.on or source.name in is_used or source.name not in was_used
    ]
    return replace(spelled, sources=with_tables(kept, added))


def _spellings(text: str, column: Column, knowledge: Knowledge) -> list[str]:
    """The same text; else, where all values are known, the only one that it is part of or near."""
    values = knowledge.values
    if exact := values.exactly(text).get(column):
        # A column of tags holds 'vip', and also 'outage,vip'.
        longer = values.containing(text).get(column, [])
        return exact + [cell for cell in longer if exact[0] in re.split(r"[,;|](?=\S)", cell)]
    if values.lacks_text_of(column):
        return []
    close = values.containing(text).get(column) or values.nearly(text).get(column) or []
    return close if len(close) == 1 else []


def _home_of(texts: list[str], column: Column, knowledge: Knowledge) -> Column:
    """`dept_code = 'Cardiology'` means the one column near by that holds those very words."""
    values = knowledge.values
    if values.lacks_text_of(column) or any(_spellings(t, column, knowledge) for t in texts):
        return column
    for look_up in (values.exactly, values.containing):
        places: list[Places] = [look_up(text) for text in texts]
        homes = [home for home in places[0] if all(home in each for each in places)]
        key = knowledge.catalog.key_from(column)
        near = knowledge.graph.within(column.table, _FARTHEST_JOINS)
        for tables in ([key.target] if key else [], [column.table], near):
            if len(found := [home for home in homes if home.table in tables]) == 1:
                is_whole = all(_spellings(text, found[0], knowledge) for text in texts)
                return found[0] if is_whole else column
    return column
