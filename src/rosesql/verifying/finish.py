"""Turns a plan into a state that the engine will answer rightly. Each step is exact."""

from collections.abc import Callable, Iterator
from functools import reduce

from msgspec.structs import replace

from rosesql.catalog.joins import Step
from rosesql.linking.mentions import Name
from rosesql.state.columns import column_of, table_of
from rosesql.state.multiplicity import repeated_sources
from rosesql.state.query import (
    Aggregate,
    AllOf,
    AnyOf,
    Block,
    Combination,
    Comparison,
    Expression,
    Field,
    Nested,
    Node,
    Ordering,
    Query,
    Shown,
    Source,
    Star,
    Value,
)
from rosesql.state.tree import find, joined_fields, rewrite
from rosesql.turns.context import Context
from rosesql.verifying.breakdowns import drop_unasked_keys, rank_only_known_groups
from rosesql.verifying.exclusions import without_excluded_rows
from rosesql.verifying.grain.facts import at_own_grain
from rosesql.verifying.grain.over_time import (
    compare_like_with_like,
    count_each_value_once,
    take_balances_at_the_end,
)
from rosesql.verifying.grain.parents import with_parents_that_have_none
from rosesql.verifying.joins import connect
from rosesql.verifying.metric_dates import with_metrics_dates
from rosesql.verifying.naming import group_by_keys
from rosesql.verifying.own_blocks import rewrite_own_blocks
from rosesql.verifying.stored_forms import as_stored
from rosesql.verifying.stored_forms.amounts import head_with_units
from rosesql.verifying.team_words import with_terms

_NAMED_KEY, _NAMED_TABLE, _EARLIER_KEY, _BRIDGE = 0.35, 0.35, 0.15, 0.12
_AVOIDED_KEY = 0.02


def finish(query: Query, context: Context) -> Query:
    def settle(block: Block) -> Query:
        return _as_difference(reduce(lambda b, step: step(b, context), _STEPS, block))

    query = as_stored(rewrite_own_blocks(query, settle), context)
    query = without_excluded_rows(query, context)
    return head_with_units(with_terms(query, context), context)


def _as_difference(block: Block) -> Query:
    """ "The cities that have no big shop" wants each city once, and not once for each shop."""
    match block:
        case Block((item,), (rows,), (Comparison(key, "not in", (Nested(Block() as inner),)),)):
            plain = Block((item,), (rows,))
            is_all = replace(block, filters=(), distinct=False) == plain
            if is_all and item.expression == key and inner.shown == (Shown(key),):
                return Combination("except", plain, inner)
    return block


def join_tables(block: Block, context: Context) -> Block:
    names = context.links.all(Name)
    named_keys = {(c.table, c.name): s for n in names for c, s in n.columns.items()}
    named_tables = {name.table for name in names}
    base = context.base
    earlier = (
        {(f.source, f.column) for f in find(Field, base.state.query, nested=True)} if base else ()
    )

    used = {node.source for node in find(Field, replace(block, sources=()))}
    bridges = {source.table for source in block.sources[1:] if source.name not in used}
    # A table that is named for no other reason is there to be joined through.
    rest = sorted(block.sources[1:], key=lambda source: source.table not in bridges)
    if not any(source.on for source in rest):
        block = replace(block, sources=(*block.sources[:1], *rest))

    def discount(step: Step) -> float:
        key = (step.key.table, step.key.columns[0])
        named = _NAMED_KEY * named_keys.get(key, 0) + _NAMED_TABLE * (step.end in named_tables)
        carried = _EARLIER_KEY * (key in earlier) + _BRIDGE * (step.start in bridges)
        return named + carried - _AVOIDED_KEY * (step.key in context.preferences.avoided_keys)

    return connect(block, context.knowledge.graph, discount)


def _look_up_by_joining(block: Block, context: Context) -> Block:
    """A plan fetches "the manager's name" with a nested query. A join reads better."""
    sources, shown = list(block.sources), []
    for item in block.shown:
        match item.expression:
            case Nested(Block((Shown(Field() as name),), (other,), (same,)) as inner) if (
                inner == Block(inner.shown, inner.sources, inner.filters)
                and (pair := joined_fields(same))
                and pair[0].source == other.name != other.table
                and (key := column_of(pair[0], inner, context.knowledge.catalog))
                and key.unique
            ):
                joined = replace(other, join="left", on=(same,))
                sources += [] if joined in sources else [joined]
                shown.append(Shown(name, item.label or f"{other.name}_{name.column}"))
            case _:
                shown.append(item)
    return replace(block, sources=tuple(sources), shown=tuple(shown))


