"""A figure "by agent" is for each agent, and "no agent" is never the top one."""

from msgspec.structs import replace

from rosesql.catalog.schema import Part
from rosesql.linking.mentions import Loose, Name, Text
from rosesql.state.columns import column_of
from rosesql.state.query import Aggregate, Block, Comparison, Field, Query, Shown, Star, Value
from rosesql.state.tree import aggregates, find, sources_used
from rosesql.turns.context import Context
from rosesql.verifying.mentions import states
from rosesql.verifying.spelling import compared_texts


def with_asked_groups(plan: Query, context: Context) -> Query:
    """A small model may pick one value of the column that it should have grouped by."""
    links, earlier = context.links, context.dependency.turn
    cues = links.cues("by", "each")
    is_asked = any(isinstance(m, Name | Loose) for cue in cues for m in links.after(cue, 1))
    has_other_words = len(links.all(Loose)) > 1
    if not is_asked or has_other_words or not isinstance(plan, Block) or plan.groups or plan.order:
        return plan
    for picked in plan.filters if all(map(aggregates, plan.shown)) else ():
        is_kept = earlier and earlier.plan.block and picked in earlier.plan.block.filters
        is_said = any(states(mention, picked) for mention in links.all(Text))
        is_a_text = compared_texts(picked, plan, context.knowledge)
        if isinstance(picked, Comparison) and is_a_text and not (is_kept or is_said):
            rest = tuple(condition for condition in plan.filters if condition != picked)
            shown = (Shown(picked.left), *plan.shown)
            return replace(plan, shown=shown, filters=rest, groups=(picked.left,))
    return plan


def without_counts_of_one(plan: Query, context: Context) -> Query:
    """Deals are counted for each owner, and not for each deal and owner."""
    if not isinstance(plan, Block) or len(figures := set(find(Aggregate, plan))) != 1:
        return plan
    catalog, counted = context.knowledge.catalog, {star.source for star in find(Star, figures)}
    keys = {g: column_of(g, plan, catalog) for g in plan.groups if isinstance(g, Field)}
    own = [
        g for g, c in keys.items() if c and c.unique and c.part is Part.KEY and g.source in counted
    ]
    rest = tuple(group for group in plan.groups if group not in own)
    shown = tuple(item for item in plan.shown if item.expression not in own)
    is_of_others = rest and counted.isdisjoint(sources_used(rest))
    return replace(plan, shown=shown, groups=rest) if is_of_others else plan


def drop_unasked_keys(block: Block, context: Context) -> Block:
    """A customer's total is not split by order, where no order is shown or spoken of."""
    catalog, names = context.knowledge.catalog, context.links.all(Name)
    shown = find(Field, [item for item in block.shown if not aggregates(item)])
    wanted = {f.source for f in shown} | {table for name in names for table in name.tables}
    keys = {g: catalog.key_from(c) for g in block.groups if (c := column_of(g, block, catalog))}
    idle = [g for g, k in keys.items() if k and wanted.isdisjoint((k.table, k.target))]
    is_new = shown and not context.base and len(idle) < len(block.groups)
    return replace(block, groups=tuple(g for g in block.groups if not (is_new and g in idle)))


def rank_only_known_groups(block: Block, context: Context) -> Block:
    knowledge = context.knowledge
    if block.limit is None or len(block.groups) != 1 or not aggregates(block.order):
        return block
    column = column_of(block.groups[0], block, knowledge.catalog)
    known = Comparison(block.groups[0], "is not", (Value(None),))
    if not column or not knowledge.values.may_be_null(column) or known in block.filters:
        return block
    return replace(block, filters=(*block.filters, known))
