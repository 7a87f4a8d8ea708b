"""The names and positions of a query's result columns."""

from collections.abc import Callable

from sqlglot import exp

from rosesql.errors import StateError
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


def position_of(item: exp.Expr, combined: exp.SetOperation, names: list[str]) -> int:
    """Which result column, from 1, an ORDER BY item after a set operation means."""
    if item.is_int and 0 < int(item.to_py()) <= len(names):
        return int(item.to_py())
    lowered = [name.lower() for name in names]
    if isinstance(item, exp.Column) and not item.table and item.name.lower() in lowered:
        return lowered.index(item.name.lower()) + 1
    for side in combined.find_all(exp.Select):
        for position, shown in enumerate(side.expressions, 1):
            if item == shown.unalias() or (
                isinstance(item, exp.Column) and item.name == shown.alias
            ):
                return position
    raise StateError(f"ORDER BY {item.sql()} names no column of the result. Show it, or drop it.")
