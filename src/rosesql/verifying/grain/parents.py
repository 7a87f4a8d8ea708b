"""A count for each parent, and an average per parent, include the parents that have none."""

from msgspec.structs import replace

from rosesql.catalog.names import words
from rosesql.catalog.schema import Catalog, Part
from rosesql.linking.mentions import Cue, Loose, Name, Number, Term
from rosesql.state.as_table import PREVIOUS
from rosesql.state.columns import column_of, table_of
from rosesql.state.multiplicity import is_tree, join_pairs, with_parents
from rosesql.state.operations import analyses_in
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
    Ratio,
    Source,
    Star,
    Value,
)
from rosesql.state.tree import aggregates, find, free_sources, rewrite_children, substituted
from rosesql.turns.context import Context
from rosesql.verifying.grain.facts import fact_of

_EVERY = ("each", "every", "per")


def with_parents_that_have_none(block: Block, context: Context) -> Block:
    block = rewrite_children(block, lambda node: _as_read_by(block, node, context))
    return _divided_by_all(block, context) or _with_none(block, context, is_averaged=False)


def _with_none(block: Block, context: Context, is_averaged: bool) -> Block:
    catalog, figures = context.knowledge.catalog, find(Aggregate, block)
    counts = [figure for figure in figures if figure.function == "count"]
    totals = counts or [figure for figure in figures if is_averaged and figure.function == "sum"]
    if not (totals and block.groups and _is_plain(block, catalog)):
        return block
    wants_few = any(_admits_zero(condition, counts) for condition in block.group_filters) or any(
        first.expression in counts and not first.descending for first in block.order[:1]
    )
    is_breakdown = find(Aggregate, block.shown) and not (block.group_filters or block.limit)
    if not (wants_few or is_breakdown):
        return block
    joined = _by_the_parent(block, context, keeps_orphans=not is_averaged)
    for parent in (source.name for source in joined.sources):
        side = with_parents(parent, joined, catalog)
        keys = [column_of(k, joined, catalog) for k in joined.groups if free_sources(k) == {parent}]
        is_named = any(key and (key.unique or key.part is Part.LABEL) for key in keys)
        counted = free_sources(*totals) or {source.name for source in joined.sources} - side
        if not (
            (is_named or (wants_few and keys))
            and any(parent in with_parents(name, joined, catalog) for name in counted - side)
            and _can_list(joined, side)
        ):
            continue
        is_filtered = any(not isinstance(c, Live) and free_sources(c) - side for c in block.filters)
        is_sure = wants_few or not (is_filtered or is_averaged)
        if not (is_sure or is_averaged) and _splits_the_rows(context):
            continue
        if is_sure or _are_all_meant(parent, joined, context, totals, unnamed=bool(counts)):
            return replace(joined, every=parent)
    return block


def _splits_the_rows(context: Context) -> bool:
    """ "Open tickets by team" is about those tickets, and "for each team" about every team."""
    for text in (context.question, *(turn.question for turn in reversed(context.history))):
        said = set(words(text))
        if "by" in said or not said.isdisjoint(_EVERY) or not context.base:
            return "by" in said and said.isdisjoint(_EVERY)
    return False


def _divided_by_all(block: Block, context: Context) -> Block | None:
    """`count(*) / count(DISTINCT customer_id)` passes over the customers that have no rows."""
    catalog, ratios = context.knowledge.catalog, find(Ratio, block)
    match [*dict.fromkeys(find(Aggregate, [ratio.denominator for ratio in ratios]))]:
        case [Aggregate("count", Field() | Star() as key) as count] if _is_plain(block, catalog):
            totals = find(Aggregate, [ratio.numerator for ratio in ratios])
        case _:
            return None
    defined = (
        *context.knowledge.glossary.metrics.values(),
        *dict(context.preferences.metrics).values(),
    )
    named = [term.expression for term in context.links.all(Term)]
    if count in find(Aggregate, named) or not set(ratios).isdisjoint(find(Ratio, defined)):
        return None
    joined, target = _with_the_parent(block, key, catalog) if count.distinct else (block, key)
    parent, column = target.source or "", column_of(target, joined, catalog)
    side = with_parents(parent, joined, catalog)
    facts = {f: fact_of(f, joined, catalog) or parent for f in find(Aggregate, block) if f != count}
    if not (
        totals
        and (isinstance(target, Star) or (column and column.unique))
        and len(set(facts.values())) == 1
        and all(parent in with_parents(own, joined, catalog) - {own} for own in facts.values())
        and all(f.function in ("sum", "count") and key not in find(Field, f) for f in totals)
        and find(Aggregate, block).count(count) == len(ratios)
        and _can_list(joined, side)
        and _are_all_meant(parent, joined, context, totals, unnamed=False)
    ):
        return None
    marks = {
        f: replace(f, argument=None if isinstance(f.argument, Star) else f.argument, rows=Star(own))
        for f, own in facts.items()
    }
    marks[count] = Aggregate("count", rows=Star(parent))
    return replace(substituted(joined, marks), every=parent)


