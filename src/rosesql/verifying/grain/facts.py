"""Each figure is taken over its own table's rows, whatever else is joined."""

from msgspec.structs import replace

from rosesql.catalog.names import words
from rosesql.catalog.schema import Catalog, Part
from rosesql.errors import StateError
from rosesql.state.columns import column_of, table_of
from rosesql.state.compiling.own_rows import ignores_repeats, own_rows
from rosesql.state.multiplicity import is_tree, join_pairs, path, repeated_sources, with_parents
from rosesql.state.operations.own_dates import as_dated_for
from rosesql.state.query import (
    Aggregate,
    AllOf,
    Block,
    Bucket,
    Expression,
    Field,
    Formula,
    Node,
    Output,
    Star,
    Subtotal,
)
from rosesql.state.tree import find, free_sources, rewrite, sources_used
from rosesql.turns.context import Context

_PER_UNIT = frozenset("price fee rate cost weight credits".split())


def at_own_grain(block: Block, context: Context) -> Block:
    catalog, figures = context.knowledge.catalog, find(Aggregate, block)
    if len(block.sources) < 2 or not is_tree(block, catalog) or find(Output, block.groups):
        return block
    facts = {figure: fact for figure in figures if (fact := fact_of(figure, block, catalog))}
    is_opaque = any(formula.aggregates for formula in find(Formula, block))
    if is_opaque or set(figures) != set(facts) or any(figure.rows for figure in figures):
        return block
    if len(set(facts.values())) < 2 and not any(_is_multiplied(f, block, catalog) for f in facts):
        return block
    block = _by_the_parents_key(block, set(facts.values()), catalog)
    narrowing = {}
    for figure, fact in facts.items():
        dated = as_dated_for(figure, block, block)
        if _has_others_dates(fact, facts, dated, catalog):
            return block
        pairs = zip(block.filters, dated.filters, strict=True)
        narrowing[fact] = [c for c, own in pairs if _narrows(own, fact, facts, dated, catalog)]
    shared = tuple(c for c in block.filters if all(c in own for own in narrowing.values()))

    def mark(node: Node) -> Node:
        if not isinstance(node, Aggregate):
            return node
        argument = None if isinstance(node.argument, Star) else node.argument
        figure: Expression = replace(node, argument=argument, rows=Star(facts[node]))
        own = tuple(condition for condition in narrowing[facts[node]] if condition not in shared)
        return Subtotal(figure, AllOf(own) if own[1:] else own[0]) if own else figure

    marked = rewrite(replace(block, filters=shared), mark, nested=False)
    try:
        for figure in find(Aggregate, marked):
            own_rows(figure, marked, catalog)
    except StateError:
        return block
    return marked


def _by_the_parents_key(block: Block, facts: set[str], catalog: Catalog) -> Block:
    """By the refund's invoice_id, the invoices that have no refund would be in no group."""
    keys: dict[Expression, Expression] = {
        own: other
        for own, other in join_pairs(block)
        if own in block.groups and other.source in with_parents(own.source, block, catalog)
        if not all(own.source in with_parents(fact, block, catalog) for fact in facts)
    }
    shown = tuple(replace(s, expression=keys.get(s.expression, s.expression)) for s in block.shown)
    order = tuple(replace(o, expression=keys.get(o.expression, o.expression)) for o in block.order)
    return replace(
        block, shown=shown, order=order, groups=tuple(keys.get(k, k) for k in block.groups)
    )


def fact_of(figure: Aggregate, block: Block, catalog: Catalog) -> str | None:
    """The source that has one row for each value that goes into the figure."""
    named = sources_used(figure) or [source.name for source in block.sources]
    own = next((name for name in named if with_parents(name, block, catalog) >= set(named)), None)
    subject = block.sources[0].name
    is_looked_up = own in with_parents(subject, block, catalog)
    return (
        subject
        if own and is_looked_up and _goes_with_each_row(figure, own, block, catalog)
        else own
    )


def _goes_with_each_row(figure: Aggregate, parent: str, block: Block, catalog: Catalog) -> bool:
    """A plan's price is due for each subscription, but a team's budget not for each member."""
    table = table_of(parent, block, catalog)
    if ignores_repeats(figure):
        return True
    if figure.function == "count":
        keys = (
            column_of(key, block, catalog) for key in block.groups if sources_used(key) == [parent]
        )
        return any(column and (column.unique or column.part is Part.LABEL) for column in keys)
    said = {word for field in find(Field, figure) for word in words(field.column)}
    return bool(table and table.labels and said & _PER_UNIT) and "total" not in said


def _is_multiplied(figure: Aggregate, block: Block, catalog: Catalog) -> bool:
    """A table's rows are more simply counted by their key, where that is one column."""
    fact = fact_of(figure, block, catalog) or ""
    table = table_of(fact, block, catalog)
    has_key = figure.argument == Star(fact) and table and len(table.identity) == 1
    return not (ignores_repeats(figure) or has_key) and fact in repeated_sources(block, catalog)


def _branch(fact: str, end: str, block: Block, catalog: Catalog) -> set[str]:
    """What lies behind the first join on the way to `end` that may meet several rows."""
    parents = with_parents(fact, block, catalog)
    entry = next((name for name in path(block, fact, end) if name not in parents), None)
    return {s.name for s in block.sources if entry in path(block, fact, s.name)}


def _is_below(fact: str, end: str, block: Block, catalog: Catalog) -> bool:
    return path(block, fact, end)[1] not in with_parents(fact, block, catalog)


def _has_others_dates(
    fact: str, facts: dict[Aggregate, str], block: Block, catalog: Catalog
) -> bool:
    """Tickets have no place in the months of orders. That is left for a check to report."""
    return any(
        _branch(fact, end, block, catalog) & set(facts.values())
        and not _is_below(fact, end, block, catalog)
        for end in sources_used(find(Bucket, block.groups))
    )


def _narrows(
    condition: Expression, fact: str, facts: dict[Aggregate, str], block: Block, catalog: Catalog
) -> bool:
    """A condition on refunds takes away no invoice, though one on orders does pick customers."""
    is_picked = all(figure.function != "sum" for figure, own in facts.items() if own == fact)
    return all(
        (branch := _branch(fact, end, block, catalog)).isdisjoint(facts.values())
        or branch & free_sources(*block.groups)
        or (is_picked and _is_below(fact, end, block, catalog))
        for end in free_sources(condition)
    )
