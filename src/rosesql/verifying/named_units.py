"""A figure that is asked for "in days" is converted by code, whatever factor the reader wrote."""

from msgspec.structs import replace

from rosesql.catalog.names import singular
from rosesql.linking.lexicon import UNITS
from rosesql.state.columns import column_of
from rosesql.state.operations.scalars import formula
from rosesql.state.query import Aggregate, Block, Expression, Formula, Query, Value
from rosesql.turns.context import Context

_FACTORS = {a / b for kind, a in UNITS.values() for same, b in UNITS.values() if kind == same}


def in_the_named_unit(plan: Query, context: Context) -> Query:
    question = context.links.question
    after_in = (w.folded for at, w in enumerate(question.words) if question.folded(at - 1) == "in")
    named = set(filter(None, (UNITS.get(singular(word)) for word in after_in)))
    if len(named) != 1 or not isinstance(plan, Block):
        return plan
    [wanted] = named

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
        case Formula("_1 / _2", (scaled, Value(factor))) if factor in _FACTORS:
            return _unscaled(scaled)
        case Formula(template, (scaled,)) if template in (f"_1 * {f:g}" for f in _FACTORS):
            return _unscaled(scaled)
        case Aggregate(_, argument) if argument:
            return replace(node, argument=_unscaled(argument))
    return node
