"""Reads and writes one owner's conversations. It needs neither their database nor a model."""

import json
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, date, datetime
from secrets import token_hex
from textwrap import shorten
from typing import Any, TypeVar

import msgspec

from rosesql.deciding.fit import Outline
from rosesql.errors import InputError, NotFoundError
from rosesql.saved.file import StoreFile
from rosesql.saved.records import Record

T = TypeVar("T")
LONGEST_TITLE = 200
_LONGEST_FIRST_TITLE = 80
_UNTITLED = "New conversation"
_HEADS = """
    SELECT id, title, created, updated,
        (SELECT coalesce(max(number) + 1, 0) FROM turns WHERE conversation = id),
        location, clarify, today
    FROM conversations WHERE owner = :owner AND location = coalesce(:location, location)
"""


@dataclass(frozen=True)
class Summary:
    id: str
    title: str
    created: str
    updated: str
    turns: int


@dataclass(frozen=True)
class Head:
    summary: Summary
    location: str
    clarify: bool
    today: date | None


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")


class Store:
    def __init__(self, owner: str = "", location: str | None = None) -> None:
        """Without `location`, it holds the conversations on every database."""
        self._file = StoreFile()
        self._scope = {"owner": _storable(owner), "location": location and _storable(location)}

    def create(self, clarify: bool, today: date | None) -> str:
        id, created = token_hex(6), now()
        row = (id, *self._scope.values(), created, created, clarify, today and today.isoformat())
        with self._file.transaction(writes=True) as connection:
            connection.execute("INSERT INTO conversations VALUES (?, ?, ?, '', ?, ?, ?, ?)", row)
        return id

    def heads(self) -> list[Head]:
        with self._file.transaction() as connection:
            rows = connection.execute(f"{_HEADS} ORDER BY updated DESC, rowid DESC", self._scope)
            return list(map(_head, rows))

    def head(self, id: str) -> Head:
        with self._file.transaction() as connection:
            return self._find(connection, id)

    def rename(self, id: str, title: str) -> None:
        if len(title) > LONGEST_TITLE or not (title := _one_line(title)):
            raise InputError(f"Give a title of 1 to {LONGEST_TITLE} characters.")
        with self._within(id, writes=True) as connection:
            connection.execute("UPDATE conversations SET title = ? WHERE id = ?", (title, id))

    def delete(self, id: str) -> None:
        with self._within(id, writes=True) as connection:
            connection.execute("DELETE FROM conversations WHERE id = ?", (id,))
            connection.execute(
                "DELETE FROM databases WHERE location NOT IN (SELECT location FROM conversations)"
            )
        self._file.empty_log()

    def records(self, id: str) -> list[Record]:
        with self._within(id) as connection:
            query = "SELECT record FROM turns WHERE conversation = ? ORDER BY number"
            texts = connection.execute(query, (id,)).fetchall()
        return [self._decoded(text, Record) for (text,) in texts]

    def record(self, id: str, number: int) -> Record:
        with self._file.transaction() as connection:
            if not 0 <= number < self._find(connection, id).summary.turns:
                raise NotFoundError("This conversation has no such turn. Choose one that it has.")
            query = "SELECT record FROM turns WHERE conversation = ? AND number = ?"
            text = connection.execute(query, (id, number)).fetchone()
        return self._decoded(text and text[0], Record)

    def turn_with_key(self, id: str, key: str, after: int) -> int | None:
        with self._within(id) as connection:
            query = """SELECT min(number) FROM turns
                WHERE conversation = ? AND number > ? AND json_extract(record, '$.key') = ?"""
            number: int | None = connection.execute(query, (id, after, key)).fetchone()[0]
        return number

    def settings(self, id: str) -> dict[str, Any]:
        """Those of the last turn."""
        turns = self.head(id).summary.turns
        return self.record(id, turns - 1).settings if turns else {}

    def pieces(self, id: str) -> dict[str, str]:
        with self._within(id) as connection:
            query = "SELECT digest, body FROM pieces WHERE conversation = ?"
            return dict(connection.execute(query, (id,)))

    def append(self, id: str, record: Record, pieces: Mapping[str, str]) -> int:
        """The turn's number is given here, since another process may be adding turns too."""
        title = _one_line(record.said)
        short = shorten(title, _LONGEST_FIRST_TITLE, placeholder="…")
        title = title[:_LONGEST_FIRST_TITLE] if short == "…" else short
        with self._file.transaction(writes=True) as connection:
            number = self._find(connection, id).summary.turns
            connection.execute("INSERT INTO turns VALUES (?, ?, ?)", (id, number, _json(record)))
            connection.executemany(
                "INSERT OR IGNORE INTO pieces VALUES (?, ?, ?)", ((id, *p) for p in pieces.items())
            )
            connection.execute(
                "UPDATE conversations SET updated = ?, title = coalesce(nullif(title, ''), ?)"
                " WHERE id = ?",
                (record.created, title, id),
            )
        return number

    def revise(self, id: str, number: int, record: Record) -> None:
        with self._within(id, writes=True) as connection:
            query = "UPDATE turns SET record = ? WHERE conversation = ? AND number = ?"
            connection.execute(query, (_json(record), id, number))

    def outline(self, location: str) -> Outline | None:
        """The database as it was when rosesql last opened it for a conversation."""
        with self._file.transaction() as connection:
            query = "SELECT outline FROM databases WHERE location = ?"
            text = connection.execute(query, (location,)).fetchone()
        return self._decoded(text[0], Outline) if text else None

    def note_outline(self, outline: Outline) -> None:
        location = self._scope["location"] or ""
        if outline != self.outline(location):
            with self._file.transaction(writes=True) as connection:
                query = "INSERT OR REPLACE INTO databases VALUES (?, ?)"
                connection.execute(query, (location, _json(outline)))

    def close(self) -> None:
        self._file.close()

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Around whatever decodes what was stored."""
        try:
            yield
        except (ValueError, TypeError, KeyError, msgspec.MsgspecError) as error:
            raise self._file.damaged() from error

    @contextmanager
    def _within(self, id: str, writes: bool = False) -> Iterator[sqlite3.Connection]:
        with self._file.transaction(writes) as connection:
            self._find(connection, id)
            yield connection

    def _find(self, connection: sqlite3.Connection, id: str) -> Head:
        row = connection.execute(f"{_HEADS} AND id = :id", {**self._scope, "id": _storable(id)})
        if not (found := row.fetchone()):
            raise NotFoundError("There is no such conversation. Choose one from the list.")
        return _head(found)

    def _decoded(self, text: str, kind: type[T]) -> T:
        with self.reading():
            return msgspec.convert(json.loads(text), kind)


def _head(row: Sequence[Any]) -> Head:
    id, title, created, updated, turns, location, clarify, today = row
    summary = Summary(id, title or _UNTITLED, created, updated, turns)
    return Head(summary, location, bool(clarify), today and date.fromisoformat(today))


def _json(value: msgspec.Struct) -> str:
    """Unlike msgspec, `json` takes integers of any size and half a surrogate pair."""
    return json.dumps(msgspec.to_builtins(value), separators=(",", ":"))


def _storable(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()


def _one_line(text: str) -> str:
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())
