"""`rosesql schema`: what was understood about a database."""

from contextlib import closing
from dataclasses import asdict

from rosesql.catalog.schema import Catalog, Column, ForeignKey, Table
from rosesql.cli.option_groups import Target
from rosesql.cli.output import Output
from rosesql.indexing import Knowledge
from rosesql.indexing.glossary_file import apply_glossary
from rosesql.reply import Reply
from rosesql.sources.base import Source


def read_catalog(target: Target, glossary: str | None) -> Catalog:
    """What is declared and not hidden. Unlike `read_knowledge`, it need not read rows."""
    with closing(target.open()) as source:
        apply_glossary(source, glossary)
        return source.catalog()


def read_knowledge(target: Target, glossary: str | None) -> tuple[Source, Knowledge]:
    """The source is closed, and serves only for its name and its notes."""
    with closing(target.open()) as source:
        return source, apply_glossary(source, glossary).knowledge()


def summary(source: Source, knowledge: Knowledge) -> str:
    catalog = knowledge.catalog
    tables = counted(len(catalog.tables), "table")
    keys = counted(len(catalog.foreign_keys), "foreign key")
    inferred = sum(not key.declared for key in catalog.foreign_keys)
    counts = f"{source.name}: {tables}, {keys}" + (f" ({inferred} inferred)" if inferred else "")
    return ". ".join([counts, " ".join(source.notes)]) if source.notes else counts


def show_schema(source: Source, knowledge: Knowledge, output: Output) -> None:
    message, described = summary(source, knowledge), knowledge.glossary.descriptions
    data = {"kind": "answer", "message": message, "name": source.name, **asdict(knowledge.catalog)}
    for table in data["tables"]:
        table["description"] = described.get((table["name"], None), table["comment"] or None)
        for column in table["columns"]:
            place = (table["name"], column["name"])
            column["description"] = described.get(place, column["comment"] or None)
    tables = [_section(table, knowledge) for table in knowledge.catalog.tables]
    output.report(data, [*tables, Reply("chat", message)])


def _section(table: Table, knowledge: Knowledge) -> Reply:
    keys = [key for key in knowledge.catalog.foreign_keys if key.table == table.name]
    described = knowledge.glossary.descriptions
    title = f"{table.name} (view)" if table.is_view else table.name
    columns = [title, "type", "holds", "part", "key"]
    rows = [[c.name, c.type, c.holds, c.part, _keys(c, table, keys)] for c in table.columns]
    notes = [described.get((table.name, column.name), column.comment) for column in table.columns]
    if any(notes):
        columns.append("description")
        rows = [[*row, note] for row, note in zip(rows, notes, strict=True)]
    about = described.get((table.name, None), table.comment)
    return Reply("chat", f"{table.name}: {about}" if about else "", columns=columns, rows=rows)


def _keys(column: Column, table: Table, keys: list[ForeignKey]) -> str:
    found = ["primary"] if column.name in table.primary_key else []
    for key in keys:
        if target := dict(zip(key.columns, key.target_columns, strict=False)).get(column.name):
            found.append(f"to {key.target}.{target}" + ("" if key.declared else " (inferred)"))
    return ", ".join(found)


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" + ("" if count == 1 else "s")
