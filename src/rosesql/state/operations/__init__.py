"""Rewrites the typed operations as plain states, which every dialect can then be given."""

from rosesql.state.operations.labels import labelled
from rosesql.state.operations.layers import WINDOWS, in_layers
from rosesql.state.operations.scalars import SCALARS, as_formulas
from rosesql.state.query import Aggregate, Block, Node, Query
from rosesql.state.tree import find, rewrite_blocks


def has_operations(node: Node, nested: bool = True) -> bool:
    return any(
        isinstance(part, SCALARS + WINDOWS)
        or (isinstance(part, Aggregate) and part.function == "median")
        or (isinstance(part, Block) and (part.limit_within or part.empty_periods))
        for part in find(Node, node, nested)
    )


def without_operations(query: Query) -> Query:
    def rewritten(block: Block) -> Query:
        return in_layers(labelled(block)) if has_operations(block, nested=False) else block

    return as_formulas(rewrite_blocks(query, rewritten)) if has_operations(query) else query
