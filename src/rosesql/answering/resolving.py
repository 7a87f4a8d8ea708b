"""Settles what only the data can say: a pivot's columns, and the breakdown of a change."""

from dataclasses import dataclass, replace

from msgspec.structs import replace as with_fields

from rosesql.answering.audit.probe import Probe
from rosesql.answering.drivers import explain_change
from rosesql.answering.pivots import as_list, spread_out
from rosesql.sources.base import Result
from rosesql.state import query as q
from rosesql.state.roles import Evidence, Trace, roles
from rosesql.state.tree import aggregates, find, first_block, sources_used, with_tables
from rosesql.turns.history import Plan, Turn
from rosesql.verifying.verifier import Candidate, Verifier


@dataclass(frozen=True)
class Resolved:
    candidate: Candidate
    notes: tuple[str, ...] = ()
    openings: tuple[tuple[str, Candidate], ...] = ()


def resolved(candidate: Candidate, verifier: Verifier) -> Resolved:
    """Where each query needs approval, the data is not asked."""
    turn, block = candidate.turn, candidate.turn.state.query
    if not isinstance(block, q.Block):
        return Resolved(candidate)
    probe = Probe(block, Result([], []), verifier.source, verifier.knowledge)
    openings: dict[str, q.Block] = {}
    if any(isinstance(item.expression, q.Pivot) for item in block.shown):
        block, notes = (as_list(block), []) if verifier.holds_back else spread_out(probe)
    elif find(q.Movement, block.shown) and not verifier.holds_back:
        found = explain_change(probe)
        block, notes, openings = found.block, found.notes, found.openings
    else:
        return Resolved(candidate)
    again = verifier.given(_restated(turn, block), candidate.base)
    waiting = replace(verifier, holds_back=True)
    following = (
        (label, waiting.given(_following(again.turn, each), again.turn))
        for label, each in openings.items()
    )
    candidate = replace(candidate, turn=again.turn, sql=again.sql, result=again.result)
    return Resolved(candidate, tuple(notes), tuple(following))


def _restated(turn: Turn, block: q.Block) -> Turn:
    """A role that stays keeps its evidence."""
    state = turn.state
    known = {(r.kind, r.element): t for r, t in zip(roles(state.query), state.roles, strict=True)}
    traces = (
        with_fields(known[role.kind, role.element], at=role.at)
        if (role.kind, role.element) in known
        else Trace(role.kind, role.at, Evidence("key"), turn.number)
        for role in roles(block)
    )
    return replace(turn, state=with_fields(state, query=block, roles=tuple(traces)))


def _following(turn: Turn, block: q.Block) -> Turn:
    """The next turn, whose plan gains the same conditions or the same groups."""
    plan, now = first_block(turn.plan.query), first_block(turn.state.query)
    added = tuple(condition for condition in block.filters if condition not in now.filters)
    shown = (*map(q.Shown, block.groups), *filter(aggregates, plan.shown))
    plan = with_fields(plan, shown=shown, filters=(*plan.filters, *added), groups=block.groups)
    sources = with_tables(plan.sources, sources_used((*added, *block.groups)))
    turn = replace(turn, number=turn.number + 1, before=turn.plan.query)
    return _restated(replace(turn, plan=Plan(with_fields(plan, sources=sources))), block)
