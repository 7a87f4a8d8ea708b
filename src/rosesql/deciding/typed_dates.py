"""Asks which day a date such as 03/04/2024 is, where the answer depends on it."""

import re
from contextlib import suppress
from dataclasses import replace
from datetime import date, timedelta

from rosesql.deciding.confidence import doubted
from rosesql.deciding.decision import Decision
from rosesql.deciding.options import Alternative, differing
from rosesql.errors import DeadlineError, QueryError, StateError
from rosesql.state.query import Node, Value
from rosesql.state.tree import rewrite
from rosesql.turns.context import Context
from rosesql.verifying.verifier import Verifier

_EITHER_WAY = re.compile(r"\b(0?[1-9]|1[0-2])/(0?[1-9]|1[0-2])/((?:19|20)\d\d)\b")


def with_question_of_day(decision: Decision, context: Context, verifier: Verifier) -> Decision:
    typed = list(_EITHER_WAY.finditer(context.question))
    if not (typed and (best := decision.candidate)) or best.turn.confidence == "given":
        return decision
    day_first = [date(int(each[3]), int(each[2]), int(each[1])) for each in typed]
    month_first = [date(day.year, day.day, day.month) for day in day_first]
    options = []
    for days, others in ((day_first, month_first), (month_first, day_first)):
        # A range ends on the day after the one that was typed.
        moved = {
            str(old + timedelta(later)): str(new + timedelta(later))
            for later in (1, 0)
            for old, new in zip(others, days, strict=True)
        }

        def move(node: Node, moved: dict[str, str] = moved) -> Node:
            text = node.value if isinstance(node, Value) and isinstance(node.value, str) else ""
            return Value(moved[text[:10]] + text[10:]) if text[:10] in moved else node

        plan = replace(best.turn.plan, query=rewrite(best.turn.plan.query, move))
        with suppress(StateError, QueryError, DeadlineError):
            label, reading = f"{days[0].day} {days[0]:%B %Y}", verifier.verify(plan, context)
            options.append(Alternative(label, reading, context.preferences))
    if len(differing(options)) < 2:
        return decision
    guess = doubted(best, f"{typed[0][0]} could be {options[0].label} or {options[1].label}.")
    return Decision(guess, f"Which day is {typed[0][0]}?", tuple(options))
