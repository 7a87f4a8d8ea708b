"""Numbers that are stored as text: 9 is greater than 120, and "n/a" counts as 0."""

from msgspec.structs import replace

from rosesql.catalog.schema import Holds, Part
from rosesql.indexing.cells import stands_for_missing
from rosesql.short_sql import DIALECT
from rosesql.state.columns import column_of
from rosesql.state.query import (
    Aggregate,
    Block,
    Comparison,
    Expression,
    Field,
    Formula,
    Node,
    Ordering,
    Value,
)
from rosesql.state.tree import rewrite
from rosesql.turns.context import Context

_ORDERING_OPERATORS = ("<", "<=", ">", ">=", "between", "not between")


def read_text_as_numbers(block: Block, context: Context) -> Block:
    knowledge = context.knowledge

    def number(expression: Expression, only_if_marked: bool = False) -> Expression:
        column = column_of(expression, block, knowledge.catalog)
        if not column or column.holds is not Holds.NUMERIC_TEXT or column.part is Part.KEY:
            return expression
        marks = sorted(filter(stands_for_missing, map(str, knowledge.values.of(column))))
        if only_if_marked and not marks:
            return expression
        for mark in marks:
            expression = Formula("NULLIF(_1, _2)", (expression, Value(mark)), DIALECT)
        return Formula("CAST(_1 AS REAL)", (expression,), DIALECT)

    def cast(node: Node) -> Node:
        match node:
            case Ordering(expression):
                return replace(node, expression=number(expression))
            case Aggregate("min" | "max" | "avg" | "median", Field() as argument):
                return replace(node, argument=number(argument, node.function in ("avg", "median")))
            case Comparison(left, operator, right) if operator in _ORDERING_OPERATORS:
                is_text = any(isinstance(v, Value) and isinstance(v.value, str) for v in right)
                return node if is_text else replace(node, left=number(left))
        return node

    return rewrite(block, cast, nested=False)
