"""Turns made by pointing: a chip removed or edited, a cell kept or left out. No model is asked."""

from dataclasses import dataclass
from dataclasses import replace as with_parts

from msgspec.structs import replace

from rosesql.editing.given_sql import turn_of_query
from rosesql.editing.pointing.blocks import plain, without_idle_joins
from rosesql.editing.pointing.plans import plan_after
from rosesql.indexing import Knowledge
from rosesql.state.describe import describe
from rosesql.state.edits import traced
from rosesql.state.query import Aggregate, Block, Query, Star
from rosesql.state.roles import Evidence
from rosesql.state.tree import find
from rosesql.turns.history import Turn


@dataclass(frozen=True)
class Gesture:
    query: Query
    """With its joins as they were."""
    said: str
    """The words that it stands for."""


def turn_after(last: Turn, gesture: Gesture, number: int, knowledge: Knowledge) -> Turn:
    """The state is edited as it stands, so that nothing changes but what was pointed at."""
    before, query = plain(last.state.query), gesture.query
    plan = last.plan if last.plan.block else turn_of_query(before, "", number, knowledge).plan
    if isinstance(before, Block) and isinstance(query, Block):
        query = without_idle_joins(query, _needed(query, before, last, knowledge))
    earlier = replace(last.state, query=before)
    turn = turn_of_query(query, describe(query), number, knowledge)
    state = traced(query, earlier, number, lambda role: Evidence("question", gesture.said))
    return with_parts(turn, plan=plan_after(plan, before, query) or turn.plan, state=state)


def _needed(block: Block, before: Block, last: Turn, knowledge: Knowledge) -> set[str]:
    """The tables that matter although no role names them."""
    needed = set(last.plan.must_match)
    if not last.plan.block:
        kept = {source.name for source in without_idle_joins(before, set()).sources}
        needed |= {source.name for source in before.sources} - kept
    if Aggregate("count") in find(Aggregate, replace(block, sources=())):
        counted = {star.source for star in find(Star, last.plan.query) if star.source}
        tables = [source.table for source in before.sources if source.table]
        needed |= counted or {
            source.name
            for source in before.sources
            if any(knowledge.graph.reaches_many(t, source.table or t) for t in tables)
        }
    return needed
