"""A figure that is asked for "in days" is converted by code, whatever factor the reader wrote."""

import re

from msgspec.structs import replace

from rosesql.catalog.names import singular
from rosesql.linking.lexicon import UNITS
from rosesql.state.columns import column_of
from rosesql.state.operations.scalars import formula
from rosesql.state.query import Aggregate, Block, Expression, Formula, Query, Value
from rosesql.turns.context import Context

_SCALING = re.compile(r"_1 [*/] (_2|[\d.]+)")


def in_the_named_unit(plan: Query, context: Context) -> Query:
    question = context.links.question
    after_in = (w.folded for at, w in enumerate(question.words) if question.folded(at - 1) == "in")
    wanted = next(filter(None, (UNITS.get(singular(word)) for word in after_in)), None)
    if not wanted or not isinstance(plan, Block):
        return plan

    def converted(written: Expression) -> Expression:
        figure = _unscaled(written)
        is_measured = isinstance(figure, Aggregate) and figure.function != "count"
        measured = figure.argument if isinstance(figure, Aggregate) and is_measured else figure
        column = column_of(measured, plan, context.knowledge.catalog)
        stored = UNITS.get(singular(column.profile.unit or "")) if column else None
        if not stored or stored[0] != wanted[0]:
            return written
        if stored[1] > wanted[1]:
            return formula("_1 * _2", figure, Value(stored[1] // wanted[1]))
        return (
            figure if stored == wanted else formula("_1 / _2", figure, Value(wanted[1] / stored[1]))
        )

    shown = (replace(item, expression=converted(item.expression)) for item in plan.shown)
    return replace(plan, shown=tuple(shown))


def _unscaled(node: Expression) -> Expression:
    match node:
        case Formula(template, (scaled,) | (scaled, Value())) if _SCALING.fullmatch(template):
            return _unscaled(scaled)
        case Aggregate(_, argument) if argument:
            return replace(node, argument=_unscaled(argument))
    return node