def _are_all_meant(
    parent: str, block: Block, context: Context, totals: list[Aggregate], unnamed: bool
) -> bool:
    """Not in "per paying customer" or "average order value", nor all the days of a calendar."""
    links, catalog, base = context.links, context.knowledge.catalog, context.base
    table = table_of(parent, block, catalog)
    if not table or analyses_in(block) or any(c.is_date and c.unique for c in table.columns[:2]):
        return False
    if not (name := next((n for n in reversed(links.all(Name)) if table.name in n.tables), None)):
        if base and base.fields.intersection(find(Field, (*block.groups, *block.shown))):
            return any(each.every for each in find(Block, base.state.query, nested=True))
        # "Per rep" may mean only some rows of a table of users.
        kinds = (word for cue in links.cues("each", "by") for word in links.after(cue, 1))
        are_some = links.cues("who", "which") or any(isinstance(kind, Loose) for kind in kinds)
        return unnamed and not are_some
    match links.before(name, 2):
        case [Loose() | Name() as word, Cue() as cue] if cue.means("each"):
            if not any(column.table == table.name for column in getattr(word, "columns", ())):
                return False
    is_picked = links.cue_before(name, "which") or (
        (cue_after := links.next_of(Cue, name))
        and (
            cue_after.means("who", "pointer", "narrow")
            or (cue_after.means("at_least") and links.next_of(Number, cue_after))
        )
    )
    if is_picked and not free_sources(*block.filters) & with_parents(parent, block, catalog):
        return False
    is_counted = all(figure.function == "count" for figure in totals)
    return is_counted or bool(links.cue_before(name, "each", reach=2))


def _is_plain(block: Block, catalog: Catalog) -> bool:
    is_opaque = any(formula.aggregates for formula in find(Formula, block))
    is_inner = all(source.join == "inner" for source in block.sources)
    return is_inner and not is_opaque and is_tree(block, catalog)


def _can_list(block: Block, side: set[str]) -> bool:
    """Whether the groups are the parents' alone, and no filter picks parents by a child's key."""
    links = {other for one, other in join_pairs(block) if one.source in side}
    labels = (*block.groups, *(item for item in block.shown if not aggregates(item)))
    is_picked = any(f in links and f.source not in side for f in find(Field, block.filters))
    return free_sources(*labels) <= side and not is_picked


def _admits_zero(condition: Expression, counts: list[Aggregate]) -> bool:
    match condition:
        case Comparison(left, operator, right) if left in counts:
            return operator in ("<", "<=", "!=") or (operator != ">" and Value(0) in right)
    return False


def _with_the_parent(
    block: Block, own: Field | Star, catalog: Catalog
) -> tuple[Block, Field | Star]:
    """Joined to the row that a foreign key leads to, and that row's key."""
    column = column_of(own, block, catalog)
    if not column or not (key := catalog.key_from(column)):
        return block, own
    target = Field(key.target, key.target_columns[0])
    if (own, target) in join_pairs(block):
        return block, target
    if any(key.target in (source.name, source.table) for source in block.sources):
        return block, own
    parent = Source(key.target, key.target, on=(Comparison(own, "=", (target,)),))
    return replace(block, sources=(*block.sources, parent)), target


def _by_the_parent(block: Block, context: Context, keeps_orphans: bool) -> Block:
    """Groups by a foreign key become groups by the row that it leads to."""
    [own, *others], knowledge = block.groups, context.knowledge
    column = column_of(own, block, knowledge.catalog)
    if others or not isinstance(own, Field) or not column:
        return block
    joined, target = _with_the_parent(block, own, knowledge.catalog)
    if target == own or (
        joined != block and keeps_orphans and knowledge.values.may_be_null(column)
    ):
        return block
    named = (
        replace(s, label=s.label or own.column) if s.expression == own else s for s in block.shown
    )
    roles = substituted(replace(block, shown=tuple(named), sources=()), {own: target})
    return replace(roles, sources=joined.sources)


def _as_read_by(outer: Block, node: Node, context: Context) -> Node:
    """An average of the groups is per parent, but their number is that of parents with some."""
    if not isinstance(node, Source | Definition) or not isinstance(inner := node.query, Block):
        return node
    if node.name == PREVIOUS or inner.group_filters or inner.limit:
        return node
    labels = {item.label for item in inner.shown if aggregates(item)}
    if not any(field.column in labels for field in find(Field, outer, nested=True)):
        shows_all = any(isinstance(item.expression, Star) for item in outer.shown)
        return node if shows_all else replace(node, query=replace(inner, every=None))
    if not any(figure.function in ("avg", "median") for figure in find(Aggregate, outer)):
        return node
    return replace(node, query=_with_none(replace(inner, every=None), context, True))
