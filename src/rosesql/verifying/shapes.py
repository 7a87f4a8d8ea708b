"""The shape of a result: as plain as its query allows, with no figure that only picked the rows."""

from msgspec.structs import replace

from rosesql.linking.mentions import Name
from rosesql.state.as_table import PREVIOUS
from rosesql.state.columns import column_of
from rosesql.state.query import Aggregate, Block, Field, Query, Rate, Shown, Source
from rosesql.state.tree import aggregates, find
from rosesql.turns.context import Context
from rosesql.turns.history import Plan
from rosesql.verifying.mentions import names_a_column


def as_a_distinct_count(plan: Query, context: Context) -> Query:
    """A count of bare groups is the same number, and a follow-up can edit only this form."""
    match plan:
        case Block((Shown(Aggregate("count", None)),), (Source(name, query=Block() as inner),)):
            is_bare = plan == Block(plan.shown, plan.sources) and name != PREVIOUS
        case _:
            return plan
    [thing, *others] = (item.expression for item in inner.shown)
    are_distinct = inner.groups == (thing,) or (inner.distinct and not inner.groups)
    if others or not (is_bare and are_distinct) or inner.group_filters or inner.limit:
        return plan
    knowledge = context.knowledge
    column = column_of(thing, inner, knowledge.catalog) if isinstance(thing, Field) else None
    if not column or knowledge.values.may_be_null(column):
        return plan
    return Block((Shown(Aggregate("count", thing, distinct=True)),), inner.sources, inner.filters)


def as_a_part_of_all(plan: Query, context: Context) -> Query:
    """Among the rows that meet its own condition, a percentage is always 100."""
    if not isinstance(plan, Block):
        return plan
    parts = [rate.condition for rate in find(Rate, plan)]
    return replace(plan, filters=tuple(c for c in plan.filters if c not in parts))


def without_an_unasked_figure(plan: Query, context: Context) -> Query:
    """ "Which port is the busiest?" asks for a port. A ranking of several keeps its figures."""
    block, links, base = Plan(plan).block, context.links, context.base
    figures = [item for item in block.shown if aggregates(item)] if block else []
    if not block or len(figures) != 1 or len(block.shown) < 2 or links.cues("by", "each", "also"):
        return plan
    was_shown = base and base.plan.block and base.plan.block.shown == block.shown
    if was_shown and links.is_fragment:
        return plan
    [figure], picking = figures, block.order if block.limit == 1 else block.group_filters
    words = [
        *links.cues("count", "sum", "average", "how_much", "money", "compute"),
        *(name for name in links.all(Name) if names_a_column(name, figure)),
    ]
    only_picks = figure.expression in find(Aggregate, picking)
    is_plain = not words and all(each.function == "count" for each in find(Aggregate, figure))
    asks_which = links.cues("which", "who") and not any(map(links.is_requested, words))
    if only_picks and (is_plain or (asks_which and block.limit == 1)):
        return replace(block, shown=tuple(item for item in block.shown if item != figure))
    return plan
