"""Learns a database's tables from its documents, and says what it may have missed."""

import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from pymongo.errors import OperationFailure

from rosesql.errors import DeadlineError, QueryError
from rosesql.sources.mongodb.connection import Connection, Document
from rosesql.sources.mongodb.kinds import BY_TYPE_NAME, NUMBERS, Kind, read_kinds, stored_kinds
from rosesql.sources.mongodb.layout import Layout, Tabulator
from rosesql.sources.mongodb.pipeline.columns import Frame, Stored
from rosesql.sources.mongodb.pipeline.conversions import is_type
from rosesql.sources.mongodb.pipeline.terms import Expr, when
from rosesql.sources.mongodb.shapes import Shape

SAMPLED_AT_EACH_END = 1000
COUNTED_DOCUMENTS = 100_000
SECONDS_FOR_A_COLLECTION = 20
COUNTING_SECONDS = 20

_MOST_NAMED = 8
_UNAUTHORIZED = 13
_MILLISECONDS_A_DAY = 86_400_000


@dataclass
class Survey:
    tables: list[Layout] = field(default_factory=list)
    validators: dict[str, Document] = field(default_factory=dict)
    partial: list[str] = field(default_factory=list)
    """The collections that are larger than their sample."""
    notes: list[str] = field(default_factory=list)

    def note(self, sentence: str, names: list[str]) -> None:
        more = f" and {len(names) - _MOST_NAMED} more" if names[_MOST_NAMED:] else ""
        if names:
            self.notes.append(sentence.format(", ".join(names[:_MOST_NAMED]) + more))


def survey(connection: Connection) -> Survey:
    listed = {entry["name"]: entry for entry in _collections(connection)}
    found, tabulator = Survey(), Tabulator(listed)
    partial, empty = found.partial, []
    for name, entry in sorted(listed.items()):
        has_ids, shape = entry.get("type") == "collection", Shape()
        try:
            documents, is_whole = _sample(connection, name, has_ids)
        except (QueryError, DeadlineError) as error:
            tabulator.left_out.append(f"{name} ({str(error).partition('. ')[0].rstrip('.')})")
            continue
        for document in documents:
            shape.add(document)
        found.validators[name] = (
            entry.get("options", {}).get("validator", {}).get("$jsonSchema", {})
        )
        shape.declare(found.validators[name])
        empty += [] if shape.fields else [name]
        partial += [] if is_whole else [name]
        tabulator.add(name, shape, has_ids, entry.get("type") == "view")
    found.tables = tabulator.tables
    for table in (table for table in found.tables if table.key and not table.parent):
        # An account may read a collection and still not list its indexes.
        with connection.reporting(), suppress(OperationFailure):
            table.indexes = list(map(dict, connection.database[table.collection].list_indexes()))
    end = time.monotonic() + COUNTING_SECONDS
    sampled = [table for table in found.tables if table.collection in partial]
    uncounted = [table.name for table in sampled if not _count_types(connection, table, end)]
    found.note(
        f"The fields of {{}} come from up to {2 * SAMPLED_AT_EACH_END:,} documents, and their "
        f"types from the first {COUNTED_DOCUMENTS:,}. Rarer fields are not listed, and values of "
        "another type may be miscounted.",
        partial,
    )
    found.note("The types in {} could not be checked beyond the sample.", uncounted)
    found.note("No fields are known for what is empty: {}.", empty)
    found.note("Left out: {}.", tabulator.left_out)
    found.note("These hold values of several types: {}.", list(_mixed(found.tables)))
    return found


def _collections(connection: Connection) -> list[Document]:
    with connection.reporting():
        try:
            listed = list(connection.database.list_collections())
        except OperationFailure as error:
            if error.code != _UNAUTHORIZED:
                raise
            # An account with rights to only some collections may ask for just their names.
            own = connection.database.list_collections(nameOnly=True, authorizedCollections=True)
            listed = list(own)
    return [
        dict(entry) for entry in listed if not entry["name"].startswith(("system.", "enxcol_."))
    ]


def _sample(connection: Connection, name: str, has_ids: bool) -> tuple[list[Document], bool]:
    """The oldest documents and the newest, which an index finds at once."""

    def read(way: int, count: int) -> list[Document]:
        order = [{"$sort": {"_id": way}}] if has_ids else []
        return connection.read(name, [*order, {"$limit": count}], SECONDS_FOR_A_COLLECTION)

    first = read(1, SAMPLED_AT_EACH_END + 1)
    if len(first) <= SAMPLED_AT_EACH_END or not has_ids:
        return first, len(first) <= SAMPLED_AT_EACH_END
    last = read(-1, SAMPLED_AT_EACH_END)
    return first + last, any(document["_id"] == first[-1]["_id"] for document in last)


def _count_types(connection: Connection, table: Layout, end: float) -> bool:
    """The server looks for the types that the sample missed, as one text among prices."""
    stages: list[Document] = [{"$limit": COUNTED_DOCUMENTS}]
    stored = Stored(table.lineage[0], (Frame(()),))
    for level, child in enumerate(table.lineage[1:]):
        stored, more = stored.opened(child, Frame((f"__row{level}",), ("__position",)), False)
        stages += more
    places = [place for place in table.columns.values() if place.path is not None]
    seen = {f"c{n}": {"$addToSet": _type_of(stored.raw(p))} for n, p in enumerate(places)}
    if (seconds := end - time.monotonic()) <= 0:
        return False
    try:
        rows = connection.read(table.collection, [*stages, {"$group": {"_id": 0, **seen}}], seconds)
    except (QueryError, DeadlineError):
        return False
    names = BY_TYPE_NAME | {"day": Kind.DAY, "nan": Kind.NAN}
    for row in rows:
        for key, place in zip(seen, places, strict=True):
            kinds = {names.get(name, Kind.OTHER) for name in set(row[key]) - {"null", "missing"}}
            # The server's name for a UUID is that of any binary data.
            place.shape.kinds |= kinds - ({Kind.BINARY} if Kind.UUID in place.kinds else set())
    return True


def _type_of(value: Expr) -> Expr:
    has_time = {"$mod": [{"$toLong": value}, _MILLISECONDS_A_DAY]}
    other = when({"$eq": [value, float("nan")]}, "nan", {"$type": value})
    return when(is_type(value, "date"), when(has_time, "date", "day"), other)


def _mixed(tables: list[Layout]) -> Iterator[str]:
    for table in tables:
        for name, place in table.columns.items():
            kinds, read = stored_kinds(place.kinds), read_kinds(place.kinds)
            if len(kinds) > 1 and not kinds <= NUMBERS:
                how = "text" if read == {Kind.TEXT} else "numbers where they are numbers"
                yield f"{table.name}.{name} (read as {how})"
            elif Kind.OTHER in place.kinds:
                yield f"{table.name}.{name} (arrays, documents and rare types read as missing)"