def _flatten(block: Block, context: Context) -> Block:
    def parts(condition: Expression) -> tuple[Expression, ...]:
        return condition.conditions if isinstance(condition, AllOf) else (condition,)

    def as_list(node: Node) -> Node:
        if not isinstance(node, AnyOf):
            return node
        equalities = [
            c for c in node.conditions if isinstance(c, Comparison) and c.operator in ("=", "in")
        ]
        values = [value for c in equalities for value in c.right]
        if len(equalities) < len(node.conditions) or len({c.left for c in equalities}) > 1:
            return node
        listed = all(isinstance(value, Value) for value in values)
        return (
            Comparison(equalities[0].left, "in", tuple(dict.fromkeys(values))) if listed else node
        )

    filters = (rewrite(part, as_list, nested=False) for c in block.filters for part in parts(c))
    return replace(block, filters=tuple(dict.fromkeys(filters)))


def _count_groups(block: Block, context: Context) -> Block:
    """ "How many customers have several orders" counts the groups that HAVING keeps."""
    [first, *others] = [item.expression for item in block.shown]
    if (
        others
        or not block.group_filters
        or context.links.cues("each")
        or not isinstance(first, Aggregate)
    ):
        return block
    grouped = [*block.groups, *(Star(f.source) for f in find(Field, block.groups))]
    if (
        first.function != "count"
        or first.argument not in grouped
        or first in find(Aggregate, block.group_filters)
    ):
        return block
    groups = _count_rows(replace(block, shown=tuple(map(Shown, block.groups))), context)
    return Block((Shown(Aggregate("count")),), (Source("groups", query=groups),))


def _count_rows(block: Block, context: Context) -> Block:
    """Count a table's rows by its key wherever a join repeats them."""
    repeated = repeated_sources(block, context.knowledge.catalog)

    def count(node: Node) -> Node:
        if not (
            isinstance(node, Aggregate) and isinstance(node.argument, Star) and node.argument.source
        ):
            return node
        table = table_of(node.argument.source, block, context.knowledge.catalog)
        if table and node.argument.source in repeated and len(table.identity) == 1:
            key = Field(node.argument.source, table.identity[0].name)
            return replace(node, argument=key, distinct=True)
        return replace(node, argument=None)

    block = rewrite(block, count, nested=False)
    if len(block.sources) > 1:
        return block
    return replace(
        block,
        shown=tuple(Shown(Star()) if isinstance(s.expression, Star) else s for s in block.shown),
    )


def _rank_missing_values_last(block: Block, context: Context) -> Block:
    """A row with no price is not the cheapest."""
    knowledge = context.knowledge

    def place(ordering: Ordering) -> Ordering:
        columns = (column_of(f, block, knowledge.catalog) for f in find(Field, ordering))
        counts = any(a.function == "count" for a in find(Aggregate, ordering))
        gaps = not counts and any(c and knowledge.values.may_be_null(c) for c in columns)
        return (
            replace(ordering, nulls_first=False) if gaps and not ordering.descending else ordering
        )

    return block if block.limit is None else replace(block, order=tuple(map(place, block.order)))


def _leave_out_hidden(block: Block, context: Context) -> Block:
    knowledge = context.knowledge
    partly_hidden = {table for table, _ in knowledge.glossary.hidden}

    def spelled_out(item: Shown) -> Iterator[Shown]:
        star = item.expression
        sources = [
            s for s in block.sources if isinstance(star, Star) and star.source in (None, s.name)
        ]
        if partly_hidden.isdisjoint(source.table for source in sources):
            yield item
            return
        for source in sources:
            table = table_of(source.name, block, knowledge.catalog)
            columns = [Field(source.name, column.name) for column in table.columns] if table else []
            yield from map(Shown, columns) if table else [Shown(Star(source.name))]

    return replace(block, shown=tuple(part for item in block.shown for part in spelled_out(item)))


_STEPS: tuple[Callable[[Block, Context], Block], ...] = (
    _flatten,
    drop_unasked_keys,
    rank_only_known_groups,
    group_by_keys,
    join_tables,
    with_parents_that_have_none,
    _rank_missing_values_last,
    _count_groups,
    with_metrics_dates,
    take_balances_at_the_end,
    at_own_grain,
    _count_rows,
    count_each_value_once,
    compare_like_with_like,
    _look_up_by_joining,
    _leave_out_hidden,
)
