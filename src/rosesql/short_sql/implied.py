"""Fills in what short SQL leaves implied: whose rows are counted, the groups, and the series."""

from msgspec.structs import replace

from rosesql.catalog.schema import Part
from rosesql.errors import StateError
from rosesql.short_sql.functions import ALONG_THE_GROUP, ALWAYS
from rosesql.short_sql.vocabulary import Vocabulary
from rosesql.state.columns import column_of
from rosesql.state.query import (
    Aggregate,
    Block,
    Bucket,
    Change,
    Comparison,
    Expression,
    Field,
    Moving,
    Node,
    Ordering,
    Rate,
    Running,
    Share,
    Shown,
    Source,
    Star,
    Subtotal,
    Value,
)
from rosesql.state.tree import aggregates, find, rewrite, sources_used, substituted


def with_implied_parts(block: Block, has_joins: bool, vocabulary: Vocabulary) -> Block:
    """`has_joins` says that the SQL wrote its joins out, and so counts as SQL does."""
    match block.shown:
        case (*labels, Shown(Subtotal(figure, test))) if _only_narrows(test, labels, block):
            block = replace(block, shown=(*labels, Shown(figure)), filters=(*block.filters, test))
    block = _with_groups(_with_conditions_in_place(block))
    return _over_the_groups(_with_series(_with_counted_rows(block, has_joins, vocabulary)))


def _only_narrows(test: Expression, labels: list[Shown], block: Block) -> bool:
    """On the only figure, of all rows or by the very column that it tests."""
    is_of_the_groups = {*find(Field, test)} <= {*find(Field, block.groups)}
    is_alone = not aggregates((*labels, *block.order, *block.group_filters))
    return is_alone and is_of_the_groups if block.groups else not labels


def _with_conditions_in_place(block: Block) -> Block:
    """A flag alone is a condition, and just those on a figure belong in HAVING."""

    def condition(node: Expression) -> Expression:
        return Comparison(node, "=", (Value(1),)) if isinstance(node, Field) else node

    def inner(node: Node) -> Node:
        if isinstance(node, Rate | Subtotal):
            return replace(node, condition=condition(node.condition))
        return node

    every = [rewrite(condition(c), inner, nested=False) for c in block.filters if c != ALWAYS]
    block, figures = rewrite(block, inner, nested=False), [*filter(aggregates, every)]
    are_bounds = all(isinstance(c, Comparison) and not aggregates(c.right) for c in figures)
    if figures and not block.groups and not (are_bounds and _counts_others(figures, block)):
        raise StateError("A row can only be compared with a figure of a nested SELECT. Write one.")
    every += block.group_filters
    return replace(
        block,
        filters=tuple(c for c in every if not aggregates(c)),
        group_filters=tuple(filter(aggregates, every)),
    )


def _counts_others(conditions: list[Expression], block: Block) -> bool:
    """Ships with `count(voyage.*) > 2` are grouped. `price > avg(price)` needs a nested query."""
    tested = sources_used(conditions)
    return bool(tested and find(Field, block.shown)) and {*tested}.isdisjoint(
        sources_used(block.shown)
    )


def _with_groups(block: Block) -> Block:
    """What stands beside a figure is its group, and a figure for each group says which."""
    periods = {Shown(g.time): Shown(g) for g in block.groups if isinstance(g, Bucket)}
    shown = (s if s.expression in block.groups else periods.get(s, s) for s in block.shown)
    block = replace(block, shown=tuple(shown))
    plain = [s.expression for s in block.shown if not aggregates(s) and find(Field, s)]
    figures = find(Aggregate, (*block.shown, *block.group_filters, *block.order))
    is_one_extreme = len(figures) == 1 and figures[0].function in ("min", "max")
    if figures and not block.groups and not (is_one_extreme and aggregates(block.shown)):
        return replace(block, groups=tuple(plain))
    is_a_breakdown = block.groups and not plain and block.limit is None and not block.group_filters
    is_of_the_groups = any(isinstance(figure.argument, Aggregate) for figure in figures)
    if is_a_breakdown and aggregates(block.shown) and not is_of_the_groups:
        return replace(block, shown=(*map(Shown, block.groups), *block.shown))
    return block


def _with_counted_rows(block: Block, has_joins: bool, vocabulary: Vocabulary) -> Block:
    catalog, graph = vocabulary.catalog, vocabulary.graph
    tables = {s.name: s.table for s in block.sources if s.table and catalog.table(s.table)}
    if not tables or len(tables) < len(block.sources):
        return block
    if any(source.join != "inner" for source in block.sources):
        return block
    first = block.sources[0].name
    keys = (column_of(group, block, catalog) for group in block.groups)
    has_a_group_a_row = any(
        c and c.table == tables[first] and (c.unique or c.part is Part.LABEL) for c in keys
    )
    counted = first
    if has_joins or has_a_group_a_row:
        counted = min(
            tables, key=lambda n: sum(graph.reaches_many(tables[n], t) for t in tables.values())
        )

    def name_rows(node: Node) -> Node:
        if node == Aggregate("count"):
            return Aggregate("count", Star(counted))
        return Shown(Star(first)) if node == Shown(Star()) and not has_joins else node

    return rewrite(block, name_rows, nested=False)


def _with_series(block: Block) -> Block:
    periods = [group for group in block.groups if isinstance(group, Bucket)]

    def along(node: Node) -> Node:
        if isinstance(node, Running | Change | Share | Moving) and not block.groups:
            raise StateError(
                "share(), running() and change() need GROUP BY. "
                "For one percentage, write percent(condition)."
            )
        if isinstance(node, Running | Change | Moving) and node.over == ALONG_THE_GROUP:
            return replace(node, over=(periods or block.groups)[0])
        return node

    block = rewrite(block, along, nested=False)
    in_time = tuple(map(Ordering, periods)) if block.limit is None else ()
    return replace(block, order=block.order or in_time)


def _over_the_groups(block: Block) -> Block:
    """`avg(count(*))` is the average of the groups' counts. A window adds its groups up itself."""

    def once(node: Node) -> Node:
        if isinstance(node, Running | Change | Share | Moving):
            sums = (a for a in find(Aggregate, node) if a.function == "sum")
            inner = {a: a.argument for a in sums if isinstance(a.argument, Aggregate)}
            return substituted(node, inner)
        return node

    match block := rewrite(block, once, nested=False):
        case Block((Shown(Aggregate(_, Aggregate() as each) as outer),)) if block.groups:
            groups = replace(block, shown=(*map(Shown, block.groups), Shown(each, each.function)))
            figure = replace(outer, argument=Field("groups", each.function))
            return Block((Shown(figure),), (Source("groups", query=groups),))
    return block
