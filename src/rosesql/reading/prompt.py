"""What the model reads. What changes least comes first, so that the runtime reuses its cache."""

import tomllib
from collections.abc import Iterable, Sequence
from datetime import date
from functools import cache
from importlib.resources import files
from typing import Literal

from rosesql.models.base import Message
from rosesql.reading.trajectories import Trajectory
from rosesql.short_sql.handles import handle_of
from rosesql.short_sql.lifter import MissingNameError
from rosesql.short_sql.vocabulary import Vocabulary
from rosesql.state.as_table import PREVIOUS
from rosesql.turns.history import Exchange
from rosesql.turns.proposal import Rejection

_LONGEST_ECHO = 800
LAST_QUERY = "Last query?"


@cache
def fixed_prefix() -> tuple[Message, ...]:
    """The instructions, and worked turns that show each form of short SQL."""
    data = tomllib.loads(files(__package__).joinpath("prompt.toml").read_text("utf-8"))
    messages = [_said("system", data["instructions"].strip())]
    opening = database_text(data["database"].strip(), data["today"])
    messages += [_said("user", f"{opening}\n{LAST_QUERY}"), _said("assistant", data["previous"])]
    for turn in data["turn"]:
        asked = question_text(turn["ask"], turn.get("follows", False), turn.get("hints", ()))
        messages += [_said("user", asked), _said("assistant", turn["reply"])]
    return tuple(messages)


def messages_of(
    background: Sequence[str],
    exchanges: Iterable[Exchange],
    question: str,
    told: Iterable[tuple[str, str]] = (),
) -> tuple[Message, ...]:
    """`told` has each earlier reply, with what was wrong with it."""
    messages = [*fixed_prefix()]
    for asked, reply in exchanges:
        messages += [_said("user", "\n".join([*background, asked])), _said("assistant", reply)]
        background = ()
    messages.append(_said("user", "\n".join([*background, question])))
    for reply, finding in told:
        messages += [
            _said("assistant", reply[:_LONGEST_ECHO] or "SELECT"),
            _said("user", finding),
        ]
    return tuple(messages)


def with_question(messages: Sequence[Message], reply: str, words: str) -> tuple[Message, ...]:
    asked = _said("user", question_text(words, False, ()))
    return (*messages, _said("assistant", reply[:_LONGEST_ECHO] or "SELECT"), asked)


def schema_front(schema: str) -> str:
    """The date comes after it, so that what was read of it holds from day to day."""
    return _said("user", f"New database.\n{schema}\n")["content"]


def database_text(schema: str, today: date) -> str:
    return f"{schema_front(schema)}Today is {today}.\n"


def plain_names_text(readings: dict[str, str]) -> list[str]:
    said = "; ".join(f"{name} is {reading}" for name, reading in readings.items())
    return [f"Tables: {said}\n"] if said else []


def extra_names_text(vocabulary: Vocabulary) -> list[str]:
    if not vocabulary.previous:
        return []
    return [f"{PREVIOUS}({', '.join(map(handle_of, vocabulary.previous[1]))}) [the last result]\n"]


def example_text(example: Trajectory | None) -> list[str]:
    if example and example.follows and example.previous and example.reply.startswith("SELECT"):
        return [f'Example: "{example.question}" turns {example.previous} into {example.reply}']
    return [f'Example: "{example.question}" is {example.reply}'] if example else []


def drilled(drill: Trajectory) -> Exchange:
    return f"In another database: {drill.question}", drill.reply


def question_text(question: str, follows: bool, hints: Sequence[str]) -> str:
    hinted = f"Hints: {'; '.join(hints)}\n" if hints else ""
    return f"{hinted}{'Follow-up' if follows else 'Question'}: {question}"


def finding_text(rejection: Rejection, may_decline: bool) -> str:
    advice = "Correct it."
    if isinstance(rejection.proposal.fault, MissingNameError):
        advice = f"Use one that is there{', or reply MISSING' * may_decline}."
    return f"{' '.join(rejection.findings)[:_LONGEST_ECHO]} {advice}"


def _said(role: Literal["system", "user", "assistant"], text: str) -> Message:
    # Chat templates mark turns with <|...|>, so that must not arrive in a question or a value.
    return {"role": role, "content": text.replace("<|", "< |")}
