"""Between a block's fields and the catalog's columns."""

from rosesql.catalog.schema import Catalog, Column, Table
from rosesql.state.query import Aggregate, Block, Field, Node, Star


def field(column: Column) -> Field:
    return Field(column.table, column.name)


def count_of(table: str) -> Aggregate:
    return Aggregate("count", Star(table))


def table_of(source: str, block: Block, catalog: Catalog) -> Table | None:
    table = next((s.table for s in block.sources if s.name == source), None)
    return catalog.table(table) if table else None


def column_of(node: Node | None, block: Block, catalog: Catalog) -> Column | None:
    if not isinstance(node, Field):
        return None
    table = table_of(node.source, block, catalog)
    return table.column(node.column) if table else None
