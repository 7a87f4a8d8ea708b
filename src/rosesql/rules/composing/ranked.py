"""Ranks the thing that the question ranks, where that is not the thing that it shows."""

from msgspec.structs import replace

from rosesql.linking.mentions import Name
from rosesql.rules.evidence import Evidence
from rosesql.rules.evidence.choices import Clause
from rosesql.state.columns import field
from rosesql.state.query import Block, Comparison, Nested, Shown, Source
from rosesql.state.tree import aggregates, sources_used
from rosesql.verifying.joins import with_sources


def rank_owner(block: Block, evidence: Evidence) -> Block:
    """ "The towns of the largest county" are all its towns, and not the first of them."""
    subject, owner = block.sources[0].name, _ranked_table(block, evidence)
    knowledge = evidence.knowledge
    if not owner or block.limit is None or not knowledge.graph.reaches_many(owner, subject):
        return block
    counts_subject = aggregates(block.shown) and aggregates(block.order)
    if len(identity := knowledge.catalog[owner].identity) != 1 or counts_subject or block.groups:
        return block
    key = field(identity[0])
    best = replace(
        block,
        shown=(Shown(key),),
        sources=(Source(owner, owner),),
        groups=(key,) if aggregates(block.order) else (),
        distinct=False,
    )
    among = Comparison(key, "in", (Nested(with_sources(best)),))
    return replace(block, filters=(*block.filters, among), order=(), limit=None, offset=None)


def _ranked_table(block: Block, evidence: Evidence) -> str | None:
    links, focus = evidence.links, evidence.focus
    for choice in evidence.of(Clause.ORDER):
        measured = set(sources_used(block.order))
        near = links.before(choice.mention, 2)
        if not aggregates(block.order):
            near = [*links.after(choice.mention, 1), *near]
        for name in near:
            table = focus.table(name)
            if table and isinstance(name, Name) and not name.is_verb:
                fits = aggregates(block.order) or table in measured
                return table if fits and table != block.sources[0].name else None
    return None
