"""Puts back what a follow-up dropped although nothing in it replaces that or takes it away."""

from msgspec.structs import replace

from rosesql.linking.mentions import Cue, Mention, Name, Period, Term
from rosesql.linking.names import STRONG
from rosesql.state.operations import analyses_in
from rosesql.state.query import (
    Aggregate,
    Block,
    Comparison,
    Expression,
    Field,
    Node,
    Query,
    Source,
    Value,
)
from rosesql.state.tree import aggregates, find, sources_used, with_tables
from rosesql.turns.context import Context
from rosesql.turns.history import Plan
from rosesql.verifying.mentions import names_a_column, states
from rosesql.verifying.metric_dates import is_redated

_ABOUT_CONDITIONS = (
    "narrow", "again", "also", "not", "or", "above", "below", "at_least", "at_most", "between",
    "pronoun", "pointer", "pleasantry", "adjective", "comparative",
)  # fmt: skip
_SHAPE = ("groups", "order")
_REMOVING = ("remove", "rest", "all", "back")


def dropped_conditions(plan: Query, context: Context) -> list[Expression]:
    base, links = context.base, context.links
    if not base or not isinstance(before := base.plan.query, Block) or links.cues(*_REMOVING):
        return []
    if base.tables.isdisjoint(source.table for source in find(Source, plan, nested=True)):
        return []
    tested = {field for part in _tests(plan) for field in find(Field, part, nested=True)}
    redated = {v for part in _tests(plan) if is_redated(part, context) for v in find(Value, part)}
    return [
        condition
        for condition in before.filters
        if not (redated and redated == set(find(Value, condition)))
        if tested.isdisjoint(find(Field, condition, nested=True))
        and not any(_speaks_of(mention, condition) for mention in links.mentions)
    ]


def with_carried_roles(plan: Query, context: Context) -> Query:
    plan = _with_carried_figures(_with_carried_conditions(plan, context), context)
    return _with_carried_ranking(plan, context)


def with_added_values(plan: Query, context: Context) -> Query:
    """After Austin, "add Boston" is about both."""
    links, before = context.links, context.base.plan.block if context.base else None
    is_added = links.cues("also") and not links.cues("again", "not", "remove", "which", "count")
    if not (before and is_added and isinstance(plan, Block) and plan.shown == before.shown):
        return plan

    def texts(block: Block, other: Block) -> list[Comparison]:
        tests = (c for c in block.filters if isinstance(c, Comparison) and c not in other.filters)
        return [c for c in tests if c.operator in ("=", "in") and _named_tables([c])]

    match texts(before, plan), texts(plan, before):
        case [old], [new] if old.left == new.left and not links.cues("narrow", "both"):
            both = Comparison(old.left, "in", tuple(dict.fromkeys((*old.right, *new.right))))
            return replace(plan, filters=tuple(both if c == new else c for c in plan.filters))
    return plan


def _with_carried_figures(plan: Query, context: Context) -> Query:
    """Words that only give values change the conditions, and nothing that is shown."""
    base, links = context.base, context.links
    before = base.plan.block if base and context.dependency.is_sure else None
    if not before or not isinstance(plan, Block) or not Plan(plan).block or not links.is_fragment:
        return plan
    cues = (cue for cue in links.all(Cue) if not isinstance(cue, Term))
    asks_for_a_column = any(names_a_column(n, s) for n in links.all(Name) for s in plan.shown)
    only_narrows = all(cue.means(*_ABOUT_CONDITIONS) for cue in cues) and not asks_for_a_column
    has_lost = aggregates(before.shown) and not aggregates(plan.shown)
    has_lost = has_lost or any(getattr(before, c) and not getattr(plan, c) for c in _SHAPE)
    has_lost = has_lost and set(analyses_in(plan)) <= set(analyses_in(before))
    if not (only_narrows and has_lost and set(plan.filters) - set(before.filters)):
        return plan
    sources = with_tables(before.sources, sources_used(plan.filters))
    return replace(before, sources=sources, filters=plan.filters)


