"""How to ask the model again, by what was wrong with its reply."""

from dataclasses import replace
from typing import Literal

from rosesql.models.base import Request
from rosesql.reading.gaps import may_be_a_gap
from rosesql.reading.grammar import Grammar
from rosesql.reading.replies import REST_OF_A_QUERY
from rosesql.reading.task import Task
from rosesql.short_sql.lifter import MissingNameError
from rosesql.turns.proposal import Rejected

Remedy = Literal["none", "drill", "hold", "fork", "forget", "tell"]
"""Show it a rare form, hold it to a grammar, go on from where it wavered, hide the last query,
or tell it why."""

_WILLING, _KEEN = 0.01, 0.1


def remedy_for(rejected: Rejected, task: Task, can_be_held: bool) -> Remedy | None:
    context, lesson = task.context, task.lesson
    if not rejected:
        return "drill" if lesson.is_likely else "none"
    last, is_first = rejected[-1], len(rejected) == 1
    proposal = last.proposal
    if is_first and lesson.is_likely:
        return "none" if last.findings else None
    if is_first and proposal.lacks_its_form and not may_be_a_gap(last.fault, context.links):
        return "drill"
    is_a_slip = last.fault or last.needed or (last.findings and proposal.has_strayed)
    is_a_slip = is_a_slip and not may_be_a_gap(last.fault, context.links)
    if can_be_held and is_first and (is_a_slip or proposal.is_hasty):
        return "hold"
    if not last.findings:
        return "fork" if is_first and proposal.rival else None
    # An earlier query that the question does not follow may be what led the model astray.
    return "forget" if context.dependency.turn and not context.base else "tell"


def least_willing(remedy: Remedy, task: Task, rejected: Rejected) -> float:
    """Below this probability of any token, a reply is the grammar's and not the model's."""
    if remedy == "hold":
        # Away from a slip it has to be forced. Away from a missing name, it may have been right.
        fault = rejected[-1].fault
        may_be_right = isinstance(fault, MissingNameError) and task.context.links.unknown
        return 0 if rejected[-1].needed or (fault and not may_be_right) else _WILLING
    if remedy != "drill" or task.lesson.is_likely or rejected[-1].fault:
        return 0
    # The last query may be the only reason for the form, and a follow-up is free to leave it.
    return _WILLING if task.lesson.drills else _KEEN


def remedied(
    request: Request, remedy: Remedy, task: Task, rejected: Rejected
) -> tuple[Request, float]:
    """With the probability of the reply's given start, or 0 where its own will mean nothing."""
    if remedy == "drill" and request.grammar and not task.previous.vocabulary.previous:
        return replace(request, grammar=Grammar(task).text(())), 1
    if remedy == "hold":
        return replace(request, grammar=Grammar(task).text(rejected[-1].needed)), 1
    if remedy == "fork" and (rival := rejected[0].proposal.rival):
        start, probability = rival
        grammar = request.grammar and REST_OF_A_QUERY
        return replace(request, start=start, grammar=grammar), probability
    if remedy == "tell":  # A reply that copies an earlier one is likely, whatever it says.
        return replace(request, messages=task.messages(rejected)), 0
    return request, 1
