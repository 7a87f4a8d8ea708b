"""What was understood about a database, as data."""

from dataclasses import asdict
from typing import Any

from rosesql.catalog.profile_words import rows_of, stored_as
from rosesql.indexing import Knowledge
from rosesql.sources.base import Source


def schema_of(source: Source, knowledge: Knowledge) -> dict[str, Any]:
    message, described = summary(source, knowledge), knowledge.glossary.descriptions
    data = {"kind": "answer", "message": message, "name": source.name, **asdict(knowledge.catalog)}
    for table in data["tables"]:
        table["description"] = described.get((table["name"], None), table["comment"] or None)
        for column in table["columns"]:
            place = (table["name"], column["name"])
            column["description"] = described.get(place, column["comment"] or None)
    for table, known in zip(data["tables"], knowledge.catalog.tables, strict=True):
        table["rows"] = rows_of(known)
        for column, own in zip(table["columns"] + table["json_fields"], known.askable, strict=True):
            column["stored_as"] = stored_as(own)
    return data


def summary(source: Source, knowledge: Knowledge) -> str:
    catalog = knowledge.catalog
    tables = counted(len(catalog.tables), "table")
    keys = counted(len(catalog.foreign_keys), "foreign key")
    inferred = sum(not key.declared for key in catalog.foreign_keys)
    counts = f"{source.name}: {tables}, {keys}" + (f" ({inferred} inferred)" if inferred else "")
    return ". ".join([counts, " ".join(source.notes)]) if source.notes else counts


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" + ("" if count == 1 else "s")
