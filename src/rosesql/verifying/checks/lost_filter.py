"""A follow-up that drops a condition which nothing in it replaces."""

from msgspec.structs import replace

from rosesql.rules.evidence import Evidence
from rosesql.rules.evidence.choices import Clause
from rosesql.state.describe import describe_part
from rosesql.state.query import Field, Query, Source
from rosesql.state.tree import find
from rosesql.turns.history import Plan
from rosesql.verifying.checks.problem import Problem


def lost_filter(query: Query, evidence: Evidence) -> Problem | None:
    base = evidence.dependency.block
    if not base or evidence.links.cues("remove", "rest", "all", "not", "compute"):
        return None
    in_use = set(find(Field, query, nested=True)) - set(find(Field, getattr(query, "shown", ())))
    asked = {f for c in evidence.of(Clause.FILTER) for o in c.options for f in find(Field, o.meant)}
    used = {field.column for field in in_use | asked}
    lost = [c for c in base.filters if used.isdisjoint(f.column for f in find(Field, c))]
    if not lost:
        return None
    message = f"The earlier condition that {describe_part(lost[0], base)} was lost."
    if not (block := Plan(query).block):
        return Problem(message)
    present = {source.name for source in block.sources}
    needed = dict.fromkeys(f.source for f in find(Field, lost) if f.source not in present)
    sources = (*block.sources, *(Source(table, table) for table in needed))
    return Problem(message, replace(block, sources=sources, filters=(*lost, *block.filters)))
