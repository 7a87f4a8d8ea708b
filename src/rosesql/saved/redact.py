"""Keeps saved turns from showing the values of a column that has been hidden since."""

import os
from collections.abc import Iterable
from pathlib import Path

from msgspec.structs import replace

from rosesql.catalog.glossary import parse_glossary
from rosesql.deciding.fit import Outline, Place, places_in
from rosesql.indexing.glossary_file import read_glossary
from rosesql.indexing.glossary_places import Related, related_glossaries
from rosesql.indexing.glossary_related import hidden_by
from rosesql.reply import Reply
from rosesql.saved.records import Record

_WITHHELD = "This is no longer shown, because it used a column that the glossary now hides."
_NOTES_WITHHELD = "The notes on this answer may quote a hidden column. Ask again to see them."


def redacted(record: Record, outline: Outline) -> Record:
    if not (hidden := set(outline.hidden) - set(record.hidden)):
        return record
    tables = {table for table, _ in hidden}
    hidden |= {(table, "") for table in tables if table not in outline.columns}

    def is_secret(places: Iterable[Place]) -> bool:
        return not hidden.isdisjoint(places)

    is_withheld = is_secret(record.uses)
    follows_a_secret = bool(record.before and is_secret(places_in(record.before)))
    if (is_withheld or follows_a_secret) and record.action["type"] != "ask":
        action = {"type": record.action["type"]}
        record = replace(record, action=action, said="A change to the answer", question="")
    if is_withheld:
        reply = Reply("chat", _WITHHELD).to_dict()
        return replace(
            record, reply=reply, doubt="", notes=(), stands=False, before=None, chart=None
        )
    reply = dict(record.reply)
    if follows_a_secret:
        reply["changes"] = {**reply["changes"], "changed": [], "dropped": []}
    if record.notes and any(table in tables for table, _ in record.uses):
        reply["message"] = f"{record.doubt} {record.reading} {_NOTES_WITHHELD}".lstrip()
        record = replace(record, notes=(_NOTES_WITHHELD,))
    return replace(record, reply=reply)


def under_todays_glossary(outline: Outline, location: str) -> Outline:
    """For a reader that cannot open the database, and so cannot tell what a view is made of."""
    path = Path(location) if os.path.exists(location) else None
    glossaries = [Related(Path(outline.glossary), True, ""), *related_glossaries(location, path)]
    hidden: set[Place] = set()
    for glossary in glossaries:
        if os.path.lexists(glossary.path) and outline.glossary:
            entries = parse_glossary(read_glossary(glossary.path))[0]
            hidden |= hidden_by(glossary, entries, outline.columns)[0]
    places = [(table, column) for table, columns in outline.columns.items() for column in columns]
    hidden |= {place for place in places if hidden and place[0] in outline.views}
    columns = {
        table: tuple(name for name in names if (table, name) not in hidden)
        for table, names in outline.columns.items()
    }
    return replace(outline, columns=columns, hidden=(*outline.hidden, *sorted(hidden)))
