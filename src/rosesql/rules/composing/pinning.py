"""Holds a follow-up to the very rows that the earlier turn picked out."""

from msgspec.structs import replace

from rosesql.catalog.schema import Part
from rosesql.indexing import Knowledge
from rosesql.linking.mentions import Name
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
    if _names_a_row(block, evidence) or _is_about_all(block, base, evidence):
        return replace(base, group_filters=(), order=(), limit=None, offset=None)
    return base


def pin(block: Block, base: Block, earlier: Plan, evidence: Evidence) -> Expression | None:
    """A filter to stand in for the earlier turn, where its roles cannot simply be carried."""
    varies = evidence.dependency.relation is Relation.VARIES
    if (value := _value_referred_to(base, evidence)) and not varies:
        picked = with_sources(replace(base, shown=(Shown(value),)), earlier.must_match)
        return Comparison(value, "in", (Nested(picked),))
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


def _value_referred_to(base: Block, evidence: Evidence) -> Field | None:
    """After "which studio made it?", "its films" and "in that studio" are about the studio."""
    links, shown = evidence.links, base.shown[0].expression
    if len(base.shown) > 1 or not isinstance(shown, Field) or base.groups:
        return None
    column = evidence.knowledge.catalog[shown.source].column(shown.column)
    if not column or column.unique or column.part is Part.LABEL or not (base.filters or base.limit):
        return None
    asked = [name for name in links.all(Name) if column not in name.columns]
    for cue in links.cues("pointer", "possessive", "pronoun"):
        name = links.next_of(Name, cue)
        if name and cue.means("possessive") and evidence.focus.table(name) == shown.source:
            return shown
        is_condition = (
            name and not links.is_requested(name) and (asked or links.cues("count", "who"))
        )
        if name and is_condition and name.start == cue.end and column in name.columns:
            return shown
    return None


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


def _is_about_all(block: Block, base: Block, evidence: Evidence) -> bool:
    """An average over the one row that was picked is not what anyone asks for."""
    if base.limit != 1 or evidence.dependency.relation is Relation.VARIES:
        return False
    words = {cue.text.lower() for cue in evidence.links.cues("pronoun", "pointer", "possessive")}
    functions = {figure.function for figure in find(Aggregate, block.shown)}
    asks_of_many = functions & {"avg", "min", "max"} or block.group_filters or block.order
    return bool(asks_of_many) and words <= {"those", "these", "them", "they"}


def _ranked_table(base: Block | None) -> str | None:
    if base is None:
        return None
    return next((f.source for f in find(Field, base.groups)), base.sources[0].name)
