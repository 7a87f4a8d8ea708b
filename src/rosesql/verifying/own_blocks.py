"""The blocks that a reader wrote, as against an earlier result that it only builds on."""

from collections.abc import Callable
from typing import cast

from rosesql.state.as_table import PREVIOUS
from rosesql.state.query import Block, Node, Query, Source
from rosesql.state.tree import children, rewrite_children


def rewrite_own_blocks(query: Query, change: Callable[[Block], Query]) -> Query:
    def visit(node: Node) -> Node:
        if is_earlier_result(node):
            return node
        node = rewrite_children(node, visit)
        return change(node) if isinstance(node, Block) else node

    return cast(Query, visit(query))


def own_blocks(node: Node) -> list[Block]:
    if is_earlier_result(node):
        return []
    inner = [block for child in children(node) for block in own_blocks(child)]
    return [node, *inner] if isinstance(node, Block) else inner


def is_earlier_result(node: Node) -> bool:
    return isinstance(node, Source) and node.name == PREVIOUS and not node.table
