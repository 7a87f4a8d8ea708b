"""Units are converted by code, whatever factor the reader wrote: "in days", or a percentage."""

from msgspec.structs import replace

from rosesql.catalog.names import singular
from rosesql.catalog.profile import Unit
from rosesql.linking.lexicon import UNITS
from rosesql.linking.links import Links
from rosesql.linking.mentions import Number, Period
from rosesql.short_sql.functions import TEMPLATES
from rosesql.state.columns import column_of
from rosesql.state.operations.scalars import formula
from rosesql.state.query import (
    Aggregate,
    Block,
    Expression,
    Field,
    Formula,
    Node,
    Query,
    Ratio,
    Value,
)
from rosesql.state.tree import find, rewrite
from rosesql.turns.context import Context
from rosesql.verifying.mentions import literals_of

_ELAPSED = {UNITS[singular(name)]: TEMPLATES[name] for name in ("days", "hours", "minutes")}
_FACTORS = {a / b for kind, a in UNITS.values() for same, b in UNITS.values() if kind == same}


def in_the_named_unit(plan: Query, context: Context) -> Query:
    named = _units_asked_for(context.links)
    if len(named) != 1 or not isinstance(plan, Block):
        return plan
    [wanted] = named

    def converted(written: Expression) -> Expression:
        figure = _unscaled(written)
        is_measured = isinstance(figure, Aggregate) and figure.function != "count"
        measured = figure.argument if isinstance(figure, Aggregate) and is_measured else figure
        if isinstance(measured, Formula) and measured.template in _ELAPSED.values():
            elapsed = replace(measured, template=_ELAPSED.get(wanted, ""))
            in_unit = rewrite(figure, lambda node: elapsed if node == measured else node)
            return in_unit if elapsed.template else written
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


def with_percents_as_fractions(plan: Query, context: Context) -> Query:
    """An amount times a column of percentages is a hundred times too large."""
    if not isinstance(plan, Block) or find(Ratio, plan) or "100" in " ".join(literals_of(plan)):
        return plan

    def fraction(node: Node) -> Node:
        column = isinstance(node, Field) and column_of(node, plan, context.knowledge.catalog)
        if isinstance(node, Field) and column and column.profile.unit is Unit.PERCENT:
            return formula("_1 / _2", node, Value(100.0))
        return node

    def scaled(node: Node) -> Node:
        is_a_product = isinstance(node, Formula) and "*" in node.template and find(Field, node)[1:]
        is_done = "100" in " ".join(literals_of(node))
        return rewrite(node, fraction) if is_a_product and not is_done else node

    return rewrite(plan, scaled, nested=False)


def _units_asked_for(links: Links) -> set[tuple[str, int]]:
    """ "In hours" and "how many hours" ask for one. "Over 2 hours" and "per hour" do not."""
    words = links.question.words
    amounts = {m.end for m in links.all(Number)}
    amounts.update(at for m in links.all(Period) for at in range(m.start, m.end))
    asked = (
        word.folded
        for at, word in enumerate(words)
        if links.question.folded(at - 1) == "in"
        or (singular(word.folded) != word.folded and at not in amounts)
    )
    return set(filter(None, (UNITS.get(singular(word)) for word in asked)))


def _unscaled(node: Expression) -> Expression:
    match node:
        case Formula("_1 / _2", (scaled, Value(factor))) if factor in _FACTORS:
            return _unscaled(scaled)
        case Formula(template, (scaled,)) if template in (f"_1 * {f:g}" for f in _FACTORS):
            return _unscaled(scaled)
        case Aggregate(_, argument) if argument:
            return replace(node, argument=_unscaled(argument))
    return node
