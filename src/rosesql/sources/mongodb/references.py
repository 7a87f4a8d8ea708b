"""Finds fields that hold another document's `_id`: proposed by names, confirmed by the data."""

import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from bson import ObjectId

from rosesql.catalog.names import singular, words
from rosesql.catalog.schema import ForeignKey
from rosesql.errors import DeadlineError, QueryError
from rosesql.sources.mongodb.connection import Connection, Document
from rosesql.sources.mongodb.kinds import Kind
from rosesql.sources.mongodb.layout import Layout, Place

CHECKING_SECONDS = 20

_UNMISTAKABLE = frozenset({Kind.ID, Kind.UUID})
_KEY_WORDS = ("id", "ids", "ref", "refs", "key", "code")
_OF_ITS_OWN_KIND = frozenset(
    "parent manager boss supervisor reportsto friend follow follower following".split()
)
# Real data holds a few orphans.
_SHARE_THAT_MUST_MATCH = 0.9


def find_references(tables: list[Layout], connection: Connection) -> Iterator[ForeignKey]:
    targets = [t for t in tables if not t.parent and len(t.key) == 1]
    end = time.monotonic() + CHECKING_SECONDS
    for table in tables:
        for column, place in table.columns.items():
            if column in table.key or not place.shape.values:
                continue
            for target in _candidates(table, column, place, targets):
                if time.monotonic() < end and _data_agree(place, target, connection):
                    yield ForeignKey(table.name, (column,), target.name, target.key, declared=False)
                    break


def _candidates(table: Layout, column: str, place: Place, targets: list[Layout]) -> list[Layout]:
    """Those that the name points at. No ObjectId matches by chance, so then all the others too."""
    name = words(column)
    name = words(table.name) if len(name) == 1 and name[0] in _KEY_WORDS else name
    name = name[:-1] if name[1:] and name[-1] in _KEY_WORDS else name
    endings = {singular("".join(name[start:])) for start in range(len(name))}
    named = [t for t in targets if singular("".join(words(t.name))) in endings]
    if endings & _OF_ITS_OWN_KIND:
        named += [target for target in targets if target is table.lineage[0]]
    if not place.kinds <= _UNMISTAKABLE:
        # An embedded document's own number is no reference to the collection that it is in.
        return [t for t in named if t is not table.lineage[0] or endings & _OF_ITS_OWN_KIND]
    return named + [t for t in targets if t not in named and _id_of(t).kinds == place.kinds]


def _data_agree(place: Place, target: Layout, connection: Connection) -> bool:
    values: list[Any] = list(place.shape.values)
    kinds = _id_of(target).kinds
    if kinds == {Kind.ID}:
        values = [ObjectId(value) if ObjectId.is_valid(value) else value for value in values]
    stages: list[Document] = [{"$match": {"_id": {"$in": values}}}, {"$count": "found"}]
    needed = 0.5 if kinds <= _UNMISTAKABLE else _SHARE_THAT_MUST_MATCH
    with suppress(QueryError, DeadlineError):
        rows = connection.read(target.collection, stages, CHECKING_SECONDS)
        return bool(rows) and rows[0]["found"] >= needed * len(values)
    return False


def _id_of(table: Layout) -> Place:
    return table.columns[table.key[0]]
