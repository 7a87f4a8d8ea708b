"""The answers that the user has confirmed for one database: JSON Lines, only ever appended to."""

import hashlib
import re
from functools import cached_property, lru_cache
from pathlib import Path

import msgspec

from rosesql.errors import InputError
from rosesql.home import home, unwritable
from rosesql.linking.mentions import Period
from rosesql.linking.words import Question
from rosesql.state.periods import as_day
from rosesql.state.query import Query, Value
from rosesql.state.tree import find
from rosesql.turns.context import Context
from rosesql.turns.history import Example, Plan

FORMAT_VERSION = 1
_MOST_IN_USE = 500


class _Version(msgspec.Struct):
    version: int


class _Line(msgspec.Struct):
    version: int
    database: str
    question: str
    before: Query | None
    query: Query
    must_match: tuple[str, ...]


class ConfirmedAnswers:
    def __init__(self, database: str) -> None:
        self._database = database

    def recent(self) -> list[Example]:
        return self._saved[-_MOST_IN_USE:]

    def add(self, example: Example) -> None:
        saved, plan = self._saved, example.plan
        if example in saved[-1:]:
            return
        name = self._database.encode(errors="replace").decode()
        line = _Line(
            FORMAT_VERSION, name, example.question, example.before, plan.query, plan.must_match
        )
        try:
            self._path.parent.mkdir(exist_ok=True)
            with self._path.open("ab") as file:
                # On a line of its own, even after a write that was cut off.
                file.write(b"\n" * bool(file.tell()) + msgspec.json.encode(line))
        except OSError as error:
            raise unwritable(self._path.parent) from error
        saved.append(example)

    @cached_property
    def _path(self) -> Path:
        digest = hashlib.sha256(self._database.encode(errors="surrogateescape")).hexdigest()
        return home() / "examples" / f"{digest[:24]}.jsonl"

    @cached_property
    def _saved(self) -> list[Example]:
        try:
            lines = self._path.read_bytes().removeprefix(b"\xef\xbb\xbf").splitlines()
        except FileNotFoundError:
            return []
        except OSError as error:
            raise InputError(
                f"Cannot read {self._path} ({error.strerror}). Check its rights."
            ) from error
        return [example for line in lines if (example := self._read(line))]

    def _read(self, text: bytes) -> Example | None:
        try:
            if msgspec.json.decode(text, type=_Version).version > FORMAT_VERSION:
                raise InputError(f"{self._path} was written by a newer rosesql. Upgrade rosesql.")
            line = msgspec.json.decode(text, type=_Line)
        except (msgspec.MsgspecError, UnicodeDecodeError, RecursionError):
            return None  # A damaged line stays in the file, and costs only its own example.
        return Example(line.question, line.before, Plan(line.query, line.must_match))


def confirmed_plan(context: Context) -> Plan | None:
    """The plan confirmed for this very question, unless its dates may have moved on."""
    said = _words(context.question)
    starts = [turn and turn.plan.query for turn in (context.base, context.dependency.turn)]
    for example in reversed(context.confirmed) if not context.links.all(Period) else ():
        is_the_same = _words(example.question) == said and example.before in starts
        if is_the_same and example.fits(context.knowledge.catalog) and not _is_dated(example):
            return example.plan
    return None


def _is_dated(example: Example) -> bool:
    """ "Overdue" holds the day on which it was asked, though no word names a date."""
    earlier = find(Value, example.before, nested=True) if example.before else []
    days = (as_day(v.value) for v in find(Value, example.plan.query, True) if v not in earlier)
    years = {int(year) for year in re.findall(r"\d{4}", example.question)}
    return any(day and years.isdisjoint((day.year, day.year - 1)) for day in days)


@lru_cache(maxsize=2 * _MOST_IN_USE)
def _words(text: str) -> tuple[str, ...]:
    return tuple(word.gap.strip(" ,.?!") + word.folded for word in Question(text).words)