def _with_carried_ranking(plan: Query, context: Context) -> Query:
    """After the largest ship, "its name" is not the name of every ship."""
    links, block = context.links, Plan(plan).block
    before = context.base.plan.block if context.base and context.dependency.is_sure else None
    if not (before and block and before.limit and not before.groups) or links.cues(*_REMOVING):
        return plan
    is_a_list = block == Block(block.shown, block.sources, before.filters)
    is_of_the_same = block.sources[0] == before.sources[0] and not aggregates(block.shown)
    if not (is_a_list and is_of_the_same and links.cues("pronoun", "pointer", "possessive")):
        return plan
    # A table with several rows for each would use up the limit.
    rows, graph = block.sources[0].name, context.knowledge.graph
    if any(graph.reaches_many(rows, table) for table in sources_used(block.shown)):
        return plan
    sources = with_tables(before.sources, sources_used(block.shown))
    return replace(before, shown=block.shown, sources=sources)


def _with_carried_conditions(plan: Query, context: Context) -> Query:
    """Only where the question surely goes on. Otherwise it lowers the confidence."""
    base, dropped = context.base, dropped_conditions(plan, context)
    links = context.links
    refers_back = links.cues("pronoun", "pointer", "possessive", "narrow", "again")
    names_nothing = all(isinstance(mention, Cue) for mention in links.mentions)
    is_a_fragment = links.is_fragment and not _stands_alone(plan, context)
    before = base.plan.block.filters if base and base.plan.block else ()
    keeps_some = isinstance(plan, Block) and not set(before).isdisjoint(plan.filters)
    goes_on = is_a_fragment or refers_back or names_nothing or keeps_some
    leans = context.dependency.is_sure and goes_on
    if not (base and base.plan.block and dropped and leans):
        return plan
    if not isinstance(plan, Block) or any(source.name != source.table for source in plan.sources):
        return plan
    # "What about the USA?" after Boston: one place may stand in for another.
    new = [condition for condition in plan.filters if condition not in base.plan.block.filters]
    if _named_tables(new) & _named_tables(dropped) and not links.cues(
        "narrow", "pronoun", "pointer"
    ):
        return plan
    sources = with_tables(plan.sources, sources_used(dropped))
    return replace(plan, sources=sources, filters=(*dropped, *plan.filters))


def _stands_alone(plan: Query, context: Context) -> bool:
    """ "Refunds in May" has no verb, but names a figure and a period of its own."""
    links, known = context.links, context.base.fields if context.base else frozenset()
    new = [a for a in find(Aggregate, plan) if find(Field, a) and known.isdisjoint(find(Field, a))]
    is_named = any(names_a_column(name, figure) for name in links.all(Name) for figure in new)
    is_a_metric = any(aggregates(term.expression) for term in links.all(Term))
    return bool(links.all(Period)) and (is_named or is_a_metric)


def _named_tables(conditions: list[Expression]) -> set[str]:
    """Those whose rows are chosen by a text."""
    equalities = (c for c in conditions if isinstance(c, Comparison) and c.operator in ("=", "in"))
    by_text = (c for c in equalities if any(isinstance(v.value, str) for v in find(Value, c)))
    return set(sources_used(by_text))


def _tests(plan: Query) -> list[Node]:
    """The parts that could stand in place of a condition."""
    if not isinstance(plan, Block):
        return [plan]
    categories = [group for group in plan.groups if isinstance(group, Field)]
    conditions = find(Comparison, plan.shown)
    return [*plan.sources, *plan.filters, *plan.group_filters, *categories, *conditions]


def _speaks_of(mention: Mention, node: Node) -> bool:
    if isinstance(mention, Name):
        return not mention.tables and mention.score >= STRONG and names_a_column(mention, node)
    return not isinstance(mention, Cue) and states(mention, node)
