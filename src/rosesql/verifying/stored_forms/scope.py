"""A walk over a plan that knows which column each field is."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import cast

from rosesql.catalog.schema import Column, Table
from rosesql.state.query import Block, Converted, Definition, Field, Live, Node, Query
from rosesql.state.tree import N, find, rewrite_children
from rosesql.turns.context import Context
from rosesql.verifying.own_blocks import is_earlier_result


@dataclass(frozen=True)
class Scope:
    """The stored table behind each source in sight."""

    tables: Mapping[str, Table | None]

    def column(self, node: Node | None) -> Column | None:
        if not isinstance(node, Field):
            return None
        table = self.tables.get(node.source)
        return table.column(node.column) if table else None


def rewrite_in_scope(
    query: N, context: Context, change: Callable[[Node, Scope], Node], whole: bool = False
) -> N:
    """Children first. What is converted already is entered only if `whole`."""
    defined = {definition.name for definition in find(Definition, query, nested=True)}

    def table(name: str | None) -> Table | None:
        return context.knowledge.catalog.table(name) if name and name not in defined else None

    def visit(node: Node, scope: Scope) -> Node:
        if is_earlier_result(node) or (isinstance(node, Converted | Live) and not whole):
            return node
        if isinstance(node, Block):
            scope = Scope({**scope.tables, **{s.name: table(s.table) for s in node.sources}})
        return change(rewrite_children(node, lambda child: visit(child, scope)), scope)

    return cast(N, visit(query, Scope({})))


def columns_used(query: Query, context: Context) -> set[Column]:
    found = set[Column]()

    def note(node: Node, scope: Scope) -> Node:
        found.update(filter(None, [scope.column(node)]))
        return node

    rewrite_in_scope(query, context, note, whole=True)
    return found
