"""Makes the same edit to the plan, which is what the next typed question goes on from."""

from collections.abc import Sequence
from dataclasses import replace as with_parts
from typing import Any

from msgspec.structs import replace

from rosesql.state.periods import with_whole_periods
from rosesql.state.query import AllOf, Block, Node, Query, Source
from rosesql.state.tree import sources_used
from rosesql.turns.history import Plan

_CLAUSES = ("shown", "filters", "groups", "group_filters", "order", "limit_within")


def plan_after(plan: Plan, before: Query, after: Query) -> Plan | None:
    """None where the plan and the state are too unlike for the edit to be carried across."""
    if not (block := plan.block) or not isinstance(before, Block) or not isinstance(after, Block):
        return None
    parts = (c.conditions if isinstance(c, AllOf) else (c,) for c in block.filters)
    block = replace(block, filters=tuple(part for each in parts for part in each))
    clauses: dict[str, Any] = {
        name: _carried(*(getattr(each, name) for each in (block, before, after)))
        for name in _CLAUSES
    }
    if None in clauses.values():
        return None
    clauses["filters"] = with_whole_periods(clauses["filters"])
    block = replace(
        block, **clauses, limit=after.limit, offset=after.offset, distinct=after.distinct
    )
    joined = {source.name for source in after.sources if source.name == source.table}
    used = sources_used(replace(block, sources=()))
    if not joined.issuperset(used):
        return None
    must_match = tuple(table for table in plan.must_match if table in joined)
    subject = [source.name for source in block.sources[:1] if source.name in joined]
    tables = dict.fromkeys([*subject, *used, *must_match] or [after.sources[0].name])
    block = replace(block, sources=tuple(Source(table, table) for table in tables))
    return with_parts(plan, query=block, must_match=must_match)


def _carried(
    planned: Sequence[Node], before: Sequence[Node], after: Sequence[Node]
) -> tuple[Node, ...] | None:
    if before == after:
        return tuple(planned)
    if len(planned) != len(before):
        return None
    # What finishing has rewritten, such as a cast or a count, is matched up in order.
    rewritten = [each for each in before if each not in planned]
    twins = dict(zip(rewritten, (each for each in planned if each not in before), strict=False))
    return tuple(twins.get(each, each) for each in after)
