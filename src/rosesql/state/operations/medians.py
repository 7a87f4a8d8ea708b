"""Percentiles, and the median for engines that have no exact one, from ranked rows."""

from rosesql.state.operations.layers import partition
from rosesql.state.operations.scalars import formula
from rosesql.state.query import Aggregate, Block, Comparison, Node, Value
from rosesql.state.tree import find, rewrite


def medians(node: Node, nested: bool = False) -> list[Aggregate]:
    return [figure for figure in find(Aggregate, node, nested) if figure.function == "median"]


def without_medians(block: Block, only_percentiles: bool = False) -> Block:
    functions = ("percentile",) if only_percentiles else ("percentile", "median")

    def middle(node: Node) -> Node:
        if not (isinstance(node, Aggregate) and node.function in functions and node.argument):
            return node
        number, apart = formula("CAST(_1 AS REAL)", node.argument), partition(block.groups, 2)
        place = formula(f"ROW_NUMBER() OVER ({apart} ORDER BY _1 DESC)", number, *block.groups)
        size = formula(f"COUNT(_1) OVER ({apart})", number, *block.groups)
        if node.percent is not None:
            # The two nearest rows weigh by their nearness. Hundredths keep whole percents exact.
            away = formula(f"ABS(100 * (_1 - 1) - (_2 - 1) * {100 - node.percent:g})", place, size)
            is_near = Comparison(away, "<", (Value(100),))
            weighed = formula("CASE WHEN _1 THEN _2 * (100 - _3) END", is_near, number, away)
            return formula("_1 / 100.0", Aggregate("sum", weighed))
        is_middle = Comparison(formula("2 * _1", place), "between", (size, formula("_1 + 2", size)))
        return Aggregate("avg", formula("CASE WHEN _1 THEN _2 END", is_middle, number))

    return rewrite(block, middle, nested=False)
