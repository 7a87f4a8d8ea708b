"""Turns what was worked out into the reply that the user reads."""

from collections.abc import Sequence

from rosesql.reasoning.ambiguity import Alternative
from rosesql.reasoning.diagnosis import explain_empty, is_empty
from rosesql.reasoning.history import Turn
from rosesql.reasoning.notes import notes_on, notes_on_source
from rosesql.reasoning.solver import Candidate
from rosesql.reply import Option, Reply, ReplyKind
from rosesql.sources.base import Source
from rosesql.state.describe import describe, describe_role
from rosesql.state.edits import edits
from rosesql.state.query import Query
from rosesql.state.roles import to_json


def answer(candidate: Candidate, history: Sequence[Turn], source: Source, may_probe: bool) -> Reply:
    state, result = candidate.turn.state, candidate.result
    assert result
    sentences = [describe(state.query), *notes_on(candidate)]
    if (
        may_probe
        and is_empty(state.query, result)
        and (cause := explain_empty(state.query, source, candidate.evidence.knowledge.catalog))
    ):
        sentences.append(cause)
    if result.truncated:
        sentences.append(f"The result was cut after {len(result.rows):,} rows.")
    sentences += [] if history else notes_on_source(source)
    # The changes are told against an answer that the user has seen.
    base = candidate.evidence.dependency.base
    earlier = (
        base.state.query if base and any(turn.state is base.state for turn in history) else None
    )
    return Reply(
        "answer",
        " ".join(sentences),
        candidate.sql,
        result.columns,
        result.rows,
        result.truncated,
        state=to_json(state),
        changes=_changes(earlier, state.query),
    )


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
