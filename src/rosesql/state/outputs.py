"""The names of a query's result columns."""

import re
from collections.abc import Callable, Sequence

from rosesql.errors import StateError
from rosesql.state.identifiers import needs_quotes
from rosesql.state.query import Aggregate, Block, Expression, Field, Query, Source, Star
from rosesql.state.tree import first_block

ColumnsOf = Callable[[str], list[str]]

# Engines cut a longer name, so two might become one.
_LONGEST = 50


def output_names(query: Query, columns_of: ColumnsOf) -> list[str]:
    """An expression with no label has the empty name."""
    defined = {definition.name: definition for definition in query.definitions}

    def table_columns(table: str) -> list[str]:
        if definition := defined.pop(table, None):
            names = list(definition.columns) or output_names(definition.query, table_columns)
            defined[table] = definition
            return names
        return columns_of(table)

    block, names = first_block(query), []
    for item in block.shown:
        if not isinstance(item.expression, Star):
            own = item.expression.column if isinstance(item.expression, Field) else ""
            names.append(item.label or own)
            continue
        for source in block.sources:
            if item.expression.source in (None, source.name):
                names += source_columns(source, table_columns)
    return names


def computed_columns(query: Query, width: int) -> set[int]:
    """The places in the result that may hold something other than a stored value."""
    block = first_block(query)
    is_direct = isinstance(query, Block) and not query.definitions
    is_direct = is_direct and all(source.table for source in block.sources)

    def is_stored(node: Expression | None) -> bool:
        if isinstance(node, Aggregate) and node.function in ("min", "max"):
            return is_stored(node.argument)
        return is_direct and isinstance(node, Field | Star)

    computed = {at for at, item in enumerate(block.shown) if not is_stored(item.expression)}
    return set(range(width)) if computed and len(block.shown) != width else computed


def source_columns(source: Source, columns_of: ColumnsOf) -> list[str]:
    if source.verbatim and not source.verbatim.columns:
        raise StateError("The columns of this SQL are not known yet. Run it first.")
    if source.verbatim:
        return plain_names(source.verbatim.columns)
    nested = output_names(source.query, columns_of) if source.query else None
    return nested or columns_of(source.table or "")


def plain_names(headings: Sequence[str]) -> list[str]:
    """Distinct words that need no quotes. A heading that is one already stays as it is."""
    names: list[str] = []
    for position, heading in enumerate(headings):
        word = re.sub(r"\W+", "_", heading)[:_LONGEST].strip("_") or "value"
        if word[0].isdigit() or (word.isascii() and needs_quotes(word, "sqlite")):
            word = f"the_{word}"
        later = headings[position + 1 :] if word != heading else ()
        taken, name, number = {other.lower() for other in (*names, *later)}, word, 1
        while name.lower() in taken:
            number += 1
            name = f"{word}_{number}"
        names.append(name)
    return names
