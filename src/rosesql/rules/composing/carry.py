"""Carries the earlier turn's roles into this one."""

from msgspec.structs import replace

from rosesql.catalog.schema import Part
from rosesql.linking.mentions import Cue, Name, Text
from rosesql.rules.composing.conditions import merge_conditions, still_holding
from rosesql.rules.composing.pinning import pin, unranked
from rosesql.rules.dependency import Relation, follows_with, lacks_an_object
from rosesql.rules.evidence import Evidence
from rosesql.rules.evidence.choices import Clause
from rosesql.state.columns import field
from rosesql.state.query import (
    Aggregate,
    Block,
    Expression,
    Field,
    Node,
    Ordering,
    Shown,
    Source,
    Star,
    Value,
)
from rosesql.state.roles import excludes
from rosesql.state.tree import aggregates, find, sources_used
from rosesql.turns.history import Plan


def carry(
    block: Block, must_match: tuple[str, ...], earlier: Plan, evidence: Evidence
) -> tuple[Block, tuple[str, ...]]:
    if (before := earlier.block) is None:
        return block, must_match
    links, base = evidence.links, _without_removed(before, evidence)
    varies = evidence.dependency.relation is Relation.VARIES
    if not varies and not aggregates(block.shown) and not find(Aggregate, block.filters, True):
        base = _as_ranking(base)
    adds = bool(links.cues("also")) or links.question.folded(0) == "or"
    block = _with_earlier_figures(block, base, evidence)
    block = _with_earlier_columns(block, base, before, adds, evidence)
    narrows = links.cues("pointer", "pronoun") and find(Value, block.filters, nested=True)
    if any(map(excludes, block.filters)) and (varies or not narrows):
        base = _without_the_positive(block, base)
        earlier = Plan(base)
    base = unranked(block, still_holding(block, base), evidence)
    if picked := pin(block, base, earlier, evidence):
        return replace(block, filters=(picked, *block.filters)), must_match
    block = merge_conditions(block, base, adds, evidence)
    return _carry_shape(block, base), tuple(dict.fromkeys(earlier.must_match + must_match))


def _with_earlier_figures(block: Block, base: Block, evidence: Evidence) -> Block:
    """ "Per status" and "use the names instead" keep the figures of the last answer."""
    if aggregates(block.shown):
        return block
    varies = evidence.dependency.relation is Relation.VARIES
    renames = varies and base.groups and base.limit is None and evidence.of(Clause.SHOW)
    if renames and not block.groups and _are_kinds(base.groups, evidence):
        block = replace(block, groups=tuple(find(Field, block.shown)))
    if (block.groups or renames) and not block.order:
        return replace(block, shown=(*block.shown, *filter(aggregates, base.shown)))
    return block


def _with_earlier_columns(
    block: Block, base: Block, before: Block, adds: bool, evidence: Evidence
) -> Block:
    links = evidence.links
    if adds and links.question.folded(0, 3) in (
        "which of them",
        "which of those",
        "which of these",
    ):
        return replace(block, shown=base.shown)
    # "Only for pilots with two flights" does not ask for fewer columns.
    if links.question.folded(0, 2) in ("only for", "just for") and set(block.shown) <= set(
        base.shown
    ):
        return replace(block, shown=base.shown)
    both = replace(block, shown=tuple(dict.fromkeys(base.shown + block.shown)))
    fits_beside = base.groups or aggregates(block.shown) or not aggregates(base.shown)
    if (adds or _adds_columns(evidence)) and fits_beside:
        return both
    if not evidence.links.cues("remove"):
        return block
    if not evidence.of(Clause.SHOW):
        return replace(block, shown=base.shown)
    return both if base.groups or base.shown != before.shown else block


def _without_the_positive(block: Block, base: Block) -> Block:
    """A negated question takes the place of the one that it negates."""
    subject = block.sources[0].name
    others = {s.name for s in (*find(Source, block.filters, nested=True), *base.sources)} - {
        subject
    }
    kept = tuple(c for c in base.filters if others.isdisjoint(f.source for f in find(Field, c)))
    figures = [part for part in (*base.order, *base.group_filters) if aggregates(part)]
    if figures and subject not in sources_used(figures):
        return replace(base, filters=kept, groups=(), group_filters=(), order=(), limit=None)
    return replace(base, filters=kept)


def _are_kinds(groups: tuple[Expression, ...], evidence: Evidence) -> bool:
    columns = (evidence.knowledge.catalog[f.source].column(f.column) for f in find(Field, groups))
    return all(column and column.part is not Part.KEY for column in columns)


def _adds_columns(evidence: Evidence) -> bool:
    links, shown = evidence.links, evidence.of(Clause.SHOW)
    if any(lacks_an_object(cue, links) for cue in links.cues("each")):
        is_whole = bool(
            evidence.dependency.block
            and Star in (type(s.expression) for s in evidence.dependency.block.shown)
        )
        return (
            not is_whole
            and not evidence.groups
            and not any(aggregates(c.options[0].meant) for c in shown)
        )
    return links.is_fragment and bool(shown) and follows_with(shown[0].mention, links)


def _as_ranking(base: Block) -> Block:
    """After "what is the highest price?", "which one is it?" means the row with that price."""
    match base.shown:
        case (Shown(Aggregate("min" | "max" as function, Field() as measure)),) if not base.groups:
            order = (Ordering(measure, descending=function == "max"),)
            return replace(base, shown=(Shown(measure),), order=order, limit=1)
    return base


def _without_removed(base: Block, evidence: Evidence) -> Block:
    """ "Drop the country filter", "hide the id", "forget Canada"."""
    links = evidence.links
    named = [
        m
        for cue in links.cues("remove")
        for m in links.after(cue, 1 if evidence.of(Clause.SHOW) else 3)
    ]
    fields = {field(c) for m in named if isinstance(m, Name) for c in m.columns}
    fields |= {field(c) for m in named if isinstance(m, Text) for c in m.places}
    tables = {table for m in named if isinstance(m, Name) for table in m.tables}

    counts = any(isinstance(m, Cue) and m.means("count") for m in named)

    def untouched(node: Node) -> bool:
        if counts and aggregates(node):
            return False
        return not any(f in fields or f.source in tables for f in find(Field, node))

    filters = tuple(filter(untouched, base.filters))
    if filters != base.filters:
        return replace(base, filters=filters)
    return replace(base, shown=tuple(filter(untouched, base.shown)) or base.shown)


def _carry_shape(block: Block, base: Block) -> Block:
    """Groups, order and limit stay, where they still mean something."""
    summary = aggregates(block.shown)
    if not block.order and (base.limit is not None or not summary or base.groups):
        limit = base.limit if block.limit is None else block.limit
        block = replace(block, order=base.order, limit=limit, offset=base.offset)
    elif block.limit is None and base.limit is not None and base.limit > 1:
        block = replace(block, limit=base.limit)
    counts_groups = any(
        a.distinct and a.argument in base.groups for a in find(Aggregate, block.shown)
    )
    if (
        not block.groups
        and not counts_groups
        and aggregates((*block.shown, *block.group_filters, *block.order))
    ):
        block = replace(block, groups=base.groups)
    return replace(block, distinct=block.distinct or (base.distinct and block.shown == base.shown))
