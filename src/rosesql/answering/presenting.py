"""Turns what was worked out into the reply that the user reads."""

from collections.abc import Sequence
from dataclasses import replace

from msgspec.structs import replace as replace_node

from rosesql.answering.audit import audit
from rosesql.answering.audit.periods import can_fill, empty_periods
from rosesql.answering.audit.probe import Probe
from rosesql.answering.diagnosis import explain_empty, is_empty
from rosesql.answering.notes import notes_on_source, units_of_metrics
from rosesql.deciding.options import Alternative
from rosesql.errors import InexpressibleError
from rosesql.reply import Option, Reply, ReplyKind, say_cut
from rosesql.state.describe import describe, describe_role
from rosesql.state.edits import edits
from rosesql.state.query import Block, Query
from rosesql.state.roles import state_of_sql, to_json
from rosesql.state.verbatim import as_verbatim, showing
from rosesql.turns.history import Plan, Turn
from rosesql.verifying.verifier import Candidate, Verifier


def probe_of(candidate: Candidate, verifier: Verifier) -> Probe | None:
    query, result = candidate.turn.state.query, candidate.result
    if not isinstance(query, Block) or not query.sources or not result:
        return None
    if query.total and query.groups:
        query, result = replace_node(query, total=False), replace(result, rows=result.rows[:-1])
    return Probe(query, result, verifier.source, verifier.knowledge)


def with_empty_periods(candidate: Candidate, verifier: Verifier) -> Candidate:
    probe = probe_of(candidate, verifier)
    try:
        if not probe or not can_fill(probe.block, missing := empty_periods(probe)):
            return candidate
    except InexpressibleError:
        return candidate
    filled = replace_node(
        candidate.turn.state.query, empty_periods=probe.block.empty_periods + missing
    )
    turn = replace(candidate.turn, state=replace_node(candidate.turn.state, query=filled))
    again = verifier.given(turn, candidate.base)
    if not again.result:
        return candidate
    return replace(candidate, turn=turn, sql=again.sql, result=again.result)


def with_headings(candidate: Candidate) -> Candidate:
    """Only the engine knows the columns of verbatim SQL, so they are noted once it has run."""
    turn = candidate.turn
    if not candidate.result or not (verbatim := as_verbatim(turn.state.query)):
        return candidate
    query = showing(replace_node(verbatim, columns=tuple(candidate.result.columns)))
    turn = replace(turn, plan=Plan(query), state=state_of_sql(query, turn.number))
    return replace(candidate, turn=turn)


def all_notes(candidate: Candidate, history: Sequence[Turn], verifier: Verifier) -> list[str]:
    result = candidate.result
    assert result
    notes = [p.message for p in candidate.problems if p.message != candidate.doubt]
    notes += units_of_metrics(candidate.turn, verifier.knowledge.glossary)
    found = [] if verifier.holds_back else _findings(candidate, verifier)
    notes += [note for note in found if note != candidate.doubt]
    if result.truncated:
        notes.append(say_cut(result.rows))
    return notes + ([] if history else notes_on_source(verifier.source))


def seen_base(candidate: Candidate, history: Sequence[Turn]) -> Query | None:
    """The changes are told against an answer that the user has seen."""
    base = candidate.base
    return (
        base.state.query if base and any(t.state == base.state for t in reversed(history)) else None
    )


def answer(
    candidate: Candidate,
    history: Sequence[Turn],
    notes: Sequence[str],
    rivals: Sequence[Alternative],
) -> Reply:
    state, result = candidate.turn.state, candidate.result
    assert result
    return Reply(
        "answer",
        " ".join(filter(None, [candidate.doubt, describe(state.query), *notes])),
        candidate.sql,
        result.columns,
        result.without_noise(state.query).rows,
        result.truncated,
        [Option(each.label, each.candidate.sql) for each in rivals],
        state=to_json(state),
        changes=_changes(seen_base(candidate, history), state.query),
        confidence=candidate.turn.confidence,
    )


def _findings(candidate: Candidate, verifier: Verifier) -> list[str]:
    query, result = candidate.turn.state.query, candidate.result
    if result and is_empty(query, result):
        cause = explain_empty(query, verifier.source, verifier.knowledge.catalog)
        return [cause] if cause else []
    probe = probe_of(candidate, verifier)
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
