"""Holds a follow-up to the very rows that the earlier turn picked out."""

from msgspec.structs import replace

from rosesql.catalog.schema import Part
from rosesql.indexing import Knowledge
from rosesql.rules.dependency import Relation
from rosesql.rules.evidence import Evidence
from rosesql.state.columns import field
from rosesql.state.query import (
    Aggregate,
    Block,
    Comparison,
    Expression,
    Field,
    Nested,
    Shown,
    Star,
    Value,
)
from rosesql.state.tree import aggregates, find, sources_used
from rosesql.turns.history import Plan
from rosesql.verifying.joins import with_sources


def unranked(block: Block, base: Block, evidence: Evidence) -> Block:
    """The base without its pick, where the question is not about the picked rows."""
    if _names_a_row(block, evidence):
        return replace(base, group_filters=(), order=(), limit=None, offset=None)
    return base


def pin(block: Block, base: Block, earlier: Plan, evidence: Evidence) -> Expression | None:
    """A filter to stand in for the earlier turn, where its roles cannot simply be carried."""
    varies = evidence.dependency.relation is Relation.VARIES
    return (
        picked_rows(base, earlier, evidence.knowledge)
        if _needs_pinning(block, base, evidence, varies)
        else None
    )


def _needs_pinning(block: Block, base: Block, evidence: Evidence, varies: bool) -> bool:
    """Whether new roles would change which rows the earlier LIMIT or HAVING picked."""
    if base.limit is None and not base.group_filters:
        return False
    reranks = bool(block.order) and block.limit is not None
    narrows = bool(evidence.links.cues("narrow")) and not evidence.links.cues("pointer", "pronoun")
    if varies or (narrows and not reranks):
        return False
    home = _ranked_table(base) or ""
    graph = evidence.knowledge.graph
    touched = set(sources_used(block))
    if any(
        table
        and graph.reaches_many(home, table)
        and not (
            base.groups and aggregates(block.shown) and table in [s.name for s in base.sources]
        )
        for table in touched
    ):
        return True
    if base.groups:
        catalog = evidence.knowledge.catalog
        by_row = (
            all(field(c) in base.groups for c in catalog[home].identity) and catalog[home].identity
        )
        lists_members = not by_row and any(
            not aggregates(item) and item.expression not in base.groups and item not in base.shown
            for item in block.shown
        )
        per_group = any(
            a.function == "count"
            or not by_row
            or (isinstance(a.argument, Field) and a.argument.source != home)
            for a in find(Aggregate, block.shown)
        )
        counts_groups = any(
            a.argument in (Star(home), *base.groups)
            and a not in find(Aggregate, (*base.order, *base.group_filters))
            for a in find(Aggregate, block.shown)
        )
        if lists_members or counts_groups or (aggregates(block.shown) and not per_group):
            return True
    elif aggregates(block.shown):
        return True
    return (base.limit or 0) > 1 and bool(block.order or block.filters)


def picked_rows(base: Block, earlier: Plan, knowledge: Knowledge) -> Expression | None:
    """A filter that holds for just the rows which the earlier turn picked."""
    rows = knowledge.catalog[base.sources[0].name]
    keys = base.groups or tuple(map(field, rows.identity or rows.labels))
    if not keys:
        return None
    picked = replace(base, shown=(Shown(keys[0]),), distinct=False)
    return Comparison(keys[0], "in", (Nested(with_sources(picked, earlier.must_match)),))


def _names_a_row(block: Block, evidence: Evidence) -> bool:
    catalog = evidence.knowledge.catalog
    for condition in block.filters:
        match condition:
            case Comparison(Field(source, name), "=", (Value(),)):
                column = catalog[source].column(name)
                known_by = column is not None and (column.unique or column.part is Part.LABEL)
                if known_by and source == _ranked_table(evidence.dependency.block):
                    return True
    return False


def _ranked_table(base: Block | None) -> str | None:
    if base is None:
        return None
    return next((f.source for f in find(Field, base.groups)), base.sources[0].name)
