"""Turns what was worked out into the reply that the user reads."""

from collections.abc import Sequence
from dataclasses import replace

from msgspec.structs import replace as replace_node

from rosesql.answering.audit import audit
from rosesql.answering.audit.periods import can_fill, empty_periods
from rosesql.answering.audit.probe import Probe
from rosesql.answering.diagnosis import explain_empty, is_empty
from rosesql.answering.notes import notes_on, notes_on_source
from rosesql.deciding.ambiguity import Alternative
from rosesql.deciding.solver import Candidate, Solver
from rosesql.errors import InexpressibleError
from rosesql.reply import Option, Reply, ReplyKind
from rosesql.sources.base import Source
from rosesql.state.describe import describe, describe_role
from rosesql.state.edits import edits
from rosesql.state.query import Block, Query
from rosesql.state.roles import to_json
from rosesql.turns.history import Turn


def probe_of(candidate: Candidate, source: Source) -> Probe | None:
    query, result = candidate.turn.state.query, candidate.result
    if not isinstance(query, Block) or not query.sources or not result:
        return None
    return Probe(query, result, source, candidate.evidence.knowledge)


def with_empty_periods(candidate: Candidate, solver: Solver, source: Source) -> Candidate:
    probe = probe_of(candidate, source)
    try:
        if not probe or not can_fill(probe.block, missing := empty_periods(probe)):
            return candidate
    except InexpressibleError:
        return candidate
    filled = replace_node(probe.block, empty_periods=probe.block.empty_periods + missing)
    turn = replace(candidate.turn, state=replace_node(candidate.turn.state, query=filled))
    again = solver.given(turn, candidate.evidence)
    if not again.result:
        return candidate
    return replace(candidate, turn=turn, sql=again.sql, result=again.result)


def all_notes(
    candidate: Candidate, history: Sequence[Turn], source: Source, may_probe: bool
) -> list[str]:
    result = candidate.result
    assert result
    notes = [*notes_on(candidate), *(_findings(candidate, source) if may_probe else ())]
    if result.truncated:
        notes.append(f"The result was cut after {len(result.rows):,} rows.")
    return notes + ([] if history else notes_on_source(source))


def seen_base(candidate: Candidate, history: Sequence[Turn]) -> Query | None:
    """The changes are told against an answer that the user has seen."""
    base = candidate.evidence.dependency.base
    return base.state.query if base and any(t.state == base.state for t in history) else None


def answer(candidate: Candidate, history: Sequence[Turn], notes: Sequence[str]) -> Reply:
    state, result = candidate.turn.state, candidate.result
    assert result
    return Reply(
        "answer",
        " ".join([describe(state.query), *notes]),
        candidate.sql,
        result.columns,
        result.rows,
        result.truncated,
        state=to_json(state),
        changes=_changes(seen_base(candidate, history), state.query),
    )


def _findings(candidate: Candidate, source: Source) -> list[str]:
    query, result = candidate.turn.state.query, candidate.result
    if result and is_empty(query, result):
        cause = explain_empty(query, source, candidate.evidence.knowledge.catalog)
        return [cause] if cause else []
    probe = probe_of(candidate, source)
    return audit(probe) if probe else []


def offer(kind: ReplyKind, message: str, alternatives: Sequence[Alternative]) -> Reply:
    options = [Option(each.label, each.candidate.sql) for each in alternatives]
    invitation = " You could ask for:" if options and kind != "clarify" else ""
    return Reply(kind, message + invitation, options=options)


def _changes(before: Query | None, after: Query) -> dict[str, list[str]]:
    changes: dict[str, list[str]] = {"kept": [], "added": [], "changed": [], "dropped": []}
    for edit in edits(before, after):
        old = [describe_role(edit.before, before)] if edit.before and before else []
        new = [describe_role(edit.after, after)] if edit.after else []
        changes[edit.action].append(" → ".join(new if edit.action == "kept" else old + new))
    return changes
