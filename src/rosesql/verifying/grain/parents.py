"""A count for each parent includes the parents that have none."""

from msgspec.structs import replace

from rosesql.catalog.schema import Part
from rosesql.indexing import Knowledge
from rosesql.state.as_table import PREVIOUS
from rosesql.state.columns import column_of
from rosesql.state.multiplicity import is_tree, join_pairs, with_parents
from rosesql.state.query import (
    Aggregate,
    Block,
    Comparison,
    Definition,
    Expression,
    Field,
    Formula,
    Live,
    Node,
    Source,
    Star,
    Value,
)
from rosesql.state.tree import aggregates, find, free_sources, rewrite, rewrite_children
from rosesql.turns.context import Context


def with_parents_that_have_none(block: Block, context: Context) -> Block:
    knowledge = context.knowledge
    block = rewrite_children(block, lambda node: _as_read_by(block, node, knowledge))
    return _with_none(block, knowledge, keeps_orphans=True)


def _with_none(block: Block, knowledge: Knowledge, keeps_orphans: bool) -> Block:
    catalog = knowledge.catalog
    counts = [figure for figure in find(Aggregate, block) if figure.function == "count"]
    is_plain = all(source.join == "inner" for source in block.sources) and is_tree(block, catalog)
    if not (counts and block.groups and is_plain) or any(
        f.aggregates for f in find(Formula, block)
    ):
        return block
    wants_few = any(_admits_zero(condition, counts) for condition in block.group_filters) or any(
        first.expression in counts and not first.descending for first in block.order[:1]
    )
    # Under a filter, most parents may have none, and would bury those that were asked about.
    is_narrowed = block.group_filters or block.limit or (keeps_orphans and _has_own_filter(block))
    is_breakdown = find(Aggregate, block.shown) and not is_narrowed
    if not (wants_few or is_breakdown):
        return block
    joined = _with_the_parent(block, knowledge, keeps_orphans)
    for parent in (source.name for source in joined.sources):
        side = with_parents(parent, joined, catalog)
        keys = [column_of(k, joined, catalog) for k in joined.groups if free_sources(k) == {parent}]
        is_named = any(key and (key.unique or key.part is Part.LABEL) for key in keys)
        counted = free_sources(*counts) or {source.name for source in joined.sources} - side
        links = {other for one, other in join_pairs(joined) if one.source in side}
        if (
            (is_named or (wants_few and keys))
            and free_sources(*joined.groups, *(s for s in joined.shown if not aggregates(s)))
            <= side
            and any(parent in with_parents(name, joined, catalog) for name in counted - side)
            and not any(f in links and f.source not in side for f in find(Field, joined.filters))
        ):
            return replace(joined, every=parent)
    return block


def _has_own_filter(block: Block) -> bool:
    counted = free_sources(*find(Aggregate, block))
    return any(not isinstance(c, Live) and free_sources(c) & counted for c in block.filters)


def _admits_zero(condition: Expression, counts: list[Aggregate]) -> bool:
    match condition:
        case Comparison(left, operator, right) if left in counts:
            return operator in ("<", "<=", "!=") or (operator != ">" and Value(0) in right)
    return False


def _with_the_parent(block: Block, knowledge: Knowledge, keeps_orphans: bool) -> Block:
    """Groups by a foreign key become groups by the row that it leads to."""
    [own, *others], catalog = block.groups, knowledge.catalog
    column = column_of(own, block, catalog)
    if others or not isinstance(own, Field) or not column or not (key := catalog.key_from(column)):
        return block
    target = Field(key.target, key.target_columns[0])
    if (own, target) not in join_pairs(block):
        is_there = any(key.target in (source.name, source.table) for source in block.sources)
        if is_there or (keeps_orphans and knowledge.values.may_be_null(column)):
            return block
        parent = Source(key.target, key.target, on=(Comparison(own, "=", (target,)),))
        block = replace(block, sources=(*block.sources, parent))
    named = (
        replace(s, label=s.label or own.column) if s.expression == own else s for s in block.shown
    )
    roles = replace(block, shown=tuple(named), sources=())
    roles = rewrite(roles, lambda node: target if node == own else node, nested=False)
    return replace(roles, sources=block.sources)


def _as_read_by(outer: Block, node: Node, knowledge: Knowledge) -> Node:
    """An average of the groups is per parent, but their number is that of parents with some."""
    if not isinstance(node, Source | Definition) or not isinstance(inner := node.query, Block):
        return node
    if node.name == PREVIOUS or inner.group_filters or inner.limit:
        return node
    labels = {item.label for item in inner.shown if aggregates(item)}
    if any(field.column in labels for field in find(Field, outer, nested=True)):
        is_averaged = any(figure.function in ("avg", "median") for figure in find(Aggregate, outer))
        return replace(node, query=_with_none(inner, knowledge, keeps_orphans=not is_averaged))
    shows_all = any(isinstance(item.expression, Star) for item in outer.shown)
    return node if shows_all else replace(node, query=replace(inner, every=None))
