"""Worked turns: those that ship with rosesql, and those of a user's file."""

import json
import re
import sqlite3
import tomllib
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import date
from functools import cache, cached_property
from importlib.resources import files
from pathlib import Path

import msgspec

from rosesql.catalog.joins import JoinGraph
from rosesql.catalog.names import singular, words
from rosesql.catalog.schema import Catalog, Column, ForeignKey, Holds, Table
from rosesql.errors import InputError, StateError
from rosesql.linking.masking import masked
from rosesql.linking.words import Question
from rosesql.short_sql.handles import Handles
from rosesql.short_sql.lifter import lift_short_sql
from rosesql.short_sql.vocabulary import Vocabulary
from rosesql.state.query import Query

MOST_TURNS_IN_A_FILE = 20_000
_LITERAL = re.compile(r"'([^']*)'")
# Any day will do, since only the shape of a worked turn's state is compared.
_SOME_DAY = date(2025, 6, 18)


@dataclass(frozen=True)
class Trajectory:
    question: str
    reply: str
    """As the model should write it."""
    previous: str = ""
    """The query that stood when the question was asked."""
    follows: bool = False
    schema: str = ""
    """The CREATE TABLE statements of its database, where they are known."""

    @cached_property
    def masked(self) -> str:
        names = _name_words(self.schema or _LITERAL.sub("", self.reply))
        values = {singular(w) for text in _LITERAL.findall(self.reply) for w in words(text)}
        periods = {singular(w) for w in words(" ".join(re.findall(r"during\(.*?\)", self.reply)))}
        return masked(Question(self.question), names, values - periods)

    @property
    def asks_back(self) -> bool:
        return self.reply.startswith("EITHER")

    def previous_state(self, otherwise: Vocabulary) -> Query | None:
        """`otherwise` serves where it brings no schema of its own."""
        with suppress(StateError):
            if self.previous and self.schema:
                return _lifted(self.previous, self.schema)
            if self.previous:
                return lift_short_sql(self.previous, otherwise)
        return None


class _Turn(msgspec.Struct):
    utterance: str
    query: str


class _Dialogue(msgspec.Struct):
    interaction: list[_Turn]


@cache
def bank() -> tuple[Trajectory, ...]:
    paths = sorted(files(__package__).joinpath("bank").iterdir(), key=lambda path: path.name)
    return tuple(each for path in paths for each in _of_bank_file(path.read_text("utf-8")))


def read_trajectories(path: str | Path) -> tuple[Trajectory, ...]:
    """From a file in SParC's format."""
    try:
        data = json.loads(Path(path).expanduser().read_bytes())
        dialogues = msgspec.convert(data, list[_Dialogue])
    except OSError as error:
        raise InputError(f"Cannot read {path} ({error.strerror}). Check the path.") from error
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise InputError(
            f"{path} is not in the SParC format ({error}). It must be a JSON list of objects, "
            "each with an interaction: a list of objects with utterance and query."
        ) from error
    if sum(len(dialogue.interaction) for dialogue in dialogues) > MOST_TURNS_IN_A_FILE:
        raise InputError(f"{path} holds more than {MOST_TURNS_IN_A_FILE:,} turns. Keep fewer.")
    return tuple(each for dialogue in dialogues for each in _of_dialogue(dialogue))


def _of_dialogue(dialogue: _Dialogue) -> Iterator[Trajectory]:
    previous = ""
    for turn in dialogue.interaction:
        question, query = (" ".join(text.split()) for text in (turn.utterance, turn.query))
        if question and query:
            yield Trajectory(question, query, previous, follows=bool(previous))
            previous = query


def _of_bank_file(text: str) -> Iterator[Trajectory]:
    data = tomllib.loads(text)
    for dialogue in data["dialogue"]:
        previous = ""
        for turn in dialogue["turns"]:
            follows = turn.get("follows", False)
            yield Trajectory(turn["ask"], turn["reply"], previous, follows, data["schema"])
            previous = turn["reply"] if turn["reply"].startswith("SELECT") else previous


@cache
def _name_words(sql: str) -> frozenset[str]:
    return frozenset(singular(word) for word in re.findall("[a-z]{3,}", sql))


@cache
def _lifted(sql: str, schema: str) -> Query:
    return lift_short_sql(sql, vocabulary_of(schema))


@cache
def vocabulary_of(schema: str) -> Vocabulary:
    with closing(sqlite3.connect(":memory:")) as database:
        database.executescript(schema)
        names = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        tables, keys = [], []
        for (name,) in names:
            described = database.execute("SELECT name, type FROM pragma_table_info(?)", [name])
            tables.append(Table(name, tuple(_column(name, *row) for row in described)))
            found = database.execute("SELECT * FROM pragma_foreign_key_list(?)", [name])
            keys += [ForeignKey(name, (row[3],), row[2], (row[4],)) for row in found]
    catalog = Catalog(tuple(tables), tuple(keys))
    return Vocabulary(catalog, JoinGraph(catalog), Handles(catalog), _SOME_DAY)


def _column(table: str, name: str, declared: str) -> Column:
    return Column(table, name, declared, Holds.DATE if "DATE" in declared else Holds.OTHER)
