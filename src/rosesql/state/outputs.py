"""The names of a query's result columns."""

from collections.abc import Callable

from rosesql.state.query import Field, Query, Star
from rosesql.state.tree import first_block


def output_names(query: Query, columns_of: Callable[[str], list[str]]) -> list[str]:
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
                nested = output_names(source.query, table_columns) if source.query else None
                names += nested or table_columns(source.table or "")
    return names
