"""NOT IN over a column that holds a NULL, which is true of no row at all."""

from msgspec.structs import replace

from rosesql.state.columns import column_of
from rosesql.state.query import Block, Comparison, Nested, Value
from rosesql.state.tree import find, rewrite
from rosesql.turns.context import Context
from rosesql.verifying.checks.problem import Problem


def not_in_over_nulls(block: Block, context: Context) -> Problem | None:
    knowledge = context.knowledge
    for condition in find(Comparison, block.filters):
        match condition:
            case Comparison(_, "not in", (Nested(Block(shown=(item,)) as inner),)):
                column = column_of(item.expression, inner, knowledge.catalog)
                present = Comparison(item.expression, "is not", (Value(None),))
                if column and knowledge.values.may_be_null(column) and present not in inner.filters:
                    guarded = replace(inner, filters=(*inner.filters, present))
                    return Problem(
                        f"{column.name} holds NULL, so NOT IN would match nothing.",
                        _swap(block, condition, replace(condition, right=(Nested(guarded),))),
                    )
    return None


def _swap(block: Block, old: Comparison, new: Comparison) -> Block:
    return rewrite(block, lambda node: new if node == old else node, nested=False)
