"""Rewrites the typed operations as plain states, which every dialect can then be given."""

from rosesql.state.operations.labels import labelled
from rosesql.state.operations.layers import WINDOWS, in_layers
from rosesql.state.operations.partial_periods import like_with_like
from rosesql.state.operations.period_ends import at_period_ends
from rosesql.state.operations.scalars import SCALARS, as_formulas
from rosesql.state.query import Aggregate, Block, Node, Query
from rosesql.state.tree import find, rewrite_blocks


def has_operations(node: Node, nested: bool = True) -> bool:
    return any(
        isinstance(part, SCALARS + WINDOWS)
        or (
            isinstance(part, Aggregate) and (part.function == "median" or part.rows or part.at_last)
        )
        or (isinstance(part, Block) and (part.limit_within or part.empty_periods or part.every))
        for part in find(Node, node, nested)
    )


def without_operations(query: Query) -> Query:
    def rewritten(block: Block) -> Query:
        is_plain = not has_operations(block, nested=False)
        return block if is_plain else in_layers(like_with_like(labelled(block)))

    if not has_operations(query):
        return query
    return as_formulas(rewrite_blocks(rewrite_blocks(query, rewritten), at_period_ends))
