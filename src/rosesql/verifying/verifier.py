"""Takes any reader's plan to a query that has been checked and run."""

from dataclasses import dataclass, replace
from functools import reduce

from rosesql.errors import InexpressibleError
from rosesql.indexing import Knowledge
from rosesql.sources.base import Result, Source
from rosesql.state.describe import describe
from rosesql.state.edits import edits
from rosesql.state.query import Live, Query
from rosesql.state.roles import Kind
from rosesql.turn_control import announce
from rosesql.turns.context import Context
from rosesql.turns.history import Plan, Turn
from rosesql.turns.settings import Settings
from rosesql.verifying.breakdowns import with_asked_groups, without_counts_of_one
from rosesql.verifying.carrying import with_added_values, with_carried_roles
from rosesql.verifying.checks import check_blocks
from rosesql.verifying.checks.problem import Problem
from rosesql.verifying.directions import at_the_extreme, with_named_direction
from rosesql.verifying.findings import findings, is_partial
from rosesql.verifying.finish import finish
from rosesql.verifying.grounding import ground, has_room_for, spare_mentions
from rosesql.verifying.line_items import with_named_things_counted, with_quantities
from rosesql.verifying.metric_dates import by_own_dates
from rosesql.verifying.named_periods import with_named_period, without_an_unasked_today
from rosesql.verifying.named_units import in_the_named_unit, with_percents_as_fractions
from rosesql.verifying.naming import with_names_for_keys
from rosesql.verifying.omissions import with_named_breakdown, with_named_flags
from rosesql.verifying.shapes import (
    as_a_distinct_count,
    as_a_part_of_all,
    without_an_unasked_figure,
)
from rosesql.verifying.spelling import with_stored_spellings
from rosesql.verifying.subjects import with_counted_children, with_linking_keys, with_own_columns

_MENDS = (
    as_a_distinct_count,
    with_own_columns,
    with_linking_keys,
    without_an_unasked_today,
    with_named_period,
    with_carried_roles,
    with_added_values,
    with_named_direction,
    at_the_extreme,
    in_the_named_unit,
    with_percents_as_fractions,
    with_named_flags,
    with_asked_groups,
    with_named_breakdown,
    without_counts_of_one,
    with_counted_children,
    with_named_things_counted,
    with_quantities,
    as_a_part_of_all,
    without_an_unasked_figure,
)


@dataclass(frozen=True)
class Candidate:
    turn: Turn
    sql: str
    base: Turn | None = None
    """The turn that it goes on from."""
    result: Result | None = None
    """None while the query waits for approval, or if the source cannot express it."""
    problems: tuple[Problem, ...] = ()
    unused: tuple[str, ...] = ()
    """Words that no role rests on."""
    doubt: str = ""
    """Why its confidence is low."""
    is_partial: bool = False
    """Whether a plain query misses something that the words surely ask for, or adds to it."""
    has_room: bool = False
    """Whether each unused word could stand for a table or a date that no other word names."""


@dataclass(frozen=True)
class Verifier:
    source: Source
    knowledge: Knowledge
    settings: Settings
    max_rows: int
    holds_back: bool = False
    """Whether a query runs only once it is released."""
    results: dict[str, Result] | None = None
    """Within one turn, by their SQL: readers often propose the same query."""

    def verify(self, plan: Plan, context: Context, announces: bool = False) -> Candidate:
        """With `announces`, the user sees the reading while a slow query runs."""
        plan = replace(plan, query=self._made_exact(plan.query, context))
        query, problems = finish(plan.query, context), list[Problem]()
        if checks := self.settings.uses("checks"):
            query, problems = check_blocks(query, context, self.settings.uses("repair"))
        base = _base_of(query, context)
        state = ground(query, plan.query, base, context)
        problems += findings(plan.query, state, context) if checks else []
        used = {trace.evidence.words for trace in state.roles}
        spare = spare_mentions(plan.query, context)
        unused = [mention for mention in spare if mention.text not in used]
        before = base.plan.query if base else None
        if announces:
            announce(f"Trying: {describe(query)}")
        turn = Turn(context.number, context.question, plan, state, before, "low")
        return replace(
            self.given(turn, base),
            problems=tuple(problems),
            unused=tuple(mention.text for mention in unused),
            has_room=has_room_for(unused, plan.query, context),
            is_partial=checks and is_partial(plan.query, state, spare, context),
        )

    def given(self, turn: Turn, base: Turn | None) -> Candidate:
        """A state that is its own evidence, and so is neither checked nor mended."""
        sql = self.source.compile(turn.state.query, self.knowledge.catalog)
        candidate = Candidate(turn, sql, base)
        try:
            return candidate if self.holds_back else self.release(candidate)
        except InexpressibleError:
            return candidate  # That is no fault of the reading, so no other is tried.

    def release(self, candidate: Candidate) -> Candidate:
        if candidate.result:
            return candidate
        results = {} if self.results is None else self.results
        if candidate.sql not in results:
            results[candidate.sql] = self.source.run(candidate.sql, self.max_rows)
        return replace(candidate, result=results[candidate.sql])

    def _made_exact(self, plan: Query, context: Context) -> Query:
        """These go into the plan, so that the next turn sees them too."""
        plan = with_stored_spellings(plan, self.knowledge)
        if self.settings.uses("repair"):
            plan = reduce(lambda mended, mend: mend(mended, context), _MENDS, plan)
        return with_names_for_keys(by_own_dates(plan, context), context)


def _base_of(query: Query, context: Context) -> Turn | None:
    """Where the words left it open, a kept condition shows that the question did follow."""
    earlier = context.dependency.turn
    if not earlier or context.base:
        return earlier
    kept = (edit.after for edit in edits(earlier.state.query, query) if edit.action == "kept")
    filters = (role.element for role in kept if role and role.kind is Kind.FILTERED)
    return None if all(isinstance(condition, Live) for condition in filters) else earlier
