"""Replays confirmed answers, or a team's questions, and says which no longer hold."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Any

from rosesql.cells import as_json
from rosesql.database import Database, teaching_of
from rosesql.editing.confirmed import Teaching
from rosesql.editing.confirmed.team_file import Entry, read_entries
from rosesql.errors import InputError
from rosesql.reply import Reply
from rosesql.state.describe import listing
from rosesql.state.roles import from_json, state_of_sql, to_json
from rosesql.turns.history import Example


@dataclass(frozen=True)
class Outcome:
    question: str
    fault: str | None
    """None if it holds."""


def check_confirmed(database: Database, today: date | None) -> Iterator[Outcome]:
    """Rows change with the data, so this asks whether each query still means what it did."""
    teaching = teaching_of(database)
    for example in (each for each in teaching.own.recent() if not each.choice):
        fault = _lapse(example, teaching)
        if not fault:
            reply = database.conversation().use_state(to_json(state_of_sql(example.query)))
            fault = "" if reply.kind == "answer" else reply.message
        yield Outcome(example.question, fault or None)
    if teaching.shared_path.exists():
        yield from _replay(database, read_entries(teaching.shared_path), today)


def check_file(database: Database, path: Path, today: date | None) -> Iterator[Outcome]:
    if not (entries := read_entries(path)):
        raise InputError(f"{path} has no [[answer]]. Add one, with a question and its sql.")
    return _replay(database, entries, today)


def _lapse(example: Example, teaching: Teaching) -> str:
    if fault := teaching.fault(example):
        return fault
    gone = set(example.values) - set(teaching.stored_values(example.query))
    return f"No row has {listing(sorted(gone), 'or')} any more." if gone else ""


def _replay(database: Database, entries: list[Entry], today: date | None) -> Iterator[Outcome]:
    teaching, conversation = teaching_of(database), None
    faults = {e.question: _lapse(e, teaching) for e in teaching.examples() if e.is_shared}
    for entry in entries:
        if not (conversation and entry.follows):
            conversation = database.conversation(today=entry.asked or today)
        expected = database.sql(entry.sql) if entry.sql else None
        if expected and expected.kind != "answer":
            fault = f"Its sql fails. {expected.message}"
        elif not expected and entry.rows is None:
            fault = "It has nothing to compare with. Give its sql or its rows."
        else:
            fault = faults.get(entry.question) or _compare(
                conversation.ask(entry.question), expected, entry.rows
            )
        yield Outcome(entry.question, fault or None)


def _compare(reply: Reply, expected: Reply | None, pinned: list[list[Any]] | None) -> str:
    if reply.kind != "answer":
        return f"It got no answer. {reply.message}"
    if (reply.truncated or (expected and expected.truncated)) and reply.confidence != "given":
        return "Its result is too long to compare. Raise --max-rows."
    is_sorted = bool(reply.state and from_json(reply.state).query.order)
    in_order = is_sorted and bool(expected and "order by" in (expected.sql or "").lower())
    for rows in (
        each for each in (expected.rows if expected else None, pinned) if each is not None
    ):
        ours, theirs = (_comparable(each, in_order) for each in (reply.rows, rows))
        if ours != theirs:
            return f"It gives {_brief(ours)}, not {_brief(theirs)}. {reply.message}"
    return ""


def _comparable(rows: list[list[Any]], in_order: bool) -> list[list[Any]]:
    def plain(cell: Any) -> Any:
        if not isinstance(cell, float | Decimal):
            return as_json(cell)
        number = float(f"{cell:.12g}")
        return int(number) if number.is_integer() else as_json(number)

    cleaned = [list(map(plain, row)) for row in rows]
    return cleaned if in_order else sorted(cleaned, key=repr)


def _brief(rows: list[list[Any]]) -> str:
    return f"{rows[:3]}" + f" and {len(rows) - 3:,} more rows" * (len(rows) > 3)
