"""A median as the average of the middle rows, for engines that have no exact median."""

from rosesql.state.operations.layers import partition
from rosesql.state.operations.scalars import formula
from rosesql.state.query import Aggregate, Block, Comparison, Node
from rosesql.state.tree import find, rewrite


def medians(node: Node, nested: bool = False) -> list[Aggregate]:
    return [figure for figure in find(Aggregate, node, nested) if figure.function == "median"]


def without_medians(block: Block) -> Block:
    def middle(node: Node) -> Node:
        if not (isinstance(node, Aggregate) and node.function == "median" and node.argument):
            return node
        number, apart = formula("CAST(_1 AS REAL)", node.argument), partition(block.groups, 2)
        place = formula(f"ROW_NUMBER() OVER ({apart} ORDER BY _1 DESC)", number, *block.groups)
        size = formula(f"COUNT(_1) OVER ({apart})", number, *block.groups)
        is_middle = Comparison(formula("2 * _1", place), "between", (size, formula("_1 + 2", size)))
        return Aggregate("avg", formula("CASE WHEN _1 THEN _2 END", is_middle, number))

    return rewrite(block, middle, nested=False)
