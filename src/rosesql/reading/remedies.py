"""How to ask the model again, by what was wrong with its reply."""

from dataclasses import replace
from typing import Literal

from rosesql.models.base import Request
from rosesql.reading.gaps import may_be_a_gap
from rosesql.reading.grammar import Grammar
from rosesql.reading.replies import REST_OF_A_QUERY
from rosesql.reading.task import Task
from rosesql.turns.context import Context
from rosesql.turns.proposal import Rejected

Remedy = Literal["none", "hold", "fork", "forget", "tell"]
"""Hold it to a grammar, go on from where it wavered, hide the last query, or tell it why."""


def remedy_for(rejected: Rejected, context: Context, can_be_held: bool) -> Remedy | None:
    last, is_first = rejected[-1], len(rejected) == 1
    proposal = last.proposal
    is_a_slip = last.fault or last.needed or (last.findings and proposal.has_strayed)
    is_a_slip = is_a_slip and not may_be_a_gap(last.fault, context.links)
    if can_be_held and is_first and (is_a_slip or proposal.lacks_its_form or proposal.is_hasty):
        return "hold"
    if not last.findings:
        return "fork" if is_first and proposal.rival else None
    # An earlier query that the question does not follow may be what led the model astray.
    return "forget" if context.dependency.turn and not context.base else "tell"


def remedied(
    request: Request, remedy: Remedy, task: Task, rejected: Rejected
) -> tuple[Request, float]:
    """With the probability of the reply's given start, or 0 where its own will mean nothing."""
    if remedy == "hold":
        return replace(request, grammar=Grammar(task).text(rejected[-1].needed)), 1
    if remedy == "fork" and (rival := rejected[0].proposal.rival):
        return replace(request, start=rival[0], grammar=request.grammar and REST_OF_A_QUERY), rival[
            1
        ]
    if remedy == "tell":  # A reply that copies an earlier one is likely, whatever it says.
        return replace(request, messages=task.messages(rejected)), 0
    return request, 1
