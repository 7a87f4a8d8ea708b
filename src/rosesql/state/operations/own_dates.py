"""Figures that share a breakdown by period, though each is counted by a date of its own."""

from typing import cast

from rosesql.state.query import Aggregate, Block, Comparison, Field, Node, Source
from rosesql.state.tree import N, find, rewrite_children


def as_dated_for(figure: Aggregate, block: Block, part: N) -> N:
    """The block, or a part of it, with the figure's date for the one by which it is grouped."""
    if not figure.dated_by:
        return part
    dates = {each.dated_by for each in find(Aggregate, block)}
    shared = next((n for n in find(Node, (*block.groups, *block.filters)) if n in dates), None)
    return redated(part, shared, figure.dated_by) if shared else part


def redated(tree: N, old: Node, new: Node) -> N:
    """Neither inside a figure, nor where the date is compared with another column."""

    def visit(node: Node) -> Node:
        is_mixed = isinstance(node, Comparison) and len(set(find(Field, node))) > 1
        if is_mixed or (node is not tree and isinstance(node, Aggregate | Block | Source)):
            return node
        return new if node == old else rewrite_children(node, visit)

    return cast(N, visit(tree))
