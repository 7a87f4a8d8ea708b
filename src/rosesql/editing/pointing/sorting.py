"""Sorts a whole result by one of its columns, which a client cannot do with its first rows."""

from msgspec.structs import replace

from rosesql.catalog.schema import Catalog
from rosesql.editing.pointing.blocks import expressions_shown, plain
from rosesql.errors import InputError
from rosesql.state.as_table import PREVIOUS, as_table
from rosesql.state.query import Block, Field, Ordering, Query, Shown, Source, Value
from rosesql.state.tree import first_block


def sorted_by(query: Query, column: int, descending: bool, catalog: Catalog) -> Query:
    """Missing values come last. A limit keeps its rows, so those are sorted as a table."""
    query = plain(query)
    is_whole = query.limit is None and query.offset is None
    shown = expressions_shown(query, catalog) if isinstance(query, Block) and is_whole else []
    if not shown or any(isinstance(each, Value) for each in shown[column : column + 1]):
        table, names = as_table(query, catalog)
        shown, terms = [Field(PREVIOUS, name) for name in names], first_block(table).terms
        query = Block(
            tuple(map(Shown, shown)), (Source(PREVIOUS, query=table),), terms=terms and ()
        )
    if not 0 <= column < len(shown):
        raise InputError(f"The result has {len(shown)} columns. Choose one of them.")
    return replace(
        query, order=(Ordering(shown[column], descending, None if descending else False),)
    )
